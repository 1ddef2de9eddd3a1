#!/bin/bash
# Boots a new Debian in a container, and runs service-checks.sh in it.
# Needs root, and Debian's debootstrap and systemd-container.
#
#     tests/on-systemd.sh bookworm|trixie
set -euo pipefail
cd "$(dirname "$0")/.."

root=$(mktemp -d -p /var/tmp)
trap '[[ -z ${container:-} ]] || { kill "$container"; wait; }; rm -r --one-file-system "$root"' EXIT
chmod 755 "$root"
debootstrap --variant=minbase --include=systemd-sysv,dbus,python3,ca-certificates,curl,sudo \
    "$1" "$root" >/dev/null
mkdir "$root"/srv/{old,new}
git archive 38f42c7 | tar -C "$root/srv/old" -x # release 0.1.0
git ls-files -co --exclude-standard | tar -cT - | tar -C "$root/srv/new" -x
echo "127.0.0.1 localhost $HOSTNAME" >"$root/etc/hosts"
# It shares this machine's network, so pip must trust what this machine does.
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/pip.crt"
printf '[global]\ncert = /etc/pip.crt\n' >"$root/etc/pip.conf"

systemd-nspawn --quiet --boot --register=no --keep-unit --console=passive --directory "$root" &
container=$!
inside() { nsenter --all --target "$(pgrep --parent "$container" --exact systemd)" env -i "$@"; }
for _ in {1..60}; do
    inside systemctl is-active multi-user.target &>/dev/null && break
    sleep 1
done
inside PATH=/usr/local/bin:/usr/sbin:/usr/bin /srv/new/tests/service-checks.sh
