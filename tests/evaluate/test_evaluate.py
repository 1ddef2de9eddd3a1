import json
from html.parser import HTMLParser

import numpy as np
import pytest
from PIL import Image
from sklearn import metrics as sklearn_metrics
from typer.testing import CliRunner

from edgescene import load
from edgescene.cli.app import app
from edgescene.core.frame import Frame
from edgescene.errors import InputError
from edgescene.evaluate import metrics
from edgescene.evaluate.distortions import DISTORTIONS, Distortion
from edgescene.evaluate.evaluation import evaluate_model, evaluate_recipe
from edgescene.export.recipe import Recipe
from tests.fixed_camera import door_pictures, write_pictures
from tests.reports import HOSTILE
from tests.support import PALACE, edgescene, gap, seen, small, teach, write_dataset


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_dataset(tmp_path_factory.mktemp("data"), ["palace", "flower", HOSTILE], 6)


def command(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)])


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.sources, self.texts = [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.sources += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.texts.append(data)


def test_the_metrics_agree_with_scikit_learn():
    random = np.random.default_rng(0)
    probabilities = random.dirichlet([0.3] * 4, 3000)
    classes = np.array([random.choice(4, p=row) for row in probabilities])
    predicted = probabilities.argmax(axis=1)
    expected = [
        sklearn_metrics.accuracy_score(classes, predicted),
        *sklearn_metrics.precision_recall_fscore_support(classes, predicted, average="macro")[:3],
        sklearn_metrics.roc_auc_score(classes, probabilities, multi_class="ovr"),
    ]
    assert list(metrics.overall(classes, probabilities).values()) == pytest.approx(expected)
    assert metrics.calibration_error(classes, probabilities) < 0.03
    assert metrics.calibration_error(classes, np.eye(4)[predicted]) == pytest.approx(
        1 - expected[0]
    )


def test_cross_validation_as_json_with_a_report(data, tmp_path):
    copy = tmp_path / "labels.csv"
    rows = [
        f'{path},"{path.parent.name.replace(chr(34), chr(34) * 2)}"'
        for path in sorted(data.glob("*/*"))
    ]
    rows[-1] = rows[-1].replace('"palace"', '"flower"')  # a wrong label, and so a sure mistake
    copy.write_text("path,label\n" + "\n".join(rows))
    result = edgescene(
        "evaluate", "--data", copy, "--format", "json", "--report", tmp_path / "r.html"
    )
    summary = json.loads(result.stdout)
    assert summary["accuracy"] == pytest.approx(17 / 18)
    assert summary["confusion"] == [[6, 0, 0], [0, 6, 1], [0, 0, 5]]
    assert summary["spread"]["accuracy"] > 0
    assert next(iter(summary)) == "reported_accuracy"
    assert summary["reported_accuracy"] == pytest.approx(1 - len(summary["mistakes"]) / 18)
    (mistake,) = (each for each in summary["mistakes"] if each["best_label"] != each["label"])
    assert (mistake["source"], mistake["best_label"]) == (str(data / "palace/5.jpg"), "palace")
    page = Page((tmp_path / "r.html").read_text("utf-8"))
    assert HOSTILE in page.texts and mistake["source"] in "".join(page.texts)
    assert page.texts.count(f"Accuracy {summary['reported_accuracy']:.1%}") == 2
    assert all(each.startswith(("data:", "#")) for each in page.sources)


def test_it_leads_with_what_classify_gives(tmp_path):
    teach(write_dataset(tmp_path / "data", ["a", "b"], 6), tmp_path / "model")
    write_dataset(tmp_path / "later", ["a", "b", "elsewhere"], 4)
    for file in (tmp_path / "later/elsewhere").iterdir():
        file.rename(tmp_path / "later" / "ab"[int(file.stem) % 2] / f"other{file.name}")
    (result,) = evaluate_model(tmp_path / "model", Recipe(tmp_path / "later"))
    model, files = load(tmp_path / "model"), (tmp_path / "later").glob("*/*")
    hits = [model.classify(file).label == file.parent.name for file in files]
    assert result.reported_accuracy == np.mean(hits) < result.accuracy


def test_a_blank_picture_counts_as_unknown_in_cross_validation(tmp_path):
    Image.new("RGB", (64, 64)).save(write_dataset(tmp_path, ["a", "b"], 5) / "b/dark.jpg")
    (result,) = evaluate_recipe(Recipe(tmp_path, copies=0, unknown=False))
    assert [(each["source"], each["answer"]) for each in result.summary()["mistakes"]] == [
        (str(tmp_path / "b/dark.jpg"), "unknown")
    ]


def test_it_says_when_the_region_comes_from_the_scored_pictures(tmp_path):
    write_pictures(tmp_path, door_pictures(np.random.default_rng(0)))
    (result,) = evaluate_recipe(Recipe(tmp_path, copies=0))
    assert result.answers.method.endswith("the region was chosen on the same pictures")


def test_a_model_file_is_scored_and_other_labels_count_as_untaught(data, tmp_path):
    teach(write_dataset(tmp_path / "two", ["Palace", "flower"], 6), tmp_path / "model")
    table = edgescene("evaluate", "--data", data, "--model", tmp_path / "model").stdout
    assert "model: 12 pictures" in table
    assert "Untaught scenes called unknown  100.0% of 6" in table
    with pytest.raises(InputError, match="no pictures of the model's labels"):
        evaluate_model(None, Recipe(data))


def test_normalizing_wins_back_what_a_distortion_costs(data):
    (auto,), (none,) = (
        evaluate_recipe(Recipe(data, normalize=each), ["affine"]) for each in ("auto", "none")
    )
    assert none.accuracy < 0.9 < auto.accuracy


def test_distorted_training_wins_it_back_too(data):
    recipe = Recipe(data, features="lbp-uniform", normalize="none", unknown=False)
    (clean,), (noisy,) = (
        evaluate_recipe(recipe, noise=0.05, distort_training=each) for each in (False, True)
    )
    assert clean.accuracy < 0.7 < 0.85 < noisy.accuracy
    assert [each.source for each in noisy.answers.examples] == [
        each.source for each in clean.answers.examples
    ]


def test_the_json_says_how_it_was_distorted(data):
    options = "--distort dim --severity 0.5 --noise 0.02 --distort-training --copies 0"
    result = command("evaluate", "--data", data, "--format", "json", *options.split())
    stated = {"distortion": "dim", "severity": 0.5, "noise": 0.02, "trained_on_distorted": True}
    assert json.loads(result.stdout).items() >= stated.items()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--distort afine", "did you mean 'affine'"),
        ("--distort roll --severity 30", "severity must be from 0 to 1"),
        ("--noise nan", "noise must be from 0 to 1"),
        ("--severity 0.5", "no effect"),
        ("--distort-training", "no effect"),
        ("--model builtin --distort roll --distort-training", "as it is"),
    ],
)
def test_wrong_usage(data, options, message):
    result = command("evaluate", "--data", data, *options.split())
    assert result.exit_code == 2 and message in result.stderr


def distorted(*distortion, seed=0):
    apply = Distortion(*distortion).transform.apply
    return seen(apply(Frame.from_rgb(small(PALACE)), np.random.default_rng(seed)))


@pytest.mark.parametrize("kind", ["affine", "projective", "roll", "dim", "blur", "jpeg"])
def test_severity_runs_from_nothing_to_all(kind):
    original = distorted("centre") if kind == "roll" else seen(Frame.from_rgb(small(PALACE)))
    gaps = [
        np.mean([gap(distorted(kind, severity, seed=seed), original) for seed in range(6)])
        for severity in (0, 0.3, 1)
    ]
    assert gaps[0] < 2 and gaps[0] < gaps[1] < gaps[2]


def test_noise_has_the_deviation_that_is_asked_for():
    grey, random = Frame.from_rgb(np.full((99, 99, 3), 128, np.uint8)), np.random.default_rng(0)
    for asked, expected in [((None, 1, 0.03), 0.03), (("noise", 0), 0.1), (("noise", 0, 0), 0)]:
        pixels = Distortion(*asked).transform.apply(grey, random).planes[0]
        assert pixels.std() / 255 == pytest.approx(expected, abs=0.003)


@pytest.mark.parametrize("kind", DISTORTIONS)
def test_each_distortion_changes_the_picture_and_knows_its_inverse(kind):
    picture = small(PALACE)
    pixels, true_view = DISTORTIONS[kind](picture, np.random.default_rng(2))
    assert pixels.shape != picture.shape or gap(pixels, picture) > 3
    restored, original = (
        each[12:20, 12:20].ravel()
        for each in (
            seen(Frame.from_rgb(pixels), true_view, 32),
            seen(Frame.from_rgb(picture), size=32),
        )
    )
    assert np.corrcoef(restored, original)[0, 1] > 0.9
