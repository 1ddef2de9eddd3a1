"""edgescene export"""

from pathlib import Path
from typing import Annotated

import typer

from edgescene.cli import options
from edgescene.cli.footer import Footer
from edgescene.errors import EdgesceneError
from edgescene.model.archive import BUILTIN
from edgescene.normalize.methods import DEFAULT_NORMALIZER
from edgescene.outputs.text import for_terminal


def export(
    data: Annotated[
        Path,
        typer.Option(metavar="FOLDER", readable=False, help="One subfolder of pictures per label."),
    ],
    output: Annotated[
        Path, typer.Option(metavar="FILE", readable=False, help="The model file to write.")
    ],
    normalize: options.Normalize = None,
    threads: options.Threads = 1,
) -> None:
    """Teach your own labels, and write them as one model file."""
    try:
        from edgescene.export.teach import teach
    except ModuleNotFoundError as error:
        raise EdgesceneError(
            f"export needs {error.name}, which is not installed; in edgescene's source folder, run"
            " `pip install '.[export]'`"
        ) from error

    options.protect_inputs(output, [BUILTIN])
    with Footer(delay=1) as footer:
        report = teach(data, output, normalize or DEFAULT_NORMALIZER, threads, footer.progress)

    print("pictures  correct  label")
    for label, count in report.pictures.items():
        print(f"{count:8}  {report.correct[label] / count:7.0%}  {for_terminal(label)}")
    print(f"\nAccuracy: {for_terminal(str(report.manifest.accuracy))}")
    print(
        f"Wrote {for_terminal(str(output))}, which matches the fitted model on the"
        f" {report.checked} pictures checked."
    )
    raise typer.Exit(bool(report.skipped))
