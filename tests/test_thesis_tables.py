"""The command that measures the thesis's tables, on tiny folders in each data set's layout."""

import sys

import pytest

from benchmarks.thesis import distorted_page, published
from benchmarks.thesis.distorted_plan import AFFINE, NOISE, Accuracies, Setting, stages
from benchmarks.thesis.distorted_trial import DistortedTrial
from tests.support import ROOT, run, write_dataset


@pytest.mark.system
def test_it_reads_each_layout_resumes_and_shows_only_what_was_measured(tmp_path):
    write_dataset(tmp_path / "indoor/Images", ["bar", "gym"], 5)
    classes = ["a/abbey", "b/bakery/shop"]
    for file in write_dataset(tmp_path / "sun", classes, 4).rglob("*.jpg"):
        file.rename(file.with_stem(f"sun_{file.stem}"))
    (tmp_path / "sun/ClassName.txt").write_text("".join(f"/{each}\n" for each in classes))
    command = [sys.executable, "-m", "benchmarks.thesis", "--features", "lbp", "--jobs", "1"]
    command += ["--results", tmp_path / "results", "--page", tmp_path / "page.md", "--folds", "1"]

    assert run(*command, "--sun397", tmp_path / "sun", cwd=ROOT).startswith("sun397 lbp")
    both = run(*command, "--sun397", tmp_path / "sun", "--indoor67", tmp_path / "indoor", cwd=ROOT)
    assert [line.split()[0] for line in both.splitlines()] == ["indoor67"]
    table = "| | Indoor-67 | SUN397 |\n|---|--:|--:|\n| `lbp` | 100.0 (22.9) | 100.0 |\n\n"
    assert table in (tmp_path / "page.md").read_text()


@pytest.mark.system
def test_the_distortion_is_chosen_on_the_first_fold_and_reported_on_the_others(tmp_path):
    accuracies = Accuracies(tmp_path / "results")
    for jobs in stages(accuracies):
        for setting, features, folds in jobs:
            gap = 100 * abs(setting.severity - 0.4) + 100 * abs(setting.noise - 0.05)
            source = published.DISTORTED[NOISE if setting.noise else AFFINE]
            for name in features:
                accuracies.add(setting, name, [source[name][0] + gap, 66, 67, 67, 68][:folds])
    distorted_page.write(tmp_path / "page.md", accuracies)
    page = (tmp_path / "page.md").read_text()
    assert "0.4, and noise of 0.05" in page
    assert "| `gist` | **67.0** ± 0.8 (70.5) |" in page and "| `lbp` | 67.0 ± 0.8 (62.7) |" in page


@pytest.mark.system
def test_a_trial_scores_each_fold_of_distorted_pictures(tmp_path):
    folder = write_dataset(tmp_path, ["bar", "gym"], 10)
    trial = DistortedTrial(Setting("scene15", "affine", 0.3, 0, "auto"), folder)
    percents = trial.percent_right("builtin+lbp", 2)
    assert len(percents) == 2 and min(percents) > 70
