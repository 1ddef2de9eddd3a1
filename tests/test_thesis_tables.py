"""The command that measures the thesis's tables, on tiny folders in each data set's layout."""

import sys

import pytest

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
