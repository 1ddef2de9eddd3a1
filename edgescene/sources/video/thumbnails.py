"""One frame from each of some spans of a video, as cheaply as can be."""

from collections.abc import Iterator, Sequence
from contextlib import closing

from edgescene.core.frame import Frame
from edgescene.sources.video.gop import Decoder, NeedsEveryFrameError, iter_gops
from edgescene.sources.video.reader import Video


def keyframe_thumbnails(video: Video, spans: Sequence[tuple[float, float]]) -> Iterator[Frame]:
    """Yield a key frame from the middle half of each span if it has one, or else its middle."""
    done = 0
    try:
        with closing(Decoder(video)) as decoder:
            for gop in iter_gops(video, 0.5):
                while done < len(spans) and (middle := sum(spans[done]) / 2) < gop.end:
                    key_will_do = gop.start > (spans[done][0] + middle) / 2
                    yield next(decoder.frames(gop, [gop.start if key_will_do else middle]))
                    done += 1
                if done == len(spans):
                    return
    except NeedsEveryFrameError:
        with video.reopened(threads=0) as again:
            yield from again.on_screen(sum(span) / 2 for span in spans[done:])
