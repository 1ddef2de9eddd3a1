"""Scenes as a timeline for video editors: OpenTimelineIO, or a CMX 3600 edit decision list."""

import json
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple, TextIO

from edgescene.model.prediction import Segment
from edgescene.outputs.results import VideoResult
from edgescene.sources.video.container import default_stream
from edgescene.sources.video.reader import Video
from edgescene.sources.video.timecode import Timecode, first_timecode
from edgescene.util.escape import for_terminal

_EDL_CHANNELS = ("V", "B", "AA/V")  # the picture with no, one or two channels of sound


class _Clip(NamedTuple):
    """A segment in whole frames, with what an editor must know of its file."""

    segment: Segment
    path: Path
    fps: float
    origin: Timecode  # of the file's first frame
    available: int  # frames in the file
    channels: int  # of sound

    @property
    def start(self) -> Timecode:
        return self.origin.plus(round(self.segment.start * self.fps))

    @property
    def end(self) -> Timecode:
        return self.origin.plus(round(self.segment.end * self.fps))

    @property
    def frames(self) -> int:
        return self.end.frame - self.start.frame


def write_otio(stream: TextIO, videos: Iterable[VideoResult]) -> None:
    """Write a picture track with a clip for each segment, and a sound track if there is sound."""
    clips = list(_clips(videos))
    tracks = [_item("Track.1", name="Scenes", kind="Video", children=[*map(_otio_clip, clips)])]
    if any(clip.channels for clip in clips):
        sounds = [_otio_clip(clip) if clip.channels else _otio_gap(clip) for clip in clips]
        tracks.append(_item("Track.1", name="Sound", kind="Audio", children=sounds))
    timeline = _item("Timeline.1", name="edgescene", tracks=_item("Stack.1", children=tracks))
    json.dump(timeline, stream, indent=1, ensure_ascii=False)
    stream.write("\n")


def write_edl(stream: TextIO, videos: Iterable[VideoResult]) -> None:
    """Write an event for each segment. The videos must have one frame rate."""
    stream.write("TITLE: edgescene\n")
    record, drops = None, None
    for number, clip in enumerate(_clips(videos), 1):
        if drops != (drops := clip.origin.drops):
            stream.write(f"FCM: {'DROP' if drops else 'NON-DROP'} FRAME\n")
        record = record or clip.origin._replace(frame=0)
        times = f"{clip.start} {clip.end} {record} {record.plus(clip.frames)}"
        # Editors find the file by the clip's name, so the label goes into a comment.
        stream.write(
            f"\n{number:03}  AX       {_EDL_CHANNELS[min(clip.channels, 2)]:5} C        {times}\n"
            f"* FROM CLIP NAME: {for_terminal(clip.path.name)}\n"
            f"* FROM CLIP: {for_terminal(str(clip.path))}\n"
            f"* COMMENT: {for_terminal(clip.segment.label)}\n"
        )
        record = record.plus(clip.frames)


def _clips(videos: Iterable[VideoResult]) -> Iterator[_Clip]:
    for result in videos:
        path, fps = Path(result.source).absolute(), result.segments[0].fps
        assert fps
        with Video(path, fps, is_known=True) as video:
            origin, sounds = first_timecode(video.container, fps), video.container.streams.audio
            sound = default_stream(sounds).codec_context if sounds else None
            channels = sound.layout.nb_channels if sound else 0
        for segment in result.segments:
            clip = _Clip(segment, path, fps, origin, round(result.length * fps), channels)
            if clip.frames:
                yield clip


def _otio_clip(clip: _Clip) -> dict[str, Any]:
    notes = {name: getattr(clip.segment, name) for name in ("confidence", "setting", "complete")}
    media = _item(
        "ExternalReference.1",
        name=clip.path.name,
        target_url=clip.path.as_uri(),
        available_range=_otio_range(clip.origin.frame, clip.available, clip.fps),
    )
    return _item(
        "Clip.1",
        name=clip.segment.label,
        source_range=_otio_range(clip.start.frame, clip.frames, clip.fps),
        media_reference=media,
        metadata={"edgescene": notes},
    )


def _otio_gap(clip: _Clip) -> dict[str, Any]:
    return _item("Gap.1", source_range=_otio_range(0, clip.frames, clip.fps))


def _otio_range(first: int, count: int, fps: float) -> dict[str, Any]:
    start, duration = (_item("RationalTime.1", rate=fps, value=value) for value in (first, count))
    return _item("TimeRange.1", start_time=start, duration=duration)


def _item(schema: str, **fields: object) -> dict[str, Any]:
    return {"OTIO_SCHEMA": schema, **fields}
