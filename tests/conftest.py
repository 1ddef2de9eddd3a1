import shutil

import pytest
from PIL import Image

import edgescene
from tests.support import FLOWER, PALACE, ROOT, run, small, write_video


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("EDGESCENE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def model():
    return edgescene.load()


@pytest.fixture(scope="session")
def palace():
    """The right built-in label for PALACE."""
    return "monument"


@pytest.fixture(scope="session")
def flower():
    """The right one for FLOWER, a close-up that shows no place."""
    return "unknown"


@pytest.fixture
def photo(tmp_path):
    Image.fromarray(PALACE).save(tmp_path / "photo.jpg", quality=95)
    return tmp_path / "photo.jpg"


@pytest.fixture(scope="session")
def clip(tmp_path_factory):
    """Three seconds of the palace, then three of the flower."""
    path = tmp_path_factory.mktemp("clip") / "clip.mp4"
    shots = [(PALACE, 3, 10), (FLOWER, 3, 10)]
    return write_video(path, shots, options={"movflags": "faststart"})


@pytest.fixture(scope="session")
def shots():
    return small(PALACE), small(FLOWER)


@pytest.fixture(scope="session")
def clean_copy(tmp_path_factory):
    """A repository of the project's files as they are now, free of anything built."""
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    copy = tmp_path_factory.mktemp("repository")
    for name in run("git", "ls-files", "-co", "--exclude-standard", cwd=ROOT).splitlines():
        if (ROOT / name).exists():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ("git", "-C", copy, "-c", "user.name=test", "-c", "user.email=test@example.invalid")
    for step in (["init", "-q"], ["add", "."], ["commit", "-qm", "test"]):
        run(*git, *step)
    return copy


@pytest.fixture
def page():
    """A tab in Chromium, which is kept off the network."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("needs chromium")
    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
    quiet.append("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        yield browser.new_page(viewport={"width": 1100, "height": 760})
        browser.close()
