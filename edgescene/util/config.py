"""A TOML file as a dataclass, with a helpful word for each slip."""

import dataclasses
import os
import tomllib
import types
import typing
from pathlib import Path
from typing import Any, Literal, TypeVar

from edgescene.errors import SettingsError
from edgescene.util.suggest import nearest
from edgescene.util.text_files import read_text

Record = TypeVar("Record")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text in quotes"}


def read_toml(path: str | os.PathLike[str], record: type[Record]) -> Record:
    """Read a file into the dataclass `record`. Paths in it count from its folder."""
    path = Path(path)
    try:
        table = tomllib.loads(read_text(path).replace("\r\n", "\n").replace("\r", "\n"))
        result: Record = _converted(table, record, "", path.parent)
    except tomllib.TOMLDecodeError as error:
        raise SettingsError(
            f"{path}: {error}; text goes in straight quotes, and paths take forward slashes"
        ) from error
    except (ValueError, OverflowError, RecursionError) as error:
        raise SettingsError(f"{path}: {error}") from error
    return result


def _converted(value: Any, kind: Any, key: str, folder: Path) -> Any:
    origin, arguments = typing.get_origin(kind), typing.get_args(kind)
    if origin in (types.UnionType, typing.Union):  # TOML has no None
        return _converted(value, arguments[0], key, folder)
    if dataclasses.is_dataclass(kind) or origin is dict:
        if not isinstance(value, dict):
            raise ValueError(f"{key} must be a table: write [{key}] on a line, and its keys below")
        if origin is dict:
            return {k: _converted(v, arguments[1], f"{key}.{k}", folder) for k, v in value.items()}
        return _record(value, kind, key, folder)
    if origin is tuple:
        if not isinstance(value, list):
            raise ValueError(f"{key} must be a list in square brackets, not {value!r}")
        flat = [each for item in value for each in (item if isinstance(item, list) else [item])]
        return tuple(_converted(each, arguments[0], key, folder) for each in flat)
    if origin is Literal:
        if value not in arguments:
            raise ValueError(f"{key} cannot be {value!r}; {nearest(str(value), arguments)}")
        return value
    if kind is Path:
        text = _converted(value, str, key, folder)
        if any(character < " " for character in text):
            raise ValueError(
                f"{key} has a backslash, which TOML reads as an escape; write / for it"
            )
        return folder / os.path.expanduser(text)  # noqa: PTH111 (pathlib raises for ~nobody)
    if type(value) is not kind and (type(value), kind) != (int, float):
        raise ValueError(f"{key} must be {_KINDS[kind]}, not {value!r}")
    return kind(value)


def _record(table: dict[str, Any], record: Any, key: str, folder: Path) -> Any:
    kinds, values = typing.get_type_hints(record), {}
    for name, value in table.items():
        field = name.replace("-", "_")
        if field not in kinds:
            place = f" under [{key}] (other keys go above it)" if key else ""
            raise ValueError(f"there is no key {name!r}{place}; {nearest(field, kinds)}")
        if field in values:
            raise ValueError(f"{name} is given twice; remove one")
        values[field] = _converted(value, kinds[field], f"{key}.{name}".lstrip("."), folder)
    return record(**values)
