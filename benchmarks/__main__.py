"""Run the benchmarks: `python -m benchmarks --data FOLDER --more FOLDER [--only PART...]`."""

import cv2

from benchmarks import (
    commands,
    descriptors,
    fixed_camera,
    geometry,
    interfaces,
    kernels,
    live,
    names,
    occasions,
    pipeline,
    quantization,
    shots,
    sizes,
    solver,
    teaching,
    video,
)
from benchmarks.command_line import parse_arguments, use_one_thread
from edgescene.sources.images.reader import read_image
from edgescene.sources.live.demo import PHOTOGRAPH

photograph = read_image(PHOTOGRAPH).planes[0]
frame = cv2.resize(photograph, (640, 480))
frame_sizes = ((640, 480), (800, 600), (1920, 1080))

PARTS = {
    "kernels": lambda data: [
        *(kernels.preparation(cv2.resize(photograph, each)) for each in frame_sizes),
        kernels.affine(frame),
    ],
    "commands": lambda data: [
        commands.start_up(),
        commands.memory(data / "video/dashcam_street.mp4"),
    ],
    "pipeline": lambda data: pipeline.frame_to_label(frame, data, arguments.more),
    "latency": lambda data: pipeline.latency(frame, data),
    "robustness": lambda data: pipeline.robustness(data, arguments.more),
    "features": lambda data: teaching.plain_features(data, arguments.more),
    "live": lambda data: live.cpu_share(data, arguments.more),
    "video": video.timelines,
    "agreement": lambda data: video.real_footage(data, arguments.more),
    "shots": shots.against_pyscenedetect,
    "cores": video.two_cores,
    "pixels": sizes.pixels,
    "grid": sizes.grid_accuracy,
    "files": sizes.files,
    "durations": sizes.durations,
    "labels": sizes.labels,
    "outputs": lambda data: interfaces.outputs(data, arguments.more),
    "calls": interfaces.calls,
    "ten-shot": teaching.ten_shot,
    "occasions": lambda data: occasions.another_occasion(data, arguments.more),
    "names": lambda data: names.by_name(data, arguments.more),
    "fixed-camera": lambda data: [
        fixed_camera.door(data, arguments.more),
        fixed_camera.real_spaces(arguments.more),
    ],
    "solver": solver.against_scikit_learn,
    "quantization": quantization.ablation,
    "export": teaching.export_from_clips,
    "scale": lambda data: [teaching.export_at_scale(data, count) for count in (10_000, 100_000)],
    "descriptors": lambda data: descriptors.against_libraries(frame, data),
    "measures": geometry.measures,
    "curves": geometry.curves,
    "normalizers": lambda data: geometry.speed(frame, data),
    "distorted": lambda data: geometry.accuracy(data / "scene15", "builtin", "auto"),
    "dino": geometry.accuracy_with_dino,
}

arguments = parse_arguments("Measure edgescene against its alternatives.", PARTS)
use_one_thread()
for part in arguments.only:
    PARTS[part](arguments.data)
