"""The model in the package keeps the promises of docs/model.md."""

import numpy as np
import pytest
from PIL import Image

from edgescene import Frame, Mount
from edgescene.device.loop import watch
from edgescene.model.archive import BUILTIN
from edgescene.sources.live import demo
from edgescene.sources.video.reader import Video
from export.builtin import places, synthetic
from export.builtin.labels import Labels
from tests.support import FLOWER, PALACE, shared


@pytest.fixture(scope="module")
def labels():
    return Labels(shared("data"))


@pytest.fixture(scope="module")
def answers(model, labels):
    """A prediction and the true label for each test picture."""
    truths = labels.labelled(places.pictures(shared("data"), "test"))
    return [(model.classify(path), label) for path, label in truths.items()]


def test_it_is_small_and_names_no_machine():
    content = BUILTIN.read_bytes()
    assert len(content) < 8_000_000
    assert b"site-packages" not in content


def test_it_has_the_labels_of_the_recipe_and_of_the_first_release(model, labels):
    assert model.labels == labels.names
    assert len({*labels.everyday.values()} & {*model.labels}) == 39


def test_a_fifth_of_places_is_set_aside():
    parts = [set(places.pictures(shared("data"), part)) for part in ("train", "tune", "test")]
    assert [len(part) for part in parts] == [6960, 870, 870]
    assert len(set.union(*parts)) == 8700


def test_photographs_get_their_labels_and_few_are_unknown(answers):
    assert np.mean([answer.top(1)[0].label == label for answer, label in answers]) > 0.57
    assert np.mean([answer.label == "unknown" for answer, _ in answers]) <= 0.1


def test_confidence_is_calibrated(answers):
    confidence = np.array([answer.top(1)[0].confidence for answer, _ in answers])
    excess = confidence - [answer.top(1)[0].label == label for answer, label in answers]
    assert np.abs(np.bincount((confidence * 10).astype(int), excess)).sum() / len(excess) < 0.07


def test_an_unlikely_label_is_never_the_answer(answers):
    assert min(answer.confidence for answer, _ in answers) > 0.2


def test_grey_does_not_mean_highway(model):
    paths = places.pictures(shared("data"), "tune")[::4]
    labels = [model.classify(Image.open(path).convert("L")).label for path in paths]
    assert labels.count("highway") <= 0.02 * len(paths)


def test_a_picture_of_no_place_is_unknown(model):
    wall = np.uint8(np.linspace(150, 190, 640)[:, None] * np.ones((480, 1, 3)))
    for picture in (FLOWER, wall, synthetic.document(PALACE, np.random.default_rng(0))):
        assert model.classify(picture).label == "unknown"


def test_the_sample_shows_a_monument_and_then_a_shore(model):
    with Image.open(demo.PHOTOGRAPH) as photograph:
        times = np.arange(0, 10, 0.2)
        frames = (Frame.from_rgb(np.asarray(demo.view_at(photograph, at)), at) for at in times)
        events = [reading.label for reading in watch(model, frames) if reading.changed]
    assert events == ["monument", "coast"]


@pytest.mark.parametrize("rotate", [0, 180])
@pytest.mark.parametrize(
    ("clip", "label"), [("dashcam_street", "street"), ("parking_pan", "parking_lot")]
)
def test_a_real_camera_gets_its_label_either_way_up(model, clip, label, rotate):
    with Video(shared(f"data/video/{clip}.mp4")) as video:
        frames = (Mount(rotate=rotate).apply(frame) for frame in video.samples(5))
        labels = [reading.label for reading in watch(model, frames)]
    assert labels.count(label) > 0.8 * len(labels)
