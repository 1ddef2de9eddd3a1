"""Which figures there are to measure."""

from collections.abc import Iterator
from typing import NamedTuple

from benchmarks.thesis import published
from edgescene.export.recipe import Recipe

NOISES = (0.05, 0.1, 0.2)  # deviations, of full scale

# Of each table of chapter 6, these rows are also measured with nothing distorted taught.
HEADLINES = ("gist", "sift-scspm", "builtin")


class Training(NamedTuple):
    """What one classifier is trained on."""

    dataset: str
    features: str
    normalize: str
    fold: int


class Question(NamedTuple):
    """What is asked of the held-out pictures."""

    measure: str  # a kernel, for its accuracy; or "separability" or "milliseconds"
    distortion: str | float | None = None  # a number is the deviation of plain noise
    normalize: str = "none"


def best_kernel(features: str) -> str:
    """Return the kernel that suits these features."""
    return Recipe(features=features).chosen_kernel


def plan(datasets: list[str], folds: int, distorted_folds: int) -> dict[Training, list[Question]]:
    """With the trainings that share their pictures next to each other, for the cache's sake."""
    questions: dict[Training, dict[Question, None]] = {}
    for training, question in [*_undistorted(folds), *_distorted(distorted_folds)]:
        if training.dataset in datasets:
            questions.setdefault(training, {})[question] = None
    order = sorted(
        questions, key=lambda each: (each.normalize != "none", each.normalize, each.fold)
    )
    return {training: list(questions[training]) for training in order}


def _undistorted(folds: int) -> Iterator[tuple[Training, Question]]:
    for fold in range(folds):
        for dataset in published.DATASETS:
            for name in published.CHAPTER_3 | (published.CHAPTER_6 if dataset == "scene15" else {}):
                all_three = dataset == "scene15" and name in published.CHAPTER_3
                asked = [
                    Question(k) for k in published.KERNELS if all_three or k == best_kernel(name)
                ]
                if fold == 0:
                    asked += [Question("separability"), Question("milliseconds")]
                if fold == 0 and dataset == "scene15" and name in published.UNDER_NOISE:
                    asked += [Question("separability", each) for each in NOISES]
                yield from ((Training(dataset, name, "none", fold), each) for each in asked)


def _distorted(folds: int) -> Iterator[tuple[Training, Question]]:
    for fold in range(folds):
        for _, dataset, distortion, method in published.DISTORTED:
            for name in HEADLINES:
                for taught, seen in (("none", "none"), (method, method), ("none", "auto")):
                    question = Question(best_kernel(name), distortion, seen)
                    yield Training(dataset, name, taught, fold), question
