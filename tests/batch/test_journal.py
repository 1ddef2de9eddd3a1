"""Resuming, whichever runner does the work."""

from dataclasses import replace

import pytest

from edgescene import Guess, Mount, Segment
from edgescene.batch.job import Job, Outcome
from edgescene.batch.journal import Journal
from edgescene.batch.threads import run_in_threads
from edgescene.model.archive import BUILTIN, Graphs, read_archive
from edgescene.outputs.results import PictureResult, VideoResult
from tests.support import eventually

OUTCOMES = {
    "a": Outcome(PictureResult("a", "küche", 0.5, "indoor", -1.5, [Guess("küche", 0.5)])),
    "b": Outcome(None, "b: unreadable"),
    "c": Outcome(VideoResult("c", [Segment(0.0, 2.5, "hall", 1.0, None, fps=25.0)], 2.5)),
}


@pytest.fixture
def job():
    return Job(read_archive(BUILTIN), None, Mount(), 2, None, None, False)


@pytest.fixture
def files(tmp_path):
    for name in OUTCOMES:
        (tmp_path / name).write_text(name)
    return [tmp_path / name for name in OUTCOMES]


def test_only_the_file_that_failed_is_run_again(job, files, tmp_path):
    asked = []

    def run(paths):
        asked.append([path.name for path in paths])
        yield from (OUTCOMES[path.name] for path in paths)

    with pytest.raises(KeyboardInterrupt), Journal(tmp_path / "out", job) as journal:
        list(journal.resume(files, run))
        raise KeyboardInterrupt
    with Journal(tmp_path / "out", job) as journal:
        assert repr(list(journal.resume(files, run))) == repr([*OUTCOMES.values()])
    assert (asked, journal.reused) == ([["a", "b", "c"], ["b"]], 2)
    assert sorted(tmp_path.iterdir()) == files


def test_a_network_that_comes_only_in_8_bits_is_part_of_the_identity(job):
    archives = [replace(job.archive, networks=(Graphs(b"", graph),)) for graph in (b"a", b"b")]
    assert len({replace(job, archive=archive).identity() for archive in archives}) == 2


def test_a_file_that_ends_behind_a_slow_one_is_reported_at_once(job, files, monkeypatch):
    finished = []

    def run(job, model, path, *_):
        eventually(lambda: path.name != "a" or len(finished) == 2, seconds=5)
        return OUTCOMES[path.name]

    monkeypatch.setattr(Job, "run", run)
    outcomes = run_in_threads(
        job, None, files, 2, float, lambda path, _: finished.append(path.name)
    )
    assert (list(outcomes), finished) == ([*OUTCOMES.values()], ["b", "c", "a"])
