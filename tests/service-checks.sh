#!/bin/bash
# Installs the service and uses it. It changes the system: on-systemd.sh runs it in a container.
set -euo pipefail
[[ $(systemd-detect-virt) == systemd-nspawn ]]
trap '[[ $? == 0 ]] || { journalctl --unit edgescene --lines 40; tail /root/log; }' EXIT
page=http://127.0.0.1:18765

step() { echo "after $SECONDS s: $*"; }
soon() { for _ in {1..120}; do "$@" &>/dev/null && return; sleep 1; done; "$@"; }
shows() { [[ $(systemctl show edgescene --property "$1" --value) == "$2" ]]; }
logged() { journalctl --since -10s | grep "$1"; }
says() { curl --silent --fail "$page/state" | grep -E "$1"; }
teach() { curl --silent --fail-with-body --header "Origin: $page" --json "$1" "$page/teach"; }
as_pi() { sudo --user pi bash -c "$1"; }
# As a user does it, and a careful one, whose files nobody else may read.
install() { as_pi "umask 077; sudo $1" >>/root/log 2>&1; }

# picamera2 is not in Debian. This empty package brings the system's NumPy and Pillow, as it does.
mkdir -p /root/stand-in/DEBIAN
printf '%s\n' 'Package: python3-picamera2' 'Version: 0' 'Architecture: all' 'Maintainer: nobody' \
    'Description: stand-in' 'Depends: python3-numpy, python3-pil' >/root/stand-in/DEBIAN/control
dpkg-deb --build /root/stand-in >/root/log
apt-get update >>/root/log
apt-get install --yes --no-install-recommends /root/stand-in.deb >>/root/log 2>&1
useradd --create-home pi
echo 'pi ALL=NOPASSWD: ALL' >/etc/sudoers.d/pi

step "0.1.0 saves a snapshot"
SUDO_USER=pi /srv/old/device/install.sh >>/root/log 2>&1
sed -i 's/^camera = true/sample = true/; s/^# snapshots/snapshots/' /etc/edgescene/settings.toml
systemctl restart edgescene
soon sh -c 'ls /var/lib/edgescene/snapshots/*.jpg'
old=$(find /var/lib/edgescene/ -name '*.jpg' -print -quit)

step "an upgrade from source keeps the settings, and lets the user read old and new snapshots"
install /srv/new/device/install.sh
soon shows StatusText online
as_pi "cat '$old'" >/dev/null
soon as_pi 'find /var/lib/edgescene -name "*.jpg" -newer /usr/local/bin/edgescene -readable | grep .'
as_pi '! cat /etc/edgescene/settings.toml 2>/dev/null'
as_pi 'edgescene run --sample --duration 1' >>/root/log

step "a wheel installs afresh with no compiler, and the service says that it has no camera"
(cd /srv/new && /opt/edgescene/bin/pip wheel --quiet --no-deps --wheel-dir /srv .)
systemctl disable --now --quiet edgescene
apt-get purge --yes --auto-remove build-essential python3-dev gcc >>/root/log 2>&1
rm -r /opt/edgescene /etc/edgescene /var/lib/edgescene
userdel edgescene && groupdel edgescene
install "/srv/new/device/install.sh /srv/*.whl"
[[ ! -e /usr/bin/cc ]]
soon logged "no camera found"

step "a mistake in the settings is named, with the file to edit"
echo 'fsp = 5' >/etc/edgescene/settings.toml
systemctl restart --no-block edgescene
soon logged "/etc/edgescene/settings.toml: there is no key 'fsp'"

step "it labels frames and runs on-change"
cat >/etc/edgescene/settings.toml <<END
sample = true
format = "jsonl"
on-change = 'logger "now in \$EDGESCENE_LABEL"'
preview-address = "${page#*//}"
teach = "/var/lib/edgescene/taught"
END
systemctl restart edgescene
soon logged '"setting": "outdoor"'
soon logged "now in [a-z]"

step "it trains inside the sandbox"
frame=$(teach '{"action": "hold"}' | grep -oP '"frame": ?\K"[^"]+"' | sed -n 1p)
sleep 2 # as a person chooses the label, the next frame is held too
teach '{"action": "correct", "label": "garden", "frame": '"$frame}" >/dev/null
soon says '"origin": ?"taught"'
as_pi 'cat /var/lib/edgescene/taught/{garden/*/*.jpg,model.edgescene}' >/dev/null

step "the watchdog leaves it alone, until it hangs; then the taught model is back"
sleep 70
shows NRestarts 0
systemctl kill --signal STOP edgescene
soon shows Result watchdog
soon says '"origin": ?"taught"'
shows NRestarts 1

step "it restarts after a crash, and stops cleanly"
systemctl kill --signal KILL edgescene
soon shows NRestarts 2
soon shows ActiveState active
systemctl stop edgescene
shows Result success
step passed
