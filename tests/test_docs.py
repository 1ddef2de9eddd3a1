"""The manual's code runs, its commands parse, its links resolve, and its released names remain."""

import pkgutil
import re
import shlex
import shutil

import pytest
import typer

import edgescene
from edgescene.cli.app import app
from edgescene.sources import live
from tests.support import ROOT, write_dataset, write_video

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("[!.]*/README.md")])
COMMANDS = typer.main.get_command(app).commands

# What the manual of 0.1.0 shows. Programs rely on these, so they stay where they are.
RELEASED_NAMES = {
    "edgescene": "load events Frame.from_bgr Frame.from_yuv420 Mount Model.classify Model.timeline"
    " Prediction.top Reading EdgesceneError InputError IncompleteVideoError ModelFileError"
    " CameraError SettingsError",
    "edgescene.device.loop": "watch",
    "edgescene.evaluate.evaluation": "evaluate_recipe",
    "edgescene.export.recipe": "Recipe",
    "edgescene.export.teach": "teach",
    "edgescene.export.transformer": "SceneFeatures",
    "edgescene.features.descriptors": "Descriptor",
    "edgescene.features.grey": "grey_square",
    "edgescene.features.local.sift": "sift",
    "edgescene.normalize.methods": "normalizer",
    "edgescene.normalize.resample": "resample",
    "edgescene.sources.live": "Pace camera sample source",
}
MOUNT = "rotate flip region lens"
RELEASED_OPTIONS = {
    "classify": "model format output only split annotate exhaustive threads scheduler normalize"
    f" min-scene video-fps {MOUNT}",
    "run": "camera source sample settings model format fps duration every-frame normalize min-scene"
    " video-fps mqtt mqtt-ca name on-change snapshots snapshot-limit preview preview-address"
    f" preview-token {MOUNT}",
    "record": f"camera count duration {MOUNT}",
    "export": f"data output features kernel normalize copies no-unknown int8 seed {MOUNT}",
    "evaluate": "data model features copies distort format report",
    "normalize": "method sheet size",
    "doctor": "source model settings",
    "info": "format",
}


def name_of(page):
    return str(page.relative_to(ROOT))


@pytest.mark.parametrize("module", RELEASED_NAMES)
def test_released_import_paths_work(module):
    for name in RELEASED_NAMES[module].split():
        assert callable(pkgutil.resolve_name(f"{module}:{name}"))


@pytest.mark.parametrize("command", RELEASED_OPTIONS)
def test_released_options_remain(command):
    parameters = COMMANDS[command].params
    options = {name for option in parameters for name in (*option.opts, *option.secondary_opts)}
    assert {f"--{name}" for name in RELEASED_OPTIONS[command].split()} <= options


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```python" in page.read_text()], ids=name_of
)
def test_the_python_runs(page, photo, clip, shots, monkeypatch, capsys):
    monkeypatch.chdir(photo.parent)
    shutil.copy(clip, "drive.mp4")
    write_dataset(photo.parent / "places", ["hall", "kitchen"], 3)
    brief = write_video(photo.parent / "camera.mp4", [(shots[0], 0.5, 10)])
    monkeypatch.setattr(live, "camera", lambda pace: live.source(str(brief), pace))
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(block, names)
        assert capsys.readouterr().out


def test_the_python_page_needs_only_the_package_itself():
    page = (ROOT / "docs/python.md").read_text()
    names = set(re.findall(r"(?<![\w.])edgescene\.(\w+)", page))
    assert len(names) > 6 and all(callable(getattr(edgescene, name)) for name in names)


def test_the_commands_parse():
    command_line = re.compile(rf"(?m)^[ $]*edgescene ({'|'.join(COMMANDS)}) (.*?)(?: [#>] .*)?$")
    lines = [line for page in PAGES for line in command_line.findall(page.read_text())]
    assert len(lines) > 20
    for name, arguments in lines:
        COMMANDS[name].make_context(name, shlex.split(arguments))


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_and_anchors_resolve(page):
    for file, anchor in re.findall(r'(?:\]\(|src=")(?!http)([^)#"]*)#?([^)"]*)', page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text().lower())
            assert anchor in [re.sub(r"[^\w -]", "", text).replace(" ", "-") for text in headings]
