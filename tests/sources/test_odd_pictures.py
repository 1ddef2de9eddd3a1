"""HDR stills, and pictures with a fault outside their pixels."""

import io
import subprocess
import sys
import zlib

import numpy as np
import pillow_heif
import pytest
from PIL import Image

from edgescene import InputError
from edgescene.sources.images.reader import read_image
from tests.support import FLOWER, gap, seen, shrunk, small

PICTURE = Image.fromarray(small(FLOWER))


def saved(format, picture=PICTURE, **options):
    picture.save(file := io.BytesIO(), format, **options)
    return file.getvalue()


def chunk(kind, data):
    return len(data).to_bytes(4) + kind + data + zlib.crc32(kind + data).to_bytes(4)


def pixels(tmp_path, content):
    (tmp_path / "picture").write_bytes(content)
    return seen(read_image(str(tmp_path / "picture")))


@pytest.mark.parametrize("options", [{}, {"progressive": True}, {"restart_marker_rows": 1}])
def test_a_jpeg_opens_if_all_its_pixels_are_there(tmp_path, options):
    exif = Image.Exif()
    exif[0x0112] = 6
    whole = saved("JPEG", exif=exif, **options)
    expected = pixels(tmp_path, whole)
    for content in (
        whole[:-2],
        whole[:-1],
        whole[:-2] + b"\0\0\x01\x0aImage_UTC_Data1577836800000SEFT",
        whole[:2] + b"\xff\xe0\0\x07JFIF\0" + whole[2:],
    ):
        assert gap(pixels(tmp_path, content), expected) == 0
    for share in (0.02, 0.3, 0.6, 0.95):
        with pytest.raises(InputError, match="damaged"):
            pixels(tmp_path, whole[: int(len(whole) * share)])


def test_a_png_opens_if_all_its_pixels_are_there(tmp_path):
    whole = saved("PNG")
    expected = pixels(tmp_path, whole)
    for extra in (
        chunk(b"tEXt", b"a\0b")[:-4] + bytes(4),
        chunk(b"zTXt", b"a\0\0" + zlib.compress(bytes(2_000_000))),
        chunk(b"eXIf", b"not a TIFF header"),
    ):
        assert gap(pixels(tmp_path, whole[:33] + extra + whole[33:]), expected) == 0
    assert gap(pixels(tmp_path, whole[:-12]), expected) == 0
    with pytest.raises(InputError, match="damaged"):
        pixels(tmp_path, whole[:-2000])


@pytest.mark.parametrize("format", ["heic", "avif", "png"])
def test_a_pq_still_looks_like_the_ordinary_picture(tmp_path, format):
    to_2020 = [[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.0880, 0.8956]]
    picture = np.asarray(PICTURE)
    power = (0.0203 * (picture / 255) ** 2.2 @ np.transpose(to_2020)) ** (2610 / 16384)
    signal = ((3424 / 4096 + 2413 / 128 * power) / (1 + 2392 / 128 * power)) ** (2523 / 32)
    coded, file = Image.fromarray(np.uint8(signal * 255 + 0.5)), io.BytesIO()
    if format == "png":
        content = saved("PNG", coded)
        content = content[:33] + chunk(b"cICP", bytes([9, 16, 0, 1])) + content[33:]
    elif format == "avif":
        content = saved("AVIF", coded, quality=95, speed=10)
        at = content.index(b"colrnclx") + 8
        content = content[:at] + bytes([0, 9, 0, 16]) + content[at + 4 :]
    else:
        tags = {"color_primaries": 9, "transfer_characteristics": 16, "matrix_coefficients": 9}
        pillow_heif.from_pillow(coded).save(file, quality=95, full_range_flag=1, **tags)
        content = file.getvalue()
    assert gap(pixels(tmp_path, content), shrunk(picture)) < 4 < gap(signal * 255, picture)


def test_camera_raw_is_not_taken_for_its_thumbnail(model, tmp_path):
    (tmp_path / "a.NEF").write_bytes(saved("TIFF"))
    with pytest.raises(InputError, match="camera raw is not supported"):
        model.classify(tmp_path / "a.NEF")


def test_the_host_programs_settings_stay(tmp_path):
    pillow_heif.from_pillow(PICTURE).save(tmp_path / "a.heic", enc_params={"preset": "ultrafast"})
    (tmp_path / "a.jpg").write_bytes(saved("JPEG")[:-2])
    program = """if True:
        import warnings
        from PIL import Image, ImageFile
        from edgescene.sources.images.reader import read_image
        warnings.catch_warnings = None
        Image.init()
        state = lambda: ([*Image.OPEN], Image.MAX_IMAGE_PIXELS, ImageFile.LOAD_TRUNCATED_IMAGES)
        before = state()
        read_image("a.heic"), read_image("a.jpg")
        assert state() == before
    """
    subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)
