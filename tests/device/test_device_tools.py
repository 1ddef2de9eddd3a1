"""doctor, bench and the install script."""

import itertools
import os
import shutil
import subprocess

import pytest

from edgescene.device import doctor
from edgescene.sources import live
from tests.support import BLACK, ROOT, edgescene, small, write_video


def stand_ins(folder, **scripts):
    """An environment in which these programs only do as told, and note how they were called."""
    folder.mkdir(exist_ok=True)
    for name, script in scripts.items():
        (path := folder / name.replace("_", "-")).write_text(
            f'#!/bin/sh\necho {path.name} "$@" >> {folder}/calls\n{script}\n'
        )
        path.chmod(0o755)
    return os.environ | {"PATH": f"{folder}:{os.environ['PATH']}"}


@pytest.mark.parametrize(
    ("flags", "millidegrees", "expected"),
    [
        ("0x0", 45_000, [True, True]),
        ("0x50005", 45_000, [False, True]),
        ("0x0", 82_000, [True, False]),
        ("0x80000", 60_000, [True, False]),
        ("0x20000", 60_000, [True, False]),
        ("0x60000", 60_000, [True, False]),
        ("broken", 60_000, [None, True]),
    ],
)
def test_power_and_heat(tmp_path, monkeypatch, flags, millidegrees, expected):
    monkeypatch.setenv("PATH", stand_ins(tmp_path, vcgencmd=f"echo throttled={flags}")["PATH"])
    (tmp_path / "temp").write_text(f"{millidegrees}\n")
    monkeypatch.setattr(doctor, "TEMPERATURE", tmp_path / "temp")
    found = list(
        doctor.examine([(doctor.Watched(None, None, lambda: live.sample(live.Pace(duration=0.1))))])
    )
    assert [finding.ok for finding in found] == [True] * 4 + expected


def test_doctor_names_a_library_that_is_older_than_the_package_requires(monkeypatch):
    monkeypatch.setattr(doctor.metadata, "version", lambda name: "1.9" if name == "numpy" else "99")
    _, versions = itertools.islice(doctor.examine([]), 2)
    assert versions == ("versions", False, "numpy 1.9 is too old; run pip install 'numpy>=1.24'")


def test_doctor_gives_a_remedy_for_each_failure(tmp_path):
    covered = write_video(tmp_path / "covered.mp4", [(small(BLACK), 0.2, 10)])
    result = edgescene("doctor", "--source", covered, "--model", tmp_path / "absent")
    model, camera = (line for line in result.stdout.splitlines() if line.startswith("FAILED"))
    assert (result.returncode, "check the path" in model, "lens cap" in camera) == (1, True, True)


def test_bench_prints_a_markdown_table():
    rows = [
        line.split("|") for line in edgescene("bench").stdout.splitlines() if line.startswith("| ")
    ]
    times = {row[1].strip(): float(row[2]) for row in rows[1:]}
    assert max(times["SVM"], times["Resizing"]) < min(times["Network"], times["Frame to label"])


def install(tmp_path, bits, *arguments):
    calls = tmp_path / "bin/calls"
    notes = 'echo pip "$@"; ls -- ${2%[[]*}; cat $PIP_CONSTRAINT $PIP_BUILD_CONSTRAINT </dev/null'
    pip = f"#!/bin/sh\\n({notes}) >> {calls}; true"
    python = f"""case "$2" in
        venv) mkdir -p $4/bin; printf %b '{pip}' > $4/bin/pip; chmod +x $4/bin/pip;;
        -c) echo 1.24.2;;
    esac"""
    environment = stand_ins(
        tmp_path / "bin",
        getconf=f"echo {bits}",
        python3=python,
        **dict.fromkeys(["apt_get", "systemctl", "useradd", "usermod"], ""),
    )
    environment |= {"DESTDIR": str(tmp_path / "root"), "SUDO_USER": "pi"}
    result = subprocess.run(
        [ROOT / "device/install.sh", *arguments],
        env=environment,
        capture_output=True,
        text=True,
        umask=0o077,
    )
    return result, calls.read_text()


def test_the_install_script_stops_on_a_32_bit_system_before_it_changes_anything(tmp_path):
    result, calls = install(tmp_path, 32)
    assert (result.returncode, calls) == (1, "getconf LONG_BIT\n")
    assert "64-bit" in result.stderr


def test_the_install_script_keeps_numpy_and_the_users_settings(tmp_path):
    result, calls = install(tmp_path, 64)
    assert result.returncode == 0, result.stderr
    for step in (
        "python3-picamera2",
        "venv --system-site-packages",
        "[export] numpy==1.24.2",
        "useradd --system",
        "usermod --append --groups edgescene pi",
        "cython_ext",
        "systemctl enable",
    ):
        assert step in calls
    assert calls.count((ROOT / "device/constraints.txt").read_text()) == 2
    assert (tmp_path / "root/opt/edgescene").stat().st_mode & 0o777 == 0o755
    settings = tmp_path / "root/etc/edgescene/settings.toml"
    assert settings.stat().st_mode & 0o777 == 0o600
    settings.write_text("mine")
    assert (install(tmp_path, 64)[0].returncode, settings.read_text()) == (0, "mine")


def test_the_install_script_needs_no_compiler_for_a_wheel(tmp_path):
    (wheel := tmp_path / "edgescene.whl").touch()
    result, calls = install(tmp_path, 64, wheel)
    assert result.returncode == 0, result.stderr
    assert f"{wheel}[export] numpy==1.24.2" in calls
    assert "build-essential" not in calls
    assert "is not a wheel" in install(tmp_path, 64, tmp_path / "absent.whl")[0].stderr


@pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")
def test_systemd_accepts_the_unit_and_finds_it_hardened(tmp_path):
    unit = tmp_path / "edgescene.service"
    unit.write_text(
        (ROOT / "device/edgescene.service")
        .read_text()
        .replace("/opt/edgescene/bin/edgescene", "/bin/true")
    )
    verified = subprocess.run(["systemd-analyze", "verify", unit], capture_output=True, text=True)
    assert (verified.returncode, verified.stderr) == (0, "")
    subprocess.run(
        ["systemd-analyze", "security", "--offline=true", "--threshold=25", unit], check=True
    )
