"""Timelines for editors, with timecode as FFmpeg writes it, read back by OpenTimelineIO."""

import json
import shutil

import numpy as np
import pytest

from edgescene import Segment
from edgescene.outputs.editors import write_edl, write_otio
from edgescene.outputs.results import VideoResult
from edgescene.sources.video.timecode import Timecode
from tests.support import ROOT, edgescene, only_message, run, write_video
from tests.two_places import two_places

# It has no wheel for every Python that we test on, so .ci/run gives it one of its own.
OTIO_PYTHON = ROOT / ".venv/otio/bin/python"
READ = """
import json, sys, opentimelineio as otio
def item(each):
    span, media = each.trimmed_range(), getattr(each, "media_reference", None)
    whole = media and media.available_range
    times = [span.start_time, span.end_time_exclusive()]
    times += [whole.start_time, whole.end_time_exclusive()] if whole else []
    return [each.name, media and media.target_url, *(time.to_timecode() for time in times)]
timeline = otio.adapters.read_from_file(sys.argv[1], **json.loads(sys.argv[2]))
print(json.dumps([[track.kind, [*map(item, track)]] for track in timeline.tracks]))
"""


def with_otio(program, *arguments):
    if not OTIO_PYTHON.exists():
        pytest.skip("needs OpenTimelineIO in .venv/otio, where .ci/run installs it")
    return json.loads(run(OTIO_PYTHON, "-c", program, *map(str, arguments)))


def from_a_camera(clip, path, rate, timecode, *options):
    if not shutil.which("ffmpeg"):
        pytest.skip("needs ffmpeg")
    sources = "-i", clip, "-f", "lavfi", "-i", "sine=r=48000:d=6", "-s", "256x176"
    run("ffmpeg", "-v", "error", *sources, "-r", rate, "-timecode", timecode, *options, path)
    return path


@pytest.mark.system
def test_otio_counts_from_the_timecode_and_has_the_sound(clip, photo, tmp_path, tmp_path_factory):
    take = from_a_camera(clip, tmp_path / "küche #1.mov", "25", "10:00:00:00")
    silent = from_a_camera(clip, tmp_path / "silent.mp4", "25", "01:00:00:05", "-an")
    options = "--model", two_places(tmp_path_factory), "--only", "palace"
    edgescene("classify", take, photo, silent, *options, "--output", tmp_path / "cut.otio")
    first = ["palace", take.as_uri(), "10:00:00:00", "10:00:03:00", "10:00:00:00", "10:00:06:00"]
    second = ["palace", silent.as_uri(), "01:00:00:05", "01:00:03:05", "01:00:00:05", "01:00:06:05"]
    assert with_otio(READ, tmp_path / "cut.otio", {}) == [
        ["Video", [first, second]],
        ["Audio", [first, ["", None, "00:00:00:00", "00:00:03:00"]]],
    ]


@pytest.mark.system
@pytest.mark.parametrize(
    ("name", "rate", "times"),
    [
        ("a.mxf", "25", ["10:00:00:00", "10:00:03:00", "10:00:06:00"]),
        ("a.mkv", "24", ["00:59:58:12", "01:00:01:12", "01:00:04:12"]),
        ("a.mov", "30000/1001", ["01:00:58;00", "01:01:01;02", "01:01:04;02"]),
        ("a.mp4", "60000/1001", ["01:00:58;40", "01:01:01;44", "01:01:04;44"]),
    ],
)
def test_both_formats_name_the_same_frames(clip, tmp_path, name, rate, times):
    take = from_a_camera(clip, tmp_path / name, rate, times[0])
    fps = np.divide.reduce([float(part) for part in rate.split("/")]).item()
    segments = [Segment(start, start + 3, "a\nb", 1, None, fps=fps) for start in (0, 3)]
    for file, write in (("cut.edl", write_edl), ("cut.otio", write_otio)):
        with (tmp_path / file).open("w") as stream:
            write(stream, [VideoResult.of(str(take), segments)])
    events = [[name, str(take), *times[:2]], [name, str(take), *times[1:]]]
    edl = with_otio(READ, tmp_path / "cut.edl", json.dumps({"rate": fps}))
    assert edl == [["Video", events], ["Audio", events]]
    for _, clips in with_otio(READ, tmp_path / "cut.otio", {}):
        assert [each[2:4] for each in clips] == [times[:2], times[1:]]


@pytest.mark.system
@pytest.mark.parametrize(("rate", "drops"), [(24, False), (30, False), (30, True), (60, True)])
def test_timecode_agrees_with_opentimelineio(rate, drops):
    frames = [*range(1795, 1805), *np.random.default_rng(0).integers(0, 2_000_000, 3000).tolist()]
    program = f"""import json, opentimelineio.opentime as t
fps = {rate / 1.001 if drops else rate}
print(json.dumps([t.RationalTime(n, fps).to_timecode(fps, {drops}) for n in {frames}]))"""
    texts = with_otio(program)
    assert [str(Timecode(frame, rate, drops)) for frame in frames] == texts
    assert [Timecode.parse(text, rate).frame for text in texts] == frames


def test_an_edl_without_timecode_or_sound(clip, tmp_path, tmp_path_factory):
    model = two_places(tmp_path_factory)
    edgescene(
        "classify", clip, "--model", model, "--only", "flower", "--output", tmp_path / "a.edl"
    )
    assert (tmp_path / "a.edl").read_text().splitlines() == [
        "TITLE: edgescene",
        "FCM: NON-DROP FRAME",
        "",
        "001  AX       V     C        00:00:03:00 00:00:06:00 00:00:00:00 00:00:03:00",
        "* FROM CLIP NAME: clip.mp4",
        f"* FROM CLIP: {clip}",
        "* COMMENT: flower",
    ]


def test_an_edl_takes_one_frame_rate(clip, shots, tmp_path):
    other = write_video(tmp_path / "other.mp4", [(shots[0], 0.2, 25)])
    assert "other.mp4 has 25" in only_message(
        edgescene("classify", clip, other, "--format", "edl"), 2
    )
