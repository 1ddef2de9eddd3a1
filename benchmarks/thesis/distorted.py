"""Measure what is still missing of the thesis's chapter 6, and write its page."""

import argparse
import time
from pathlib import Path

from benchmarks.command_line import use_one_thread
from benchmarks.thesis import distorted_page
from benchmarks.thesis.distorted_plan import Accuracies, Job, stages
from benchmarks.thesis.distorted_trial import DistortedTrial


def main() -> None:
    """Search for the distortion, score each table under it, and write the page."""
    parser = argparse.ArgumentParser("python -m benchmarks.thesis.distorted", description=__doc__)
    parser.add_argument("--scene15", type=Path, metavar="FOLDER", required=True)
    parser.add_argument("--scene8", type=Path, metavar="FOLDER")
    parser.add_argument("--results", type=Path, default=Path("work/thesis-distorted.jsonl"))
    parser.add_argument("--page", type=Path, default=Path("docs/thesis-distorted.md"))
    options = parser.parse_args()

    use_one_thread()
    accuracies = Accuracies(options.results)
    for jobs in stages(accuracies):
        for job in jobs:
            if folder := vars(options)[job.setting.dataset]:
                _measure(job, folder, accuracies)
    distorted_page.write(options.page, accuracies)


def _measure(job: Job, folder: Path, accuracies: Accuracies) -> None:
    setting, trial = job.setting, None
    for name in job.features:
        if len(accuracies.of(setting, name)) < job.folds:
            started, trial = time.process_time(), trial or DistortedTrial(setting, folder)
            accuracies.add(setting, name, trial.percent_right(name, job.folds))
            print(*setting, name, f"took {time.process_time() - started:.0f} s", flush=True)


if __name__ == "__main__":
    main()
