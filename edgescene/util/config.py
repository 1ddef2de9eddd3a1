"""Reading a TOML file into a dataclass, with errors that name the key and the right spelling.

msgspec checks and converts the values. It gets them one key at a time, because it passes over a
dataclass's unknown keys, and gives the place of an error only inside its message.
"""

import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import is_dataclass
from pathlib import Path
from types import UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin, get_type_hints

import msgspec

from edgescene.errors import SettingsError
from edgescene.util.suggest import nearest
from edgescene.util.text_files import read_text

Schema = TypeVar("Schema")
_EXPECTED = {
    bool: "true or false",
    int: "a whole number",
    float: "a number",
    str: "text in quotes",
    list[str]: "a list of texts in square brackets",
    tuple[float, ...]: "a list of numbers in square brackets",
}


def read_toml(path: str | os.PathLike[str], schema: type[Schema]) -> Schema:
    """Read a file into the dataclass `schema`, or raise `SettingsError`.

    A key may have `-` for `_`, and paths count from the file's folder.
    """
    with reading_toml(path := Path(path)) as table:
        return schema(**checked_fields(table, schema, path.parent))


@contextmanager
def reading_toml(path: Path) -> Iterator[dict[str, Any]]:
    """Yield a file's table. A `ValueError` in the block becomes a `SettingsError` for the file."""
    text = read_text(path).replace("\r\n", "\n").replace("\r", "\n")
    try:
        yield tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        advice = "text goes in straight quotes, and paths take forward slashes"
        if "\N{NO-BREAK SPACE}" in text:
            advice = f"type its no-break spaces again as ordinary ones; {advice}"
        raise SettingsError(f"{path}: {error}; {advice}") from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise SettingsError(f"{path}: {error}") from error


def checked_fields(
    table: dict[str, Any], schema: Any, folder: Path, key: str = ""
) -> dict[str, Any]:
    """Return the keys of the table called `key` as arguments for a dataclass."""
    kinds, values = get_type_hints(schema), {}
    for name, value in table.items():
        if (field := name.replace("-", "_")) not in kinds:
            place = f" under [{key}] (other keys go above it)" if key else ""
            raise ValueError(f"there is no key {name!r}{place}; {nearest(field, kinds)}")
        if field in values:
            raise ValueError(f"{name} is given twice; remove one")
        values[field] = _value(value, kinds[field], f"{key}.{name}".lstrip("."), folder)
    return values


def _value(value: Any, kind: Any, key: str, folder: Path) -> Any:
    if kind is object:
        return value
    if get_origin(kind) in (Union, UnionType):  # TOML has no None
        kind = get_args(kind)[0]
    if kind is Path:
        if any(character < " " for character in _value(value, str, key, folder)):
            raise ValueError(
                f"{key} has a backslash, which TOML reads as an escape; write / for it"
            )
        if not value:
            raise ValueError(f"{key} is empty; give it a path, or remove the line")
        return folder / os.path.expanduser(value)  # noqa: PTH111 (pathlib raises for ~nobody)
    if get_origin(kind) is dict or is_dataclass(kind):
        if not isinstance(value, dict):
            raise ValueError(f"{key} must be a table: write [{key}] on a line, and its keys below")
        if get_origin(kind) is dict:
            return {k: _value(v, get_args(kind)[1], f"{key}.{k}", folder) for k, v in value.items()}
        return kind(**checked_fields(value, kind, folder, key))
    if isinstance(value, list):  # corners may be written as pairs
        value = [part for item in value for part in (item if isinstance(item, list) else [item])]
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError as error:
        if get_origin(kind) is Literal:
            hint = nearest(str(value), get_args(kind))
            raise ValueError(f"{key} cannot be {value!r}; {hint}") from error
        raise ValueError(f"{key} must be {_EXPECTED.get(kind, kind)}, not {value!r}") from error
