"""The `info` command: describe a model."""

import json
import textwrap
from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.messages import wrong_usage
from edgescene.core.region import region_area, region_text
from edgescene.export.fixed_view.wording import found_region_text
from edgescene.features.session import RUNTIME_VERSION
from edgescene.model.archive import BUILTIN, Archive, read_archive
from edgescene.model.manifest import Manifest, NetworkEntry
from edgescene.model.model import Model, inspected_model
from edgescene.model.vocabulary import close_names, name_key
from edgescene.util.escape import for_terminal
from edgescene.version import __version__


def info(
    file: Annotated[Path | None, options.path_argument(None, "The same as --model.")] = None,
    model_file: options.ModelFile = None,
    format: options.TableOrJson = "table",
    names: Annotated[
        bool, typer.Option("--names", help="List the names that --labels takes.")
    ] = False,
    search: Annotated[
        str | None, typer.Option(metavar="TEXT", help="List only the names that are like this.")
    ] = None,
) -> None:
    """Describe a model: its labels, its accuracy and where it came from."""
    if file and model_file and file != model_file:
        wrong_usage("give the model once: as FILE or with --model")
    path = file or model_file
    if names or search is not None:
        _print_names(read_archive(path or BUILTIN), search, format)
        return
    model = inspected_model(path)
    manifest = model.manifest
    if format == "json":
        print(manifest.to_json())
        return
    rows = {
        "model": f"{path or 'built-in'} (format {manifest.format_version})",
        "accuracy": str(manifest.accuracy or "not measured"),
        **{
            f"network {number}": _network(entry, model)
            for number, entry in enumerate(manifest.networks, 1)
        },
        **({"descriptors": ", ".join(manifest.descriptors)} if manifest.descriptors else {}),
        **_camera(manifest),
        "normalize": manifest.normalize,
        "classifier": manifest.classifier,
        "labels": str(len(manifest.labels)),
    }
    for setting in ("indoor", "outdoor", None):
        if labels := [name for name in manifest.labels if manifest.settings.get(name) == setting]:
            rows[f"  {setting or ''}"] = ", ".join(labels)
    rows["software"] = f"edgescene {__version__}, onnxruntime {RUNTIME_VERSION}"
    for name, value in rows.items():
        lines = textwrap.wrap(
            for_terminal(value), 86, break_long_words=False, break_on_hyphens=False
        )
        print(f"{name:12}" + f"\n{'':12}".join(lines))


def _print_names(archive: Archive, search: str | None, format: options.TableOrJson) -> None:
    own = {label: archive.manifest.settings.get(label) for label in archive.manifest.labels}
    settings = archive.vocabulary.names.settings if archive.vocabulary else own
    found = sorted(name for name in settings if name_key(search or "") in name_key(name))
    found = found or close_names(search or "", settings)
    if format == "json":
        print(json.dumps({name: settings[name] for name in found}, indent=2, ensure_ascii=False))
        return
    for name in found:
        print(f"{settings[name] or '-':9}{for_terminal(name)}")


def _camera(manifest: Manifest) -> dict[str, str]:
    if (mount := manifest.mount) is None:
        return {}
    parts = {
        "fixed": manifest.fixed_view,
        f"rotate {mount.rotate:g}": mount.rotate,
        f"flip {mount.flip}": mount.flip,
        "needs its --lens": mount.has_lens,
    }
    rows = {"camera": ", ".join(part for part, applies in parts.items() if applies)}
    if region := mount.region:
        text = found_region_text(region, mount) if mount.region_last else region_text(region)
        rows["region"] = f"{text} ({region_area(region):.1%} of the picture)"
    return {name: text for name, text in rows.items() if text}


def _network(entry: NetworkEntry, model: Model) -> str:
    size = entry.preprocessing.size
    numbers = "int8" if model.runs_int8 and entry.has_int8 else "float32"
    purpose = "" if entry.gives_features else ", only to find which way is up"
    return f"{entry.name} at {size}x{size}, in {numbers} on this processor{purpose}: {entry.origin}"
