"""Measure what is still missing of the thesis's tables, and write their page."""

import argparse
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.thesis import page, published, results
from benchmarks.thesis.measure import measure
from benchmarks.thesis.plan import plan
from edgescene.export.svm.folds import FOLDS
from edgescene.util.parallel import cores


def main() -> None:
    """Measure what the results still lack, and write the page."""
    parser = argparse.ArgumentParser("python -m benchmarks.thesis", description=__doc__)
    for name in published.DATASETS:
        parser.add_argument(f"--{name}", type=Path, metavar="FOLDER")
    counts = {"type": int, "choices": range(FOLDS + 1), "default": FOLDS}
    parser.add_argument("--folds", help="to measure of chapter 3", **counts)
    parser.add_argument("--distorted-folds", help="to measure under distortion", **counts)
    parser.add_argument("--features", nargs="+", metavar="NAME", help="measure only these")
    parser.add_argument("--jobs", type=int, default=cores(), help="each may take 6 GB")
    parser.add_argument("--results", type=Path, default=Path("work/thesis.jsonl"))
    parser.add_argument("--page", type=Path, default=Path("docs/thesis.md"))
    options = parser.parse_args()

    folders = {name: folder for name in published.DATASETS if (folder := vars(options)[name])}
    known, pending = results.read(options.results), []
    with ProcessPoolExecutor(options.jobs) as pool:
        for training, questions in plan([*folders], options.folds, options.distorted_folds).items():
            missing = [each for each in questions if (training, each) not in known]
            if missing and training.features in (options.features or [training.features]):
                folder = folders[training.dataset]
                pending.append(pool.submit(measure, training, missing, folder, options.results))
        for each in pending:
            each.result()
    page.write(options.page, results.read(options.results))


if __name__ == "__main__":
    main()
