"""An evaluation's summary in words, for the table and the report alike."""

from typing import Any

_TITLES = {
    "accuracy": "Accuracy",
    "precision": "Precision",
    "recall": "Recall",
    "f_measure": "F-measure",
    "auc": "AUC",
}


def percent(share: float | None) -> str:
    """Format a share, or a dash for none."""
    return "-" if share is None else f"{share:.1%}"


def headline(summary: dict[str, Any]) -> str:
    """Say what was scored, on how many pictures, and how."""
    distorted = f", distorted ({summary['distortion']})" if summary["distortion"] else ""
    return f"{summary['subject']}: {summary['pictures']} pictures{distorted}; {summary['method']}"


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
