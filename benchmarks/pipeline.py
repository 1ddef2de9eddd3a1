"""From a frame in memory to its label, against the peer, with accuracy beside speed."""

from pathlib import Path

import cv2
import numpy as np

import edgescene
from benchmarks.peer import Peer
from benchmarks.timing import interleaved, report
from edgescene.features.network import Network
from edgescene.model.archive import BUILTIN, read_archive
from export.builtin.classifier import training_pictures
from export.builtin.everyday import EverydayScenes
from export.builtin.recipe import RECIPE, Recipe


def frame_to_label(rgb: np.ndarray, data: Path) -> None:
    scenes = EverydayScenes(data)
    peer = Peer(
        training_pictures(scenes, Recipe.read(RECIPE).classifier), scenes.from_places("tune")
    )
    model, normalizing = edgescene.load(), edgescene.load(normalize="affine")
    network = Network(read_archive(BUILTIN).network)
    picture = np.zeros((3, network.size, network.size), np.float32)
    bgr = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR)

    peers = {
        f"peer on {runtime}": lambda runtime=runtime: peer.classify(bgr, runtime)
        for runtime in peer.runtimes
    }
    ours = {
        "edgescene": lambda: model.classify(rgb).label,
        "edgescene, its network alone": lambda: network.describe(picture),
        "edgescene with --normalize affine (four views)": lambda: normalizing.classify(rgb).label,
    }
    times = interleaved(peers | ours, 200)
    medians = {name: np.median(each) for name, each in times.items()}
    fastest = min(peers, key=medians.__getitem__)
    report("Frame to label, 640x480, one thread", times, fastest)
    outside = medians["edgescene"] - medians["edgescene, its network alone"]
    print(f"Outside the network: {outside:.2f} ms, {outside / medians[fastest]:.1%} of the peer")

    test = scenes.from_places("test")
    for name, classify in {
        "edgescene": lambda path: model.classify(path).label,
        "peer": lambda path: peer.classify(cv2.imread(str(path))),
    }.items():
        top1 = np.mean([classify(path) == label for path, label in test.items()])
        print(f"Top-1 of {name} on {len(test)} unseen Places365 pictures: {top1:.1%}")
