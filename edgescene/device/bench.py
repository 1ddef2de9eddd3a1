"""Timing each stage from frame to label on this machine."""

import platform
import time
from collections.abc import Callable
from functools import partial

import numpy as np
from PIL import Image

from edgescene.core.frame import Frame, YuvCoding
from edgescene.core.homography import full_frame_view, levelled
from edgescene.device.doctor import temperature
from edgescene.features.grey import greys_of
from edgescene.features.session import RUNTIME_VERSION
from edgescene.model.model import Model
from edgescene.normalize.methods import normalizer
from edgescene.normalize.similarity import thumbnail
from edgescene.sources.live.autodetect import board_name
from edgescene.sources.live.demo import PHOTOGRAPH
from edgescene.util.parallel import cores
from edgescene.version import __version__

_SECONDS_A_STAGE, _LEAST_ROUNDS = 0.4, 10


def machine(model: Model, threads: int) -> dict[str, str]:
    """Describe the board, system, software and model, for the head of a report."""
    degrees, precision = temperature(), "int8" if model.runs_int8 else "float32"
    parts = [*(entry.name for entry in model.manifest.networks), *model.manifest.descriptors]
    return {
        "Board": f"{board_name() or platform.machine()}, {cores()} cores"
        + (f", {degrees:.0f} °C" if degrees else ""),
        "System": f"{platform.system()} {platform.release()}, Python {platform.python_version()}",
        "Software": f"edgescene {__version__}, onnxruntime {RUNTIME_VERSION}",
        "Model": f"{' + '.join(parts)}, {precision}, normalize {model.method}, threads {threads}",
    }


def stage_times(model: Model) -> dict[str, np.ndarray]:
    """Return each stage's milliseconds in each round, on a 640x480 YUV420 frame."""
    frame, normalize = _camera_frame(), normalizer(model.method)
    networks = list(dict.fromkeys([*model.observer.networks, model.observer.orientation_network]))
    view = full_frame_view(frame)[None]
    pictures = [next(part.prepare(frame, view)).copy() for part in networks]
    frame_features, turned = model.observer.extract(frame), view @ levelled(0.6, 4 / 3)
    stages: dict[str, Callable[[], object]] = {
        "Noticing an unchanged frame": lambda: thumbnail(frame),
        "Geometry": lambda: normalize(frame),
        "Resizing": lambda: [next(part.prepare(frame, view)) for part in networks],
        "Warping, in its place if rolled": lambda: [
            next(part.prepare(frame, turned)) for part in networks
        ],
        "Network": lambda: [part.describe(p) for part, p in zip(networks, pictures, strict=True)],
        **{
            part.name: partial(part.describe, greys_of(frame, view)[0])
            for part in model.observer.descriptors
        },
        "SVM": lambda: model.classify_features(frame_features),
        "Frame to label": lambda: model.classify(frame),
    }
    return {name: _timed(stage) for name, stage in stages.items()}


def _timed(stage: Callable[[], object]) -> np.ndarray:
    stage()
    marks = [time.perf_counter()]
    while len(marks) <= _LEAST_ROUNDS or marks[-1] - marks[0] < _SECONDS_A_STAGE:
        stage()
        marks.append(time.perf_counter())
    return np.diff(marks) * 1000


def _camera_frame() -> Frame:
    with Image.open(PHOTOGRAPH) as photograph:
        y, u, v = photograph.resize((640, 480)).convert("YCbCr").split()
    planes = tuple(np.asarray(part)[..., None] for part in (y, u.reduce(2), v.reduce(2)))
    return Frame(planes, "yuv", coding=YuvCoding(full_range=True))
