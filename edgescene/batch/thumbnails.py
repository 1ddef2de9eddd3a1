"""Reading the inputs again, for the pictures in a report."""

import logging
from collections.abc import Iterator

from edgescene.batch.inputs import Inputs
from edgescene.batch.job import Job
from edgescene.core.frame import Frame
from edgescene.errors import InputError
from edgescene.outputs.records import Record
from edgescene.sources.loading import read_enough

log = logging.getLogger(__name__)
_MISSING = "the report lacks a thumbnail: %s"


def thumbnail_frames(job: Job, inputs: Inputs, records: list[Record]) -> Iterator[Frame | None]:
    """A frame for each of some pictures' records, or of one video's. None if it cannot be read."""
    if records and "start" in records[0]:
        from edgescene.sources.video.thumbnails import keyframe_thumbnails  # FFmpeg is slow to load

        spans = [(each["start"], each["end"]) for each in records]
        try:
            with job.video(inputs.file_of(records[0]["source"]), records[0]["fps"]) as video:
                yield from map(job.mount.apply, keyframe_thumbnails(video, spans))
        except InputError as error:
            log.warning(_MISSING, error)
        return
    for record in records:
        try:
            yield job.mount.apply(read_enough(inputs.file_of(record["source"]), job.mount))
        except InputError as error:
            log.warning(_MISSING, error)
            yield None
