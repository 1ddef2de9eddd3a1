"""From a frame in memory to its label, against the alternatives, with accuracy beside speed."""

from functools import partial
from pathlib import Path

import cv2
import numpy as np

from benchmarks import peer
from benchmarks.peer import Peer
from benchmarks.timing import interleaved, report
from edgescene.evaluate.distortions import DISTORTIONS
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model
from export.builtin import places
from export.builtin.assess import best_of
from export.builtin.labels import Labels
from export.builtin.photographs import photographs

_OF_EACH_CATEGORY = 100  # more gain a linear head nothing


def taught(graph: bytes, data: Path, more: Path) -> Peer:
    """On the 39 everyday labels."""
    labels, files = Labels(data), places.pictures(data, "train")
    for folder in sorted(more.glob("train/miniplaces/*")):
        files += sorted(folder.iterdir())[:_OF_EACH_CATEGORY]
    tune = labels.everyday_labelled(photographs(data, more, "tune"))
    return Peer(graph).teach(labels.everyday_labelled(files), tune)


def latency(rgb: np.ndarray, data: Path) -> dict[str, float]:
    """Each contender takes turns with the peer alone, frame by frame. Returns medians."""
    stock, archive = peer.stock_graph(), read_archive(BUILTIN)
    bgr, sideways = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.rot90(rgb).copy()
    rival = partial(Peer(stock).classify, bgr)
    contenders = {
        "edgescene": partial(Model(archive).classify, rgb),
        "edgescene in float32": partial(Model(archive, int8=False).classify, rgb),
        "edgescene, a sideways picture": partial(Model(archive).classify, sideways),
        "peer on OpenVINO": partial(Peer(stock, peer.on_openvino).classify, bgr),
        "peer in int8": partial(Peer(int8_of(stock, data)).classify, bgr),
    }
    medians = {}
    for name, contender in contenders.items():
        times = interleaved({name: contender, "peer": rival}, 400)
        report("Frame to label, 640x480, one thread", times, "peer")
        medians = {name: np.median(each) for name, each in times.items()} | medians
    ours, int8 = contenders["edgescene"], contenders["peer in int8"]
    report(
        "Against int8", interleaved({"edgescene": ours, "peer in int8": int8}, 400), "peer in int8"
    )
    return medians


def frame_to_label(rgb: np.ndarray, data: Path, more: Path) -> None:
    labels, stock, accuracy = Labels(data), peer.stock_graph(), {}
    test = labels.everyday_labelled(photographs(data, more, "test"))
    truth, everyday = np.array([*test.values()]), {*labels.everyday.values()}
    is_places = np.array([file.is_relative_to(data) for file in test])
    for name, graph in (("peer", stock), ("peer in int8", int8_of(stock, data))):
        rival = taught(graph, data, more)
        accuracy[name] = truth == [rival.classify(cv2.imread(str(file))) for file in test]
    for name, int8 in (("edgescene", None), ("edgescene in float32", False)):
        model = Model(read_archive(BUILTIN), int8=int8)
        accuracy[name] = truth == [best_of(model.classify(file), everyday) for file in test]
    for name, hits in accuracy.items():
        print(
            f"Top-1 of {name}: {hits.mean():.1%} of {len(test)};"
            f" {hits[is_places].mean():.1%} of the {is_places.sum()} from Places365"
        )
    latency(rgb, data)


def robustness(data: Path, more: Path) -> None:
    labels, model = Labels(data), Model(read_archive(BUILTIN))
    rival, everyday = taught(peer.stock_graph(), data, more), {*labels.everyday.values()}
    test = labels.everyday_labelled(places.pictures(data, "test"))
    pictures = [cv2.imread(str(path), cv2.IMREAD_COLOR_RGB) for path in test]
    print(f"\nTop-1 on {len(test)} pictures\n{'':12}{'edgescene':>10}{'peer':>8}")
    for kind in (None, "centre", "roll", "dim", "blur", "jpeg"):
        random = np.random.default_rng(0)
        # Twice for those that depend on chance, which steadies the figure.
        repeats = 2 if kind in ("roll", "dim", "blur") else 1
        shown = [
            DISTORTIONS[kind](each, random).pixels if kind else each for each in pictures * repeats
        ]
        truth = np.array([*test.values()] * repeats)
        ours = np.mean(truth == [best_of(model.classify(each), everyday) for each in shown])
        theirs = np.mean(truth == [rival.classify(each[..., ::-1].copy()) for each in shown])
        print(f"{kind or 'as it is':12}{ours:10.1%}{theirs:8.1%}", flush=True)


def int8_of(graph: bytes, data: Path) -> bytes:
    return peer.in_8_bits(graph, places.pictures(data, "train")[::90])
