#!/bin/sh
# Installs edgescene on 64-bit Raspberry Pi OS as a service. Run it again to upgrade.
#
#     sudo device/install.sh [WHEEL]
#
# With a wheel, nothing is compiled.
set -eu
# sudo keeps a stricter one, and then the service could not read its own program.
umask 022

source_folder=$(cd "$(dirname "$0")/.." && pwd)
wheel=${1:-}
root=${DESTDIR:-}
home=$root/opt/edgescene
settings=$root/etc/edgescene/settings.toml

fail() {
    echo "install.sh: $1" >&2
    exit 1
}

# Not uname: a 32-bit system often runs on a 64-bit kernel.
[ "$(getconf LONG_BIT)" = 64 ] ||
    fail "this is a 32-bit system, which has no onnxruntime; install the 64-bit Raspberry Pi OS"
python3 -c 'import sys; sys.exit(sys.version_info < (3, 11))' ||
    fail "edgescene needs Python 3.11; upgrade to Raspberry Pi OS Bookworm or later"
[ -n "$root" ] || [ "$(id -u)" = 0 ] || fail "run this with sudo"
[ -z "$wheel" ] || { [ -f "$wheel" ] && [ "${wheel%.whl}" != "$wheel" ]; } ||
    fail "$wheel is not a wheel; give the path of a .whl file, or nothing"

apt-get update
apt-get install --yes --no-install-recommends python3-picamera2 python3-venv

# picamera2 is built for the system's NumPy, and breaks with another.
numpy=$(python3 -I -c 'import numpy; print(numpy.__version__)')
python3 -m venv --system-site-packages "$home"
if [ -n "$wheel" ]; then
    package=$(realpath "$wheel")
    # pip would keep an earlier build that has the same version.
    "$home/bin/pip" install --force-reinstall --no-deps "$package"
else
    apt-get install --yes --no-install-recommends python3-dev build-essential
    # From a copy, so that root leaves nothing in the user's folder.
    package=$(mktemp -d)
    trap 'rm -rf "$package"' EXIT
    (cd "$source_folder" && cp -R pyproject.toml setup.py MANIFEST.in README.md LICENSE NOTICE \
        cython_ext edgescene "$package")
    find "$package" -name '*.so' -delete
fi
# The tested versions. Newer pips take those for the build from a variable of its own.
(cd "$source_folder/device" && PIP_CONSTRAINT=constraints.txt PIP_BUILD_CONSTRAINT=constraints.txt \
    "$home/bin/pip" install "${package}[export]" "numpy==$numpy")

if ! grep -qs '^edgescene:' "$root/etc/passwd"; then
    # Up to 0.1.0 the service had a dynamic user of this name, whose files only root could read.
    # systemd moves them to /var/lib/edgescene at the next start.
    systemctl stop edgescene 2>/dev/null || true
    [ ! -d "$root/var/lib/private/edgescene" ] || chmod -R g+rX "$root/var/lib/private/edgescene"
    useradd --system --user-group --home-dir /var/lib/edgescene --shell /usr/sbin/nologin edgescene
fi
# So that whoever installs it can read its snapshots.
[ -z "${SUDO_USER:-}" ] || usermod --append --groups edgescene "$SUDO_USER"

mkdir -p "$root/usr/local/bin" "$root/etc/systemd/system" "$(dirname "$settings")"
ln -sf "$home/bin/edgescene" "$root/usr/local/bin/edgescene"
# It may come to hold passwords, so only root reads it, and systemd hands the service a copy.
[ -e "$settings" ] || install -m 600 "$source_folder/device/settings.toml" "$settings"
install -m 644 "$source_folder/device/edgescene.service" "$root/etc/systemd/system/"
systemctl daemon-reload
systemctl enable edgescene
systemctl restart --no-block edgescene

echo "edgescene is installed and starting. Its settings are in $settings."
echo "To watch it: journalctl --follow --unit edgescene"
