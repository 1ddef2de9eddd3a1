"""The programs in examples/ run."""

import sys

import pytest

from tests.support import ROOT, edgescene, write_dataset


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


@pytest.mark.system
def test_watch_source(clip, palace, flower):
    assert f"{palace} -> {flower}" in example("watch_source.py", clip)


def test_opencv_loop(clip, palace, flower):
    first, second = (line.split() for line in example("opencv_loop.py", clip).splitlines())
    assert (first, second[-1]) == (["0.0", "s", palace], flower)
    assert 4.8 <= float(second[0]) <= 5.1


def test_similar_pictures(photo, tmp_path):
    album = write_dataset(tmp_path / "album", ["palace", "flower", "stripes"], 3).glob("*/*")
    lines = example("similar_pictures.py", photo, *album).splitlines()
    assert ["/palace/" in line for line in lines] == [True] * 3 + [False] * 2
