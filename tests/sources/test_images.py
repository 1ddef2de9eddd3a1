import os

import cv2
import numpy as np
import pillow_heif
import pytest
from PIL import Image

from edgescene import InputError
from edgescene.sources.discovery import find_media, is_still
from edgescene.sources.images.reader import read_image
from tests.support import PALACE, gap, seen, shared, shrunk

PICTURE = Image.fromarray(PALACE).resize((320, 214))
GREY = np.asarray(PICTURE.convert("L"))


def looks_like(path, expected, within=3):
    return gap(seen(read_image(path)), shrunk(np.asarray(expected.convert("RGB")))) < within


@pytest.mark.parametrize(
    ("format", "mode"),
    [
        *[("JPEG", mode) for mode in ("RGB", "L", "CMYK")],
        *[("PNG", mode) for mode in ("RGB", "RGBA", "L", "LA", "P", "1")],
        *[("TIFF", mode) for mode in ("RGB", "CMYK", "P", "YCbCr")],
        *[(format, "RGB") for format in ("WEBP", "AVIF", "BMP", "PPM", "JPEG2000")],
        ("GIF", "P"),
    ],
)
def test_formats_and_modes_under_a_wrong_name(tmp_path, format, mode):
    path = tmp_path / "森林 café.MP4"
    PICTURE.convert(mode).save(path, format, **({} if format == "TIFF" else {"quality": 95}))
    assert is_still(path)
    assert looks_like(path, PICTURE.convert(mode))


def test_heic(tmp_path):
    pillow_heif.from_pillow(PICTURE).save(tmp_path / "IMG_1.HEIC", quality=90)
    assert looks_like(tmp_path / "IMG_1.HEIC", PICTURE)


@pytest.mark.parametrize(
    ("name", "pixels"),
    [
        ("grey.png", GREY.astype(np.uint16) * 257),
        ("grey.tif", GREY.astype(np.uint16) * 257),
        ("grey.pgm", GREY.astype(np.uint16) * 257),
        ("float.tif", GREY.astype(np.float32) / 255),
    ],
)
def test_deep_grey_is_scaled_and_not_clipped(tmp_path, name, pixels):
    cv2.imwrite(str(tmp_path / name), pixels)
    assert looks_like(tmp_path / name, Image.fromarray(GREY), within=0.5)


@pytest.mark.parametrize("name", ["colour.png", "colour.tif"])
def test_16_bit_colour(tmp_path, name):
    cv2.imwrite(str(tmp_path / name), np.asarray(PICTURE)[..., ::-1].astype(np.uint16) * 257)
    assert looks_like(tmp_path / name, PICTURE, within=0.5)


def test_what_is_transparent_is_not_seen(tmp_path):
    alpha = np.full(GREY.shape, 255, np.uint8)
    alpha[:100] = 0
    Image.fromarray(np.dstack([PICTURE, alpha])).save(tmp_path / "cut.png")
    assert looks_like(tmp_path / "cut.png", Image.fromarray(PICTURE * (alpha[..., None] // 255)))


@pytest.mark.parametrize("format", ["JPEG", "PNG", "WEBP", "TIFF", "AVIF"])
def test_all_eight_orientations_come_out_upright(tmp_path, format):
    upright = np.asarray(PICTURE)
    stored = {
        1: upright,
        2: upright[:, ::-1],
        3: upright[::-1, ::-1],
        4: upright[::-1],
        5: upright.swapaxes(0, 1),
        6: np.rot90(upright),
        7: upright[::-1, ::-1].swapaxes(0, 1),
        8: np.rot90(upright, -1),
    }
    for orientation, pixels in stored.items():
        exif = Image.Exif()
        exif[0x0112] = orientation
        Image.fromarray(pixels).save(tmp_path / "turned", format, exif=exif, quality=95, speed=10)
        assert looks_like(tmp_path / "turned", PICTURE), orientation


def test_orientation_tags_written_by_others():
    pictures = [seen(read_image(path)) for path in sorted(shared("data/exif").glob("*.jpg"))]
    assert len(pictures) == 8
    assert max(gap(picture, pictures[0]) for picture in pictures) < 3


def test_a_large_jpeg_is_decoded_small_and_looks_the_same(tmp_path):
    large = PICTURE.resize((4000, 3000))
    large.save(tmp_path / "large.jpg", quality=95)
    assert read_image(tmp_path / "large.jpg", 300).width == 500
    assert looks_like(tmp_path / "large.jpg", large, within=1)


def test_faults_are_named(tmp_path, photo):
    (tmp_path / "cut.jpg").write_bytes(photo.read_bytes()[:9000])
    (tmp_path / "page.jpg").write_text("<html>404</html>")
    (tmp_path / "empty.jpg").touch()
    (tmp_path / "huge.pgm").write_bytes(b"P5 60000 60000 255 ...")
    os.mkfifo(tmp_path / "pipe.jpg")
    for name, cause in {
        "cut.jpg": "damaged",
        "page.jpg": "not a picture",
        "empty.jpg": "empty",
        "huge.pgm": "too many pixels",
        "pipe.jpg": "pipe",
        "absent.jpg": "No such file",
    }.items():
        with pytest.raises(InputError, match=f"{name}: .*{cause}"):
            read_image(tmp_path / name)


@pytest.mark.parametrize(("size", "opens"), [((16320, 12240), True), ((20000, 15000), False)])
def test_a_phones_200_megapixels_open_and_far_more_is_refused(tmp_path, size, opens):
    Image.new("L", size, 90).save(tmp_path / "big.jpg")
    if opens:
        frame = read_image(tmp_path / "big.jpg", 300)
        assert (frame.width, frame.planes[0][0, 0, 0]) == (2040, 90)
    else:
        with pytest.raises(InputError, match="250 million"):
            read_image(tmp_path / "big.jpg", 300)


def test_folders_give_their_media_and_nothing_else(tmp_path, photo):
    wanted = ["A.JPG", "deep/er/b.mov", "no_extension", "photo.jpg", "wrong.dat"]
    hidden = ["._A.JPG", ".cache/c.jpg", "__MACOSX/d.jpg", "@eaDir/A.JPG/thumb.jpg"]
    for name in wanted + hidden:
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(photo.read_bytes())
    for name in ("Thumbs.db", "notes.txt", ".DS_Store"):
        (tmp_path / name).write_text("not a picture")
    (tmp_path / "cars.csv").write_text("BMW,3\n" * 20)  # begins as a bitmap does
    (tmp_path / "deep/loop").symlink_to(tmp_path)
    assert find_media(tmp_path) == [tmp_path / name for name in wanted]
