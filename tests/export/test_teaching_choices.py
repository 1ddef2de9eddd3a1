"""Split data, the cost of a table, the cache, and options that must take effect or be refused."""

import importlib.metadata
import json
import re
import runpy
import shutil
from collections import Counter
from typing import get_args

import av
import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from edgescene.cli.app import app
from edgescene.cli.teaching import Features
from edgescene.core.mount import NO_MOUNT
from edgescene.errors import InputError, OverwriteError, SettingsError
from edgescene.evaluate.evaluation import evaluate_model, evaluate_recipe
from edgescene.export import teach as teaching
from edgescene.export.backbones.registry import networks_for
from edgescene.export.data.dataset import read_dataset
from edgescene.export.data.extraction import Transform
from edgescene.export.data.frames import frames_of, frames_of_file
from edgescene.export.data.source import Source
from edgescene.export.recipe import InputNormalization, Recipe
from edgescene.export.training_set import Skipped, featurizer_of
from edgescene.features import descriptors
from edgescene.sources.video.reader import Video
from edgescene.util import cache
from tests.support import FLOWER, PALACE, pattern, small, teach, write_dataset, write_video

QUICK = {"copies": 0, "normalize": "none"}


@pytest.fixture(scope="module")
def split(tmp_path_factory):
    """Its test part has one picture in the wrong folder, so three of four can be right."""
    data, random = tmp_path_factory.mktemp("split"), np.random.default_rng(1)
    write_dataset(data / "train", ["palace", "flower"], 4)
    for name, kind in {
        "valid/palace": 0,
        "valid/flower": 1,
        "test/palace": 1,
        "test/flower": 1,
    }.items():
        (data / name).mkdir(parents=True)
        Image.fromarray(pattern(kind, random)).save(data / name / "0.jpg")
    return data


@pytest.fixture(scope="module")
def taught(split, tmp_path_factory):
    output = tmp_path_factory.mktemp("model") / "m.edgescene"
    return output, teach(str(split), str(output), **QUICK)


@pytest.fixture(scope="module")
def featurizer():
    return featurizer_of(networks_for(Recipe(), [], lambda *_: None), Recipe(**QUICK))


def command(*arguments):
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def test_a_split_data_set_is_taught_from_train_and_scored_on_the_rest(split, taught, tmp_path):
    output, report = taught
    assert report.pictures == {"flower": 4, "palace": 4}
    assert (report.manifest.accuracy.top1, report.manifest.accuracy.pictures) == (0.75, 4)
    teach(split / "train", tmp_path / "alone", **QUICK)
    both, alone = (
        evaluate_model(each, Recipe(split))[0] for each in (str(output), tmp_path / "alone")
    )
    assert (both.accuracy, len(both.classes)) == (0.75, 4)
    np.testing.assert_array_equal(both.answers.probabilities, alone.answers.probabilities)


def test_repeated_features_are_joined_and_repeated_distortions_each_scored(split, tmp_path):
    repeats = ["--features", "lbp", "--features", "lbp-hf", "--distort", "none", "--distort", "dim"]
    options = ["--normalize", "none", "--format", "json", "--report", tmp_path / "r.html"]
    lines = command("evaluate", "--data", split, *repeats, *options).stdout.splitlines()
    predicted = [
        (e["subject"].split()[0], e["distortion"], e["pictures"]) for e in map(json.loads, lines)
    ]
    assert predicted == [("lbp+lbp-hf", None, 4), ("lbp+lbp-hf", "dim", 4)]
    assert (tmp_path / "r.html").read_text().count("<h2>Confusion matrix") == 2


def test_a_label_that_the_model_lacks_is_named(split, taught, tmp_path, caplog):
    shutil.copytree(split / "train/palace", tmp_path / "palase")
    shutil.copytree(split / "train/flower", tmp_path / "Flower")
    summary = evaluate_model(taught[0], Recipe(tmp_path))[0].summary()
    assert (summary["pictures"], summary["untaught_labels"]) == (4, {"palase": 4})
    assert "no label 'palase'" in caplog.text
    assert "did you mean 'palace'" in caplog.text


def test_a_table_costs_one_pass_over_its_video(tmp_path, featurizer, monkeypatch):
    clip = write_video(tmp_path / "a.mp4", [(small(e), 1, 5) for e in (PALACE, FLOWER) * 3])
    rows = [Source(clip, "ab"[at % 2], at, at + 1) for at in range(6)]
    openings, original = [], Video.__init__
    monkeypatch.setattr(Video, "__init__", lambda *a, **k: openings.append(1) or original(*a, **k))
    examples = featurizer.examples(rows, 1, Skipped(), lambda *_: None)
    assert len(openings) == 1
    assert Counter(each.source for each in examples) == dict.fromkeys(rows, 3)
    centres = np.array([examples[0].features[0], examples[3].features[0]])
    nearest = [np.linalg.norm(centres - each.features[0], axis=1).argmin() for each in examples]
    assert ["ab"[each] for each in nearest] == [each.label for each in examples]
    # A row's frames do not depend on the other rows, or the cache could not keep them.
    together = [f.time for row, f in frames_of_file(rows, NO_MOUNT, Skipped()) if row == rows[3]]
    assert together == [frame.time for frame in frames_of(rows[3])]


def test_video_fps_gives_a_raw_stream_its_times(tmp_path):
    write_video(tmp_path / "a.h264", [(small(PALACE), 1, 10), (small(FLOWER), 1, 10)])
    (tmp_path / "a.csv").write_text("path,label,start,end\na.h264,a,0,5\na.h264,b,5,10")
    options = ["--data", tmp_path / "a.csv", "--video-fps", 2, "--copies", 0]
    result = command("export", *options, "--normalize", "none", "--output", tmp_path / "m")
    assert "Accuracy: 100.0% on 6 pictures" in result.stdout


def test_track_chooses_what_is_taught(tmp_path, featurizer):
    clips = [
        write_video(tmp_path / f"{at}.mkv", [(small(e), 1, 2)])
        for at, e in enumerate((PALACE, FLOWER))
    ]
    (tmp_path / "data").mkdir()
    with (
        av.open(clips[0]) as front,
        av.open(clips[1]) as rear,
        av.open(tmp_path / "data/a.mkv", "w") as both,
    ):
        streams = [both.add_stream_from_template(each.streams.video[0]) for each in (front, rear)]
        for clip, stream in zip((front, rear), streams, strict=True):
            for packet in (each for each in clip.demux() if each.size):
                packet.stream = stream
                both.mux(packet)
    for track, clip in enumerate(clips, 1):
        sources = [*read_dataset(tmp_path / "data", Skipped(), track=track), Source(clip, "b")]
        examples = featurizer.examples(sources, 1, Skipped(), lambda *_: None)
        np.testing.assert_array_equal(examples[0].features, examples[-1].features)


def test_the_cache_key_follows_python_compiled_code_and_libraries(tmp_path, monkeypatch):
    (tmp_path / "util").mkdir()
    shutil.copy(cache.__file__, tmp_path / "util")
    (tmp_path / "features").mkdir()

    def key():
        return runpy.run_path(str(tmp_path / "util/cache.py"))["key_of"]("the same")

    keys = [key()]
    assert key() == keys[0]
    for name in ["gist.py", "_texture.cpython-311-x86_64-linux-gnu.so"]:
        for content in ("1", "2"):
            (tmp_path / "features" / name).write_text(content)
            keys.append(key())
    monkeypatch.setattr(type(importlib.metadata.distribution("numpy")), "version", "0")
    assert len({*keys, key()}) == 6


def test_the_cache_notices_an_edited_transform_from_outside_the_package(
    split, featurizer, tmp_path
):
    seen = []
    for rows in ("::1", "::-1"):
        (tmp_path / "mine.py").write_text(
            "from edgescene import Frame\nfrom edgescene.normalize.resample import upright_pixels\n"
            f"def apply(frame, _): return Frame.from_rgb(upright_pixels(frame, 99)[{rows}].copy())"
        )
        transform = Transform("mine", runpy.run_path(str(tmp_path / "mine.py"))["apply"])
        sources = [Source(split / "train/palace/0.jpg", "palace")]
        seen += featurizer.for_scoring(transform).examples(sources, 1, Skipped(), lambda *_: None)
    assert not np.array_equal(seen[0].features, seen[1].features)


def test_a_cache_that_cannot_be_written_is_reported_once(tmp_path, monkeypatch, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("EDGESCENE_CACHE", str(tmp_path / "file"))
    for name in "ab":
        cache.put(cache.key_of(name), b"content")
    assert caplog.text.count("the cache cannot be kept up (Not a directory)") == 1


def test_the_cache_deletes_only_its_own_entries(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGESCENE_CACHE", str(tmp_path))
    monkeypatch.setattr(cache, "_MAX_BYTES", 0)
    cache.put(cache.key_of("a"), b"content")
    (tmp_path / "work/thesis.txt").write_text("mine")
    cache.forget_oldest()
    assert [each.name for each in (tmp_path / "work").iterdir()] == ["thesis.txt"]


def test_the_help_names_every_descriptor():
    named = re.findall(r"[\w-]+", get_args(Features)[1].help)
    pairings = {local + encoder for local in named for encoder in named if encoder[0] == "-"}
    assert set(descriptors.NAMES) <= {*named, *pairings}


def test_a_plus_in_a_networks_path_joins_nothing(tmp_path):
    assert Recipe(features="gist+c++/net.onnx").names == ["gist", "c++/net.onnx"]
    (tmp_path / "a+b+c").mkdir()
    (tmp_path / "a+b+c/net.onnx").touch()
    (tmp_path / "r.toml").write_text('features = "lbp+a+b+c/net.onnx+gist"')
    names = Recipe.read(str(tmp_path / "r.toml")).names
    assert names == ["lbp", str(tmp_path / "a+b+c/net.onnx"), "gist"]


@pytest.mark.parametrize(
    ("call", "error"),
    [
        (lambda: Recipe(kernel="poly"), ValueError),
        (lambda: Recipe(features="gist+"), ValueError),
        (lambda: Recipe(features=["gist", 3]), TypeError),
        (lambda: Recipe(copies=1.5), TypeError),
        (lambda: Recipe(unknown="no"), TypeError),
        (lambda: Recipe(data=3), TypeError),
        (lambda: Recipe(settings={"a": "inside"}), ValueError),
        (lambda: InputNormalization(channels="BGR"), ValueError),
        (lambda: teaching.teach("recipe.toml"), TypeError),
        (lambda: teaching.teach(Recipe("a", "b"), threads=0), ValueError),
        (lambda: evaluate_recipe(Recipe("a"), "roll"), TypeError),
        (lambda: evaluate_recipe(Recipe("a"), ["rol"]), ValueError),
    ],
)
def test_a_wrong_argument_raises_what_the_manual_says(call, error):
    with pytest.raises(error):
        call()


@pytest.mark.parametrize(
    ("features", "error", "cause"),
    [
        ("mine.py", SettingsError, "only an .onnx file"),
        ("resnet", SettingsError, "timm/NAME"),
        ("dinov2-small+missing.onnx", InputError, "No such file"),
    ],
)
def test_features_that_cannot_work_are_refused_without_torch(features, error, cause):
    with pytest.raises(error, match=cause):
        networks_for(Recipe(features=features), [], lambda *_: None)


def test_settings_without_effect_are_named(split, taught, tmp_path):
    with pytest.raises(SettingsError, match="kernel has no effect"):
        teach(None, tmp_path / "m", features="mine.pth.tar", kernel="rbf")
    (tmp_path / "r.toml").write_text('kernel = "rbf"')
    result = command("evaluate", tmp_path / "r.toml", "--data", split, "--model", taught[0])
    assert "these are not used: kernel" in result.stderr


def test_outputs_replace_no_file_of_the_users_and_mind_their_suffix(split, tmp_path):
    (mine := tmp_path / "mine").write_text("my notes\non two lines")
    with pytest.raises(OverwriteError):
        teach(split, mine)
    with pytest.raises(OverwriteError):
        command("evaluate", "--data", split, "--report", mine)
    with pytest.raises(SettingsError, match=r"not \.onnx"):
        teach(split, tmp_path / "model.onnx")
    assert command("evaluate", "--data", split, "--report", tmp_path / "r.pdf").exit_code == 2
    assert [each.read_text() for each in tmp_path.iterdir()] == ["my notes\non two lines"]
