"""Decoding little must give the timeline that decoding everything gives."""

import av
import cv2
import numpy as np
import pytest
from PIL import Image

from edgescene import load
from edgescene.sources.video import gop
from edgescene.sources.video.reader import Video
from tests.support import BLACK, FLOWER, PALACE, edgescene, gap, records, seen, shrunk, write_video
from tests.two_places import two_places

CUTS = [3.3, 5.3, 11.9, 16]
FIXED = {"g": "40", "sc_threshold": "0"}
KINDS = {
    "short.mp4": ("libx264", FIXED),
    "long.mkv": ("libx264", {"g": "250", "sc_threshold": "0"}),
    "key at each cut.mp4": ("libx264", {}),
    "no b-frames.ts": ("libx264", FIXED | {"bf": "0"}),
    "open.mp4": ("libx264", FIXED | {"x264-params": "open-gop=1"}),
    "raw.h264": ("libx264", FIXED),
    "b-frames.avi": ("libx264", FIXED),
    "open.mkv": ("libx265", {"preset": "ultrafast", "x265-params": "keyint=40:log-level=none"}),
    "vp9.webm": ("libvpx-vp9", {"g": "40", "deadline": "realtime", "cpu-used": "8"}),
    "mpeg2.mkv": ("mpeg2video", {"g": "12", "bf": "2", "b": "2M"}),
    "intra.avi": ("mjpeg", {"b": "2M"}),
}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load(two_places(tmp_path_factory))


@pytest.fixture
def taught(tmp_path_factory):
    return "--model", two_places(tmp_path_factory)


@pytest.fixture(autouse=True)
def however_short(monkeypatch):
    monkeypatch.setattr("edgescene.timeline.video._SHORT", 0)


def reel(rate=20):
    """Palace, flower, palace, black, under a slow pan."""
    pictures = [
        cv2.resize(each, (272, 176), interpolation=cv2.INTER_AREA)
        for each in (PALACE, FLOWER, PALACE, BLACK)
    ]
    return [
        (
            pictures[np.searchsorted(CUTS, (number + 0.01) / rate)][:, number // 24 :][:, :256],
            1 / rate,
            rate,
        )
        for number in range(16 * rate)
    ]


@pytest.fixture
def decoded(monkeypatch):
    """The pictures that the sparse decoder has produced."""
    pictures, produce = [], gop.Decoder._decoded

    def counting(*arguments):
        for each in produce(*arguments):
            pictures.append(each[0])
            yield each

    monkeypatch.setattr(gop.Decoder, "_decoded", counting)
    monkeypatch.setattr(Video, "intervals", None)
    return pictures


@pytest.mark.parametrize("name", KINDS)
def test_boundaries_are_at_the_cuts_with_half_the_frames(model, tmp_path, decoded, name):
    codec, encoder = KINDS[name]
    layout = "yuvj420p" if codec == "mjpeg" else "yuv420p"
    path = write_video(tmp_path / name, reel(), codec, layout, encoder=encoder)
    found = list(model.timeline(path, video_fps=20))
    assert [each.label for each in found] == ["palace", "flower", "palace", "unknown"]
    np.testing.assert_allclose([each.end for each in found], CUTS, atol=0.13)
    assert len(decoded) < (0.9 if "long" in name or "cut" in name else 0.55) * 320
    assert list(model.timeline(path, video_fps=20, threads=3)) == found


def test_a_still_scene_costs_only_its_key_frames(model, tmp_path, shots, decoded):
    path = write_video(tmp_path / "still.mp4", [(shots[0], 11, 20)], encoder=FIXED)
    (segment,) = model.timeline(path)
    assert (segment.end, decoded) == (pytest.approx(11), pytest.approx([0, 2, 4, 6, 8, 10]))


def test_exhaustive_decoding_agrees(model, tmp_path):
    path = write_video(tmp_path / "reel.mp4", reel(), encoder=FIXED)
    sparse, exhaustive = (list(model.timeline(path, exhaustive=each)) for each in (False, True))
    assert [each.label for each in exhaustive] == ["palace", "flower", "palace", "unknown"]
    assert [(each.label, each.end) for each in sparse] == [
        (each.label, each.end) for each in exhaustive
    ]


def test_frames_that_an_edit_list_hides_do_not_count(model, tmp_path, shots):
    whole = write_video(
        tmp_path / "whole.mp4", [(shots[0], 4, 20), (shots[1], 3, 20)], encoder=FIXED
    )
    with av.open(whole) as old, av.open(tmp_path / "trimmed.mp4", "w") as new:
        stream = new.add_stream_from_template(old.streams.video[0])
        for packet in (each for each in old.demux(video=0) if each.size):
            shift = int(1.5 / packet.time_base)
            packet.stream, packet.pts, packet.dts = stream, packet.pts - shift, packet.dts - shift
            new.mux(packet)
    for exhaustive in (False, True):
        found = model.timeline(tmp_path / "trimmed.mp4", exhaustive=exhaustive)
        assert [(each.label, round(each.end, 2)) for each in found] == [
            ("palace", 2.5),
            ("flower", 5.5),
        ]


def test_a_change_of_size_in_mid_stream(model, tmp_path, shots):
    parts = [
        write_video(tmp_path / "part.h264", [(each, 3, 10)]).read_bytes()
        for each in (shots[0], FLOWER)
    ]
    (tmp_path / "joined.h264").write_bytes(b"".join(parts))
    found = model.timeline(tmp_path / "joined.h264", video_fps=10)
    assert [(each.label, round(each.end, 2)) for each in found] == [("palace", 3), ("flower", 6)]


def test_interlaced_video(model, tmp_path, shots):
    fields = {"flags": "+ildct+ilme"}
    path = write_video(tmp_path / "tv.ts", [(shots[0], 3, 10), (shots[1], 3, 10)], encoder=fields)
    assert [(each.label, round(each.end, 2)) for each in model.timeline(path)] == [
        ("palace", 3),
        ("flower", 6),
    ]


def test_cover_art_and_tags_that_are_not_utf8(model, tmp_path, clip, photo):
    with av.open(clip) as old, av.open(photo) as art, av.open(tmp_path / "film.mp4", "w") as new:
        new.metadata["title"] = "XXXX"
        cover, film = (new.add_stream_from_template(each.streams.video[0]) for each in (art, old))
        cover.disposition = av.stream.Disposition.attached_pic.value
        for source, stream in ((art, cover), (old, film)):
            for packet in (each for each in source.demux(video=0) if each.size):
                packet.stream = stream
                new.mux(packet)
    tagged = (tmp_path / "film.mp4").read_bytes().replace(b"XXXX", "森林".encode("shift_jis"))
    (tmp_path / "film.mp4").write_bytes(tagged)
    assert list(model.timeline(tmp_path / "film.mp4")) == list(model.timeline(clip))


@pytest.mark.parametrize("transfer", [16, 18], ids=["pq", "hlg"])
def test_hdr_looks_like_the_ordinary_picture(tmp_path, shots, transfer):
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    picture = shots[1] * 0.85
    candelas = 203 * (picture / 255) ** 2.4 @ np.transpose(to_2020)
    if transfer == 16:
        power = (candelas / 10_000) ** (2610 / 16384)
        signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    else:
        scene = (candelas / 1000) ** (1 / 1.2)
        signal = np.where(
            scene < 1 / 12,
            np.sqrt(3 * scene),
            0.17883 * np.log(abs(12 * scene - 0.28467)) + 0.55991,
        )

    def tag(stream):
        stream.codec_context.colorspace, stream.codec_context.color_trc = 9, transfer

    shot, colours = (np.uint8(signal * 255 + 0.5), 1, 2), {"dst_colorspace": "BT2020"}
    path = write_video(
        tmp_path / "hdr.mkv", [shot], "libx264", "yuv420p10le", prepare=tag, colours=colours
    )
    with Video(path) as video:
        assert gap(seen(next(video.samples())), shrunk(picture)) < 6 < gap(signal * 255, picture)


def test_standard_input(clip, photo, taught):
    for path, labels in [(clip, ["palace", "flower"]), (photo, ["palace"])]:
        found = records(
            edgescene("classify", "-", "--format", "jsonl", *taught, input=path.read_bytes())
        )
        assert [(each["source"], each["label"]) for each in found] == [
            ("-", each) for each in labels
        ]


def test_standard_input_tells_motion_jpeg_from_a_photograph_with_extras(photo, tmp_path):
    extras = [Image.fromarray(FLOWER)] * 2
    Image.fromarray(PALACE).save(tmp_path / "phone", "MPO", save_all=True, append_images=extras)
    for content, end in [(photo.read_bytes() * 5, 0.2), ((tmp_path / "phone").read_bytes(), None)]:
        (found,) = records(edgescene("classify", "-", "--format", "jsonl", input=content))
        assert found.get("end") == end


def test_a_picture_within_a_border_in_a_large_jpeg_keeps_its_detail(model, tmp_path):
    canvas = Image.new("RGB", (4000, 3000))
    canvas.paste(Image.fromarray(PALACE).rotate(20, expand=True), (900, 700))
    canvas.save(tmp_path / "scan.jpg", quality=92)
    assert model.classify(tmp_path / "scan.jpg").label == "palace"
