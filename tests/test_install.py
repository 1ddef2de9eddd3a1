"""The package installs, and runs outside the checkout, from each form that people get it in."""

import shutil
import sys

import pytest

from tests.support import edgescene, records, run

pytestmark = pytest.mark.system


@pytest.fixture(scope="module")
def forms(clean_copy, tmp_path_factory):
    built = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", built, clean_copy)
    (wheel,), (sdist,) = built.glob("*.whl"), built.glob("*.tar.gz")
    return {"wheel": wheel, "sdist": sdist, "git": f"git+{clean_copy.as_uri()}"}


@pytest.mark.parametrize(
    ("form", "pins"),
    [
        ("sdist", []),
        ("git", []),
        ("wheel", []),
        pytest.param(
            "wheel",
            [
                "av==14.1.0",
                "numpy==1.24.2",
                "onnxruntime==1.22.0",
                "pillow==11.3.0",
                "typer==0.16.0",
            ],
            marks=pytest.mark.skipif(sys.version_info >= (3, 12), reason="NumPy 1.24 needs 3.11"),
            id="oldest libraries",
        ),
    ],
)
def test_a_fresh_installation_does_the_main_job(forms, form, pins, photo, clip, palace, flower):
    home = photo.parent
    run(sys.executable, "-m", "venv", home / "venv")
    run(home / "venv/bin/pip", "install", "--quiet", "--no-compile", forms[form], *pins)
    installed = {"command": [home / "venv/bin/edgescene"], "cwd": home}
    found = records(edgescene("classify", photo, clip, "--format", "jsonl", **installed))
    assert [each["label"] for each in found] == [palace, palace, flower]
    live = edgescene("run", "--sample", "--duration", 1, "--format", "jsonl", **installed)
    assert records(live)[0]["setting"] == "outdoor"
    shutil.rmtree(home / "venv")
