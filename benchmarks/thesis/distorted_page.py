"""The page that sets our figures for chapter 6 beside the published ones."""

from pathlib import Path
from string import Template

import numpy as np

from benchmarks.thesis import published
from benchmarks.thesis.distorted_plan import (
    AFFINE,
    NOISE,
    SEARCHED,
    Accuracies,
    Setting,
    by_noise,
    by_severity,
    chosen,
)
from benchmarks.thesis.page import TITLES, table

_NEAR = 3  # points


def write(path: Path, accuracies: Accuracies) -> None:
    """Fill in distorted_page.md, and write it to `path`."""
    setting = chosen(accuracies, NOISE, "none")
    severities = {f"Severity {each.severity:g}": each for each in by_severity()}
    noises = {f"Noise {each.noise:g}": each for each in by_noise(accuracies)}
    text = Template(Path(__file__).with_suffix(".md").read_text("utf-8")).substitute(
        severity=f"{setting.severity:g}",
        noise=f"{setting.noise:g}",
        severities=_search(accuracies, severities, AFFINE),
        noises=_search(accuracies, noises, NOISE),
        results="\n\n".join(_results(accuracies, each) for each in published.DISTORTED if each[2]),
    )
    path.write_text(text, "utf-8")


def _search(accuracies: Accuracies, settings: dict[str, Setting], source: tuple) -> str:
    rows = {
        f"`{name}`": [
            f"{published.DISTORTED[source][name][0]:.1f}",
            *(f"{accuracies.of(each, name)[0]:.1f}" for each in settings.values()),
        ]
        for name in SEARCHED
    }
    distances = [f"{accuracies.distance(each, source):.1f}" for each in settings.values()]
    return table([f"Table {source[0]}", *settings], rows | {"Distance": ["", *distances]})


def _results(accuracies: Accuracies, source: tuple) -> str:
    number, dataset, distortion, method = source
    settings = [chosen(accuracies, source, each) for each in (method, "auto")]
    rows = {
        f"`{name}`": [_cell(accuracies.of(each, name)[1:], theirs) for each in settings]
        for name, (_, theirs) in published.DISTORTED[source].items()
    }
    title = f"### {TITLES[dataset]}, `--distort {distortion}` (Table {number})"
    return f"{title}\n\n{table([f'`{method}`', '`auto`'], rows)}"


def _cell(folds: list[float], theirs: float) -> str:
    if not folds:
        return ""
    mark = "**" if round(np.mean(folds), 1) < round(theirs - _NEAR, 1) else ""
    return f"{mark}{np.mean(folds):.1f}{mark} ± {np.std(folds, ddof=1):.1f} ({theirs:.1f})"
