"""An evaluation's summary in words, for the table and the report alike."""

from typing import Any

from edgescene.evaluate.mistakes import Confusion
from edgescene.evaluate.result import Evaluation
from edgescene.model.prediction import UNKNOWN

LEADING_PAIRS = 5  # of confused labels, which get advice
_TITLES = {
    "reported_accuracy": "Accuracy",
    "accuracy": "Best known label is right",
    "precision": "Precision",
    "recall": "Recall",
    "f_measure": "F-measure",
    "auc": "AUC",
}


def percent(share: float | None) -> str:
    """Format a share, or a dash for none."""
    return "-" if share is None else f"{share:.1%}"


def headline(result: Evaluation) -> str:
    """Say what was scored, on how many pictures, and how."""
    scored = f"{len(result.classes)} pictures"
    if result.distortion.transform:
        scored += f", distorted ({result.distortion})"
        scored += " in training too" * result.trained_on_distorted
    return f"{result.subject}: {scored}; {result.answers.method}"


def advice(confusion: Confusion, summary: dict[str, Any]) -> str:
    """Say what is most likely to help against these mistakes."""
    label, answer, pictures, mistakes = confusion
    counts = {(row["label"], row["answer"]): row["mistakes"] for row in summary["confused_pairs"]}
    the_other_way = counts.get((answer, label), 0)
    if answer == UNKNOWN:
        return (
            "These are unlike anything that the model was taught. Teach it pictures like them,"
            " from other days and in other light."
        )
    if min(the_other_way, len(mistakes)) > 1 and 2 * the_other_way >= len(mistakes):
        return (
            f"It also happens the other way, {the_other_way} times. Merge the two labels if you"
            " need not tell them apart, or else teach pictures that show the difference."
        )
    if all(mistake.confidence > 0.9 for mistake in mistakes) and 4 * len(mistakes) <= pictures:
        return "The model is sure of these few. Check that they have the right label."
    if (others := summary["by_label"].get(answer, {}).get("pictures", 0)) >= 2 * pictures:
        return f"The first label has {pictures} pictures and the second {others}. Add to the first."
    return "Teach more pictures of the first label, like those that were mistaken."


def overall_rows(summary: dict[str, Any]) -> dict[str, str]:
    """Return the overall metrics as text, by their titles."""
    rows = {}
    for name, title in _TITLES.items():
        std = summary["spread"][name]
        rows[title] = percent(summary[name]) + ("" if std is None else f" ± {100 * std:.1f}")
    rows["Calibration error"] = f"{summary['calibration_error']:.3f}"
    rows["Taught scenes called unknown"] = percent(summary["taught_rejected"])
    if count := summary["untaught_pictures"]:
        rows["Untaught scenes called unknown"] = (
            f"{percent(summary['untaught_rejected'])} of {count}"
        )
        rows["Labels that the model lacks"] = ", ".join(
            f"{label} ({pictures})" for label, pictures in summary["untaught_labels"].items()
        )
    return rows
