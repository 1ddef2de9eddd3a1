"""edgescene run"""

import math
import sys
import time
from collections import deque
from contextlib import closing, suppress
from enum import StrEnum
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer, erase
from edgescene.cli.messages import wrong_usage
from edgescene.device.loop import Reading, watch
from edgescene.model.model import load
from edgescene.outputs.records import event_record, frame_record
from edgescene.outputs.table import live_table
from edgescene.outputs.writers import jsonl_writer
from edgescene.sources import live
from edgescene.sources.pace import DEFAULT_FPS, Pace
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE


class Format(StrEnum):
    table = "table"
    jsonl = "jsonl"


def run(
    camera: Annotated[
        bool, typer.Option("--camera", help="The Pi's camera module, or else a webcam.")
    ] = False,
    source: Annotated[
        str | None,
        typer.Option(metavar="URL|FILE|DEVICE", help="A stream, a video file or a given webcam."),
    ] = None,
    sample: Annotated[
        bool, typer.Option("--sample", help="A moving view of a built-in photograph.")
    ] = False,
    model_file: options.ModelFile = None,
    format: Format = Format.table,
    every_frame: Annotated[
        bool, typer.Option("--every-frame", help="Report each frame, and not only changes.")
    ] = False,
    fps: Annotated[
        float,
        typer.Option(metavar="N", callback=options.positive, help="Frames to classify a second."),
    ] = DEFAULT_FPS,
    duration: Annotated[
        float | None,
        typer.Option(metavar="SECONDS", callback=options.positive, help="Stop after this long."),
    ] = None,
    normalize: options.Normalize = None,
    threads: options.Threads = 1,
    min_scene: options.MinScene = DEFAULT_MIN_SCENE,
    video_fps: options.VideoFps = None,
) -> None:
    """Watch a camera or stream, and report each change of scene. Ctrl-C stops it."""
    if camera + sample + bool(source) != 1:
        wrong_usage("give exactly one of --camera, --source and --sample")
    with suppress(KeyboardInterrupt), Footer() as footer:
        model = load(model_file, threads, normalize=normalize)
        pace = Pace(fps, duration or math.inf)
        if source:
            frames = live.source(source, pace, video_fps)
        else:
            frames = live.camera(pace) if camera else live.sample(pace)
        jsonl = format == Format.jsonl
        write = jsonl_writer(sys.stdout) if jsonl else live_table(sys.stdout, model.labels)
        arrivals: deque[float] = deque(maxlen=20)
        with closing(frames):
            for reading in watch(model, frames, min_scene):
                if every_frame or reading.changed:
                    if sys.stdout.isatty():
                        erase()
                    write(frame_record(reading) if every_frame else event_record(reading))
                arrivals.append(time.monotonic())
                footer.status(_status(reading, arrivals))


def _status(reading: Reading, arrivals: deque[float]) -> str:
    if reading.prediction is None:
        return "offline"
    guesses = ", ".join(f"{label} {share:.0%}" for label, share in reading.prediction.top(3))
    rate = (len(arrivals) - 1) / (arrivals[-1] - arrivals[0] + 1e-9)
    return f"{reading.label} | {rate:.1f} frames/s | now: {guesses}"
