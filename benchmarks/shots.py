"""Hard cuts against PySceneDetect: `python -m benchmarks.shots [--data FOLDER] [--tuning]`.

The reels are edited from real clips, so their cuts are known. The thresholds were set on the
tuning reel, which shares no clip with the others.
"""

import argparse
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
import scenedetect

import edgescene
from benchmarks import footage, video
from edgescene.sources.video.reader import Video
from edgescene.timeline.shots import find_cuts
from edgescene.util.cache import cache_folder

REPORTED = [*footage.SHOTS, "parking_pan.mp4"]
TUNING = [
    "parking_camera_roll.mjpeg", "buildings_shake.mjpeg", "hallway_indoors.mjpeg",
    "night_lights_portrait.mp4", "flower_raw.h264", "carphone_nonsquare.mp4",
]  # fmt: skip
_FIXED = {"preset": "veryfast", "g": "60", "sc_threshold": "0"}
_ENCODINGS = {
    "720p, x264's defaults": (1280, 720, "libx264", {}),
    "1080p, a key frame every 2 s": (1920, 1080, "libx264", _FIXED | {"b": "8M"}),
    "720p, P-frames only": (1280, 720, "libx264", _FIXED | {"bf": "0"}),
    "720p, HEVC": (1280, 720, "libx265", {"preset": "superfast", "x265-params": "log-level=none"}),
}
_SHOT_COUNT = 16


def edit(clips: list[str]) -> list[tuple[str, float, int]]:
    """Each shot's clip, where in the clip it starts from 0 to 1, and its frames: 1 to 4 s."""
    random = np.random.default_rng(0)
    order = np.cumsum(random.integers(1, len(clips), _SHOT_COUNT)) % len(clips)
    return [(clips[at], random.random(), int(random.integers(30, 120))) for at in order]


def reel(data: Path, clips: list[str], encoding: str) -> Path:
    """Return the edited video, encoding it the first time."""
    width, height, codec, options = _ENCODINGS[encoding]

    def pictures() -> Iterator[np.ndarray]:
        for name, start, count in edit(clips):
            with av.open(data / "video" / name) as clip:
                frames = list(clip.decode(video=0))
            there_and_back = frames + frames[::-1]
            for number in range(count):
                frame = there_and_back[(int(start * len(frames)) + number) % len(there_and_back)]
                yield frame.reformat(width, height, "yuv420p").to_ndarray()

    path = cache_folder() / "footage" / f"cuts from {Path(clips[0]).stem}, {encoding}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        footage.encode(path, pictures(), codec, options)
    return path


def ours(path: Path) -> set[int]:
    with Video(path, threads=1) as opened:
        return {round(cut * opened.rate) for cut in find_cuts(opened)}


def theirs(path: Path, detector: type) -> set[int]:
    return {start.frame_num for start, _ in scenedetect.detect(str(path), detector())[1:]}


def compare(title: str, path: Path, edited: set[int] | None, rounds: int) -> None:
    """Print the cuts that each finds, to the frame, and the least CPU time of some rounds."""
    model = edgescene.load()
    contenders: dict[str, Callable[[], object]] = {
        "adaptive": partial(theirs, path, scenedetect.AdaptiveDetector),
        "content": partial(theirs, path, scenedetect.ContentDetector),
        "ours": partial(ours, path),
        "labels": lambda: list(model.timeline(path)),
    }
    found, seconds = {}, dict.fromkeys(contenders, np.inf)
    for _ in range(rounds):
        for name, work in contenders.items():
            started = time.process_time()
            found[name] = work()
            seconds[name] = min(seconds[name], time.process_time() - started)
    print(f"\n{title}: we find {len(found['ours'])} cuts in {seconds['ours']:.2f} CPU s,", end="")
    print(f" and label the scenes in {seconds['labels']:.2f} more")
    if edited:
        print(f"  as edited: {_agreement(found['ours'], edited)}")
    for name in ("adaptive", "content"):
        alone, whole = (seconds[name] / (seconds["ours"] + more) for more in (0, seconds["labels"]))
        print(f"  PySceneDetect, {name}: {_agreement(found['ours'], found[name])}", end="")
        print(f"; {len(found[name] - edited)} of its own are false" if edited else "", end="")
        print(f"; {seconds[name]:.2f} s, so we are {alone:.1f}x as fast, {whole:.1f}x with labels")


def _agreement(found: set[int], expected: set[int]) -> str:
    return f"we have {len(found & expected)} of {len(expected)}, and {len(found - expected)} others"


def against_pyscenedetect(data: Path, clips: list[str] = REPORTED, rounds: int = 3) -> None:
    """Compare on street_cuts.mp4, on long shots, and on a reel of short ones in each encoding."""
    if clips is REPORTED:
        compare("street_cuts.mp4", data / "video/street_cuts.mp4", None, rounds)
        edited = set(np.cumsum([*footage.SHOTS.values()])[:-1].tolist())
        compare("Shots of 12 s, 1080p", video.made(data, "H.264, every 2 s"), edited, rounds)
    edited = set(np.cumsum([count for _, _, count in edit(clips)])[:-1].tolist())
    for encoding in _ENCODINGS:
        compare(f"The reel, {encoding}", reel(data, clips, encoding), edited, rounds)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--tuning", action="store_true", help="use the tuning reel")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    cv2.setNumThreads(1)
    clips = TUNING if arguments.tuning else REPORTED
    against_pyscenedetect(arguments.data, clips, arguments.rounds)
