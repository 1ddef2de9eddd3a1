"""A folder of labelled pictures in, a model file out."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from edgescene.atomic import replacing
from edgescene.errors import InputError
from edgescene.export.calibration import Scores, calibrate
from edgescene.export.dataset import labelled_files, require_two_labels
from edgescene.export.examples import Example, describe
from edgescene.export.folds import deal_folds
from edgescene.export.save import save_checked
from edgescene.export.svm import fit_svm, summary
from edgescene.features.network import Network
from edgescene.model.archive import BUILTIN, read_archive
from edgescene.model.manifest import Accuracy, Manifest
from edgescene.normalize.methods import DEFAULT_NORMALIZER
from edgescene.sources.images import read_image

log = logging.getLogger(__name__)

# Called with the name of a stage and the share of it that is done.
Progress = Callable[[str, float], None]

_C = 0.3  # the best for 10 and for 60 pictures a label, on the eight outdoor scenes
_ROLLED_COPIES = 2


@dataclass(frozen=True)
class Report:
    manifest: Manifest
    pictures: Counter[str]  # for each label
    correct: Counter[str]  # of those, in cross-validation
    checked: int  # pictures on which the written file matched the fitted model
    skipped: list[InputError]


def teach(
    data: Path,
    output: Path,
    normalize: str = DEFAULT_NORMALIZER,
    threads: int = 1,
    progress: Progress = lambda stage, share: None,
) -> Report:
    """Fit an SVM on the built-in network. Files that cannot be read are logged and skipped."""
    skipped: list[InputError] = []

    def skip(error: InputError) -> None:
        log.warning("%s", error)
        skipped.append(error)

    builtin, random = read_archive(BUILTIN), np.random.default_rng(0)
    files = labelled_files(data, skip)
    with replacing(output) as draft:
        network = Network(builtin.network, threads)
        by_path = _describe_all(files, network, normalize, random, skip, progress)
        examples = list(by_path.values())
        pictures = Counter(example.label for example in examples)
        labels = tuple(pictures)
        require_two_labels(data, len(labels))

        margins, method = _cross_validate(examples, labels, random, progress)
        classes = np.array([labels.index(example.label) for example in examples])
        calibration = calibrate(margins, classes)
        hits = calibration(margins).argmax(axis=1) == classes
        blanks = Counter(example.label for example in examples if example.blank)
        manifest = dataclasses.replace(
            builtin.manifest,
            labels=labels,
            settings={},
            normalize=normalize,
            blank_is_unknown=all(2 * blanks[label] < pictures[label] for label in labels),
            classifier=summary(_C),
            accuracy=Accuracy(float(hits.mean()), len(hits), method),
        )
        svm = fit_svm(examples, labels, _C)._replace(calibration=calibration)
        checked = save_checked(draft, manifest, builtin.network, svm, by_path)
    correct = Counter(labels[index] for index in classes[hits])
    return Report(manifest, pictures, correct, checked, skipped)


def _describe_all(
    files: dict[str, list[Path]],
    network: Network,
    normalize: str,
    random: np.random.Generator,
    skip: Callable[[InputError], None],
    progress: Progress,
) -> dict[Path, Example]:
    examples: dict[Path, Example] = {}
    total = sum(map(len, files.values()))
    for label, paths in files.items():
        usable = {}
        for path in paths:
            try:
                frame = read_image(path)
            except InputError as error:
                skip(error)
                continue
            usable[path] = describe(network, frame, label, normalize, _ROLLED_COPIES, random)
            progress("Reading pictures", (len(examples) + len(usable)) / total)
        if len(usable) < 2:
            skip(InputError(f"label {label!r} is left out: it needs two pictures; add more"))
        else:
            examples |= usable
    return examples


def _cross_validate(
    examples: list[Example],
    labels: tuple[str, ...],
    random: np.random.Generator,
    progress: Progress,
) -> tuple[Scores, str]:
    """Margins (pictures, views, labels), each from an SVM that has not seen it; and the method."""
    features = np.array([example.seen.mean(axis=0) for example in examples])
    folds, monotonous = deal_folds(features, [example.label for example in examples], random)
    margins = np.empty((len(examples), len(examples[0].seen), len(labels)))
    count = folds.max() + 1
    for fold in range(count):
        progress("Fitting", fold / (count + 1))
        svm = fit_svm([examples[i] for i in np.flatnonzero(folds != fold)], labels, _C)
        for index in np.flatnonzero(folds == fold):
            margins[index] = svm.margins(examples[index].seen)
    progress("Fitting", count / (count + 1))
    method = f"{count}-fold cross-validation"
    if monotonous:
        method += (
            f"; optimistic, as the pictures of {', '.join(monotonous)} are all nearly the same"
        )
    return margins, method
