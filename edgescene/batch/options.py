"""The options of `classify`, and the checks that they fit the files."""

import logging
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from edgescene.batch.inputs import Inputs
from edgescene.core.mount import Mount
from edgescene.errors import InputError, SettingsError
from edgescene.model.label_choice import LabelChoice
from edgescene.outputs.formats import FOR_EDITORS, FOR_ONE_VIDEO, Format
from edgescene.sources.discovery import has_media_name, is_still

log = logging.getLogger(__name__)


class Options(NamedTuple):
    """The options of `edgescene classify`. None stands for one that was not given."""

    model_file: Path
    mount: Mount
    choice: LabelChoice
    format: Format | None
    output: Path | None
    only: list[str] | None
    overwrite: bool
    normalize: str | None
    threads: int | None
    scheduler: str | None
    xmp: bool
    sort: Path | None
    min_scene: float | None
    video_fps: float | None
    track: int | None
    exhaustive: bool
    shots: bool
    split: Path | None
    annotate: Path | None


def check_usage(inputs: Inputs, format: Format, options: Options) -> None:
    """Raise `SettingsError` if the options cannot work on these files."""
    if format in FOR_ONE_VIDEO and (len(inputs.found) != 1 or any(map(is_still, inputs.files))):
        raise SettingsError(
            f"{format} describes one video; give just one, or choose csv, jsonl or html"
        )
    if format in FOR_EDITORS and inputs.files and all(map(is_still, inputs.files)):
        raise SettingsError(
            f"{format} describes videos, and there is none; choose csv, jsonl or html"
        )
    if inputs.piped and (options.scheduler or format in FOR_EDITORS):
        raise SettingsError("a cluster or an editor cannot find standard input; save it as a file")
    if inputs.piped and (options.xmp or options.sort):
        raise SettingsError("--xmp and --sort take files, and not standard input; save it first")
    if format == Format.edl:
        _check_one_rate(inputs.files, options)
    if sort := options.sort:
        if (os.path.lexists(sort) or has_media_name(sort)) and not os.path.isdir(sort):
            raise SettingsError(f"{sort}: a file's name; give --sort a folder")
        if options.output and os.path.realpath(options.output) == os.path.realpath(sort):
            raise SettingsError(f"{sort}: given for both the results and --sort; choose two names")
    if options.scheduler and options.threads:
        log.warning("--threads has no effect with --scheduler, whose workers set their own")
    if options.overwrite and not (options.output or options.split or options.annotate):
        log.warning("--overwrite has no effect without --output, --split or --annotate")


def name_unused(format: Format, options: Options, pictures: int, rates: set[float | None]) -> None:
    """Warn of options that did nothing for so many pictures, and videos of these frame rates."""
    for_videos = {
        "--min-scene": options.min_scene is not None,
        "--track": options.track,
        "--exhaustive": options.exhaustive,
        "--shots": options.shots,
    }
    writes_videos = options.split or options.annotate
    if pictures and (writes_videos or format in FOR_EDITORS):
        what = "--split and --annotate take" if writes_videos else "an editor's timeline takes"
        log.warning("%s only videos, and not the pictures (%d)", what, pictures)
    if pictures and not rates and (given := ", ".join(filter(for_videos.get, for_videos))):
        log.warning("%s had no effect, as there is no video", given)
    if options.video_fps and (pictures or rates) and options.video_fps not in rates:
        log.warning("--video-fps had no effect, as it is only for videos without timestamps")


def _check_one_rate(files: Sequence[Path], options: Options) -> None:
    from edgescene.sources.video.reader import Video  # FFmpeg is slow to load
    from edgescene.sources.video.timecode import timecode_rate

    examples = {}
    for path in (path for path in files if not is_still(path)):
        with (
            suppress(InputError),  # it is reported when its turn comes
            Video(path, options.video_fps, track=options.track, is_known=True) as video,
        ):
            examples[timecode_rate(video.rate)] = path
    if len(examples) > 1:
        rates = " and ".join(f"{path} has {rate}" for rate, path in examples.items())
        raise SettingsError(
            f"an EDL has one frame rate, but {rates}; choose otio, which mixes them"
        )
