"""Whatever is done to a file that people type, it is read or refused with one of our errors."""

import numpy as np
import pytest

from edgescene import EdgesceneError
from edgescene.cli.settings_file import read_watches
from edgescene.core.lens import Calibration
from edgescene.export.data.label_table import read_label_table
from edgescene.export.recipe import Recipe
from tests.support import ROOT

TABLE = "path,label,start,end\nclips/tour.mp4,küche,1.5,90\nclips/tour.mp4,hall,95,\n"
LENS = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 320, 0, 500, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.2, 0.05, 0.001, 0, 0]}
"""
RECIPE = """data = "places"
features = "builtin+gist"
kernel = "rbf"
c = 3
copies = 2
seed = 1
[mount]
rotate = 90
region = [[0, 0], [1, 0], [1, 0.8], [0, 0.8]]
[settings]
hall = "indoor"
[onnx]
mean = [0.5, 0.5, 0.5]
"""
SETTINGS = (ROOT / "device/settings.toml").read_text().partition("\n\n")[2]
WATCHES = """camera = true
teach = "taught"
mount.rotate = 180
camera-controls.AwbMode = "Daylight"
[[watch]]
name = "Gate"
region = [[0, 0], [1, 0], [1, 0.8], [0, 0.8]]
[[watch]]
name = "Door"
source = "door.mp4"
[watch.mount]
flip = "vertical"
"""
PIECES = [
    *"\0\n\r\t\"',;:=[]{}#.-+e0~\\/ü",
    "nan",
    "inf",
    "1e999",
    "9" * 400,
    "[" * 2000,
    "true",
    "",
]
READERS = {
    "table": (TABLE, read_label_table),
    "recipe": (RECIPE, Recipe.read),
    "settings": (SETTINGS, read_watches),
    "watches": (WATCHES, read_watches),
    "lens": (LENS, Calibration),
}


@pytest.mark.parametrize("kind", READERS)
def test_changed_text_never_crashes_its_reader(tmp_path, kind):
    (clean, read), path, random = READERS[kind], tmp_path / "file", np.random.default_rng(0)
    path.write_text(clean)
    assert read(path)
    refused = 0
    for _ in range(150):
        text = clean
        for _ in range(random.integers(1, 4)):
            at = random.integers(len(text))
            text = (
                text[:at] + PIECES[random.integers(len(PIECES))] + text[at + random.integers(4) :]
            )
        path.write_text(text)
        try:
            read(path)
        except EdgesceneError:
            refused += 1
    assert 0 < refused < 150
