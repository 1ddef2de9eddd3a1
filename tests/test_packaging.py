"""What a Raspberry Pi needs of the package. `make test-arm` tries the same under emulation."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

import edgescene
from edgescene.errors import CameraError
from edgescene.sources.live import picamera

ROOT = Path(__file__).parents[1]
PYPROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text())
PROJECT = PYPROJECT["project"]
BOOKWORM = {"platform_machine": "aarch64", "python_version": "3.11"}


def specifiers(lines, system):
    return {
        canonicalize_name(each.name): each.specifier
        for each in (Requirement(line) for line in lines if not line.startswith("#"))
        if not each.marker or each.marker.evaluate(system)
    }


@pytest.mark.parametrize(
    ("file", "system", "unpinned"),
    [
        ("constraints.txt", {"python_version": "3.14"}, set()),
        ("device/constraints.txt", BOOKWORM, {"numpy"}),
        ("device/constraints.txt", BOOKWORM | {"python_version": "3.13"}, {"numpy"}),
    ],
)
def test_all_that_builds_runs_and_trains_has_a_tested_version(file, system, unpinned):
    needed = PYPROJECT["build-system"]["requires"] + PROJECT["dependencies"]
    wanted = specifiers(needed + PROJECT["optional-dependencies"]["export"], system)
    pins = specifiers((ROOT / file).read_text().splitlines(), system)
    assert wanted.keys() - pins.keys() == unpinned
    for name in wanted.keys() - unpinned:
        (pin,) = pins[name]
        assert pin.version in wanted[name], name


def test_bookworm_keeps_its_numpy_and_gets_no_runtime_that_crashes_a_pi_4():
    wanted = specifiers(PROJECT["dependencies"], BOOKWORM)
    assert "1.24.2" in wanted["numpy"]
    assert "4.12.0.88" not in wanted["opencv-python-headless"]  # the first to need NumPy 2
    assert "1.21.0" not in wanted["onnxruntime"]


def test_the_kernels_are_tied_to_no_numpy():
    modules = list(Path(edgescene.__file__).parent.rglob("*.so"))
    assert modules
    assert [each for each in modules if b"_ARRAY_API" in each.read_bytes()] == []


@pytest.mark.parametrize(
    "fault",
    ["ValueError('numpy.dtype size changed')", "ModuleNotFoundError('No module named libcamera')"],
)
def test_a_picamera2_that_does_not_load_gets_the_remedy(tmp_path, monkeypatch, fault):
    (tmp_path / "picamera2.py").write_text(f"raise {fault}")
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(CameraError, match=r"apt install.*--system-site-packages.*its NumPy"):
        picamera._open(picamera.CameraModule())
