import itertools
import logging
import wave

import numpy as np
import pytest

from edgescene import IncompleteVideoError, InputError, load
from edgescene.outputs import video_writer
from edgescene.outputs.sound import Sound
from edgescene.sources.video.reader import Video
from tests.support import BLACK, gap, seen, shared, shrunk, small, write_video
from tests.two_places import two_places


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load(two_places(tmp_path_factory))


def first_picture(path):
    with Video(path) as video:
        return seen(next(video.samples(1)))


def times(segments):
    return [(round(each.start, 2), round(each.end, 2)) for each in segments]


def test_a_cut_gives_two_segments(model, clip):
    first, second = model.timeline(clip)
    assert (first.label, second.label) == ("palace", "flower")
    assert (first.start, first.end, second.end) == (0, second.start, pytest.approx(6))
    assert first.end == pytest.approx(3, abs=0.125)
    assert first.complete


@pytest.mark.parametrize("name", ["variable.mp4", "variable.mkv"])
def test_times_are_presentation_times(model, tmp_path, shots, name):
    path = write_video(tmp_path / name, [(shots[0], 2.6, 30), (shots[1], 5, 5)], start=7)
    first, second = model.timeline(path)
    assert first.start == 0
    assert first.end == pytest.approx(2.6, abs=0.125)
    assert second.end == pytest.approx(7.6, abs=0.2)


def test_a_slide_show_changes_exactly_at_its_frames(model, tmp_path, shots):
    path = write_video(tmp_path / "slides.mp4", [(shots[0], 3, 1), (shots[1], 4, 1)])
    assert times(model.timeline(path)) == [(0, 3), (3, 7)]


def test_a_flash_is_no_scene_but_a_covered_lens_is(model, tmp_path, shots):
    black = small(BLACK)
    reel = [(shots[0], 2, 10), (black, 0.5, 10), (shots[0], 2, 10), (black, 2.5, 10)]
    path = write_video(tmp_path / "flash.mp4", reel)
    first, last = model.timeline(path)
    assert (last.label, last.setting) == ("unknown", None)
    assert first.end == pytest.approx(4.5, abs=0.125)
    assert len(list(model.timeline(path, min_scene=0.4))) == 4


def test_recordings_joined_end_to_end_keep_counting(model, tmp_path, shots):
    parts = [write_video(tmp_path / f"{i}.ts", [(shots[i], 3, 10)]).read_bytes() for i in (0, 1)]
    (tmp_path / "joined.ts").write_bytes(b"".join(parts))
    segments = list(model.timeline(tmp_path / "joined.ts"))
    assert segments[0].end == pytest.approx(3, abs=0.125)
    assert segments[-1].end == pytest.approx(6)


@pytest.mark.parametrize(
    ("codec", "pixel_format", "standard", "full_range"),
    [
        ("libx264", "yuv420p", "ITU601", False),
        ("libx264", "yuv420p", "ITU709", False),
        ("libx264", "yuv444p", "ITU709", True),
        ("libx264", "yuv420p10le", "ITU709", False),
        ("ffv1", "yuv422p10le", "ITU601", True),
        ("mjpeg", "yuvj422p", "ITU601", True),
        ("ffv1", "bgr0", None, None),
    ],
)
def test_colours_follow_the_files_own_coding(tmp_path, codec, pixel_format, standard, full_range):
    bars = np.uint8([[220, 30, 30], [30, 220, 30], [30, 30, 220], [10, 10, 10], [245, 245, 245]])
    picture = np.tile(bars.repeat(64, axis=0), (160, 1, 1))

    def tag(stream):
        if standard:
            stream.codec_context.colorspace = {"ITU709": 1, "ITU601": 6}[standard]
            stream.codec_context.color_range = 1 + full_range

    colours = {"dst_colorspace": standard, "dst_color_range": 1 + full_range} if standard else {}
    path = tmp_path / "bars.mkv"
    write_video(path, [(picture, 1, 2)], codec, pixel_format, prepare=tag, colours=colours)
    np.testing.assert_allclose(first_picture(path)[80, 16::32], bars, atol=4)
    with Video(path) as video, Sound(video) as sound:
        frames = ((frame.time, frame) for frame in video.samples())
        video_writer.write_video(tmp_path / "copy.mp4", frames, video.rate, sound)
    np.testing.assert_allclose(first_picture(tmp_path / "copy.mp4")[80, 16::32], bars, atol=6)


@pytest.mark.parametrize(("turns", "mirrored"), list(itertools.product(range(4), (False, True))))
def test_the_display_matrix_is_applied(tmp_path, shots, turns, mirrored):
    # FFmpeg's convention: turn anticlockwise, and then mirror.
    stored = np.rot90(shots[0][:, ::-1] if mirrored else shots[0], -turns)
    path = write_video(
        tmp_path / "phone.mp4",
        [(stored, 1, 2)],
        prepare=lambda stream: stream.set_display_rotation(90 * turns, hflip=mirrored),
    )
    assert gap(first_picture(path), shrunk(shots[0])) < 5


@pytest.mark.parametrize(
    ("name", "codec", "pixel_format"),
    [("raw.h264", "libx264", "yuv420p"), ("raw.mjpeg", "mjpeg", "yuvj420p")],
)
def test_a_raw_stream_takes_a_rate_or_says_what_it_assumes(
    model, tmp_path, shots, caplog, name, codec, pixel_format
):
    path = write_video(tmp_path / name, [(shots[0], 2, 25)], codec, pixel_format)
    assert times(model.timeline(path, video_fps=50)) == [(0, 1)]
    assert not caplog.records
    with caplog.at_level(logging.WARNING):
        assert times(model.timeline(path)) == [(0, 2)]
    assert "25 frames a second are assumed" in caplog.text


@pytest.mark.parametrize("name", ["cut.mp4", "cut.mkv", "cut.avi"])
@pytest.mark.parametrize("damage", ["truncated", "zeroed"])
def test_damage_keeps_a_partial_timeline_and_is_reported(
    model, tmp_path, shots, name, damage, monkeypatch
):
    monkeypatch.setattr("edgescene.timeline.video._SHORT", 0)  # as a long video is read
    moving = [(np.roll(shots[0], 40 * step, axis=1), 0.1, 10) for step in range(40)]
    index_first = {"movflags": "faststart"} if name.endswith("mp4") else None
    path = write_video(tmp_path / name, moving, options=index_first)
    assert all(segment.complete for segment in model.timeline(path))
    whole = path.read_bytes()
    cut = len(whole) * 7 // 10
    rest = bytes(4000) + whole[cut + 4000 :] if damage == "zeroed" else b""
    path.write_bytes(whole[:cut] + rest)
    segments = []
    with pytest.raises(IncompleteVideoError, match="incomplete"):
        for segment in model.timeline(path):
            segments.append(segment)
    assert segments
    assert not any(segment.complete for segment in segments)


def test_a_video_is_known_by_its_content(model, tmp_path, clip):
    (tmp_path / "http:take %d.JPG").write_bytes(clip.read_bytes())
    shares = []
    found = model.timeline(tmp_path / "http:take %d.JPG", progress=shares.append)
    assert list(found) == list(model.timeline(clip))
    assert 0 < shares[0] <= shares[-1] == 1


def test_what_is_no_video_is_named(model, tmp_path, photo, clip):
    with wave.open(str(tmp_path / "sound.wav"), "wb") as sound:
        sound.setparams((1, 2, 8000, 0, "NONE", ""))
        sound.writeframes(bytes(16000))
    (tmp_path / "notes.txt").write_text("FFmpeg can draw text files.\n" * 400)
    (tmp_path / "page.jpg").write_text("<html>404</html>")
    (tmp_path / "clip.mp4").write_bytes(clip.read_bytes())
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile clip.mp4\n")
    for name, cause in {
        "sound.wav": "only sound",
        "notes.txt": "not a picture or video",
        "page.jpg": "not a picture or video",
        "list.mp4": "not a picture or video",
        "photo.jpg": "still picture",
        "absent.mp4": "No such file",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            list(model.timeline(tmp_path / name))


@pytest.mark.parametrize(
    ("name", "seconds"),
    {
        "android_4k60_rot90.mp4": 0.3,
        "bear_vp9.webm": 2.7,
        "carphone_nonsquare.mp4": 4.0,
        "hallway_indoors.mjpeg": 104 / 25,
        "roadtrip_10bit.webm": 3.0,
        "snow_tree_portrait.mp4": 3.2,
        "street_cuts.mp4": 10.0,
    }.items(),
)
def test_real_clips_are_covered_without_gaps(model, name, seconds):
    segments = list(model.timeline(shared(f"data/video/{name}")))
    assert [each.start for each in segments] == [0, *(each.end for each in segments[:-1])]
    assert segments[-1].end == pytest.approx(seconds, abs=0.05)


def test_a_real_highway():
    segments = load().timeline(shared("data/video/highway_from_bridge.mp4"))
    assert [(each.label, each.setting) for each in segments] == [("highway", "outdoor")]
