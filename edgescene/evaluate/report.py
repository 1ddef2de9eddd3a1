"""An evaluation as one HTML file. report.html is its template."""

from typing import Any

import numpy as np

from edgescene.evaluate import wording
from edgescene.evaluate.charts import calibration_chart, roc_chart
from edgescene.evaluate.evaluation import Evaluation
from edgescene.export.training_set import Skipped
from edgescene.normalize.resample import upright_pixels
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util.html import render

_MISTAKES = 20
_LARGEST_MATRIX = 60  # labels; of more, those that are confused most


def html_report(*results: Evaluation) -> str:
    """Return a page with a section for each evaluation, such as one for each distortion."""
    return render("evaluate/report.html", sections=[*map(_section, results)], wording=wording)


def _section(result: Evaluation) -> dict[str, Any]:
    scored, summary = (result.classes, result.answers.probabilities), result.summary()
    counts = np.array(summary["confusion"])
    involved = counts.sum(axis=0) + counts.sum(axis=1)
    most_confused = np.argsort(2 * counts.diagonal() - involved, kind="stable")
    return {
        "summary": summary,
        "roc": roc_chart(*scored),
        "calibration": calibration_chart(*scored),
        "shown": sorted([label for label in most_confused if involved[label]][:_LARGEST_MATRIX]),
        "mistakes": _mistakes(result),
    }


def _mistakes(result: Evaluation) -> list[dict[str, Any]]:
    """Describe those that were made most confidently. A file may have gone since."""
    examples, probabilities = result.answers.examples, result.answers.probabilities
    predicted, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(predicted != result.classes)
    worst = wrong[np.argsort(-confidence[wrong], kind="stable")][:_MISTAKES]
    frames = result.featurizer.frames_again([examples[index] for index in worst], Skipped())
    return [
        {
            "example": examples[index],
            "predicted": result.labels[predicted[index]],
            "confidence": confidence[index],
            "jpeg": at in frames and encode_jpeg(upright_pixels(frames[at], 256)),
        }
        for at, index in enumerate(worst)
    ]
