"""Labelled pictures from a fixed camera: a door pasted into real days, and real parking spaces."""

from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

import cv2
import numpy as np

_DOOR_SHARE = 0.01  # of the frame


class Door(NamedTuple):
    """A panelled door in a frame, which shows a dim room when it is open. Pictures are BGR."""

    left: int
    top: int
    closed: np.ndarray
    opened: np.ndarray

    @classmethod
    def at_random(cls, rooms: list[Path], size: tuple[int, int], random) -> "Door":
        """Any place, colour and room, from as narrow as a house's door to as wide as a garage's."""
        area, aspect = _DOOR_SHARE * size[0] * size[1], random.uniform(0.45, 1.5)
        width, height = round((area * aspect) ** 0.5), round((area / aspect) ** 0.5)
        closed = np.full((120, 120, 3), random.uniform(70, 190) + random.uniform(-30, 30, 3))
        for top in (14, 66):
            cv2.rectangle(closed, (22, top), (98, top + 40), (0.75 * closed[0, 0]).tolist(), 3)
        cv2.circle(closed, (13, 60), 3, (220, 220, 220), -1)
        opened = cv2.imread(str(random.choice(rooms))) * random.uniform(0.35, 0.8)
        for state in (closed, opened):
            state[:] = cv2.rectangle(
                state, (0, 0), state.shape[1::-1], (170,) * 3, len(state) // 12
            )
        states = (
            cv2.resize(state, (width, height), interpolation=cv2.INTER_AREA)
            for state in (closed, opened)
        )
        return cls(*map(int, random.integers((size[0] - width, size[1] - height))), *states)

    def box(self, size: tuple[int, int]) -> tuple[float, ...]:
        """Left, top, right and bottom, from 0 to 1."""
        height, width = self.closed.shape[:2]
        edges = self.left, self.top, self.left + width, self.top + height
        return tuple(np.divide(edges, size * 2).tolist())

    def pasted(self, frame: np.ndarray, is_open: bool, random) -> np.ndarray:
        """The door takes the brightness, colour and shadows of the ground that it covers."""
        height, width = self.closed.shape[:2]
        frame = frame.copy()
        ground = frame[self.top : self.top + height, self.left : self.left + width]
        light = cv2.GaussianBlur(np.float32(ground), (0, 0), min(width, height) / 6) / 110
        door = (self.opened if is_open else self.closed) * light
        ground[:] = (door + random.normal(0, 2, door.shape)).clip(0, 255)
        return frame


def infrared(frame: np.ndarray, random) -> np.ndarray:
    """A night camera's picture, imitated: grey, with bright leaves, dark corners and noise."""
    grey = cv2.transform(np.float32(frame), np.float32([[-0.3, 0.9, 0.4]]))
    y, x = (np.linspace(-1, 1, side, dtype=np.float32) ** 2 for side in grey.shape)
    lit = 255 * (grey.clip(0) / 255) ** 0.8 * (1 - 0.25 * (y[:, None] + x))
    lit += 6 * random.standard_normal(grey.shape, np.float32)
    return cv2.cvtColor(np.uint8(lit.clip(0, 255)), cv2.COLOR_GRAY2BGR)


class Space(NamedTuple):
    """A parking space: its label in each frame, and its usual box from 0 to 1."""

    labels: dict[Path, str]
    box: tuple[float, ...]


def spaces(car_park: Path) -> dict[int, Space]:
    """PKLot's spaces by their numbers."""
    labels, boxes = {}, {}
    for picture in sorted(car_park.glob("*/*.*g")):
        for space in ElementTree.parse(picture.with_suffix(".xml")).getroot():
            number, state = int(space.get("id")), space.get("occupied")
            labels.setdefault(number, {})[picture] = "taken" if state == "1" else "free"
            points = [(int(each.get("x")), int(each.get("y"))) for each in space.find("contour")]
            shares = np.divide(points, (1280, 720))
            boxes.setdefault(number, []).append([*shares.min(axis=0), *shares.max(axis=0)])
    return {
        number: Space(labels[number], tuple(np.median(boxes[number], axis=0).tolist()))
        for number in labels
    }
