"""The report's curves, as SVG. They hold no text of the user's."""

import io

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from sklearn.metrics import roc_curve

from edgescene.core.arrays import Indices, Scores
from edgescene.evaluate.metrics import reliability

_BLUE = "#1f6fb2"


def roc_chart(classes: Indices, probabilities: Scores) -> bytes:
    """Draw the labels' ROC curves, and their mean."""
    figure, axes = _square("False alarms", "Found")
    steps, present = np.linspace(0, 1, 201) ** 2, np.unique(classes)
    if len(present) > 1:
        curves = [
            np.interp(steps, *roc_curve(classes == label, probabilities[:, label])[:2])
            for label in present
        ]
        axes.plot(steps, np.transpose(curves[:60]), color="#b8c4cf", linewidth=0.8)
        axes.plot(steps, np.mean(curves, axis=0), color=_BLUE, linewidth=2)
    return _svg(figure)


def calibration_chart(classes: Indices, probabilities: Scores) -> bytes:
    """Draw a reliability diagram."""
    figure, axes = _square("Stated confidence", "Share that was right")
    counts, confidence, accuracy = reliability(classes, probabilities)
    axes.plot(confidence, accuracy, color=_BLUE)
    axes.scatter(confidence, accuracy, 10 + 250 * counts / counts.sum(), _BLUE, clip_on=False)
    return _svg(figure)


def _square(across: str, up: str) -> tuple[Figure, Axes]:
    figure = Figure((3.1, 3.1), layout="constrained")
    axes = figure.add_subplot(xlabel=across, ylabel=up, xlim=(-0.01, 1.01), ylim=(-0.01, 1.01))
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.spines[["top", "right"]].set_visible(False)
    return figure, axes


def _svg(figure: Figure) -> bytes:
    with rc_context({"svg.hashsalt": "edgescene"}), io.BytesIO() as file:
        figure.savefig(file, format="svg", metadata={"Date": None})
        return file.getvalue()
