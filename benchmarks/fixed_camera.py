"""States of a fixed camera, taught from five pictures each and scored on others."""

import itertools
import logging
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import cv2
import numpy as np

import edgescene
from benchmarks import peer
from benchmarks.fixed_scenes import Door, infrared, spaces
from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.export.recipe import Recipe
from edgescene.export.teach import teach

_SHOTS = 5
_TUNING_DAYS, _TEACHING_DAYS = ("2013-02-24", "2013-03-03"), ("2013-03-10", "2013-03-17")
_STATES = "closed", "open"
_LIMIT = "the limit with no box: a vote of the true states of all spaces that fit"
Labelled = tuple[np.ndarray, str]  # a BGR picture and its label


class Contenders:
    """Ours with no options, ours given the right box, and the peer on the frame and on that box."""

    def __init__(self, taught: list[Labelled], box: tuple[float, ...], network: peer.Peer) -> None:
        logging.getLogger("edgescene").setLevel(logging.ERROR)
        self._box, self._network = box, network
        with tempfile.TemporaryDirectory() as folder:
            data, file = Path(folder, "data"), Path(folder, "model.edgescene")
            for number, (picture, label) in enumerate(taught):
                (data / label).mkdir(parents=True, exist_ok=True)
                cv2.imwrite(str(data / label / f"{number}.jpg"), picture)
            self._ours = {}
            for name, mount in [("no options", NO_MOUNT), ("--region", Mount(region=box))]:
                self._ours[name] = None  # if it is refused as no better than chance
                with suppress(edgescene.InputError):
                    teach(Recipe(data, file, mount=mount), threads=1)
                    self._ours[name] = edgescene.load(file)
        features = [self._peer_features(picture) for picture, _ in taught]
        self._heads = {
            name: peer.head().fit([row[name] for row in features], [label for _, label in taught])
            for name in features[0]
        }

    def found_the_spot(self) -> bool:
        """Whether the region that was found holds the middle of the right box."""
        region = (model := self._ours["no options"]) and model.mount.region
        middle = np.reshape(self._box, (2, 2)).mean(axis=0)
        return bool(region and all(region[:2] < middle) and all(middle < region[4:6]))

    def hits(self, picture: np.ndarray, label: str) -> dict[str, bool]:
        """A model that was refused gets every picture wrong."""
        hits = {}
        for name, model in self._ours.items():
            prediction = model and model.classify(edgescene.Frame.from_bgr(picture))
            hits[f"{name}, as reported"] = bool(prediction) and prediction.label == label
            hits[f"{name}, best known label"] = (
                bool(prediction) and prediction.top(1)[0].label == label
            )
        for name, features in self._peer_features(picture).items():
            hits[name] = self._heads[name].predict([features])[0] == label
        return hits

    def _peer_features(self, picture: np.ndarray) -> dict[str, np.ndarray]:
        left, top, right, bottom = np.int32(np.multiply(self._box, picture.shape[1::-1] * 2))
        return {
            "peer, whole frame": self._network.features(picture).copy(),
            "peer, given the box": self._network.features(picture[top:bottom, left:right]).copy(),
        }


def door(data: Path, more: Path, doors: int = 12, scored: int = 80) -> None:
    """A door of 1% of the frame, taught on one day. Neither that nor a tuning day is scored."""
    days = {day.name: sorted(day.iterdir()) for day in (more / "score/car-park-days").iterdir()}
    rooms, network = sorted((data / "places/kitchen").iterdir()), peer.Peer(peer.stock_graph())
    results, found = defaultdict(list), []
    for seed in range(doors):
        random, day = np.random.default_rng([1, seed]), _TEACHING_DAYS[seed % 2]
        pasted = Door.at_random(rooms, (1280, 720), random)
        others = sorted(f for name in days.keys() - {day, *_TUNING_DAYS} for f in days[name])
        taught = list(_with_door(pasted, days[day], 2 * _SHOTS, random))
        contenders = Contenders(taught, pasted.box((1280, 720)), network)
        found.append(contenders.found_the_spot())
        for picture, label in _with_door(pasted, others, scored, random):
            results["real light"].append(contenders.hits(picture, label))
            results["infrared grey"].append(contenders.hits(infrared(picture, random), label))
    _print(f"Pasted door: found for {sum(found)} of {doors} doors", results)


def real_spaces(more: Path, draws: int = 2) -> None:
    """Each even-numbered space, taught from ten frames and scored on the other twenty.

    The car park fills all at once, so in ten random frames several spaces follow the same labels,
    and nothing says which is meant. Telling frames are those of 200 draws that leave the fewest.
    """
    network, results, found = peer.Peer(peer.stock_graph()), defaultdict(list), defaultdict(list)
    every = spaces(more / "score/car-park")
    # Settings were chosen on the odd ones.
    for number, draw in itertools.product([n for n in every if n % 2 == 0], range(draws)):
        (labels, box), random = every[number], np.random.default_rng([2, number, draw])
        choices = [_draw(labels, random) for _ in range(200)]
        alike = [
            [s.labels for s in every.values() if all(s.labels[f] == labels[f] for f in taught)]
            for taught in choices
        ]
        for kind, at in [("random frames", 0), ("telling frames", np.argmin([*map(len, alike)]))]:
            taught = [(cv2.imread(str(file)), labels[file]) for file in choices[at]]
            contenders = Contenders(taught, box, network)
            found[kind].append(contenders.found_the_spot())
            for file in (file for file in labels if file not in choices[at]):
                votes = Counter(each[file] for each in alike[at])
                limit = {_LIMIT: votes.most_common(1)[0][0] == labels[file]}
                results[kind].append(contenders.hits(cv2.imread(str(file)), labels[file]) | limit)
    counts = [f"{sum(hits)} of {len(hits)} times from {kind}" for kind, hits in found.items()]
    _print(f"Real spaces: found {', and '.join(counts)}", results)


def _draw(labels: dict[Path, str], random) -> list[Path]:
    by_state = ([file for file in labels if labels[file] == state] for state in ("free", "taken"))
    return [file for files in by_state for file in random.permutation(files)[:_SHOTS]]


def _with_door(pasted: Door, files: list[Path], count: int, random) -> Iterable[Labelled]:
    for number, file in enumerate(random.choice(files, count, replace=False)):
        yield pasted.pasted(cv2.imread(str(file)), number % 2, random), _STATES[number % 2]


def _print(title: str, results: dict[str, list[dict[str, bool]]]) -> None:
    columns = [f"{name} ({len(rows)} pictures)" for name, rows in results.items()]
    print(f"\n{title}\n\n| Percent right | {' | '.join(columns)} |\n|---|{'--:|' * len(columns)}")
    for name in next(iter(results.values()))[0]:
        means = [np.mean([row[name] for row in rows]) for rows in results.values()]
        print(f"| {name} | {' | '.join(f'{100 * mean:.1f}' for mean in means)} |")
