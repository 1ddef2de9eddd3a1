"""From a frame in memory to its label, against the alternatives, with accuracy beside speed."""

from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure

from benchmarks import peer
from benchmarks.peer import Peer
from benchmarks.timing import interleaved, report
from edgescene.evaluate.distortions import DISTORTIONS
from edgescene.features._processor import INT8_PAYS
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.model import Model
from export.builtin.classifier import training_pictures
from export.builtin.everyday import EverydayScenes
from export.builtin.recipe import RECIPE, Recipe

_PLOT = Path(__file__).parents[1] / "docs/images/speed.svg"


def taught(graph: bytes, scenes: EverydayScenes) -> Peer:
    train = training_pictures(scenes, Recipe.read(RECIPE).classifier)
    return Peer(graph).teach(train, scenes.from_places("tune"))


def frame_to_label(rgb: np.ndarray, data: Path) -> None:
    scenes, stock = EverydayScenes(data), peer.stock_graph()
    int8 = peer.quantized_plainly(stock, list(scenes.from_places("train"))[::90])
    peers = {
        "peer": taught(stock, scenes),
        "peer in int8": taught(int8, scenes),
        "ResNet-18": taught(peer.stock_graph(peer.RESNET), scenes),
    }
    other = f"edgescene in {'float32' if INT8_PAYS else 'int8'}"
    models = {
        name: Model(read_archive(BUILTIN), int8=in_int8)
        for name, in_int8 in (("edgescene", INT8_PAYS), (other, not INT8_PAYS))
    }
    test = scenes.from_places("test")
    accuracy = {
        name: np.mean(
            [each.classify(cv2.imread(str(path))) == label for path, label in test.items()]
        )
        for name, each in peers.items()
    } | {
        name: np.mean(
            [each.classify(path).top(1)[0].label == label for path, label in test.items()]
        )
        for name, each in models.items()
    }
    peers["peer on OpenVINO"], accuracy["peer on OpenVINO"] = (
        Peer(stock, peer.on_openvino),
        accuracy["peer"],
    )

    bgr, sideways = cv2.cvtColor(rgb, cv2.COLOR_RGB2BGR), np.rot90(rgb).copy()
    contenders = {name: lambda each=each: each.classify(bgr) for name, each in peers.items()}
    contenders |= {
        name: lambda each=each: each.classify(rgb).label for name, each in models.items()
    }
    contenders["edgescene, a sideways picture"] = lambda: models["edgescene"].classify(sideways)
    times = interleaved(contenders, 100)
    medians = {name: np.median(each) for name, each in times.items()}
    report(
        "Frame to label, 640x480, one thread",
        times,
        min("peer", "peer on OpenVINO", key=medians.get),
    )
    for name, top1 in accuracy.items():
        print(f"Top-1 of {name} on {len(test)} unseen Places365 pictures: {top1:.1%}")
    _plot(medians, accuracy)


def robustness(data: Path) -> None:
    scenes, model = EverydayScenes(data), Model(read_archive(BUILTIN), int8=False)
    rival, test = taught(peer.stock_graph(), scenes), scenes.from_places("test")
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
        ours = np.mean(truth == [model.classify(each).top(1)[0].label for each in shown])
        theirs = np.mean(truth == [rival.classify(each[..., ::-1].copy()) for each in shown])
        print(f"{kind or 'as it is':12}{ours:10.1%}{theirs:8.1%}", flush=True)


def _plot(milliseconds: dict[str, float], accuracy: dict[str, float]) -> None:
    figure = Figure((7, 2.8), layout="constrained")
    speed, top1 = figure.subplots(1, 2, sharey=True)
    names = sorted(accuracy, key=milliseconds.get, reverse=True)
    colours = ["#1f6fb2" if name.startswith("edgescene") else "#aab6c2" for name in names]
    for axes, values, title, form in (
        (speed, [1000 / milliseconds[name] for name in names], "Frames a second, one core", "%.0f"),
        (top1, [100 * accuracy[name] for name in names], "Top-1 over 39 scenes, %", "%.1f"),
    ):
        axes.bar_label(axes.barh(names, values, color=colours), fmt=form, padding=3)
        axes.set(title=title, xticks=[], xlim=(0, 1.18 * max(values)))
        axes.spines[["top", "right", "bottom"]].set_visible(False)
    figure.savefig(_PLOT, metadata={"Date": None})
