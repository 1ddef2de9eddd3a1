"""What is particular to Label Studio's exports: its addresses of files, and its JSON."""

import json
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import parse_qs, unquote, urlsplit

_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-")  # which it puts before the name of an uploaded file


def originals_in(folder: Path) -> dict[str, str]:
    """Map the name that each file gets on upload, as `a_2.jpg` for `a (2).jpg`, to its path."""
    return {
        re.sub(r"[^-\w.]", "", file.name.replace(" ", "_")): str(file.relative_to(folder))
        for file in [*folder.glob("images/*"), *folder.glob("*")]
    }


def local_names(address: str, originals: dict[str, str]) -> list[str]:
    """List likely paths for an address like `/data/upload/1/0a1b2c3d-hall.jpg`, best first."""
    parts = urlsplit(address)
    if parts.path.endswith("/local-files/"):
        path = PurePosixPath(parse_qs(parts.query).get("d", [""])[0])
    else:
        path = PurePosixPath(unquote(parts.path).removeprefix("/data/").lstrip("/"))
    tails = ["/".join(path.parts[at:]) for at in range(len(path.parts))]
    names = dict.fromkeys([path.name, _UPLOAD_PREFIX.sub("", path.name)])
    beside = [f"{folder}{name}" for name in names for folder in ("", "images/")]
    renamed = [originals[name] for name in names if name in originals]
    return [str(path), f"media/{path}", *tails[1:], *beside, *renamed]


def json_rows(text: str) -> list[list[str]]:
    """Turn its JSON or JSON-MIN export into the headings and rows of its CSV export.

    Raises:
        ValueError: if it is any other JSON.
    """
    try:
        records = [record for task in json.loads(text) for record in _records(task)]
    except (AttributeError, KeyError, RecursionError, TypeError, ValueError) as error:
        raise ValueError(
            "not Label Studio's JSON export; give that, or a CSV of path and label"
        ) from error
    headings = list(dict.fromkeys(name for record in records for name in record))
    return [headings, *([_cell(record.get(name)) for name in headings] for record in records)]


def _records(task: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """One for each annotation, and one with no label for a task that has none."""
    marks = {"annotation_id": None, "annotator": None}
    if "annotations" not in task:
        yield {**marks, **task}
        return
    results = [each["result"] for each in task["annotations"] if not each.get("was_cancelled")]
    for result in results or [[]]:
        answers: dict[str, list[Any]] = {}
        for each in result:
            value = each["value"]
            answers.setdefault(each["from_name"], []).extend(value.get("choices", [value]))
        single = {name: each[0] if len(each) == 1 else each for name, each in answers.items()}
        yield {**marks, **task["data"], **single}


def _cell(value: object) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
