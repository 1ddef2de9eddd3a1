"""What has been measured so far, one line for each figure, so that a run can be resumed."""

import json
from pathlib import Path

from benchmarks.thesis.plan import Question, Training

Results = dict[tuple[Training, Question], float]


def read(path: Path) -> Results:
    """Return all results so far."""
    lines = path.read_text().splitlines() if path.exists() else []
    return {
        (Training(*training), Question(*question)): value
        for training, question, value in map(json.loads, lines)
    }


def add(path: Path, training: Training, question: Question, value: float) -> None:
    """Append one result."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a") as file:
        file.write(json.dumps([training, question, value]) + "\n")
