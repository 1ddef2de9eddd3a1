"""Our SVM solver against scikit-learn's, on the built-in network's features of the 15 scenes."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import train_test_split
from sklearn.svm import SVC, LinearSVC

import edgescene
from edgescene.export.svm.estimator import SquaredHingeSVC
from edgescene.export.svm.kernels import gram_matrix, kernel_values
from edgescene.export.svm.scaler import BlockScaler
from edgescene.sources.images.reader import read_image

_SETTINGS = (("linear", 1), ("linear", 10), ("rbf", 10), ("hik", 10))


def against_scikit_learn(
    data: Path, sizes: tuple[int, ...] = (150, 1000, 3000), scored: int = 1000
) -> None:
    """Print the CPU time of one fit to so many pictures, and the accuracy on `scored` others.

    The rival is LinearSVC, which has the same loss, or SVC on a precomputed kernel, which has the
    plain hinge loss and is one against one. Kernel matrices count towards the time. scikit-learn
    has no intersection kernel, so SVC gets ours.
    """
    files, extractor = sorted((data / "scene15").glob("*/*")), edgescene.load().observer
    labels = np.array([file.parent.name for file in files])
    pool, test = train_test_split(
        range(len(files)), train_size=max(sizes), test_size=scored, stratify=labels, random_state=0
    )
    features = {at: extractor.extract(read_image(files[at]), 0).features[0] for at in pool + test}
    print(f"\n{extractor.width} features, {scored} scored; seconds of CPU and accuracy")
    print(f"{'pictures':>8}  {'kernel':8}{'C':>3}{'edgescene':>18}{'scikit-learn':>18}")
    for size in sizes:
        train = pool[:size]
        for kernel, c in _SETTINGS:
            scaler = BlockScaler(histograms=kernel == "hik")
            rows = scaler.fit_transform(np.array([features[at] for at in train]))
            test_rows = scaler.transform(np.array([features[at] for at in test]))
            cells = ""
            for fit in (_ours, _theirs):
                started = time.process_time()
                predict = fit(rows, labels[train], kernel, c)
                seconds = time.process_time() - started
                cells += f"{seconds:10.3f}{np.mean(predict(test_rows) == labels[test]):8.1%}"
            print(f"{size:8}  {kernel:8}{c:3}{cells}", flush=True)


def _ours(rows: np.ndarray, labels: np.ndarray, kernel: str, c: float) -> Callable:
    return SquaredHingeSVC(c, kernel).fit(rows, labels).predict


def _theirs(rows: np.ndarray, labels: np.ndarray, kernel: str, c: float) -> Callable:
    if kernel == "linear":
        return LinearSVC(C=c, random_state=0).fit(rows, labels).predict
    gram = rbf_kernel(rows, gamma=0.5) if kernel == "rbf" else gram_matrix(kernel, rows)
    svm = SVC(C=c, kernel="precomputed").fit(gram, labels)
    return lambda new: svm.predict(kernel_values(kernel, new, rows))
