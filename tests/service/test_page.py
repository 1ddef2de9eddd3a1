"""Whole tasks on the page, in Chromium. Screenshots are left in each test's temporary folder."""

import re

import numpy as np
import pytest

from tests.fixed_camera import DOOR, HEIGHT, WIDTH, door_pictures, view, write_pictures
from tests.service.conftest import HOSTILE
from tests.support import FLOWER, PALACE, eventually, free_port, running, write_video

pytestmark = pytest.mark.system
sync_api = pytest.importorskip("playwright.sync_api")
expect = sync_api.expect
expect.set_options(timeout=60_000)

PHONE = {"viewport": {"width": 360, "height": 640}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1200, "height": 760}}


@pytest.fixture
def tab(page):
    """Opens the page on a device. It must raise no error, and ask no other server for anything."""
    errors = []

    def visit(port, device, scheme="light", query=""):
        new, home = page.context.browser.new_page(**device, color_scheme=scheme), "http://127.0.0.1"
        new.on("pageerror", errors.append)
        new.on("request", lambda it: f"{home}:{port}/" in it.url or errors.append(it.url))
        new.goto(f"{home}:{port}/{query}")
        return new

    yield visit
    assert not errors


@pytest.fixture
def look(tmp_path):
    """Takes a screenshot, and checks that the page has not grown wider than the screen."""

    def shoot(page, name):
        page.screenshot(path=tmp_path / f"{name}.png")
        assert page.evaluate("document.documentElement.scrollWidth") == page.viewport_size["width"]

    return shoot


def press(page, name):
    page.get_by_role("button", name=name, exact=isinstance(name, str)).first.click()


def go_to(page, view):
    page.click(f"#tabs [data-view={view}]")


def type_label(page, label):
    page.fill("#typed", label)
    page.keyboard.press("Enter")


def test_teaching_a_door_from_nothing_on_a_phone(tab, look, tmp_path, still_camera):
    camera, port, folder = still_camera(view(False)), free_port(), tmp_path / "door"
    with running("--source", camera.url, "--teach", folder, "--preview-address", port) as run:
        run.next()
        page = tab(port, PHONE)
        expect(page.locator("#confidence")).to_have_text(re.compile(r"\d+%"))
        look(page, "1-live")
        go_to(page, "teach")
        look(page, "2-empty")
        for is_open, label in enumerate(["closed", "open"]):
            camera.show(view(is_open))
            press(page, "Record a new label")
            type_label(page, "../up")
            expect(page.locator("#chooser-problem")).to_contain_text("leave out slashes")
            type_label(page, label)
            expect(page.locator("#recording")).to_be_visible()
            expect(page.locator("#recording-count")).to_have_text(re.compile("^[5-9] pictures"))
            look(page, "3-recording")
            press(page, "Stop")
        press(page, "Train")
        expect(page.locator("#training")).to_be_visible()
        look(page, "4-training")
        expect(page.locator("#accuracy")).to_contain_text("held-out pictures")
        expect(page.locator("#method")).to_contain_text("optimistic")
        look(page, "5-trained")
        go_to(page, "live")
        expect(page.locator("h1")).to_have_text("open")
        expect(page.locator("#top li")).to_have_count(2)
        expect(page.locator("#outline polygon")).to_be_visible()
        look(page, "6-open")

        camera.show(FLOWER)
        expect(page.locator("h1")).to_have_text("unknown")
        press(page, "This is really…")
        expect(page.locator("#choices button")).to_have_text(["closed", "open"])
        eventually(
            lambda: (
                page.evaluate("document.getElementById('chooser-picture').naturalWidth") == WIDTH
            )
        )
        look(page, "7-really")
        press(page, "closed")
        expect(page.locator("h1")).to_have_text("closed")
        look(page, "8-corrected")
        go_to(page, "teach")
        press(page, "Previous model")
        expect(page.locator("h1")).to_have_text("unknown")


@pytest.mark.parametrize(("device", "scheme"), [(PHONE, "dark"), (DESKTOP, "light")])
def test_sorting_pictures_and_drawing_a_region(tab, look, tmp_path, still_camera, device, scheme):
    random, port = np.random.default_rng(0), free_port()
    unsure = {".unsure/recording-20270105": [view(True, random) for _ in range(4)]}
    folder = write_pictures(tmp_path / "taught/Garage", door_pictures(random) | unsure)
    for number, path in enumerate(sorted(folder.glob(".unsure/*/*"))):
        path.rename(path.with_stem(f"{9 + 3 * number:02}1500-000"))
    (tmp_path / "settings.toml").write_text(
        f"""preview-address = "{port}"\nteach = "taught"
        [[watch]]\nname = "Shed"\nsource = "{still_camera(None).url}"
        [[watch]]\nname = "Garage"\nsource = "{still_camera(view(True)).url}"\n"""
    )

    def count(label):
        return len([*folder.glob(f"{label}/**/*.jpg")])

    with running("--settings", tmp_path / "settings.toml") as run:
        run.next()
        page = tab(port, device, scheme)
        expect(page.locator("#cause")).to_contain_text("503")
        look(page, "1-offline")
        press(page, re.compile("^Garage"))
        go_to(page, "review")
        tiles = page.locator("#pictures button")
        expect(tiles).to_have_count(5)  # with the camera's first frame
        tiles.nth(1).click(), tiles.nth(3).click(modifiers=["Shift"])
        look(page, "2-review")
        press(page, "Label…"), press(page, "open")
        expect(tiles).to_have_count(2)
        press(page, "Select all"), press(page, "Discard")
        expect(tiles).to_have_count(0)
        assert (count("open"), count(".unsure")) == (8, 0)
        press(page, "Undo")
        expect(tiles).to_have_count(2)

        go_to(page, "teach")
        press(page, re.compile("^closed"))
        expect(tiles).to_have_count(5)
        tiles.first.click(), press(page, "Move…"), press(page, "open")
        expect(tiles).to_have_count(4)
        press(page, "Undo")
        expect(tiles).to_have_count(5)
        press(page, "Rename"), type_label(page, "shut")
        expect(page.locator("#labels strong")).to_have_text(["open", "shut"])
        assert (count("closed"), count("shut")) == (0, 5)

        press(page, "Draw a region")
        door = np.array([DOOR, np.add(DOOR, (44, 62))]) / (WIDTH, HEIGHT)
        eventually(lambda: page.evaluate("stage.style.length"))
        x, y, *size = page.locator("#stage").bounding_box().values()
        start, end = (x, y) + door * size
        # First too small and in the wrong place; then moved, and a corner is pulled out.
        for first, last in [(start - 40, end - 45), (start - 35, start + 5), (end + 5, end + 10)]:
            page.mouse.move(*first), page.mouse.down(), page.mouse.move(*last), page.mouse.up()
        look(page, "3-region")
        press(page, "Save region"), press(page, "Train")
        expect(page.locator("h1")).to_have_text("open")
        corners = page.get_attribute("#outline polygon", "points").split()[::2]
        assert np.float64([each.split(",") for each in corners]) == pytest.approx(door, abs=0.01)
        look(page, "4-trained")
        press(page, re.compile("^open"))
        expect(tiles).to_have_count(8)
        page.wait_for_timeout(500)
        look(page, "5-label")
        page.go_back()
        expect(page.locator("#labels")).to_be_visible()


def test_an_event_adds_a_label_to_the_built_in_ones(tab, look, tmp_path, still_camera, palace):
    camera, port = still_camera(FLOWER), free_port()
    arguments = "--teach", tmp_path / "taught", "--preview-address", port, "--min-scene", 0
    with running("--source", camera.url, *arguments):
        eventually(lambda: camera.requests > 3)
        page = tab(port, DESKTOP, "dark")
        camera.show(PALACE)
        expect(page.locator("#events strong")).to_have_count(2)
        expect(page.locator("#events button")).to_have_count(2)
        page.locator("#events button").last.click()
        expect(page.locator("#chooser")).to_be_visible()
        look(page, "1-really")
        type_label(page, "my dahlia")
        expect(page.locator("#toast")).to_contain_text("The new model is running")
        assert page.inner_text("h1") == palace
        camera.show(FLOWER)
        expect(page.locator("h1")).to_have_text("my dahlia")
        look(page, "2-taught")
        go_to(page, "teach")
        expect(page.locator("#builtin")).to_be_checked()
        look(page, "3-teach")
        page.click("#builtin")
        expect(page.locator("#notes")).to_have_text("To train, record a second label first.")
        page.click("#builtin")
        expect(page.locator("#train")).to_be_enabled()
        page.click("#undo-last")
        expect(page.locator("#accuracy")).to_contain_text("The built-in model is running")


def test_reading_only_with_a_token_a_long_label_and_a_slow_link(tab, look, odd_model, still_camera):
    token, port, portrait = "a&b#c%41+ü", free_port(), np.ascontiguousarray(PALACE[:, 60:300])
    arguments = "--model", odd_model, "--preview-address", port, "--preview-token", token
    with running("--source", still_camera(portrait).url, *arguments) as run:
        run.next()
        page = tab(port, PHONE, query="?token=a-wrong-one")
        expect(page.locator("#login")).to_contain_text("The token is wrong")
        look(page, "1-token")
        page.fill("#token", token), press(page, "Open")
        expect(page.locator("h1")).to_have_text(HOSTILE)
        page.close()

        page = tab(port, PHONE, query=f"?token={token}")
        expect(page.locator("h1")).to_have_text(HOSTILE)
        eventually(lambda: page.evaluate("view.naturalWidth") == 160)
        look(page, "2-portrait")
        scores = page.locator("#top").bounding_box()
        assert (page.title(), scores["y"] + scores["height"] < 640) == ("edgescene", True)
        assert page.get_by_role("button").count() == 0

        link = {"latency": 100, "downloadThroughput": 12_500, "uploadThroughput": 12_500}
        network = page.context.new_cdp_session(page)
        network.send("Network.enable")
        network.send("Network.emulateNetworkConditions", link | {"offline": False})
        for _ in range(2):
            with page.expect_request_finished(lambda it: "frame.jpg" in it.url):
                assert page.inner_text("h1") == HOSTILE
        run.process.kill(), run.process.wait()
        expect(page.locator("h1")).to_have_text("no answer")


def test_a_video_that_ends_has_finished(tab, tmp_path, shots, palace):
    clip = write_video(tmp_path / "a.mp4", [(shots[1], 5, 5), (shots[0], 0.2, 5)])
    with running(
        "--source", clip, "--min-scene", 0, "--preview-address", port := free_port()
    ) as run:
        run.next()
        page = tab(port, DESKTOP)
        eventually(lambda: page.wait_for_timeout(50) or run.process.poll() == 0)
        page.wait_for_timeout(600)
        assert (page.inner_text("h1"), page.inner_text("#events strong")) == ("finished", palace)
