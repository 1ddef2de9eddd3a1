"""Several tracks, joined recordings and held frames."""

from contextlib import suppress
from fractions import Fraction

import av
import numpy as np
import pytest

from edgescene import IncompleteVideoError, InputError, load
from edgescene.outputs.sound import SAMPLE_RATE, Sound
from edgescene.sources.live.network.decoder import container_frames
from edgescene.sources.video.reader import Video
from edgescene.timeline.sampling import Sample
from edgescene.timeline.segmentation import Segmenter
from tests.support import edgescene, records, write_video
from tests.two_places import two_places

RED, BLUE = (np.full((48, 64, 3), each, np.uint8) for each in ((200, 0, 0), (0, 0, 200)))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return load(two_places(tmp_path_factory))


def recording(path, picture, start, codec="libx264", sound="aac", options=None, layout=None):
    """Two seconds on a clock that begins at `start`, with a beep from 1 to 1.5 s."""
    at = np.arange(2 * 48_000) / 48_000
    wave = np.float32([np.sin(at * 3000) * (abs(at - 1.25) < 0.25) * 0.8])
    with av.open(str(path), "w", layout, options=options) as file:
        pictures, beep = file.add_stream(codec, 25), file.add_stream(sound, 48_000)
        pictures.codec_context.height, pictures.codec_context.width = picture.shape[:2]
        for number in range(50):
            frame = av.VideoFrame.from_ndarray(picture, "rgb24")
            piece = av.AudioFrame.from_ndarray(wave[:, 1920 * number :][:, :1920], "fltp", "mono")
            piece.sample_rate, frame.pts = 48_000, 25 * start + number
            piece.pts = 1920 * frame.pts
            file.mux([*pictures.encode(frame), *beep.encode(piece)])
        file.mux([*pictures.encode(), *beep.encode()])
    return path.read_bytes()


def reds(path, **options):
    """When each frame is shown, and whether it is red."""
    with Video(path, **options) as video:
        frames = [(each.time, each.planes[2][0, 0, 0] > 150) for each in video.samples()]
    return [time for time, _ in frames], [is_red for _, is_red in frames]


def beeps(samples):
    loud = np.flatnonzero(abs(samples) > 0.3) / SAMPLE_RATE
    return loud[np.diff(loud, prepend=-1) > 0.1]


MPEG = {"codec": "mpeg2video", "sound": "mp2", "layout": "vob"}


@pytest.mark.parametrize(
    ("starts", "first", "second"),
    [
        ((300, 1, 700), {}, {}),
        ((1, 1, 1), {}, {}),
        ((1, 3600, 20), {}, {}),
        ((1, 8, 15), {}, {}),
        ((300, 1, 700), MPEG, MPEG),
        ((1, 3, 5), {}, {"options": {"mpegts_start_pid": "512"}}),
        ((1, 1, 1), {}, {"options": {"mpegts_pmt_start_pid": "99", "mpegts_start_pid": "512"}}),
        ((1, 3, 90), {}, {"codec": "mpeg2video", "sound": "mp2"}),
    ],
    ids=[
        "back",
        "restart",
        "ahead",
        "a little ahead",
        "program stream",
        "new PID",
        "new program",
        "new codec",
    ],
)
def test_joined_recordings_play_on_with_their_sound(
    model, tmp_path, monkeypatch, starts, first, second
):
    parts = zip((RED, BLUE, RED), starts, (first, second, first), strict=True)
    (path := tmp_path / "joined").write_bytes(
        b"".join(recording(tmp_path / "part.ts", *part[:2], **part[2]) for part in parts)
    )
    times, is_red = reds(path)
    assert times == pytest.approx(np.arange(150) / 25, abs=0.05)
    assert is_red == [True] * 50 + [False] * 50 + [True] * 50
    with Video(path) as video, Sound(video) as sound:
        assert video.true_length() == pytest.approx(6, abs=0.05)
        next(video.samples())
        assert beeps(sound.read(0, 6 * SAMPLE_RATE)[0]) == pytest.approx([1, 3, 5], abs=0.05)
    monkeypatch.setattr("edgescene.timeline.video._SHORT", 0)
    assert list(model.timeline(path))[-1].end == pytest.approx(6, abs=0.05)


def test_lost_packets_in_a_transport_stream_are_still_damage(tmp_path):
    whole = recording(tmp_path / "a.ts", RED, 1)
    middle = len(whole) // 188 // 2 * 188
    (tmp_path / "a.ts").write_bytes(whole[:middle] + whole[middle + 188 * 20 :])
    with pytest.raises(IncompleteVideoError):
        reds(tmp_path / "a.ts")


def two_tracks(path, second_starts, default):
    with av.open(str(path), "w") as file:
        streams = [file.add_stream("mpeg4", 25) for _ in range(2)]
        for index, stream in enumerate(streams):
            stream.codec_context.height, stream.codec_context.width = RED.shape[:2]
            stream.disposition = av.stream.Disposition.default.value * (index == default)
        for stream, picture, start in zip(streams, (RED, BLUE), (0, second_starts), strict=True):
            for number in range(50):
                frame = av.VideoFrame.from_ndarray(picture, "rgb24")
                frame.pts = 25 * start + number
                file.mux(stream.encode(frame))
            file.mux(stream.encode())
    return path


@pytest.mark.parametrize("name", ["dashcam.mp4", "dashcam.mkv"])
def test_the_default_track_is_read_and_the_other_named(model, tmp_path, caplog, name):
    path = two_tracks(tmp_path / name, 0, default=1)
    assert reds(path, track=1)[1] == [True] * 50
    assert not caplog.records
    assert reds(path)[1] == [False] * 50
    assert len(caplog.records) == 1 and "--track 1" in caplog.text
    with pytest.raises(InputError, match="no video track 3"):
        list(model.timeline(str(path), track=3))


@pytest.mark.parametrize("name", ["a.mkv", "a.mp4", "a.ts"])
def test_a_track_that_takes_over_is_followed(tmp_path, caplog, name):
    times, is_red = reds(two_tracks(tmp_path / name, 2, default=0))
    assert times == pytest.approx(np.arange(100) / 25)
    assert is_red == [True] * 50 + [False] * 50
    assert not caplog.records


def test_a_stream_too_gives_its_default_track(tmp_path):
    two_tracks(tmp_path / "a.mkv", 0, 1)
    with av.open(tmp_path / "a.mkv") as container:
        messages = []
        frame = next(container_frames(container, messages.append))
    assert frame.planes[2][0, 0, 0] < 150  # blue
    assert messages == ["of its 2 video tracks, only track 2 is read"]


def test_a_recording_that_cannot_be_followed_is_named(tmp_path, shots, caplog):
    part = write_video(tmp_path / "a.flv", [(np.tile(shots[0], (2, 2, 1)), 6, 2)]).read_bytes()
    (tmp_path / "a.flv").write_bytes(part * 2)
    assert len(reds(tmp_path / "a.flv")[0]) == 12
    assert "its last 50% is left out" in caplog.text


@pytest.mark.parametrize("flags", ["0", "faststart", "frag_keyframe+empty_moov"])
def test_a_second_mp4_joined_on_is_named_but_a_makers_trailer_is_not(tmp_path, caplog, flags):
    part = recording(path := tmp_path / "a.mp4", RED, 0, options={"movflags": flags})
    path.write_bytes(part + b"\0\1\0\x08meta" + bytes(2**16) + b"trailer")
    assert (len(reds(path)[0]), caplog.text) == (50, "")
    path.write_bytes(part * 2)
    assert len(reds(path)[0]) == 50
    (message,) = caplog.messages
    assert "is left out" in message and "if recordings were joined" in message


@pytest.mark.system
@pytest.mark.filterwarnings("default")
def test_a_cluster_names_the_other_track_too(tmp_path):
    from distributed import LocalCluster

    path = two_tracks(tmp_path / "a.mp4", 0, default=0)
    settings = {"host": "127.0.0.1", "protocol": "tcp://", "dashboard_address": None}
    with LocalCluster(n_workers=1, processes=False, **settings) as cluster:
        result = edgescene("classify", path, "--scheduler", cluster.scheduler_address)
    assert "--track 2" in result.stderr


def test_a_copy_is_of_the_chosen_track(tmp_path):
    path, copy = two_tracks(tmp_path / "a.mp4", 0, default=0), tmp_path / "copy.mp4"
    assert not edgescene("classify", path, "--track", 2, "--annotate", copy).stderr
    with av.open(copy) as file:
        assert next(file.decode(video=0)).to_ndarray(format="rgb24")[-1, -1, 2] > 150


@pytest.mark.parametrize("short", [0, 1e12], ids=["sparse", "exhaustive"])
@pytest.mark.parametrize("name", ["lapse.mp4", "lapse.ts"])
def test_a_held_frame_is_classified_once(model, tmp_path, shots, monkeypatch, short, name):
    reel = [(shots[number // 2], 100, Fraction(1, 100)) for number in range(4)]
    path = write_video(tmp_path / name, reel, encoder={"g": "2"})
    calls, sample = [], type(model)._sample
    monkeypatch.setattr(type(model), "_sample", lambda *a, **k: calls.append(1) or sample(*a, **k))
    monkeypatch.setattr("edgescene.timeline.video._SHORT", short)
    assert [(each.start, each.end) for each in model.timeline(path)] == [(0, 200), (200, 400)]
    assert len(calls) <= 4


def test_a_clip_lasts_as_long_as_its_held_frame(tmp_path):
    with av.open(str(tmp_path / "a.mkv"), "w") as file:
        stream = file.add_stream("libx264", 25)
        stream.codec_context.height, stream.codec_context.width = RED.shape[:2]
        for number in (*range(9), 25 * 90_000):
            frame = av.VideoFrame.from_ndarray(RED, "rgb24")
            frame.pts = number
            file.mux(stream.encode(frame))
        file.mux(stream.encode())
    assert edgescene("classify", "a.mkv", "--annotate", "a.mp4", cwd=tmp_path).returncode == 0
    assert reds(tmp_path / "a.mp4")[0][-1] == pytest.approx(90_000)


def test_a_run_of_equal_cells_divides_as_its_single_cells_do():
    random = np.random.default_rng(0)
    for _ in range(10):
        runs, cells = Segmenter(0.25, 2), Segmenter(0.25, 2)
        for count in random.choice([1, 3, 9, 120], 12):
            sample = Sample(0, random.dirichlet([0.3] * 4).astype(np.float32), 1j)
            runs.feed(sample, count)
            for _ in range(count):
                cells.feed(sample)
        for one, other in zip(runs.spans(999), cells.spans(999), strict=True):
            np.testing.assert_allclose(np.hstack(one), np.hstack(other), atol=1e-5)


@pytest.mark.parametrize("name", ["cut.mp4", "cut.ts", "cut.mkv"])
def test_a_cut_video_has_one_length_on_any_number_of_threads(tmp_path, shots, name):
    moving = [(np.roll(shots[0], 40 * step, axis=1), 0.1, 10) for step in range(24)]
    path = write_video(
        tmp_path / name, moving, options={"movflags": "faststart"} if "mp4" in name else None
    )
    whole = path.read_bytes()
    for share in (0.7, 0.8, 0.9):
        path.write_bytes(whole[: int(len(whole) * share)])
        ends = set()
        for threads in (1, 4):
            with Video(path, threads=threads) as video, suppress(IncompleteVideoError):
                list(video.samples())
            ends.add(round(video.end, 3))
        (end,) = ends
        assert 0 < end < 2.4


def test_every_clip_of_a_program_stream_has_its_sound(tmp_path, tmp_path_factory, shots):
    parts = [recording(tmp_path / "part", each, 9, **MPEG) for each in (*shots, shots[0])]
    (tmp_path / "tape.mpg").write_bytes(b"".join(parts))
    arguments = "tape.mpg", "--split", "clips", "--min-scene", 1, "--format", "jsonl"
    result = edgescene(
        "classify", *arguments, "--model", two_places(tmp_path_factory), cwd=tmp_path
    )
    assert (len(records(result)), result.stderr) == (3, "")
    for clip in (tmp_path / "clips").iterdir():
        with av.open(clip) as file:
            sound = np.hstack([each.to_ndarray()[0] for each in file.decode(audio=0)])
        assert beeps(sound) == pytest.approx([1], abs=0.05)
