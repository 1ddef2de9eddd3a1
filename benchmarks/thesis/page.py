"""The page that sets our figures beside the published ones."""

from pathlib import Path
from string import Template

import numpy as np

from benchmarks.thesis import plots, published
from benchmarks.thesis.plan import HEADLINES, NOISES, Question, Training, best_kernel
from benchmarks.thesis.results import Results
from edgescene.export.svm.folds import FOLDS

TITLES = {"scene15": "15-scene", "scene8": "8-scene", "indoor67": "Indoor-67", "sun397": "SUN397"}
_TIME = Question("milliseconds")


class Figures:
    """The results as text for a table's cells. What was not measured is an empty string."""

    def __init__(self, results: Results) -> None:
        self._results = results

    def values(
        self, dataset: str, name: str, question: Question, taught: str = "none"
    ) -> list[float]:
        """Return the result of each fold that was measured."""
        keys = [(Training(dataset, name, taught, fold), question) for fold in range(FOLDS)]
        return [self._results[key] for key in keys if key in self._results]

    def accuracy(self, dataset: str, name: str, question: Question, taught: str = "none") -> str:
        """Return the accuracy in percent, with its deviation if there are several folds."""
        percents = 100 * np.array(self.values(dataset, name, question, taught))
        if len(percents) < 2:
            return f"{percents[0]:.1f}" if len(percents) else ""
        partly = f" in {len(percents)} folds" if len(percents) < FOLDS else ""
        return f"{percents.mean():.1f} ± {percents.std(ddof=1):.1f}{partly}"

    def single(self, dataset: str, name: str, question: Question, digits: int) -> str:
        """Return a figure that is measured on the first fold only."""
        values = self.values(dataset, name, question)
        return f"{values[0]:.{digits}f}" if values else ""


def write(path: Path, results: Results) -> None:
    """Fill in page.md and write it to `path`, with its plot in images/ beside it."""
    figures = Figures(results)
    best = {name: max(row[0]) for name, row in published.CHAPTER_3.items()} | published.CHAPTER_6
    points = {
        name: (times[0], 100 * np.mean(accuracies), theirs)
        for name, theirs in best.items()
        if (times := figures.values("scene15", name, _TIME))
        and (accuracies := figures.values("scene15", name, Question(best_kernel(name))))
    }
    (path.parent / "images").mkdir(parents=True, exist_ok=True)
    plots.accuracy_against_time(path.parent / "images/descriptors.svg", points)
    template = Template(Path(__file__).with_name("page.md").read_text("utf-8"))
    text = template.substitute(
        kernels=_kernels(figures),
        chapter_6=_chapter_6(figures),
        others=_other_datasets(figures),
        separability=_separability(figures),
        noise=_noise(figures),
        distorted=_distorted(figures),
    )
    path.write_text(text, "utf-8")


def _kernels(figures: Figures) -> str:
    rows: dict[str, list[str]] = {name: [] for name in published.CHAPTER_3}
    for name, cells in rows.items():
        for kernel, theirs in zip(published.KERNELS, published.CHAPTER_3[name][0], strict=True):
            cell = _beside(figures.accuracy("scene15", name, Question(kernel)), theirs)
            cells.append(f"**{cell}**" if cell and kernel == best_kernel(name) else cell)
        cells.append(figures.single("scene15", name, _TIME, 1))
    return _by_name([*published.KERNELS, "ms a picture"], rows)


def _chapter_6(figures: Figures) -> str:
    rows = {
        name: [
            _beside(figures.accuracy("scene15", name, Question("linear")), theirs),
            figures.single("scene15", name, _TIME, 1),
        ]
        for name, theirs in published.CHAPTER_6.items()
        if name not in published.CHAPTER_3
    }
    return _by_name(["linear", "ms a picture"], rows)


def _other_datasets(figures: Figures) -> str:
    datasets = published.DATASETS[1:]
    rows = {
        name: [
            _beside(figures.accuracy(dataset, name, Question(best_kernel(name))), theirs)
            for dataset, theirs in zip(datasets, [*row[1], None], strict=True)  # none for SUN397
        ]
        for name, row in published.CHAPTER_3.items()
    }
    return _by_name([TITLES[dataset] for dataset in datasets], rows)


def _separability(figures: Figures) -> str:
    rows = {
        name: [
            _beside(figures.single(dataset, name, Question("separability"), 3), theirs, 3)
            for dataset, theirs in zip(published.DATASETS, row[2], strict=True)
        ]
        for name, row in published.CHAPTER_3.items()
    }
    return _by_name(list(TITLES.values()), rows)


def _noise(figures: Figures) -> str:
    questions = [Question("separability", noise) for noise in NOISES]
    rows = {
        name: [figures.single("scene15", name, question, 3) for question in questions]
        for name in published.UNDER_NOISE
    }
    return _by_name([f"Deviation {noise}" for noise in NOISES], rows)


def _distorted(figures: Figures) -> str:
    rows = {}
    for _, dataset, distortion, method in published.DISTORTED:
        title = f"{TITLES[dataset]}, {f'`{distortion}`' if distortion else 'undistorted'}"
        ways = ("none", "none"), (method, method), ("none", "auto")
        for name in HEADLINES:
            rows[f"{title}: `{name}`"] = [
                figures.accuracy(
                    dataset, name, Question(best_kernel(name), distortion, used), taught
                )
                for taught, used in ways
            ]
    return table(["`none`", "The thesis's method", "`auto`"], rows)


def _beside(ours: str, theirs: float | None, digits: int = 1) -> str:
    return f"{ours} ({theirs:.{digits}f})" if ours and theirs is not None else ours


def _by_name(columns: list[str], rows: dict[str, list[str]]) -> str:
    return table(columns, {f"`{name}`": row for name, row in rows.items()})


def table(columns: list[str], rows: dict[str, list[str]]) -> str:
    """Return Markdown, less the rows and columns in which nothing was measured."""
    kept = [index for index in range(len(columns)) if any(row[index] for row in rows.values())]
    if not kept:
        return "Nothing has been measured for this table."
    lines = [f"| | {' | '.join(columns[index] for index in kept)} |", "|---|" + "--:|" * len(kept)]
    lines += [
        f"| {name} | {' | '.join(row[index] for index in kept)} |"
        for name, row in rows.items()
        if any(row)
    ]
    return "\n".join(lines)
