"""The outcome of an evaluation: every answer, and the figures that follow from them."""

import dataclasses
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix

from edgescene.core.arrays import Indices
from edgescene.errors import InputError
from edgescene.evaluate import metrics
from edgescene.evaluate.distortions import Distortion
from edgescene.evaluate.mistakes import Confusion, confusions_of
from edgescene.export.data.extraction import DatasetFeaturizer
from edgescene.export.svm.validation import Answers


@dataclass(frozen=True)
class Evaluation:
    """What was answered for labelled pictures, and the metrics of that."""

    subject: str
    labels: tuple[str, ...]
    answers: Answers
    classes: Indices  # the right answers
    featurizer: DatasetFeaturizer  # which can show again what was classified
    skipped: list[InputError]
    distortion: Distortion
    trained_on_distorted: bool = False
    # For each label that the model lacks, and each of its pictures: is it unknown?
    untaught: Mapping[str, Sequence[bool]] = dataclasses.field(default_factory=dict)

    @property
    def accuracy(self) -> float:
        """The share of pictures whose most probable known label is right."""
        return float(np.mean(self.answers.probabilities.argmax(axis=1) == self.classes))

    @property
    def is_right(self) -> NDArray[np.bool_]:
        """Whether `classify` would give each picture its label, and not another or `unknown`."""
        return self.answers.match(self.classes)

    @property
    def reported_accuracy(self) -> float:
        """The share of pictures for which `classify` would give the right label."""
        return float(self.is_right.mean())

    def confusions(self) -> list[Confusion]:
        """Return the mistakes by label and answer, with the commonest pair first."""
        return confusions_of(self.answers, self.classes, self.labels)

    def summary(self) -> dict[str, Any]:
        """Return all metrics, as `evaluate --format json` prints them."""
        scored = self.classes, self.answers.probabilities
        labels, predicted = metrics.by_label(*scored), self.answers.probabilities.argmax(axis=1)
        confusion = confusion_matrix(self.classes, predicted, labels=range(len(self.labels)))
        untaught = [is_unknown for answers in self.untaught.values() for is_unknown in answers]
        is_right, folds, confusions = self.is_right, self.answers.folds, self.confusions()
        for at, row in labels.items():
            row["reported_accuracy"] = float(is_right[self.classes == at].mean())
            row["rejected"] = float(self.answers.unknown[self.classes == at].mean())
        reported_std = metrics.std([is_right[folds == at].mean() for at in np.unique(folds)])
        return {
            "reported_accuracy": self.reported_accuracy,
            **metrics.overall(*scored),
            "spread": {"reported_accuracy": reported_std, **metrics.std_over_folds(*scored, folds)},
            "calibration_error": metrics.calibration_error(*scored),
            "taught_rejected": float(self.answers.unknown.mean()),
            "untaught_rejected": float(np.mean(untaught)) if untaught else None,
            "pictures": len(self.classes),
            "untaught_pictures": len(untaught),
            "untaught_labels": {label: len(answers) for label, answers in self.untaught.items()},
            "subject": self.subject,
            "method": self.answers.method,
            "distortion": self.distortion.kind,
            "severity": self.distortion.severity if self.distortion.kind else None,
            "noise": self.distortion.deviation,
            "trained_on_distorted": self.trained_on_distorted,
            "by_label": {self.labels[at]: row for at, row in labels.items()},
            "labels": self.labels,
            "confusion": confusion.tolist(),
            "confused_pairs": [pair.record() for pair in confusions],
            "mistakes": [mistake.record() for pair in confusions for mistake in pair.mistakes],
            "skipped": [*map(str, self.skipped)],
        }
