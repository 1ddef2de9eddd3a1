"""Labels taught from ten pictures each, and what `export` costs."""

import dataclasses
import tempfile
import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from pathlib import Path

import av
import cv2
import numpy as np
from sklearn.model_selection import StratifiedShuffleSplit, cross_val_score
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import Normalizer, StandardScaler
from sklearn.svm import LinearSVC

import edgescene
from benchmarks import footage, peer
from benchmarks.commands import cost
from edgescene.core.frame import Frame
from edgescene.core.homography import full_frame_view
from edgescene.evaluate.distortions import LONGEST_SIDE, affine, distortion
from edgescene.export.backbones.registry import networks_for
from edgescene.export.data.dataset import Source
from edgescene.export.data.extraction import DatasetFeaturizer, Example, Transform
from edgescene.export.recipe import Recipe
from edgescene.export.svm.selection import train, train_novelty
from edgescene.export.svm.trainer import SvmConfig
from edgescene.export.training_set import Skipped, featurizer_of
from edgescene.normalize.resample import upright_pixels
from edgescene.sources.images.reader import read_image
from edgescene.util.parallel import cores
from export.builtin import corpus, places
from export.builtin.labels import Labels

_SHOTS, _DRAWS, _POOL, _SCORED = 10, 8, 30, 50


def _sets(data: Path) -> dict[str, tuple[dict[Path, str], dict[Path, str]]]:
    """For each set, pictures to draw the ten from, and others to score. The network saw neither."""
    by_label = {}
    for name in ("scene15", "scene8"):
        by_label[name] = {
            each.name: sorted(each.iterdir()) for each in sorted((data / name).iterdir())
        }
    by_label["places"] = defaultdict(list)
    unseen = [*places.pictures(data, "tune"), *places.pictures(data, "test")]
    for path, label in Labels(data).everyday_labelled(unseen).items():
        by_label["places"][label].append(path)
    sets, random = {}, np.random.default_rng(1)
    for name, labels in by_label.items():
        pool, scored = sets[name] = {}, {}
        for label, files in labels.items():
            if len(files) >= 3 * _SHOTS:
                files, cut = random.permutation(files), min(_POOL, len(files) // 2)
                pool |= dict.fromkeys(files[:cut], label)
                scored |= dict.fromkeys(files[cut : cut + _SCORED], label)
    return sets


def described(featurizer: DatasetFeaturizer, pictures: dict[Path, str], jobs: int) -> list[Example]:
    """Return an example for each labelled picture."""
    sources = [Source(*each) for each in pictures.items()]
    return featurizer.examples(sources, jobs, Skipped(), lambda stage, share: None)


def plain_features(data: Path, more: Path) -> None:
    """The features alone, under a plain linear classifier with no copies and no `unknown`."""
    model, rival = edgescene.load(), peer.Peer(peer.stock_graph())

    def ours(files: list[Path]) -> np.ndarray:
        return np.array(
            [model.observer.extract(read_image(each)).features.mean(0) for each in files]
        )

    def folders(files: list[Path]) -> np.ndarray:
        return np.array([each.parent.name for each in files])

    def svm() -> Pipeline:
        return make_pipeline(StandardScaler(), Normalizer(), LinearSVC())

    def score(features: Callable, taught: list[Path], scored: list[Path]) -> float:
        return svm().fit(features(taught), folders(taught)).score(features(scored), folders(scored))

    def from_ten(features: Callable, files: list[Path]) -> float:
        rows, labels = features(files), folders(files)
        draws = StratifiedShuffleSplit(20, train_size=_SHOTS * len({*labels}), random_state=0)
        return cross_val_score(svm(), rows, labels, cv=draws).mean()

    walks = {each.name: sorted(each.glob("*/*")) for each in more.glob("score/campus/*")}
    runs = {name: sorted(more.glob(f"score/shop/{name}/*/*"))[::4] for name in ("1L", "2L")}
    unseen = [more / "score/miniplaces" / name for name in corpus.unseen_categories()]
    sets = {name: sorted((data / name).iterdir()) for name in ("scene15", "scene8")}
    print(f"\n{'A plain linear SVM':48}edgescene    peer")
    rows = {
        f"campus, {taught} to {scored}": partial(score, taught=walks[taught], scored=walks[scored])
        for taught, scored in (
            ("day_left", "day_right"),
            ("day_left", "night_right"),
            ("day_right", "night_right"),
        )
    }
    rows["shop, another run"] = partial(score, taught=runs["1L"], scored=runs["2L"])
    for name, classes in (sets | {"categories kept out of training": unseen}).items():
        files = [file for each in classes for file in sorted(each.iterdir())[:100]]
        rows[f"ten pictures, {name}"] = partial(from_ten, files=files)
    for name, measure in rows.items():
        print(f"{name:48}{measure(ours):9.1%}{measure(rival.features_of):8.1%}", flush=True)


def _affine_undone(frame: Frame, random: np.random.Generator) -> Frame:
    """Distort a frame, and see it through the true inverse: the best that a normalizer can do."""
    pixels, true_view = affine(upright_pixels(frame, LONGEST_SIDE), random)
    distorted = Frame.from_rgb(pixels)
    inverse = np.linalg.solve(full_frame_view(distorted), true_view)
    return dataclasses.replace(distorted, orientation=inverse)


def ten_shot(data: Path) -> None:
    """Print the accuracy from ten pictures a label, and how well untaught scenes are noticed."""
    recipe, rival = Recipe(copies=6), peer.Peer(peer.stock_graph())
    featurizer = featurizer_of(networks_for(recipe, [], lambda *_: None), recipe)
    in_int8 = featurizer_of(networks_for(recipe, [], lambda *_: None), recipe, int8=True)
    for name, (pool, scored) in _sets(data).items():
        examples = described(featurizer, pool, cores())
        kinds = [None, "centre", "roll", *(["affine", "projective"] if name == "scene15" else [])]
        tests = {kind: featurizer.for_scoring(distortion(kind)) for kind in kinds}
        tests["int8"] = in_int8.for_scoring()
        if name == "scene15":
            tests["affine, true inverse"] = featurizer.for_scoring(
                Transform("undone", _affine_undone)
            )
        tests = {kind: described(each, scored, cores()) for kind, each in tests.items()}
        theirs, their_tests = rival.features_of(pool), rival.features_of(scored)
        labels, truth = np.array([*pool.values()]), np.array([*scored.values()])

        figures, random = defaultdict(list), np.random.default_rng(0)
        rejected = defaultdict(list)  # for each taught label
        for _ in range(_DRAWS):
            shots = {
                each: random.choice(np.flatnonzero(labels == each), _SHOTS, False)
                for each in np.unique(labels)
            }
            chosen, config = (
                np.concatenate([*shots.values()]),
                SvmConfig(tuple(shots), (featurizer.extractor.width,)),
            )
            classifier = train([examples[each] for each in chosen], config, recipe)
            for kind, test in tests.items():
                predicted = classifier.probabilities(test).argmax(axis=1)
                figures[kind or "edgescene"].append(np.mean(predicted == config.classes(test)))
            figures["peer"].append(
                peer.head().fit(theirs[chosen], labels[chosen]).score(their_tests, truth)
            )

            for _ in range(6):
                five = tuple(random.choice(list(shots), 5, False))
                taught = [examples[each] for label in five for each in shots[label]]
                novelty = train_novelty(taught, SvmConfig(five, config.widths), recipe)
                unknown = novelty.logits(tests[None]) > 0
                figures["of five: untaught rejected"].append(unknown[~np.isin(truth, five)].mean())
                figures["of five: taught rejected"].append(unknown[np.isin(truth, five)].mean())
                for label in five:
                    rejected[label].append(unknown[truth == label].mean())
        by_label = [np.mean(shares) for shares in rejected.values()]
        figures["of five: most rejected label"] = [max(by_label)]
        figures["of five: labels over 10%"] = [share > 0.1 for share in by_label]
        print(f"\nTen pictures a label: {name}, {len(shots)} labels, {len(truth)} scored")
        for kind, values in figures.items():
            print(f"{kind:32}{np.mean(values):7.1%}", flush=True)


def export_from_clips(data: Path) -> None:
    """Print what `export` costs on ten short videos, with and without its cache."""
    with tempfile.TemporaryDirectory() as scratch:
        clips = Path(scratch, "clips")
        clips.mkdir()
        for folder in sorted((data / "scene15").iterdir())[:10]:
            footage.slide_show(clips / f"{folder.name}.mp4", sorted(folder.iterdir())[:30])
        started = time.perf_counter()
        for path in clips.iterdir():
            with av.open(path) as clip:
                sum(1 for _ in clip.decode(video=0))
        decoding, rival = time.perf_counter() - started, peer.Peer(peer.stock_graph())
        started = time.perf_counter()
        for _ in range(200):
            rival.classify(np.zeros((480, 640, 3), np.uint8))
        allowed = decoding + (time.perf_counter() - started) * 15_000 / 200
        print(f"\nTen 30 s clips. Decoding and 15,000 frames of the peer: {allowed:.0f} s")
        for title in ("with an empty cache", "again"):
            arguments = "export", "--data", clips, "--output", Path(scratch, "model")
            print(f"{title:32}{cost(*arguments, '--threads', 1, cache=Path(scratch, 'cache'))}")


def export_at_scale(data: Path, count: int) -> None:
    """From as many different small crops of the Places pictures."""
    originals, random = (
        sorted(Labels(data).everyday_labelled(places.pictures(data, "train")).items()),
        np.random.default_rng(0),
    )
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(count):
            if number % (each_gives := -(-count // len(originals))) == 0:
                path, label = originals[number // each_gives * 7919 % len(originals)]
                picture, folder = cv2.imread(str(path)), Path(scratch, "data", label)
                folder.mkdir(parents=True, exist_ok=True)
            top, left = random.integers(0, 96, 2)
            cv2.imwrite(str(folder / f"{number}.jpg"), picture[top : top + 128, left : left + 128])
        arguments = "export", "--data", Path(scratch, "data"), "--output", Path(scratch, "model")
        print(f"Export of {count} pictures: {cost(*arguments, '--copies', 1)}", flush=True)
