"""Pictures as bytes, for reports and the preview."""

import io

from PIL import Image

from edgescene.core.arrays import Pixels


def encode_jpeg(pixels: Pixels, quality: int = 80) -> bytes:
    """Return RGB pixels as the content of a JPEG file."""
    with io.BytesIO() as file:
        Image.fromarray(pixels).save(file, "JPEG", quality=quality)
        return file.getvalue()
