"""Whether a still picture is HDR, by the code points of ITU-T H.273 that video also has."""

import re

from PIL import Image

from edgescene.core.frame import Transfer, YuvCoding

TRANSFERS: dict[int, Transfer] = {16: "pq", 18: "hlg"}
_BT2020 = 9
# Each finds the primaries and the transfer function. Pillow reports those of neither format.
_IN_HEADER = {
    "AVIF": re.compile(rb"colrnclx\0(.)\0(.)", re.DOTALL),  # the first; a gain map's comes later
    "PNG": re.compile(rb"\0\0\0\x04cICP(.)(.)", re.DOTALL),
}
_IN_ICC_PROFILE = re.compile(rb"cicp\0\0\0\0(.)(.)", re.DOTALL)


def coding_of(image: Image.Image, header: bytes = b"") -> YuvCoding:
    """Return the transfer function and primaries of an image whose file begins with `header`."""
    in_header = _IN_HEADER.get(image.format or "")
    primaries = transfer = 0
    if found := _IN_ICC_PROFILE.search(image.info.get("icc_profile") or b"") or (
        in_header and in_header.search(header)
    ):
        primaries, transfer = found[1][0], found[2][0]
    elif nclx := image.info.get("nclx_profile"):  # from pillow-heif
        primaries, transfer = nclx["color_primaries"], nclx["transfer_characteristics"]
    if transfer not in TRANSFERS:
        return YuvCoding()
    return YuvCoding("bt2020" if primaries == _BT2020 else "bt709", True, TRANSFERS[transfer])
