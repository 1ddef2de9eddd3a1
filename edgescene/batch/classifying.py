"""A run of `classify`: check the options, classify the files, and write the results."""

import logging
import os
import sys
import unicodedata
from collections.abc import Callable, Generator, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from edgescene.batch.inputs import Inputs
from edgescene.batch.job import Job, Outcomes, Progress
from edgescene.batch.journal import Journal
from edgescene.batch.options import Options, check_usage, name_unused
from edgescene.batch.threads import run_in_threads
from edgescene.core.frame import Frame
from edgescene.errors import OutputError, SettingsError, needing_extra
from edgescene.model.archive import read_archive
from edgescene.model.model import opened_model
from edgescene.model.prediction import UNKNOWN
from edgescene.model.vocabulary import name_key
from edgescene.outputs.formats import format_for, write_results
from edgescene.outputs.report import Context
from edgescene.outputs.results import PictureResult, Result, VideoResult
from edgescene.outputs.sorting import folder_name, place
from edgescene.overwrite import Guard, results_of
from edgescene.sources.discovery import has_image_name, is_still
from edgescene.timeline.smoother import DEFAULT_MIN_SCENE
from edgescene.util.atomic import cannot_write, replacing
from edgescene.util.messages import recorded_messages
from edgescene.util.parallel import cores
from edgescene.util.suggest import nearest

if TYPE_CHECKING:
    from edgescene.batch.videos import VideoOutputs

log = logging.getLogger(__name__)

_WORTH_PROCESSES = 2000  # pictures; set by eye, so that starting the workers is a small part
StageProgress = Callable[[str, float], None]


class _NothingClassifiedError(Exception):
    """Ends the writing as a failure, so that an earlier output file stays."""


class Batch:
    """One run over some files. Everything that can be refused is refused when it is made.

    Raises:
        SettingsError: if the options do not fit the files, or an output would replace a file.
    """

    def __init__(self, inputs: Inputs, options: Options) -> None:
        self._inputs, self._options, self._files = inputs, options, inputs.files
        model_file, normalize, mount = options.model_file, options.normalize, options.mount
        lens = [mount.lens] if mount.lens else []
        guard = Guard([*self._files, model_file, *lens], options.overwrite)
        archive = read_archive(model_file)
        self._model = opened_model(archive, model_file, 1, normalize, mount, options.choice)
        if options.output:
            guard.check(options.output, results_of({*archive.manifest.labels, *self._model.labels}))
        self._format = options.format or format_for(options.output)
        check_usage(inputs, self._format, options)
        self._videos = _video_outputs(self._files, options, guard)
        self._wanted = _wanted_labels(options.only, [*self._model.labels, UNKNOWN])
        scene = DEFAULT_MIN_SCENE if options.min_scene is None else options.min_scene
        self._job = Job(
            archive, normalize, mount, scene, options.video_fps, options.track,
            options.exhaustive, options.shots, options.choice,
        )  # fmt: skip
        self._has_failures = False
        self._to_sort: dict[Path, str] = {}

    def run(self, progress: StageProgress, erase_progress: Callable[[], None]) -> bool:
        """Classify and write, and return whether every file succeeded. Errors are logged.

        `erase_progress` is called before results go to a terminal.
        """
        output, only = self._options.output, self._options.only or ()
        with (
            suppress(_NothingClassifiedError),
            recorded_messages() as messages,
            _destination(output, self._job) as (stream, journal),
            closing(self._results(journal, progress, stream, erase_progress)) as results,
        ):
            context = Context(self._read_frames, output, messages, only)
            write_results(self._format, stream, results, self._model.labels, context)
        # Last, since a new link changes a file's status, by which a run is resumed.
        if self._options.sort:
            self._sort(self._options.sort, partial(progress, "Sorting"))
        return not self._has_failures

    def _read_frames(self, result: Result) -> Iterator[Frame]:
        return self._job.thumbnail_frames(self._inputs.file_of(result.source), result)

    def _results(
        self, journal: Journal, progress: StageProgress, stream: TextIO, erase: Callable[[], None]
    ) -> Generator[Result, None, None]:
        """Yield what is to be reported. A file's clips and its error come once that is written."""
        pictures, rates, has_results = 0, set[float | None](), False
        run = partial(self._classify, journal, partial(progress, "Classifying"))
        with closing(journal.resume(self._files, run)) as outcomes:
            for path in self._inputs.found:
                found, error = next(outcomes) if isinstance(path, Path) else (None, str(path))
                if kept := found and found.only(self._wanted):
                    has_results = True
                    if stream.isatty():
                        erase()
                    yield kept._replace(source=self._inputs.named(str(path)))
                    if self._options.xmp:
                        self._write_sidecar(Path(kept.source), kept)
                    if self._options.sort:
                        self._to_sort[Path(kept.source)] = _labels(kept)[0]
                pictures += isinstance(found, PictureResult)
                if isinstance(found, VideoResult):
                    rates.add(found.segments[0].fps)
                    if self._videos and isinstance(kept, VideoResult) and isinstance(path, Path):
                        writing = partial(progress, "Writing video")
                        self._videos.write(self._job, path, kept, writing)
                    elif self._videos:
                        log.warning("%s: no video is written, as --only leaves no scene", path)
                if error:
                    log.error("%s", error)
                    self._has_failures = True
        if journal.reused:
            log.info(
                "resumed: %d of the %d files were already done", journal.reused, len(self._files)
            )
        name_unused(self._format, self._options, pictures, rates)
        if self._inputs.passed_over:
            log.warning("%s", self._inputs.passed_over)
        if not (pictures or rates):
            self._has_failures = True
            raise _NothingClassifiedError
        if not has_results:
            log.info("nothing has a label that --only names")

    def _classify(self, journal: Journal, progress: Progress, files: list[Path]) -> Outcomes:
        threads, scheduler = self._options.threads or cores(), self._options.scheduler
        if scheduler is not None:
            with needing_extra("--scheduler", "cluster"):
                from edgescene.batch.cluster import run_on_cluster
            return run_on_cluster(scheduler, self._job, files, progress)
        if threads > 1 and len(self._files) >= _WORTH_PROCESSES and all(map(has_image_name, files)):
            from edgescene.batch.processes import run_in_processes  # slow to load

            return run_in_processes(self._job, files, threads, progress)
        return run_in_threads(self._job, self._model, files, threads, progress, journal.put)

    def _write_sidecar(self, path: Path, result: Result) -> None:
        from edgescene.outputs.sidecar import write_sidecar  # XML is slow to load

        with self._going_on():
            write_sidecar(path, _labels(result))

    def _sort(self, folder: Path, progress: Progress) -> None:
        for done, (path, label) in enumerate(self._to_sort.items(), 1):
            with self._going_on():
                place(path, folder / folder_name(label))
            progress(done / len(self._to_sort))

    @contextmanager
    def _going_on(self) -> Iterator[None]:
        """What cannot be written for one file does not stop the others."""
        try:
            yield
        except OutputError as error:
            log.error("%s", error)
            self._has_failures = True


def _labels(result: Result) -> list[str]:
    """A video's longest comes first."""
    return [result.label] if isinstance(result, PictureResult) else list(result.seconds())


@contextmanager
def _destination(output: Path | None, job: Job) -> Iterator[tuple[TextIO, Journal]]:
    """Standard output, or a draft of `output` and the journal that lets it be resumed."""
    if output is None:
        yield sys.stdout, Journal(None, job)
        return
    with ExitStack() as opened:
        try:  # first, so that it goes only once the output is in place
            journal = opened.enter_context(Journal(output, job))
        except OSError as error:
            raise cannot_write(output, error) from error
        draft = opened.enter_context(replacing(output))
        with draft.open("w", -1, "utf-8", "backslashreplace", newline="") as stream:
            yield stream, journal


def _video_outputs(files: list[Path], options: Options, guard: Guard) -> "VideoOutputs | None":
    output, split, annotate = options.output, options.split, options.annotate
    if not (places := [os.path.realpath(path) for path in (split, annotate) if path]):
        return None
    from edgescene.batch.videos import VideoOutputs  # FFmpeg is slow to load

    videos = [path for path in files if not is_still(path)]
    if files and not videos:
        option = "--split" if split else "--annotate"
        raise SettingsError(f"{option} takes videos, and there is none")
    if output and os.path.realpath(output) in places:
        raise SettingsError(
            f"{output}: given for both the results and the videos; choose two names"
        )
    return VideoOutputs(videos, split, annotate, guard)


def _wanted_labels(only: list[str] | None, known: list[str]) -> set[str]:
    """As for `--labels`, case does not matter, and `_` is the same as a space."""
    wanted, by_key = set(), {name_key(label): label for label in known}
    for typed in (unicodedata.normalize("NFC", label) for label in only or known):
        if not (label := typed if typed in known else by_key.get(name_key(typed))):
            raise SettingsError(f"the model has no label {typed!r}; {nearest(typed, known)}")
        wanted.add(label)
    return wanted
