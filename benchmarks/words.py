"""`--features siglip` against the words peer: `python -m benchmarks.words --data D --more M`.

SigLIP's embeddings are kept in the cache, so the first run takes half an hour and the next a few
minutes. Either way, each of its passes is charged the CPU time that one takes now.
"""

import tempfile
import time
import timeit
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import cv2
import numpy as np
from matplotlib.figure import Figure

import edgescene
from benchmarks import pipeline, words_footage
from benchmarks.command_line import parse_arguments, use_one_thread
from benchmarks.footage import RATE
from benchmarks.peer import stock_graph
from benchmarks.words_peer import STEP, SavedPasses, WordsPeer, blob, blobs_of
from edgescene.evaluate.metrics import calibration_error
from edgescene.model.archive import read_archive
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN
from edgescene.sources.live.demo import PHOTOGRAPH
from edgescene.timeline.sampling import Sample
from edgescene.timeline.segmentation import Segmenter
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE
from export.builtin import places
from export.builtin.assess import best_of
from export.builtin.labels import Labels
from export.builtin.photographs import no_places, photographs

_PLOT = Path(__file__).parents[1] / "docs/images/accuracy-and-time.svg"
NAMES = (
    *("supermarket", "campus", "street", "highway", "parking lot"),
    *("forest", "beach", "corridor", "kitchen", "tunnel"),
)


class Point(NamedTuple):
    """For the plot of accuracy against CPU time."""

    top1: float  # over the first 39 labels
    milliseconds: float  # from a 640x480 frame to its label


def exported(labels: Sequence[str], features: str = "siglip", **settings: object) -> Model:
    """Return a model of these names. If it is SigLIP's, its embeddings are kept."""
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "model")
        edgescene.teach(edgescene.Recipe(None, file, features, labels=labels, **settings))
        model = edgescene.load(file)
        if features == "siglip":
            model.observer.networks[0]._session = SavedPasses(read_archive(file).networks[0].int8)
    return model


def _passes(model: Model) -> SavedPasses:
    return model.observer.networks[0]._session


def _charged(passes: SavedPasses, work: Callable[[], Any]) -> tuple[Any, int, float]:
    """Return the result, the number of SigLIP's passes, and the CPU seconds apart from those."""
    count, inside, started = passes.count, passes.seconds, time.process_time()
    result = work()
    outside = time.process_time() - started - (passes.seconds - inside)
    return result, passes.count - count, outside


def timelines(data: Path, more: Path) -> None:
    """Print on how much of each video the label is the peer's, and for what share of its CPU."""
    # The peer has no `unknown`.
    model, small = (exported(NAMES, each, unknown=False) for each in ("siglip", "builtin"))
    passes, peer = _passes(model), WordsPeer(_passes(model), NAMES)
    pieces = list(words_footage.pieces(data, more))
    sources = np.repeat([each.source for each in pieces], [each.count for each in pieces])

    video = words_footage.moving(data, more)
    scores, count, outside = _charged(passes, lambda: [*map(peer.scores, blobs_of(video))])
    theirs, moments = np.array(NAMES)[np.argmax(scores, axis=1)], STEP * (np.arange(count) + 0.5)
    sources, cost = sources[np.intp(moments * RATE)], passes.cost()
    budget, smoothed = outside + count * cost, _smoothed(scores)
    print(f"\n{count * STEP:.0f} s with cuts and motion. A pass takes {1000 * cost:.0f} ms.")

    def show(name: str, labels: np.ndarray, count: int, outside: float) -> None:
        same, seconds = labels == theirs, outside + count * cost
        parts = ", ".join(f"{s} {same[sources == s].mean():.1%}" for s in np.unique(sources))
        print(
            f"{name:22}{count:5} passes,{seconds:6.1f} CPU s (1/{budget / seconds:.1f}); the peer's"
            f" label on {same.mean():.1%} ({parts}), smoothed on {np.mean(labels == smoothed):.1%}"
        )

    show("words peer, smoothed", smoothed, count, outside)
    for name, ours in {"SigLIP": model, "built-in network": small}.items():
        segments, *spent = _charged(passes, lambda ours=ours: list(ours.timeline(video)))
        at = np.searchsorted([each.end for each in segments[:-1]], moments)
        show(name, np.array([each.label for each in segments])[at], *spent)

    for video in words_footage.still(data), words_footage.traffic(data):
        # The peer's passes are only counted.
        count, _, outside = _charged(passes, lambda video=video: sum(1 for _ in blobs_of(video)))
        segments, ours, rest = _charged(passes, lambda video=video: list(model.timeline(video)))
        budget, seconds = outside + count * cost, rest + ours * cost
        print(
            f"{video.stem}, {count * STEP:.0f} s: {ours} passes, {seconds:.1f} CPU s against"
            f" {budget:.1f} (1/{budget / seconds:.0f}); {', '.join(s.label for s in segments)}"
        )


def _smoothed(scores: list[np.ndarray]) -> np.ndarray:
    """The peer's labels, divided into scenes as ours are."""
    segmenter = Segmenter(STEP, DEFAULT_MIN_SCENE)
    for row in scores:
        segmenter.feed(Sample(0, row, 0j))
    spans = segmenter.spans(len(scores) * STEP)
    lengths = [round((span.end - span.start) / STEP) for span in spans]
    return np.repeat([NAMES[span.scene] for span in spans], lengths)


def everyday(data: Path, more: Path) -> dict[str, Point]:
    """Print and return top-1 over the first 39 labels, with the CPU time of a frame."""
    labels, model, small = Labels(data), exported(["builtin"]), edgescene.load()
    test, passes = labels.everyday_labelled(places.pictures(data, "test")), _passes(model)
    truth, allowed = np.array([*test.values()]), sorted({*labels.everyday.values()})
    peer, bgr = WordsPeer(passes, allowed), cv2.resize(cv2.imread(str(PHOTOGRAPH)), (640, 480))
    cost, rgb = passes.cost(), cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)

    def milliseconds(work: Callable[[], object]) -> float:
        runs = [_charged(passes, work) for _ in range(21)]
        return 1000 * float(np.median([outside + count * cost for _, count, outside in runs]))

    said = [allowed[peer.scores(blob(cv2.imread(str(file)))).argmax()] for file in test]
    points = {
        "words peer": Point(np.mean(truth == said), milliseconds(lambda: peer.scores(blob(bgr))))
    }
    others = [item for items in no_places(data, more, "test").values() for item in items[:20]]
    for name, ours in {"edgescene with SigLIP": model, "edgescene": small}.items():
        answers = [ours.classify(file) for file in test]
        top1 = np.mean(truth == [best_of(each, allowed) for each in answers])
        points[name] = Point(top1, milliseconds(partial(ours.classify, rgb)))
        lost = np.mean([each.label == UNKNOWN for each in answers])
        refused = np.mean([ours.classify(item.pixels()).label == UNKNOWN for item in others])
        print(f"{name}: unknown for {lost:.1%} of places, {refused:.1%} of {len(others)} others")
    for name, point in points.items():
        print(f"{name:24}{point.top1:6.1%} of {len(test)}{point.milliseconds:8.1f} ms")
    return points


def plot(data: Path, more: Path) -> None:
    """Draw the README's plot of accuracy against CPU time."""
    points, stock = everyday(data, more), stock_graph()
    test = Labels(data).everyday_labelled(places.pictures(data, "test"))
    bgr = cv2.resize(cv2.imread(str(PHOTOGRAPH)), (640, 480))
    for name, graph in {
        "MobileNetV4": stock,
        "MobileNetV4, int8": pipeline.int8_of(stock, data),
    }.items():
        rival = pipeline.taught(graph, data, more)
        top1 = np.mean([rival.classify(cv2.imread(str(file))) == test[file] for file in test])
        times = timeit.repeat(
            partial(rival.classify, bgr), timer=time.process_time, repeat=21, number=1
        )
        points[name] = Point(top1, 1000 * np.median(times))
        print(f"{name:24}{top1:6.1%} of {len(test)}{points[name].milliseconds:8.1f} ms")
    axes = (figure := Figure((7, 3), layout="constrained")).subplots()
    for name, (top1, milliseconds) in points.items():
        colour = "#1f6fb2" if name.startswith("edgescene") else "#77838f"
        axes.plot(milliseconds, 100 * top1, "o", color=colour)
        title = "SigLIP script" if name == "words peer" else name
        axes.annotate(
            title, (milliseconds, 100 * top1), (7, -3), textcoords="offset points", color=colour
        )
    axes.set(
        xscale="log",
        xlim=(1.5, 3000),
        xlabel="CPU milliseconds a frame",
        ylabel="Top-1 of 39 scenes, %",
    )
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(_PLOT, metadata={"Date": None})


def by_name(data: Path, more: Path) -> None:
    """Print top-1 and top-5 among a set's own folder names, for both networks."""
    mini = [file for file in photographs(data, more, "test") if file.is_relative_to(more)]
    for title, files, each in ("MiniPlaces", mini, 6), ("15-scene", data.glob("scene15/*/*"), 20):
        folders: dict[str, list[Path]] = {}
        for file in sorted(files):
            folders.setdefault(file.parent.name, []).append(file)
        chosen = [file for own in folders.values() for file in own[:: len(own) // each][:each]]
        classes = np.repeat(np.arange(len(folders)), each)
        for features in "siglip", "builtin":
            model = exported([*folders], features)
            scores = np.array([model.classify(file).probabilities for file in chosen])
            ranks = (scores > scores[np.arange(len(classes)), classes, None]).sum(axis=1)
            print(
                f"{title} ({len(chosen)}), {features}: top-1 {np.mean(ranks < 1):.1%}, top-5"
                f" {np.mean(ranks < 5):.1%}, calibration error"
                f" {calibration_error(classes, scores):.3f}"
            )


if __name__ == "__main__":
    parts = {"timelines": timelines, "plot": plot, "names": by_name}
    arguments = parse_arguments(__doc__, parts)
    use_one_thread()
    for part in arguments.only:
        parts[part](arguments.data, arguments.more)
