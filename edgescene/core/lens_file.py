"""The entries of a lens file, in any of the forms in which programs write them."""

from contextlib import suppress
from pathlib import Path
from typing import Any

import cv2
import yaml

from edgescene.errors import SettingsError
from edgescene.util.text_files import read_text


def read_entries(path: Path) -> dict[str, Any]:
    """Read a YAML, JSON or XML lens file as dictionaries, lists and text."""
    text = read_text(path).lstrip()
    # OpenCV's YAML and JSON are dialects. It alone reads those, and it reads no others in full.
    is_opencv = text.startswith(("%YAML:", "<")) or (text[:1] == "{" and "opencv-matrix" in text)
    entries = None
    with suppress(cv2.error, SystemError, yaml.YAMLError, RecursionError, UnicodeError):
        if is_opencv:
            storage = cv2.FileStorage(text, cv2.FILE_STORAGE_READ | cv2.FILE_STORAGE_MEMORY)
            entries = _plain(storage.root())
        else:  # JSON is YAML but for its tabs. This loader builds no objects, whatever the tags.
            entries = next(yaml.load_all(text.expandtabs(), yaml.BaseLoader), None)
    if not isinstance(entries, dict):
        raise SettingsError(
            f"{path}: not YAML, JSON or XML that OpenCV can read; save it with cv2.FileStorage"
        )
    return entries


def numbers_in(entry: Any) -> list[float]:
    """Flatten a number, a matrix or nested lists. Raise `ValueError` for other text."""
    if isinstance(entry, dict):
        return numbers_in(entry.get("data", []))
    if isinstance(entry, list):
        return [number for item in entry for number in numbers_in(item)]
    return [float(entry)]


def _plain(node: cv2.FileNode) -> Any:
    if node.isMap():
        return {key: _plain(node.getNode(key)) for key in node.keys()}  # noqa: SIM118 (no dict)
    if node.isSeq():
        return [_plain(node.at(index)) for index in range(node.size())]
    return f"{node.real():.17g}" if node.isReal() or node.isInt() else node.string()
