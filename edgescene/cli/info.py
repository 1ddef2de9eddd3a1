"""edgescene info"""

import textwrap
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from edgescene import __version__
from edgescene.cli import options
from edgescene.features.session import RUNTIME_VERSION
from edgescene.model.model import load
from edgescene.outputs.text import for_terminal


class Format(StrEnum):
    table = "table"
    json = "json"


def info(
    file: Annotated[
        Path | None, typer.Argument(readable=False, help="The same as --model.")
    ] = None,
    model_file: options.ModelFile = None,
    format: Format = Format.table,
) -> None:
    """Describe a model: its labels, its accuracy and where it came from."""
    path = file or model_file
    manifest = load(path).manifest
    if format == Format.json:
        print(manifest.to_json())
        return
    size = manifest.preprocessing.size
    rows = {
        "model": f"{path or 'built-in'} (format {manifest.format_version})",
        "accuracy": str(manifest.accuracy),
        "network": manifest.network,
        "input": f"the whole frame at {size}x{size}; normalize: {manifest.normalize}",
        "classifier": manifest.classifier,
        "labels": str(len(manifest.labels)),
    }
    for setting in ("indoor", "outdoor", None):
        if labels := [each for each in manifest.labels if manifest.settings.get(each) == setting]:
            rows[f"  {setting or ''}"] = ", ".join(labels)
    rows["software"] = f"edgescene {__version__}, onnxruntime {RUNTIME_VERSION}"
    for name, value in rows.items():
        lines = textwrap.wrap(
            for_terminal(value), 86, break_long_words=False, break_on_hyphens=False
        )
        print(f"{name:12}" + f"\n{'':12}".join(lines))
