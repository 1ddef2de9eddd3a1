"""A taught model on another occasion, and the figure that `export` gives for it."""

import shutil

import cv2
import numpy as np
import pytest
from PIL import Image

from edgescene import UNKNOWN, load
from edgescene.export.svm.folds import stratified_group_folds
from edgescene.export.svm.recordings import date_of
from tests.export.test_svm import examples_of
from tests.support import FLOWER, PALACE, ROOT, edgescene, shared, teach, write_dataset


def save(pictures, folder, name="{}.jpg"):
    folder.mkdir(parents=True, exist_ok=True)
    for number, picture in enumerate(pictures):
        Image.fromarray(picture).save(folder / name.format(number))


def walk(photograph, frames=12):
    return [
        photograph[60:330, left : left + 300] for left in np.linspace(0, 330, frames, dtype=int)
    ]


def in_infrared(picture):
    noise = np.random.default_rng(0).normal(0, 5, picture.shape[:2])
    return np.uint8((0.4 * picture[..., 1] + noise).clip(0, 255))


def test_other_light_is_not_unknown_but_another_place_is(tmp_path):
    save(walk(PALACE), tmp_path / "data/palace")
    save(walk(FLOWER), tmp_path / "data/flower")
    teach(tmp_path / "data", tmp_path / "model")
    model = load(tmp_path / "model")
    for label, photograph in ("palace", PALACE), ("flower", FLOWER):
        views = walk(photograph, 5)
        relit = [*map(in_infrared, views), *(np.uint8(each * [0.5, 0.35, 0.15]) for each in views)]
        assert {each.label for each in model.classify_many(relit)} == {label}
    elsewhere = sorted(shared("data/places").glob("*/*"))[::150]
    assert np.mean([each.label == UNKNOWN for each in model.classify_many(elsewhere)]) > 0.85


def test_a_kind_of_place_beside_single_places_gets_its_own_allowance(tmp_path):
    save(walk(PALACE, 30), tmp_path / "data/palace")
    kitchens = sorted(shared("data/places/kitchen").iterdir())
    (tmp_path / "data/kitchen").mkdir()
    for path in kitchens[:10]:
        shutil.copy(path, tmp_path / "data/kitchen")
    report = teach(tmp_path / "data", tmp_path / "model")
    said = [each.label for each in load(tmp_path / "model").classify_many(kitchens[10:])]
    assert said.count("kitchen") / len(said) > 0.75
    assert "nothing of palace comes from a second occasion" in report.manifest.accuracy.method


def test_the_figure_counts_unknown_as_wrong(tmp_path):
    write_dataset(tmp_path / "data/train", ["palace", "flower"], 4)
    write_dataset(tmp_path / "data/test", ["palace", "flower"], 3)
    for path in sorted(shared("data/places/office").iterdir())[:3]:
        shutil.copy(path, tmp_path / "data/test/palace")
    report = teach(tmp_path / "data", tmp_path / "model")
    files = sorted((tmp_path / "data/test").glob("*/*"))
    said = [each.label for each in load(tmp_path / "model").classify_many(files)]
    assert UNKNOWN in said
    hits = [label == file.parent.name for label, file in zip(said, files, strict=True)]
    assert report.manifest.accuracy.top1 == pytest.approx(np.mean(hits))


def test_two_dated_walks_in_a_plain_folder_are_held_out_whole(tmp_path):
    for label, photograph in ("palace", PALACE), ("flower", FLOWER):
        save(walk(photograph, 8), tmp_path / "data" / label, "2026-05-01_{}.jpg")
        save(walk(photograph // 2, 8), tmp_path / "data" / label, "2026-05-02_{}.jpg")
    method = teach(tmp_path / "data", tmp_path / "model").manifest.accuracy.method
    assert method == "2-fold cross-validation"


@pytest.mark.parametrize("seed", range(5))
def test_recordings_in_the_same_light_share_a_fold(seed):
    random = np.random.default_rng(seed)
    states, lights = random.normal(size=(3, 64)), 3 * random.normal(size=(3, 64))
    rows = [(state, light) for state in range(3) for light in random.permutation(3)]
    state, light = np.repeat(rows, 4, axis=0).T
    files = np.arange(len(state)) // 4
    examples = examples_of(states[state] + lights[light], state, files)
    folds = stratified_group_folds(examples, seed).of_example
    assert len({*zip(light, folds, strict=True)}) == len({*folds}) == 3


def test_one_night_picture_of_each_state_does_not_break_the_model(tmp_path):
    def door(is_open, gain):
        picture = PALACE.copy()
        cv2.rectangle(picture, (400, 150), (520, 380), (20,) * 3 if is_open else (190, 150, 90), -1)
        return np.uint8(picture * gain)

    for label, is_open in ("open", True), ("closed", False):
        save([door(is_open, gain) for gain in (0.85, 0.9, 0.95, 1)], tmp_path / "data" / label)
        save([in_infrared(door(is_open, 1))], tmp_path / "data" / label, "night.jpg")
    assert teach(tmp_path / "data", tmp_path / "model").manifest.accuracy.top1 >= 0.8
    prediction = load(tmp_path / "model").classify(door(True, 0.7))
    assert (prediction.label, prediction.confidence > 0.7) == ("open", True)


def test_a_model_at_chance_level_is_refused_and_the_old_one_stays(tmp_path):
    data = write_dataset(tmp_path / "data", ["hall"], 6)
    shutil.copytree(data / "hall", data / "landing")
    old = shutil.copy(ROOT / "tests/models/format-1.edgescene", tmp_path / "model")
    before = old.read_bytes()
    result = edgescene("export", "--data", data, "--output", old)
    assert result.returncode == 1
    assert "no better than chance" in result.stderr
    assert "'hall' and 'landing' hold the same pictures" in result.stderr
    assert old.read_bytes() == before


@pytest.mark.parametrize(
    ("name", "date"),
    [
        ("2026-05-01_10_00.jpg", "20260501"),
        ("recording-20260501-101500-000001/00001.jpg", "20260501"),
        ("IMG_20260501_101500.jpg", "20260501"),
        ("recording-20260501/201012-012.jpg", "20260501"),
        ("00120260501.jpg", None),
        ("frame_20269901.jpg", None),
    ],
)
def test_dates_in_names(tmp_path, name, date):
    assert date_of(tmp_path / "data" / name) == date
