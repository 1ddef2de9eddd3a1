"""What each output and each call of the API costs, on a small input and on a large one."""

import shutil
import tempfile
from functools import partial
from pathlib import Path

import cv2
import numpy as np

import edgescene
from benchmarks import footage, words_footage
from benchmarks.commands import cost
from benchmarks.timing import interleaved
from edgescene.model.archive import BUILTIN, read_archive

_LABELS = "beach, street, forest"


def outputs(data: Path, more: Path) -> None:
    """Whole commands, on both cores."""
    photographs = sorted(more.glob("score/car-park-days/*/*.jpg"))
    photographs += sorted(more.glob("score/campus/*/*/*.jpg"))
    videos = data / "video/street_cuts.mp4", words_footage.moving(data, more)
    for options in ("", f"--labels={_LABELS}", "--xmp", "--sort={}/s", "--output={}/r.html"):
        _row("pictures", options, [photographs[:1], photographs])
    for options in ("", "--shots", "--split={}/s", "--output={}/t.otio", "--output={}/r.html"):
        _row("video", options, [[each] for each in videos])


def _row(title: str, option: str, inputs: list[list[Path]]) -> None:
    cells = []
    for files in inputs:
        with tempfile.TemporaryDirectory() as scratch:
            (folder := Path(scratch, "in")).mkdir()
            for number, file in enumerate(files):
                shutil.copy(file, folder / f"{number}{file.suffix}")
            given = [option.format(scratch)] if option else []
            cells.append(f"{len(files):6}: {cost('classify', folder, *given)!s:20}")
    print(f"{title:10}{option:32}", *cells, flush=True)


def calls(data: Path) -> None:
    """Milliseconds for each call, on one thread."""
    vocabulary, model = read_archive(BUILTIN).vocabulary, edgescene.load()
    lists = {"3 names": _LABELS, "all names": [*vocabulary.names.settings]}
    loads = {f"load, {name}": partial(edgescene.load, labels=each) for name, each in lists.items()}
    _print({"load": edgescene.load} | loads, 5)
    original = min((data / "scene8/street").iterdir())
    for width, height in ((320, 240), (1920, 1080)):
        bgr = footage.photograph(original, width, height)
        frame, jpeg = edgescene.Frame.from_bgr(bgr), cv2.imencode(".jpg", bgr)[1].tobytes()
        work = {
            "classify": partial(model.classify, frame),
            "embed": partial(model.embed, frame),
            "classify a JPEG's bytes": partial(model.classify, jpeg),
            "tracker, unchanged frame": partial(model.tracker().update, frame, 0),
        }
        work |= {
            f"classify, {name}": partial(load().classify, frame) for name, load in loads.items()
        }
        for threads in (1, 2):
            many = partial(model.classify_many, [jpeg] * 20, threads=threads)
            work[f"classify_many, 20 JPEGs, {threads} threads"] = lambda many=many: list(many())
        print(f"\n{width}x{height}")
        _print(work, 20)


def _print(work: dict, rounds: int) -> None:
    for name, times in interleaved(work, rounds).items():
        print(f"{name:42}{np.median(times):9.2f} ms", flush=True)
