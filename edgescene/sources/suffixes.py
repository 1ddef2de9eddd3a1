"""What the ending of a file's name says about it."""

from pathlib import Path

from edgescene.errors import InputError


def _dotted(names: str) -> frozenset[str]:
    return frozenset(f".{name}" for name in names.split())


IMAGES = _dotted("avif bmp gif heic heif hif jfif jp2 jpe jpeg jpg mpo pgm png ppm tif tiff webp")
VIDEOS = _dotted(
    "264 265 3g2 3gp asf avi dav divx dv f4v flv h264 h265 hevc m2t m2ts m2v m4v mjpeg mjpg mkv mod"
    " mov mp4 mpeg mpg mts mxf ogv qt rm rmvb tod ts vob vro webm wmv wtv y4m"
)
# Thumbnails, small copies and notes that a camera or an editor keeps beside the real file.
SIDE_FILES = _dotted("aae bup cop cot cpi dop ifo lrf lrv modd moff moi pp3 scr tbn thm xmp")
# Most raw files are TIFF inside, where Pillow would find only a thumbnail or the bare mosaic.
_UNSUPPORTED = {
    "camera raw": _dotted(
        "3fr arw cr2 cr3 crw dcr dng erf fff gpr iiq kdc mef mos mrw nef nrw orf pef raf rw2 rwl"
        " sr2 srf srw x3f"
    ),
    "raw video": _dotted("ari braw crm nev r3d"),
    "JPEG XL": _dotted("jxl"),
    "JPEG XR": _dotted("jxr wdp"),
    "Photoshop": _dotted("psb psd"),
    "GIMP": _dotted("xcf"),
    "OpenEXR": _dotted("exr"),
    "Radiance HDR": _dotted("hdr"),
    "Targa": _dotted("tga"),
    "SVG": _dotted("svg"),
}


def unsupported_format(path: Path) -> str | None:
    """Return the name of a file's format, if that is a picture or video format we do not read."""
    suffix = path.suffix.lower()
    return next((name for name, suffixes in _UNSUPPORTED.items() if suffix in suffixes), None)


def require_supported(path: Path) -> None:
    """Raise `InputError` for a format of pictures or videos which we do not read."""
    if name := unsupported_format(path):
        raise InputError(f"{path}: {name} is not supported; export it as JPEG, PNG or MP4")
