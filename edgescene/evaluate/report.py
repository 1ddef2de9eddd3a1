"""An evaluation as one HTML file."""

from collections.abc import Iterator
from html import escape

import numpy as np

from edgescene.evaluate.charts import calibration_chart, roc_chart
from edgescene.evaluate.evaluation import Evaluation
from edgescene.evaluate.wording import headline, overall_rows, percent
from edgescene.export.training_set import Skipped
from edgescene.normalize.resample import upright_pixels
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util import html

_MISTAKES = 20
_LARGEST_MATRIX = 60  # labels; of more, those that are confused most
_STYLE = """
.matrix td { padding: .2rem; min-width: 1.9rem; text-align: center }
.matrix thead th { writing-mode: vertical-rl; rotate: 180deg; text-align: left;
  font-weight: normal; padding: .4rem .2rem }
"""


def html_report(result: Evaluation, *others: Evaluation) -> str:
    """The page for one evaluation, followed by any under other distortions."""
    body = _section(result)
    for other in others:
        body += [f"<h1>{escape(_title(other))}</h1>", *_section(other)]
    return html.page(_title(result), body, _STYLE)


def _title(result: Evaluation) -> str:
    change = result.featurizer.change
    return f"Accuracy {percent(result.accuracy)}" + (f" ({change.name})" if change else "")


def _section(result: Evaluation) -> list[str]:
    summary, scored = result.summary(), (result.classes, result.answers.probabilities)
    names = ("precision", "recall", "f_measure", "auc")
    by_label = (
        [label, row["pictures"], *(percent(row[name]) for name in names)]
        for label, row in summary["by_label"].items()
    )
    return [
        f"<p>{escape(headline(summary))}. ± is the standard deviation over five parts.</p>",
        '<div class="row">',
        html.table([], overall_rows(summary).items()),
        _figure(roc_chart(*scored), "ROC curves of the labels, and their mean"),
        _figure(calibration_chart(*scored), "Calibration: a larger dot has more pictures"),
        "</div><h2>By label</h2>",
        html.table(["Label", "Pictures", "Precision", "Recall", "F-measure", "AUC"], by_label),
        "<h2>Confusion matrix</h2><p>Each row is the right label, and each column the answer.</p>",
        f'<div class="wide"><table class="matrix">{"".join(_matrix(result))}</table></div>',
        "<h2>The worst mistakes</h2>",
        f'<div class="row">{"".join(_mistakes(result)) or "<p>There are none.</p>"}</div>',
    ]


def _figure(svg: bytes, caption: str) -> str:
    return (
        f"<figure>{html.image(svg, 'svg+xml', caption)}<figcaption>{caption}</figcaption></figure>"
    )


def _matrix(result: Evaluation) -> Iterator[str]:
    counts = result.confusion()
    involved = counts.sum(axis=0) + counts.sum(axis=1)
    most_confused = np.argsort(2 * counts.diagonal() - involved, kind="stable")
    shown = sorted([each for each in most_confused if involved[each]][:_LARGEST_MATRIX])
    yield (
        "<thead><tr><td>"
        + "".join(f"<th>{escape(result.labels[each])}" for each in shown)
        + "<tbody>"
    )
    for row in (each for each in shown if counts[each].any()):
        yield f"<tr><th>{escape(result.labels[row])}"
        for column in shown:
            strength = 0.6 * (counts[row, column] / counts[row].sum()) ** 0.5
            colour = "31,111,178" if row == column else "214,69,46"
            yield f'<td style="background:rgba({colour},{strength:.2f})">'
            yield str(counts[row, column] or "")


def _mistakes(result: Evaluation) -> Iterator[str]:
    """Those that were made most confidently."""
    examples, probabilities = result.answers.examples, result.answers.probabilities
    said, confidence = probabilities.argmax(axis=1), probabilities.max(axis=1)
    wrong = np.flatnonzero(said != result.classes)
    worst = wrong[np.argsort(-confidence[wrong], kind="stable")][:_MISTAKES]
    frames = result.featurizer.frames_again([examples[index] for index in worst], Skipped())
    for at, index in enumerate(worst):
        example, picture = examples[index], ""
        if at in frames:  # unless the file has gone since
            small = encode_jpeg(upright_pixels(frames[at], 256))
            picture = html.image(small, "jpeg", example.label)
        place = example.source.path.name + (f" at {example.time:.1f} s" if example.time else "")
        yield (
            f'<figure class="card">{picture}<figcaption><b>{escape(example.label)}</b> taken for'
            f" <b>{escape(result.labels[said[index]])}</b> ({confidence[index]:.0%})<br>"
            f"{escape(place)}</figcaption></figure>"
        )
