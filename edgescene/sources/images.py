"""The one loader of still pictures, for classifying and for teaching."""

import dataclasses
import threading
import warnings
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from edgescene.errors import InputError
from edgescene.sources.frame import Frame, Pixels, about_centre
from edgescene.sources.opening import open_file

# Pillow knows more, but some of those start other programs or claim video files.
_FORMATS = ("JPEG", "PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000")
_LARGEST_JPEG = 250_000_000  # pixels; other formats keep Pillow's limit of 179 million
_CHANGING_LIMIT = threading.Lock()
# For each EXIF orientation, the matrix from upright directions to stored ones.
_EXIF_AXES: dict[object, list[list[int]]] = {
    2: [[-1, 0], [0, 1]],
    3: [[-1, 0], [0, -1]],
    4: [[1, 0], [0, -1]],
    5: [[0, 1], [1, 0]],
    6: [[0, 1], [-1, 0]],
    7: [[0, -1], [-1, 0]],
    8: [[0, -1], [1, 0]],
}


def is_image(path: Path) -> bool:
    """Judged by content, since names lie."""
    try:
        with open_file(path) as file, warnings.catch_warnings(action="ignore"):
            _identify(file)
    except Image.DecompressionBombError:
        pass  # a picture all the same: read_image will refuse it
    except Exception:  # it is unreadable, or only begins as a picture does
        return False
    return True


def read_image(path: Path, detail: int | None = None) -> Frame:
    """The picture as a viewer would show it. Of an animation, the first frame.

    A JPEG is decoded at 1/2, 1/4 or 1/8 scale if its shorter side then still has `detail` pixels.
    """
    file = open_file(path)
    try:
        # Pillow warns of odd metadata, which does not change the pixels.
        with file, warnings.catch_warnings(action="ignore"):
            image = _identify(file)
            full_width = image.width
            image.draft(None, (detail, detail) if detail else image.size)
            shrunk = round(full_width / image.width)
            return dataclasses.replace(frame_of(image), shrunk=shrunk)
    except UnidentifiedImageError as error:
        raise InputError(
            f"{path}: not a picture that can be read; save it as JPEG or PNG"
        ) from error
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{path}: too many pixels, as the limit is 250 million for a JPEG and"
            f" {2 * (Image.MAX_IMAGE_PIXELS or 0) / 1e6:.0f} million otherwise; scale it down"
        ) from error
    except Exception as error:  # Pillow's decoders raise all kinds
        raise InputError(f"{path}: damaged picture ({error}); copy or save it again") from error


def frame_of(image: Image.Image) -> Frame:
    """A Pillow image of any mode, with its orientation, and with transparent parts black."""
    image.load()  # first, because loading a TIFF applies its orientation and removes the tag
    axes = _EXIF_AXES.get(image.getexif().get(ExifTags.Base.Orientation))
    return Frame((_to_rgb(image),), "rgb", orientation=about_centre(axes) if axes else None)


def _to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_to_8_bits(image))
    elif image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def _identify(file: BinaryIO) -> Image.Image:
    try:
        return Image.open(file, formats=_FORMATS)
    except Image.DecompressionBombError:
        # Phones take 200 megapixels, and a JPEG is decoded at a fraction of its size.
        with suppress(UnidentifiedImageError):
            return _large_jpeg(file)
        raise
    except UnidentifiedImageError:
        import pillow_heif  # slow to load, so only when nothing else fits

        pillow_heif.register_heif_opener()
        return Image.open(file, formats=("HEIF",))


def _large_jpeg(file: BinaryIO) -> Image.Image:
    """Pillow has one limit for the whole program, so it is raised only while the header is read."""
    with _CHANGING_LIMIT:
        usual, Image.MAX_IMAGE_PIXELS = Image.MAX_IMAGE_PIXELS, _LARGEST_JPEG // 2
        try:
            return Image.open(file, formats=("JPEG",))
        finally:
            Image.MAX_IMAGE_PIXELS = usual


def _to_8_bits(image: Image.Image) -> Pixels:
    """Pillow's own conversion would clip deep grey pictures to white."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
    # 32-bit pictures do not state their white, so take the first usual one that holds them.
    whites = [65535] if image.mode.startswith("I;16") else [1, 255, 65535]
    peak = values.max()
    white = next((white for white in whites if peak <= 1.5 * white), peak)
    return np.asarray((values * (255 / white)).round().clip(max=255), np.uint8)
