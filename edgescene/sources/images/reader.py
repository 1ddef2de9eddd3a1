"""The one loader of still pictures, for classifying and for teaching."""

import dataclasses
import io
import os
import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
from PIL import ExifTags, Image, UnidentifiedImageError

from edgescene.core.arrays import Pixels
from edgescene.core.frame import Frame, about_centre
from edgescene.errors import InputError
from edgescene.sources.hdr import coding_of
from edgescene.sources.images.jpeg import open_jpeg
from edgescene.sources.images.repair import JPEG_START, PNG_START, repairs
from edgescene.sources.suffixes import require_supported
from edgescene.util.files import open_file

# Pillow knows more, but some of those start other programs or claim video files.
_FORMATS = ("PNG", "BMP", "GIF", "PPM", "WEBP", "TIFF", "AVIF", "JPEG2000")
_LARGEST = 178_956_970  # pixels, as is Pillow's usual limit; a JPEG has its own
_HEADER = 2**16  # bytes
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
    """Say whether a file holds a picture, judged by content, since names lie."""
    try:
        with open_file(path) as file:
            if not file.read(len(PNG_START)).startswith((JPEG_START, PNG_START)):
                identify(file)
    except Image.DecompressionBombError:
        pass  # a picture all the same: read_image will refuse it
    except Exception:  # it is unreadable, or only begins as a picture does
        return False
    return True


def read_image(path: str | os.PathLike[str], detail: int | None = None) -> Frame:
    """Read a picture as a viewer would show it. Of an animation, the first frame.

    A JPEG is decoded at 1/2, 1/4 or 1/8 scale if its shorter side then still has `detail` pixels.

    Raises:
        InputError: if the file is missing, of another format, or lacks some of its pixels.
    """
    path = Path(path)
    with open_file(path) as file:
        require_supported(path)
        return decode_image(file, str(path), detail)


def decode_image(file: BinaryIO, name: str, detail: int | None = None) -> Frame:
    """Decode an open file as `read_image` does. Its errors start with `name`."""
    try:
        return _decoded(file, detail)
    except Image.DecompressionBombError as error:
        raise InputError(
            f"{name}: too many pixels, as the limit is 250 million for a JPEG and 179 million"
            " otherwise; scale it down"
        ) from error
    except Exception as error:  # Pillow's decoders raise all kinds
        if frame := _repaired(file, detail):
            return frame
        problem = f"damaged picture ({error}); copy or save it again"
        if isinstance(error, UnidentifiedImageError):
            problem = "not a picture that can be read; save it as JPEG or PNG"
        raise InputError(f"{name}: {problem}") from error


def frame_of(image: Image.Image, header: bytes = b"") -> Frame:
    """Convert a Pillow image of any mode, with its orientation, and with transparent parts black.

    `header`, the start of its file, tells whether an AVIF or PNG is HDR.
    """
    image.load()  # first, because loading a TIFF applies its orientation and removes the tag
    try:
        axes = _EXIF_AXES.get(image.getexif().get(ExifTags.Base.Orientation))
    except (SyntaxError, ValueError, struct.error):
        axes = None  # the EXIF block is garbage, so viewers too show the pixels as they are stored
    orientation = about_centre(axes) if axes else None
    return Frame((_to_rgb(image),), "rgb", 0.0, coding_of(image, header), orientation)


def _decoded(file: BinaryIO, detail: int | None) -> Frame:
    header = file.read(_HEADER)
    if header.startswith(JPEG_START):
        image, shrunk = open_jpeg(header + file.read(), detail)
    else:
        image = identify(file)
        full_width = image.width
        image.draft(None, (detail, detail) if detail else image.size)  # a HEIF's own small copy
        shrunk = round(full_width / image.width)
    return dataclasses.replace(frame_of(image, header), shrunk=shrunk)


def _repaired(file: BinaryIO, detail: int | None) -> Frame | None:
    """The picture, if the fault lies outside its pixels."""
    file.seek(0)
    if not (start := file.read(len(PNG_START))).startswith((JPEG_START, PNG_START)):
        return None
    try:
        first, *others = (
            _decoded(io.BytesIO(data), detail) for data in repairs(start + file.read())
        )
    except Exception:  # the caller reports the fault of the file itself
        return None
    return first if all(np.array_equal(first.planes, other.planes) for other in others) else None


def _to_rgb(image: Image.Image) -> Pixels:
    if image.mode.startswith(("I", "F")):
        image = Image.fromarray(_to_8_bits(image))
    elif image.has_transparency_data:
        backdrop = Image.new("RGBA", image.size, "black")
        image = Image.alpha_composite(backdrop, image.convert("RGBA"))
    return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))


def identify(file: BinaryIO) -> Image.Image:
    """Open anything but a JPEG. HEIF is not registered with Pillow, whose list is the host's."""
    try:
        image = Image.open(file, formats=_FORMATS)
    except UnidentifiedImageError:
        file.seek(0)
        if (start := file.read(16))[4:8] != b"ftyp":
            raise
        import pillow_heif  # slow to load, so only when nothing else fits

        if not pillow_heif.is_supported(start):
            raise
        file.seek(0)
        image = pillow_heif.HeifImageFile(file)  # type: ignore[no-untyped-call]
    if image.width * image.height > _LARGEST:
        raise Image.DecompressionBombError
    return image


def _to_8_bits(image: Image.Image) -> Pixels:
    """Pillow's own conversion would clip deep grey pictures to white."""
    values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
    # 32-bit pictures do not state their white, so take the first usual one that holds them.
    whites = [65535] if image.mode.startswith("I;16") else [1, 255, 65535]
    peak = values.max()
    white = next((white for white in whites if peak <= 1.5 * white), peak)
    return np.asarray((values * (255 / white)).round().clip(max=255), np.uint8)
