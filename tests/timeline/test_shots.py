"""Hard cuts, in videos whose cuts are known."""

import itertools

import numpy as np
import pytest

from edgescene.sources.video.reader import Video
from edgescene.timeline.shots import divide, find_cuts
from tests.support import FLOWER, PALACE, edgescene, records, shared, write_video
from tests.two_places import two_places

RATE = 25
ENCODINGS = {
    "key frames at cuts": ("a.mp4", "libx264", {"preset": "veryfast"}),
    "B-frames": ("a.mkv", "libx264", {"x264-params": "keyint=50:scenecut=0:b-adapt=0"}),
    "open GOP": ("a.ts", "libx264", {"x264-params": "keyint=30:scenecut=0:open-gop=1"}),
    "no presentation times": ("a.avi", "libx264", {"g": "40", "sc_threshold": "0"}),
    "only key frames": ("a.avi", "mpeg4", {"g": "1"}),
}


def view(photograph, left, top=0):
    return photograph[top : top + 288 : 3, left : left + 384 : 3]


def filmed(path, frames, codec="libx264", encoder=None):
    return write_video(path, [(frame, 1 / RATE, RATE) for frame in frames], codec, encoder=encoder)


def cut_frames(path, **options):
    with Video(path) as video:
        return [round(cut * RATE) for cut in find_cuts(video, **options)]


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("encoding", ENCODINGS)
def test_each_cut_is_found_to_the_frame(tmp_path, encoding, seed):
    random = np.random.default_rng([seed, len(encoding)])
    lengths, frames = random.integers(6, 45, 6), []
    for length, photograph in zip(lengths, itertools.cycle([PALACE, FLOWER])):
        speed = random.choice([0, 1, 5])
        frames += [view(photograph, speed * at) for at in range(length)]
    name, codec, encoder = ENCODINGS[encoding]
    path, expected = (
        filmed(tmp_path / name, frames, codec, encoder),
        np.cumsum(lengths)[:-1].tolist(),
    )
    assert cut_frames(path, threads=2) == cut_frames(path, exhaustive=True) == expected


def test_a_cutaway_between_two_equal_key_frames(tmp_path):
    frames = [view(FLOWER if 61 <= at < 83 else PALACE, 0) for at in range(160)]
    assert cut_frames(filmed(tmp_path / "a.mp4", frames, *ENCODINGS["B-frames"][1:])) == [61, 83]


def test_a_flash_a_fade_and_a_whip_pan_are_no_cuts(tmp_path):
    still = view(PALACE, 0)
    frames = [still] * 20 + [still | 192] + [still] * 20
    frames += [view(PALACE, 32 * at) for at in range(9)]
    frames += [np.uint8(frames[-1] * share) for share in np.linspace(1, 0, 20)]
    assert cut_frames(filmed(tmp_path / "a.mp4", frames)) == []
    assert cut_frames(filmed(tmp_path / "one.mp4", [still])) == []


def test_real_footage():
    """These are the frames at which PySceneDetect cuts."""
    assert cut_frames(shared("data/video/street_cuts.mp4")) == [30, 76, 137, 187, 242]


def test_shots_cover_the_video_and_keep_every_scene_and_cut():
    random = np.random.default_rng(0)
    for _ in range(300):
        bounds = [0, *np.cumsum(random.integers(1, 9, 5)) / 8]
        cuts = sorted(set(random.integers(1, 25 * bounds[-1], 4) / 25))
        scenes, starts, ends = zip(*divide(bounds, cuts), strict=True)
        assert (0, *ends) == (*starts, bounds[-1]) and all(np.less(starts, ends))
        assert sorted(scenes) == list(scenes) and set(scenes) == set(range(5))
        assert set(cuts) <= set(starts)


def test_the_command_divides_where_the_label_stays(tmp_path, tmp_path_factory):
    shots = [PALACE[:288:2, :384:2], PALACE[138::2, 256::2], FLOWER[100:388:2, 100:484:2]]
    path = write_video(tmp_path / "a.mp4", [(shot, 2.12, RATE) for shot in shots])
    result = edgescene(
        "classify", path, "--shots", "--format", "jsonl", "--model", two_places(tmp_path_factory)
    )
    assert [(each["start"], each["end"], each["label"]) for each in records(result)] == [
        (0, 2.12, "palace"),
        (2.12, 4.24, "palace"),
        (4.24, 6.36, "flower"),
    ]
