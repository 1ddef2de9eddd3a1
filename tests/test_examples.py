import re
import shlex
import shutil
import sys

import pytest
import typer

from edgescene.cli.app import app
from edgescene.sources import live
from tests.support import ROOT, edgescene, write_dataset, write_video

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def example(name, *arguments):
    result = edgescene(ROOT / "examples" / name, *arguments, command=[sys.executable])
    assert result.returncode == 0
    return result.stdout


def test_classify_picture(photo, palace):
    assert example("classify_picture.py", photo).startswith(palace)


def test_time_per_scene(clip, palace, flower):
    assert {line.split()[-1] for line in example("time_per_scene.py", clip).splitlines()} == {
        palace,
        flower,
    }


def test_watch_source(clip, palace, flower):
    assert f"{palace} -> {flower}" in example("watch_source.py", clip)


@pytest.mark.parametrize(
    "page", [each for each in PAGES if "```python" in each.read_text()], ids=lambda page: page.name
)
def test_the_python_in_the_docs_runs(page, photo, clip, shots, monkeypatch, capsys):
    monkeypatch.chdir(photo.parent)
    shutil.copy(clip, "drive.mp4")
    write_dataset(photo.parent / "places", ["hall", "kitchen"], 3)
    brief = write_video(photo.parent / "camera.mp4", [(shots[0], 0.5, 10)])
    monkeypatch.setattr(live, "camera", lambda pace: live.source(str(brief), pace))
    names = {}
    for block in re.findall(r"```python\n(.*?)```", page.read_text(), re.DOTALL):
        exec(block, names)
        assert capsys.readouterr().out


def test_the_commands_in_the_docs_parse():
    lines = [
        each
        for page in PAGES
        for each in re.findall(r"(?m)^ *edgescene (\w+ +[-\w/.]+.*)", page.read_text())
    ]
    commands = typer.main.get_command(app).commands
    named = [
        words
        for line in lines
        if (words := shlex.split(line.partition(" #")[0].replace("'s", "")))[0] in commands
    ]
    assert len(named) > 20
    for name, *arguments in named:
        commands[name].make_context(name, arguments)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_in_the_docs_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
            assert anchor in [re.sub(r"[^\w -]", "", e.lower()).replace(" ", "-") for e in headings]
