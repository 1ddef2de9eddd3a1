"""One worker's job. It has a module of its own, so that a new process can import it."""

import time
from pathlib import Path

from benchmarks.command_line import use_one_thread
from benchmarks.thesis import results
from benchmarks.thesis.plan import Question, Training
from benchmarks.thesis.trial import Trial


def measure(training: Training, questions: list[Question], folder: Path, file: Path) -> None:
    """Train once, and add each question's answer to the results."""
    use_one_thread()
    started, trial = time.process_time(), Trial(training, folder)
    for question in questions:
        results.add(file, training, question, trial.answer(question))
    print(*training, f"took {time.process_time() - started:.0f} s", flush=True)
