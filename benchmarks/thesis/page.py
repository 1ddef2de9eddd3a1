"""The page that sets our figures beside the published ones."""

from pathlib import Path
from string import Template

import numpy as np

from benchmarks.thesis import plots, published
from benchmarks.thesis.plan import NOISES, Question, Training, best_kernel
from benchmarks.thesis.results import Results
from edgescene.export.svm.folds import FOLDS

_TITLES = {"scene15": "15-scene", "scene8": "8-scene", "indoor67": "Indoor-67", "sun397": "SUN397"}
_NOT_RUN = "not run"


class Figures:
    def __init__(self, results: Results) -> None:
        self._results = results

    def values(
        self, dataset: str, name: str, question: Question, taught: str = "none"
    ) -> list[float]:
        keys = [(Training(dataset, name, taught, fold), question) for fold in range(FOLDS)]
        return [self._results[key] for key in keys if key in self._results]

    def accuracy(self, dataset: str, name: str, question: Question, taught: str = "none") -> str:
        percents = 100 * np.array(self.values(dataset, name, question, taught))
        if len(percents) < 2:
            return f"{percents[0]:.1f}" if len(percents) else _NOT_RUN
        partly = f" in {len(percents)} folds" if len(percents) < FOLDS else ""
        return f"{percents.mean():.1f} ± {percents.std(ddof=1):.1f}{partly}"

    def single(self, dataset: str, name: str, question: Question, digits: int) -> str:
        values = self.values(dataset, name, question)
        return f"{values[0]:.{digits}f}" if values else _NOT_RUN


def write(path: Path, results: Results) -> None:
    figures = Figures(results)
    best = {name: max(row[0]) for name, row in published.CHAPTER_3.items()} | published.CHAPTER_6
    points = {
        name: (times[0], 100 * np.mean(accuracies), theirs)
        for name, theirs in best.items()
        if (times := figures.values("scene15", name, Question("milliseconds")))
        and (accuracies := figures.values("scene15", name, Question(best_kernel(name))))
    }
    (path.parent / "images").mkdir(parents=True, exist_ok=True)
    plots.accuracy_against_time(path.parent / "images/descriptors.svg", points)
    template = Template(Path(__file__).with_name("page.md").read_text("utf-8"))
    text = template.substitute(
        best=_best(figures, best),
        kernels=_kernels(figures),
        others=_other_datasets(figures),
        separability=_separability(figures),
        noise=_noise(figures),
        distorted="\n\n".join(_distorted(figures, *each) for each in published.DISTORTED.items()),
    )
    path.write_text(text, "utf-8")


def _best(figures: Figures, best: dict[str, float]) -> str:
    rows = {
        name: [
            best_kernel(name),
            figures.accuracy("scene15", name, Question(best_kernel(name))),
            f"{theirs:.1f}",
            figures.single("scene15", name, Question("milliseconds"), 1),
        ]
        for name, theirs in best.items()
    }
    return _table(["Kernel", "Ours", "Published", "ms a picture"], rows)


def _kernels(figures: Figures) -> str:
    rows = {
        name: [
            f"{figures.accuracy('scene15', name, Question(kernel))} ({theirs})"
            for kernel, theirs in zip(published.KERNELS, row[0], strict=True)
        ]
        for name, row in published.CHAPTER_3.items()
    }
    return _table(list(published.KERNELS), rows)


def _other_datasets(figures: Figures) -> str:
    rows = {
        name: [
            figures.accuracy(dataset, name, Question(best_kernel(name))) + theirs
            for dataset, theirs in zip(
                published.DATASETS[1:], [*(f" ({each})" for each in row[1]), ""], strict=True
            )
        ]
        for name, row in published.CHAPTER_3.items()
    }
    return _table([_TITLES[each] for each in published.DATASETS[1:]], rows)


def _separability(figures: Figures) -> str:
    rows = {
        name: [
            f"{figures.single(dataset, name, Question('separability'), 3)} ({theirs:.3f})"
            for dataset, theirs in zip(published.DATASETS, row[2], strict=True)
        ]
        for name, row in published.CHAPTER_3.items()
    }
    return _table(list(_TITLES.values()), rows)


def _noise(figures: Figures) -> str:
    questions = [Question("separability", each) for each in NOISES]
    rows = {
        name: [figures.single("scene15", name, each, 3) for each in questions]
        for name in published.UNDER_NOISE
    }
    return _table([f"Deviation {each}" for each in NOISES], rows)


def _distorted(figures: Figures, setting: tuple, theirs: dict[str, tuple[float, float]]) -> str:
    table, dataset, distortion, method = setting
    rows = {}
    for name, (without, normalized) in theirs.items():
        plain, ours = (
            figures.accuracy(dataset, name, Question(best_kernel(name), distortion, each))
            for each in ("none", "auto")
        )
        same = figures.accuracy(
            dataset, name, Question(best_kernel(name), distortion, method), method
        )
        rows[name] = [f"{plain} ({without})", f"{same} ({normalized})", ours]
    pictures = f"`--distort {distortion}`" if distortion else "undistorted"
    title = f"### {_TITLES[dataset]}, {pictures} (Table {table})"
    return f"{title}\n\n{_table(['`none`', f'`{method}`', '`auto`'], rows)}"


def _table(columns: list[str], rows: dict[str, list[str]]) -> str:
    lines = [f"| | {' | '.join(columns)} |", "|---|" + "--:|" * len(columns)]
    return "\n".join(
        lines + [f"| `{name}` | {' | '.join(cells)} |" for name, cells in rows.items()]
    )
