"""The HTML of `evaluate`, opened as a file in Chromium."""

import json
import os

import numpy as np
import pytest
from PIL import Image

from tests.reports import (
    ARABIC,
    HOSTILE,
    JAPANESE,
    check_phone_dark_and_print,
    open_report,
    reads_in_order,
)
from tests.support import edgescene, pattern

LABELS = [HOSTILE, JAPANESE, ARABIC, "a long label " * 5 + "ends", *(f"r{n}" for n in range(36))]


@pytest.mark.system
def test_forty_labels_that_are_much_confused(tmp_path, page):
    random, data = np.random.default_rng(0), tmp_path / "data"
    for number, label in enumerate(LABELS):
        for day in ("2025", "2026", os.fsdecode(b"not utf-8 \xff")):
            (data / label / day).mkdir(parents=True)
            Image.fromarray(pattern(number % 5, random)).save(data / label / day / "1.jpg")
    (data / "r0/broken.jpg").write_text("no")
    (data / "r0/notes.txt").write_text("no")
    options = "--copies", 0, "--format", "json", "--report", "report.html"
    summary = json.loads(edgescene("evaluate", "--data", "data", *options, cwd=tmp_path).stdout)
    problems = open_report(page, tmp_path / "report.html")

    failed, left_out = page.locator(".notice").all()
    assert "data/r0/broken.jpg: not a picture" in failed.inner_text()
    assert "1 .txt" in left_out.inner_text() and left_out.bounding_box()["y"] < 500
    worst, heading = summary["confused_pairs"][0], page.locator(".pair h3").first.inner_text()
    assert worst["label"] in heading and f"{worst['mistakes']} of {worst['pictures']}" in heading
    shown = page.locator(".path").all_text_contents()
    sources = [each["source"].replace("\udcff", "\\udcff") for each in summary["mistakes"]]
    assert shown == sources and len(sources) > 50

    matrix = page.locator(".matrix")
    assert sum(map(int, filter(str.strip, matrix.locator("td").all_text_contents()))) == 120
    matrix.locator("a").last.click()
    assert page.locator(".pair:target img").first.is_visible()

    page.locator("summary").evaluate_all("all => all.map(each => each.parentElement.open = true)")
    assert reads_in_order(page.locator(".pair h3", has_text=ARABIC).first, ARABIC, " of ")
    upright = "each => getComputedStyle(each).transform + getComputedStyle(each).textOrientation"
    assert matrix.locator("thead").get_by_text(JAPANESE).evaluate(upright) == "nonemixed"

    page.set_viewport_size({"width": 360, "height": 500})
    matrix.evaluate("each => each.scrollTo(9999, 9999)")
    box = matrix.bounding_box()
    column, row = (matrix.locator(f"{part} th").last.bounding_box() for part in ("thead", "tbody"))
    assert (row["x"], column["y"]) == pytest.approx((box["x"], box["y"]), abs=1)

    check_phone_dark_and_print(page)
    assert matrix.evaluate("each => each.scrollWidth <= each.clientWidth + 1")
    assert problems == []
