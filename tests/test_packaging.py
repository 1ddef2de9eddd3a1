"""What a Raspberry Pi needs of the package. `make test-arm` tries the same under emulation."""

import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

import edgescene
from edgescene.errors import CameraError
from edgescene.sources.live import picamera

PROJECT = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text())["project"]
BOOKWORM = {"platform_machine": "aarch64", "python_version": "3.11"}


def test_bookworm_keeps_its_numpy_and_gets_no_runtime_that_crashes_a_pi_4():
    wanted = {
        each.name: each.specifier
        for each in map(Requirement, PROJECT["dependencies"])
        if not each.marker or each.marker.evaluate(BOOKWORM)
    }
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
