"""The package installs, and runs outside the checkout, from each form that people get it in."""

import os
import shutil
import sys

import pytest

import edgescene as library
from tests.support import edgescene, records, run, teach, write_dataset

pytestmark = pytest.mark.system
BOOKWORMS_PYTHON = shutil.which("python3.11", path=os.defpath)


@pytest.fixture(scope="module")
def forms(clean_copy, tmp_path_factory):
    built = tmp_path_factory.mktemp("dist")
    run(sys.executable, "-m", "build", "--outdir", built, clean_copy)
    (wheel,) = built.glob("*.whl")  # which `build` makes from the sdist
    return {"wheel": wheel.as_uri(), "git": f"git+file://localhost{clean_copy}"}


@pytest.fixture(scope="module")
def taught(tmp_path_factory):
    data = write_dataset(tmp_path_factory.mktemp("data"), "abc", 4)
    paths = {kernel: data.parent / f"{kernel}.edgescene" for kernel in ("linear", "rbf", "hik")}
    for kernel, path in paths.items():
        teach(data, path, kernel=kernel)
    classic = data.parent / "classic.edgescene"
    teach(
        data,
        classic,
        features="gist+plbp+centrist+hmax+sift-fv+surf-spm+moment-llc+scattering-scspm",
    )
    return [*paths.values(), classic]


@pytest.mark.parametrize(
    ("form", "python", "extra", "pins"),
    [
        pytest.param("wheel", sys.executable, "", [], id="wheel, built from the sdist"),
        pytest.param(
            "git",
            BOOKWORMS_PYTHON,
            "[export]",
            [
                "av==14.1.0",
                "msgspec==0.19.0",
                "numpy==1.24.2",
                "onnxruntime==1.22.0",
                "pillow==11.3.0",
                "typer==0.19.0",
            ],
            marks=pytest.mark.skipif(not BOOKWORMS_PYTHON, reason="needs the system's Python 3.11"),
            id="git, with the oldest Python and libraries",
        ),
    ],
)
def test_a_fresh_installation_does_the_main_job(
    forms, taught, form, python, extra, pins, photo, clip, palace, flower
):
    home = photo.parent
    run(python, "-m", "venv", home / "venv")
    run(
        home / "venv/bin/pip",
        "install",
        "--quiet",
        "--no-compile",
        f"edgescene{extra} @ {forms[form]}",
        *pins,
    )
    installed = {"command": [home / "venv/bin/edgescene"], "cwd": home}
    found = records(edgescene("classify", photo, clip, "--format", "jsonl", **installed))
    assert [each["label"] for each in found] == [palace, palace, flower]
    live = edgescene("run", "--sample", "--duration", 1, "--format", "jsonl", **installed)
    assert records(live)[0]["setting"] == "outdoor"
    # Models from the newest libraries must run with the oldest.
    for exported in taught:
        found = records(
            edgescene("classify", photo, "--model", exported, "--format", "jsonl", **installed)
        )
        assert found[0]["confidence"] == pytest.approx(
            library.load(exported).classify(photo).confidence, abs=0.02
        )
    code = (
        "import sys; from edgescene.model import archive as a, model as m;"
        " print(m.Model(a.read_archive(a.BUILTIN), int8=True).classify(sys.argv[1]).label)"
    )
    assert run(home / "venv/bin/python", "-c", code, photo, cwd=home).strip() == palace
    if extra:  # a Pi teaches, too
        data = write_dataset(home / "data", ["palace", "flower"], 4)
        options = "--data", data, "--labels", "builtin", "--output", "mine.edgescene"
        assert edgescene("export", *options, **installed).returncode == 0
        assert library.load(home / "mine.edgescene").classify(photo).label == "palace"
    shutil.rmtree(home / "venv")
