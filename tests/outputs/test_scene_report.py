"""The HTML of `classify`, opened as a file in Chromium."""

import shutil
import time

import pytest

from edgescene import Frame, Segment
from edgescene.outputs.report import Context, write_report
from edgescene.outputs.results import PictureResult, VideoResult
from tests.reports import (
    ARABIC,
    HOSTILE,
    JAPANESE,
    check_phone_dark_and_print,
    open_report,
    reads_in_order,
)
from tests.support import PALACE, edgescene, eventually
from tests.two_places import two_places

pytestmark = pytest.mark.system
LABELS = [HOSTILE, JAPANESE, ARABIC, "a_long_label_" * 6, *(f"room {n}" for n in range(36))]


def written(path, results):
    frames = [Frame.from_rgb(PALACE[:24, :32])] * 60
    with path.open("w", encoding="utf-8") as stream:
        write_report(stream, results, Context(lambda result: iter(frames), path))
    return path


def picture(source, label):
    return PictureResult(str(source), label, 0.9, None, 0, [])


def test_a_folder_is_explored(clip, photo, tmp_path, tmp_path_factory, page):
    shutil.copy(clip, tmp_path / f"{HOSTILE} #1%.mp4")
    (tmp_path / "cut.mp4").write_bytes(clip.read_bytes()[: clip.stat().st_size * 4 // 5])
    (tmp_path / "broken.jpg").write_text("no")
    (tmp_path / "raw.cr3").write_text("no")
    (tmp_path / "out").mkdir()
    options = "--model", two_places(tmp_path_factory), "--output", "out/report.html"
    edgescene("classify", ".", *options, cwd=tmp_path)
    problems = open_report(page, tmp_path / "out/report.html")

    failed, left_out = page.locator("section.notice").all()
    assert "broken.jpg: not a picture" in failed.inner_text()
    assert "cut.mp4: ends after" in failed.inner_text()
    assert "camera raw" in left_out.inner_text() and left_out.bounding_box()["y"] < 400
    assert page.locator(".video:has(.flag) h3").inner_text() == "cut.mp4"
    assert page.evaluate("[...document.images].every(each => each.naturalWidth == 256)")

    page.locator("nav").get_by_text("flower").click()
    eventually(lambda: page.locator(".label:visible").count() == 1)
    assert page.locator(".lane:visible > a").first.inner_text() == "flower"
    page.locator(".track a:visible").first.click()
    playing = "video => !video.paused && video.played.length && [video.played.start(0)]"
    assert eventually(lambda: page.locator("video").evaluate(playing)) == [3]
    page.keyboard.press("Escape")

    (tmp_path / "cut.mp4").unlink()
    page.go_back()
    page.locator(".card[data-file='cut.mp4']").first.click()
    page.get_by_text("cannot play the file").wait_for()
    page.keyboard.press("Escape")

    page.get_by_role("searchbox").fill("PHOTO")
    page.locator(".card:visible").click()
    assert page.url == photo.as_uri() and problems == []


def test_timelines_keep_their_scale_on_any_page(tmp_path, page):
    scenes = [Segment(13 * n, 13 * n + 13, LABELS[n % 40], 0.9, None, fps=30) for n in range(60)]
    only_one = VideoResult("long.mp4", [Segment(44, 52, "coast", 0.9, None, fps=30)], 782)
    results = [only_one, VideoResult.of("all.mp4", scenes), picture(f"{ARABIC}/2026/1.jpg", ARABIC)]
    problems = open_report(page, written(tmp_path / "report.html", results))

    def check_the_mark():
        track, mark = (page.locator(each).first.bounding_box() for each in (".track", ".track a"))
        tick = page.locator(".axis").first.get_by_text("4:00").bounding_box()
        places = mark["x"], mark["x"] + mark["width"], tick["x"] + tick["width"] / 2
        seconds = [(place - track["x"]) / track["width"] * 782 for place in places]
        assert seconds == pytest.approx([44, 52, 240], abs=1)

    check_the_mark()
    names = page.locator(".video").last.locator(".lane > a")
    assert names.all_inner_texts() == LABELS
    assert names.evaluate_all("all => all.every(each => each.scrollWidth <= each.clientWidth)")
    colour = "all => all.map(each => getComputedStyle(each).backgroundColor)"
    assert len(set(page.locator(".track a").evaluate_all(colour))) == 41
    assert reads_in_order(page.locator(".card:not([data-plays])"), ARABIC, "2026")
    assert reads_in_order(page.locator("h2", has_text=ARABIC), ARABIC, "1 picture", "2 scenes")
    check_phone_dark_and_print(page)
    check_the_mark()
    assert problems == []


def test_ten_thousand_photographs(photo, tmp_path, page):
    results = [picture(tmp_path / f"{n}.jpg", LABELS[n % 40]) for n in range(10_000)]
    shutil.copy(photo, tmp_path / "9999.jpg")
    path, requests = written(tmp_path / "report.html", results), []
    page.on("request", lambda request: requests.append(request.url))
    started = time.monotonic()
    problems = open_report(page, path)
    assert page.locator(".card:not([hidden])").count() == 40 * 12 and len(requests) == 1

    page.locator("select").select_option(label="room 35")
    page.locator(".label:not([hidden]) .more", has_text="130 more").click()
    assert page.locator(".card:not([hidden])").count() == 240
    page.locator("input").fill("9999.jpg")
    last = page.locator(".card:not([hidden]) img")
    assert eventually(lambda: last.evaluate("each => each.naturalWidth")) == PALACE.shape[1]
    assert time.monotonic() - started < 30 and problems == []
