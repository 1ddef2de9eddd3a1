"""Places taught on one occasion and scored on another. The `tune` sets chose the settings."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

Labelled = dict[Path, str]
_FRAMES_A_ZONE = 30


class Occasions(NamedTuple):
    name: str
    taught: Labelled
    scored: Labelled


def occasions(more: Path, scratch: Path, part: str = "test") -> Iterator[Occasions]:
    """Yield the sets. Those of one name are averaged. Cut-out pictures go to `scratch`."""
    score = more / "score"
    for runs in [("1L", "2L"), ("2L", "1L")] if part == "test" else [("4L", "6L"), ("0", "4L")]:
        yield _shop(*(score / "shop" / run for run in runs))
    yield _parking_spaces(score / "car-park", scratch, first=int(part == "test"))
    if part == "tune":
        yield _car_park_corners(score / "car-park-days", scratch)
        return
    walks = {walk.name: _by_folder(walk.glob("*/*")) for walk in (score / "campus").iterdir()}
    for taught, other in ("day_left", "day_right"), ("day_right", "day_left"):
        yield Occasions("campus, the other walk by day", walks[taught], walks[other])
        yield Occasions("campus by night, taught by day", walks[taught], walks["night_right"])
    yield _seasons(score / "weather", scratch)


def _by_folder(files: Iterable[Path]) -> Labelled:
    return {file: file.parent.name for file in sorted(files)}


def _spread(files: list[Path], count: int) -> list[Path]:
    return [files[round(at)] for at in np.linspace(0, len(files) - 1, min(count, len(files)))]


def _shop(taught_run: Path, scored_run: Path) -> Occasions:
    zones = {zone.name: sorted(zone.iterdir()) for zone in taught_run.iterdir()}
    taught = [file for files in zones.values() for file in _spread(files, _FRAMES_A_ZONE)]
    scored = [file for file in sorted(scored_run.glob("*/*")) if file.parent.name in zones]
    return Occasions("shop, another run", _by_folder(taught), _by_folder(_spread(scored, 500)))


def _parking_spaces(folder: Path, scratch: Path, first: int) -> Occasions:
    """Every other space, cut out of two frames of one day and scored on the other days."""
    taught, scored = {}, {}
    for listing in sorted(folder.glob("*/*.xml")):
        is_taught = listing.stem in ("2013-03-09_08_05_02", "2013-03-09_09_45_04")
        if listing.stem.startswith("2013-03-09") and not is_taught:
            continue
        (frame,) = (each for each in listing.parent.glob(f"{listing.stem}.*") if each != listing)
        picture = cv2.imread(str(frame))
        for space in ElementTree.parse(listing).findall("space")[first::2]:
            corners = [[int(point.attrib[axis]) for axis in "xy"] for point in space.iter("point")]
            left, top, width, height = cv2.boundingRect(np.array(corners))
            file = scratch / f"space-{space.attrib['id']}-of-{listing.stem}.png"
            cv2.imwrite(str(file), picture[top : top + height, left : left + width])
            label = "taken" if space.attrib["occupied"] == "1" else "free"
            (taught if is_taught else scored)[file] = label
    return Occasions("parking spaces, other days", taught, scored)


def _car_park_corners(folder: Path, scratch: Path) -> Occasions:
    """Twelve parts of one view, taught in the middle of one day and scored at all hours."""
    days = [sorted(day.iterdir()) for day in sorted(folder.iterdir())]
    longest = max(days, key=len)
    taught = _spread(longest[len(longest) // 3 : -len(longest) // 3], 5)
    scored = [file for day in days if day is not longest for file in _spread(day, 7)]
    cut = (_tiles(files, 0, 3, 4, scratch) for files in (taught, scored))
    return Occasions("parts of a car park, other days", *cut)


def _seasons(folder: Path, scratch: Path) -> Occasions:
    """Four parts of a webcam's shore, taught on three days of summer and scored over a year."""
    by_day = [file for file in sorted(folder.glob("*.jpg")) if "08" <= file.stem[15:17] <= "17"]
    taught = [file for file in by_day if file.stem[7:15] in ("20160605", "20160705", "20160805")]
    scored = _spread([file for file in by_day if file.stem[7:13] > "201608"], 125)
    cut = (_tiles(files, 0.55, 1, 4, scratch) for files in (taught, scored))
    return Occasions("parts of a shore, across seasons", *cut)


def _tiles(files: list[Path], top: float, rows: int, columns: int, scratch: Path) -> Labelled:
    """Cut what is below `top` into a grid, each cell of which is a place."""
    tiles = {}
    for file in files:
        picture = cv2.imread(str(file))
        bands = np.array_split(picture[round(top * len(picture)) :], rows)
        cells = [cell for band in bands for cell in np.array_split(band, columns, axis=1)]
        for number, cell in enumerate(cells):
            cv2.imwrite(str(path := scratch / f"part-{number}-of-{file.stem}.png"), cell)
            tiles[path] = f"part {number}"
    return tiles
