"""The settings file. Its keys describe one watch, or are the defaults of each `[[watch]]`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from edgescene.cli.settings import ListedSettings, Settings
from edgescene.errors import SettingsError
from edgescene.util.config import checked_fields, reading_toml
from edgescene.util.escape import for_file_name, is_plain
from edgescene.util.suggest import nearest

WatchName = Annotated[
    str | None, typer.Option("--watch", metavar="NAME", help="Only this one of the file's watches.")
]
_SOURCE_KEYS = ("camera", "source", "sample")
_FOLDER_KEYS = ("snapshots", "teach")
_SERVICE_KEYS = (
    *("format", "every_frame", "duration", "mqtt", "mqtt_ca"),
    *("preview", "preview_address", "preview_token"),
)


def read_watches(
    file: Path | None,
    camera: bool = False,
    source: str | None = None,
    sample: bool = False,
    name: str | None = None,
) -> list[Settings]:
    """Return the settings of each watch, or of the one with that name.

    A source that is given replaces the file's.
    """
    watches = _read(file) if file else [Settings()]
    if name is not None:
        names = [each.watch_name for each in watches if each.watch_name]
        if name not in names:
            hint = nearest(name, names) if names else "give --settings a file that lists some"
            raise SettingsError(f"there is no watch {name!r}; {hint}")
        watches = [watches[names.index(name)]]
    if camera or source or sample:
        given = {"camera": bool(camera), "source": source, "sample": bool(sample)}
        return [replace(each, **given) for each in watches]  # type: ignore[arg-type]
    return watches


def read_settings(
    file: Path | None,
    camera: bool = False,
    source: str | None = None,
    sample: bool = False,
    name: str | None = None,
) -> Settings:
    """Do the same for a command that takes one watch."""
    watches = read_watches(file, camera, source, sample, name)
    if len(watches) > 1:
        names = ", ".join(str(each.watch_name) for each in watches)
        raise SettingsError(f"{file}: lists several watches; give --watch and one of {names}")
    return watches[0]


def _read(file: Path) -> list[Settings]:
    with reading_toml(file) as table:
        listed = table.pop("watch", None)
        common = _fields(table, file.parent)
        if listed is None:
            return [Settings(**common)]
        if not (listed and isinstance(listed, list) and all(type(it) is dict for it in listed)):
            raise ValueError("write [[watch]] on a line above the keys of each watch")
        watches: list[Settings] = []
        for number, own in enumerate(listed, 1):
            try:
                watches.append(_listed(own, table.get("mount", {}), common, file.parent))
            except ValueError as error:
                raise ValueError(f"watch {own.get('name') or number}: {error}") from error
        return watches


def _fields(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    if isinstance(labels := table.get("labels"), str):  # as the option takes them
        from edgescene.model.label_choice import listed_labels  # ONNX Runtime is slow to load

        table = table | {"labels": listed_labels(labels)}
    fields = checked_fields(table, Settings, folder)
    if (source := fields.get("source")) and os.path.exists(folder / source):
        fields["source"] = str(folder / source)
    return fields


def _listed(
    table: dict[str, Any], mount: dict[str, Any], common: dict[str, Any], folder: Path
) -> Settings:
    table = table.copy()
    if isinstance(own_mount := table.get("mount", {}), dict):
        region = {"region": table.pop("region")} if "region" in table else {}
        table["mount"] = mount | own_mount | region
    own, common = _fields(table, folder), common.copy()
    if not ((name := own.get("name", "")).strip() and is_plain(name)):
        raise ValueError('it needs a name, such as name = "Garage door"')
    for key in own.keys() & _SERVICE_KEYS:
        raise ValueError(f"{key.replace('_', '-')} is for all watches; move it above the first")
    if any(map(own.get, _SOURCE_KEYS)):
        common = {key: value for key, value in common.items() if key not in _SOURCE_KEYS}
    for key in common.keys() & _FOLDER_KEYS:
        common[key] /= for_file_name(name)
    return ListedSettings(**common | own)
