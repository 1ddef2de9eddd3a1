"""The live loop: a source's frames go to a tracker, for as long as the source lasts."""

import os
from collections.abc import Generator
from contextlib import closing

from edgescene.model.model import Model
from edgescene.model.tracker import Reading
from edgescene.sources import live
from edgescene.sources.live.feed import LiveFeed
from edgescene.sources.live.pace import DEFAULT_FPS, Pace
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE

__all__ = ["Reading", "events", "watch"]


def watch(
    model: Model,
    frames: LiveFeed,
    min_scene: float = DEFAULT_MIN_SCENE,
    *,
    every_frame: bool = True,
) -> Generator[Reading, None, None]:
    """Yield a reading for each frame of a source from `edgescene.sources.live`, and close it.

    `min_scene` and `every_frame` are as in `Model.tracker`.

    Raises:
        CameraError: if the source cannot be opened, or is stuck for good.
    """
    with closing(frames):
        if not isinstance(model, Model):
            raise TypeError(f"the first argument must be a model, not {type(model).__name__}")
        yield from map(model.tracker(min_scene, every_frame=every_frame).feed, frames)


def events(
    model: Model,
    source: str | os.PathLike[str] | int | None = None,
    *,
    fps: float = DEFAULT_FPS,
    min_scene: float = DEFAULT_MIN_SCENE,
    every_frame: bool = False,
    video_fps: float | None = None,
    track: int | None = None,
    ca: str | os.PathLike[str] | None = None,
) -> Generator[Reading, None, None]:
    """Yield what `edgescene run` reports: changes of scene, and the source's losses and returns.

    `source` is a URL, a video file or a webcam. Without one it is the camera. With `every_frame`,
    readings that are no event come too. `video_fps`, `track` and `ca` are as in `live.source`.
    """
    if source is not None:
        frames = live.source(source, Pace(fps), video_fps, track=track, ca=ca)
    elif (video_fps, track, ca) == (None, None, None):
        frames = live.camera(Pace(fps))
    else:
        raise ValueError("video_fps, track and ca need a source")
    with closing(watch(model, frames, min_scene, every_frame=every_frame)) as readings:
        yield from (reading for reading in readings if every_frame or reading.changed)
