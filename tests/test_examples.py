"""The programs in examples/ run."""

import sys

from tests.support import ROOT, edgescene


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
