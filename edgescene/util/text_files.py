"""The small text files that people write or save: recipes, settings, label tables, lenses."""

import json
from pathlib import Path

from edgescene.errors import SettingsError
from edgescene.util.files import open_file

_LARGEST = 64_000_000  # bytes: half a million rows of labels


def read_text(path: Path) -> str:
    """Read a file as UTF-8, or as UTF-16 or UTF-32 if its first bytes show that."""
    with open_file(path) as file:
        content = file.read(_LARGEST + 1)
    if len(content) > _LARGEST:
        raise SettingsError(f"{path}: larger than {_LARGEST // 10**6} MB; check the path")
    try:
        return content.decode(json.detect_encoding(content))  # UTF-8, or what its first bytes say
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise SettingsError(
            f"{path}, line {line}: not UTF-8 text; save it as UTF-8 (in a spreadsheet, CSV UTF-8)"
        ) from error
