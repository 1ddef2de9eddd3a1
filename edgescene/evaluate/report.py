"""An evaluation as one HTML file. report.html is its template."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from edgescene.evaluate import charts, metrics, wording
from edgescene.evaluate.mistakes import Confusion
from edgescene.evaluate.result import Evaluation
from edgescene.export.data.source import Source
from edgescene.export.training_set import Skipped
from edgescene.model.prediction import UNKNOWN
from edgescene.normalize.resample import upright_pixels
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util.html import render

_THUMBNAILS_OF_A_PAIR, _MOST_THUMBNAILS = 6, 150
_FRAMES_AT_ONCE = 30  # which are held at full size
_LARGEST_MATRIX = 60  # labels; of more, those that are confused most


def html_report(*results: Evaluation, notes: Sequence[str] = ()) -> str:
    """Return a page with a section for each evaluation, such as one for each distortion.

    It begins with the files that were skipped, and with `notes` on what else was left out.
    """
    failures = [*dict.fromkeys(str(error) for result in results for error in result.skipped)]
    return render(
        "evaluate/report.html",
        sections=[*map(_section, results)],
        failures=failures,
        notes=[note for note in dict.fromkeys(notes) if note not in failures],
        wording=wording,
    )


def _section(result: Evaluation) -> dict[str, Any]:
    scored, confusions = (result.classes, result.answers.probabilities), result.confusions()
    counts, confidence, accuracy = metrics.reliability(*scored)
    return {
        "summary": result.summary(),
        "distortion": str(result.distortion),
        "headline": wording.headline(result),
        "confusions": confusions,
        "thumbnails": _thumbnails(result, confusions),
        "matrix": _matrix(result, confusions),
        "roc": charts.roc_curves(*scored),
        "calibration": charts.points(confidence, accuracy),
        "calibration_shares": (counts / counts.sum()).tolist(),
    }


def _matrix(result: Evaluation, confusions: list[Confusion]) -> dict[str, Any]:
    """The answers as `classify` gives them, so with a column for `unknown`."""
    right = np.bincount(result.classes[result.is_right], minlength=len(result.labels))
    cells = {(label, label): int(right[at]) for at, label in enumerate(result.labels) if right[at]}
    pairs = {(each.label, each.answer): at for at, each in enumerate(confusions)}
    cells |= {pair: len(confusions[at].mistakes) for pair, at in pairs.items()}
    involved = [*dict.fromkeys(label for pair in (*pairs, *cells) for label in pair)]
    known = [label for label in involved if label != UNKNOWN]
    columns = [label for label in result.labels if label in known[:_LARGEST_MATRIX]]
    return {
        "columns": columns + [UNKNOWN] * (UNKNOWN in involved),
        "left_out": len(known) - len(columns),
        "cells": cells,
        "pairs": pairs,
    }


def _thumbnails(
    result: Evaluation, confusions: list[Confusion]
) -> dict[tuple[Source, float], bytes]:
    """A few for each pair, and then more. A file that has gone since has none."""
    ranked = [(rank, each) for pair in confusions for rank, each in enumerate(pair.mistakes)]
    ranked.sort(key=lambda at: at[0] >= _THUMBNAILS_OF_A_PAIR)
    examples = [mistake.example for _, mistake in ranked[:_MOST_THUMBNAILS]]
    examples.sort(key=lambda example: (example.source.path, example.time))
    thumbnails = {}
    for start in range(0, len(examples), _FRAMES_AT_ONCE):
        some = examples[start : start + _FRAMES_AT_ONCE]
        for at, frame in result.featurizer.frames_again(some, Skipped()).items():
            thumbnails[some[at].source, some[at].time] = encode_jpeg(upright_pixels(frame, 256), 70)
    return thumbnails
