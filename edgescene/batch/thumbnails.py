"""Reading the inputs again, for the thumbnails in a report."""

import logging
from collections.abc import Iterator

from edgescene.batch.inputs import Inputs
from edgescene.batch.job import Job
from edgescene.core.frame import Frame
from edgescene.errors import InputError
from edgescene.outputs.results import PictureResult, Result
from edgescene.sources.loading import read_enough

log = logging.getLogger(__name__)


def thumbnail_frames(job: Job, inputs: Inputs, result: Result) -> Iterator[Frame]:
    """Yield a picture's frame, or one for each of a video's segments, until one is unreadable."""
    path = inputs.file_of(result.source)
    try:
        if isinstance(result, PictureResult):
            yield job.mount.apply(read_enough(path, job.mount))
            return
        from edgescene.sources.video.thumbnails import keyframe_thumbnails  # FFmpeg is slow to load

        spans = [(segment.start, segment.end) for segment in result.segments]
        with job.reopen(path, result) as video:
            yield from map(job.mount.apply, keyframe_thumbnails(video, spans))
    except InputError as error:
        log.warning("the report lacks a thumbnail: %s", error)
