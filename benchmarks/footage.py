"""Test footage, made from the shared clips and pictures."""

import itertools
from collections.abc import Iterable, Iterator
from pathlib import Path

import av
import cv2
import numpy as np

from edgescene.util.cache import cache_folder

RATE = 30
# Each clip, and for how many frames it is shown. No cut falls on a regular key frame.
SHOTS = {
    "highway_from_bridge.mp4": 370,
    "snow_tree_portrait.mp4": 345,
    "dashcam_street.mp4": 380,
    "bear_vp9.webm": 345,
}


def encode(path: Path, pictures: Iterable[np.ndarray], codec: str, options: dict[str, str]) -> None:
    """From I420 arrays."""
    draft, pictures = path.with_stem("draft-" + path.stem), iter(pictures)
    with av.open(draft, "w") as container:
        stream, first = container.add_stream(codec, RATE, options), next(pictures)
        coded = stream.codec_context
        coded.width, coded.height, coded.thread_type = (
            first.shape[1],
            len(first) * 2 // 3,
            "AUTO",
        )
        for picture in itertools.chain([first], pictures):
            container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "yuv420p")))
        container.mux(stream.encode())
    draft.replace(path)


def cached(name: str, pictures: Iterable[np.ndarray], codec: str, options: dict[str, str]) -> Path:
    """Return the video of this name, which is encoded the first time."""
    path = cache_folder() / "footage" / f"{name}.mp4"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        encode(path, pictures, codec, options)
    return path


def enlarged(frames: Iterable[av.VideoFrame], width: int, height: int) -> Iterator[np.ndarray]:
    """As I420 arrays, with fresh grain in each."""
    grain = np.random.default_rng(0).integers(0, 5, (height * 3 // 2 + 97, width), np.uint8)
    for number, frame in enumerate(frames):
        picture = frame.reformat(width, height, "yuv420p").to_ndarray()
        yield cv2.add(picture, grain[number * 37 % 97 :][: len(picture)])


def reel(data: Path, width: int, height: int) -> Iterator[np.ndarray]:
    """Real clips, enlarged, each played forth and back as needed."""
    for name, count in SHOTS.items():
        with av.open(data / "video" / name) as clip:
            frames = list(clip.decode(video=0))
        endless = itertools.cycle(frames + frames[::-1])
        yield from enlarged(itertools.islice(endless, count), width, height)


def slide_show(path: Path, files: list[Path]) -> None:
    """A second of panning over each picture, at 640x480."""

    def pictures() -> Iterator[np.ndarray]:
        for file in files:
            wide = cv2.resize(cv2.imread(str(file)), (640 + 4 * RATE, 480))
            for step in range(RATE):
                yield cv2.cvtColor(wide[:, 4 * step :][:, :640].copy(), cv2.COLOR_BGR2YUV_I420)

    encode(path, pictures(), "libx264", {"preset": "superfast"})


def photograph(file: Path, width: int, height: int) -> np.ndarray:
    """In BGR. Enlarged, with grain, so that as a JPEG it is the size of a phone's."""
    large = cv2.resize(cv2.imread(str(file)), (width, height), interpolation=cv2.INTER_CUBIC)
    grain = 7 * np.random.default_rng(0).standard_normal((height, width), np.float32)
    return (large + cv2.GaussianBlur(grain, (0, 0), 0.6)[..., None]).clip(0, 255).astype(np.uint8)
