"""Whole commands on small and large inputs: by the clock, and with their peak memory."""

import itertools
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np

import edgescene
from benchmarks import footage, peer
from benchmarks.commands import cost
from benchmarks.timing import interleaved
from export.builtin import places
from export.builtin.assess import best_of
from export.builtin.labels import Labels

_SIDES = ((64, 64), (640, 480), (4000, 3000), (8160, 6120))
_A_LABEL = 10  # pictures


def pixels(data: Path) -> None:
    """The mean over one picture of each 8-scene class."""
    model, rival = edgescene.load(), peer.Peer(peer.stock_graph())
    originals = [min(each.iterdir()) for each in sorted((data / "scene8").iterdir())]

    def milliseconds(bgr: np.ndarray, file: Path | None) -> list[float]:
        if file:
            cv2.imwrite(str(file), bgr)
        contenders = {
            "ours": partial(model.classify, file or cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)),
            "peer": lambda: rival.classify(cv2.imread(str(file)) if file else bgr),
        }
        rounds = 1 if file and len(bgr) > 1000 else 20
        return [*map(np.median, interleaved(contenders, rounds).values())]

    print(f"\n{'One picture':22}{'ms: ours':>10}{'peer':>9}{'speed':>8}   command")
    with _scratch() as folder:
        for width, height in _SIDES:
            pictures = [footage.photograph(each, width, height) for each in originals]
            for file in (None, folder / "picture.jpg", folder / "picture.png"):
                ours, theirs = np.mean([milliseconds(each, file) for each in pictures], axis=0)
                title = f"{width}x{height} {file.suffix if file else 'array'}"
                command = cost("classify", file) if file else ""
                print(f"{title:22}{ours:10.1f}{theirs:9.1f}{theirs / ours:7.1f}x   {command}")


def grid_accuracy(data: Path) -> None:
    """Top-1 from a grid of a 12-megapixel picture's pixels, and from the mean of all of them."""
    model, labels = edgescene.load(), Labels(data)
    test, everyday = (
        labels.everyday_labelled(places.pictures(data, "test")),
        {*labels.everyday.values()},
    )
    grain, hits = np.random.default_rng(0).normal(0, 7, (3000, 4000, 3)).astype(np.int8), []
    for file, label in test.items():
        huge = cv2.resize(cv2.imread(str(file), cv2.IMREAD_COLOR_RGB), (4000, 3000))
        huge = cv2.add(huge, grain, dtype=cv2.CV_8U)
        whole = cv2.resize(huge, (2000, 1500), interpolation=cv2.INTER_AREA)
        hits.append([best_of(model.classify(each), everyday) == label for each in (huge, whole)])
    print("Top-1 from a grid {:.1%}, and from every pixel {:.1%}".format(*np.mean(hits, axis=0)))


def files(data: Path) -> None:
    """Links to the 2,688 pictures of 8-scene, saved as JPEG."""
    with _scratch() as folder:
        originals = []
        for number, path in enumerate(sorted((data / "scene8").glob("*/*"))):
            originals.append(folder / f"{number}.jpg")
            cv2.imwrite(str(originals[-1]), cv2.imread(str(path)))
        for count in (1, 1_000, 10_000, 100_000):
            for number, original in zip(range(count), itertools.cycle(originals)):
                link = folder / f"of {count}" / str(number // 1000) / f"{number}.jpg"
                link.parent.mkdir(parents=True, exist_ok=True)
                os.link(original, link)
            arguments = "classify", folder / f"of {count}", "--output", folder / "labels.csv"
            _on_threads(f"{count} files", *arguments)


def durations(data: Path) -> None:
    """At 640x480, with a key frame every 2 s."""
    with _scratch() as folder:
        options = {"preset": "veryfast", "b": "1M", "g": "60", "sc_threshold": "0"}
        footage.encode(folder / "reel.mp4", footage.reel(data, 640, 480), "libx264", options)
        for seconds in (1, 72, 720, 7200):
            _repeat(folder / "reel.mp4", folder / "video.mp4", seconds)
            _on_threads(f"{seconds} s of video", "classify", folder / "video.mp4")


def labels(data: Path) -> None:
    """Beyond the 175 categories of Places, several labels share one, which is the hard case."""
    categories = [sorted(each.iterdir()) for each in sorted((data / "places").iterdir())]
    groups = [
        pictures[first : first + _A_LABEL]
        for first in range(0, 100, _A_LABEL)
        for pictures in categories
        if len(pictures) >= first + _A_LABEL
    ]
    frame = footage.photograph(groups[0][0], 640, 480)
    for count in (2, 40, 400):
        with _scratch() as folder:
            for label, group in enumerate(groups[:count]):
                (folder / "data" / str(label)).mkdir(parents=True)
                for picture in group:
                    (folder / "data" / str(label) / picture.name).symlink_to(picture.absolute())
            arguments = "export", "--data", folder / "data", "--output", folder / "model"
            _on_threads(f"{count} labels", *arguments)
            classify = partial(edgescene.load(folder / "model").classify, frame)
            print(f"{'':22}{np.median(interleaved({'': classify}, 50)['']):.2f} ms a frame")


def _on_threads(title: str, *arguments: object) -> None:
    one, two = (cost(*arguments, "--threads", threads) for threads in (1, 2))
    print(f"{title:22}one thread: {one}; two: {two}", flush=True)


def _repeat(source: Path, target: Path, seconds: int) -> None:
    with av.open(source) as old, av.open(target, "w") as new:
        stream = old.streams.video[0]
        copy = new.add_stream_from_template(stream)
        packets = [(bytes(p), p.pts, p.dts, p.is_keyframe) for p in old.demux(stream) if p.size]
        for number in range(seconds * footage.RATE):
            turn, at = divmod(number, len(packets))
            content, pts, dts, is_key = packets[at]
            packet, shift = av.Packet(content), turn * stream.duration
            packet.pts, packet.dts, packet.is_keyframe = pts + shift, dts + shift, is_key
            packet.time_base, packet.stream = stream.time_base, copy
            new.mux(packet)


@contextmanager
def _scratch() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yield Path(folder)
