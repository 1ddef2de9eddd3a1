"""The `export` command: teach labels, and write a model file."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgescene.cli import options, teaching
from edgescene.cli.footer import Footer
from edgescene.cli.messages import wrong_usage
from edgescene.errors import needing_extra
from edgescene.util.escape import for_terminal

if TYPE_CHECKING:
    from edgescene.export.quantize.compare import Int8Trial
    from edgescene.export.teach import Report


def export(
    recipe_file: teaching.RecipeFile = None,
    data: teaching.Data = None,
    output: Annotated[Path | None, options.path("FILE", "The model file to write.")] = None,
    labels: Annotated[
        list[str] | None,
        typer.Option(
            metavar="A,B,C",
            help="Labels that need no pictures: any phrases, and `builtin` for the built-in ones."
            " If --data is unsorted footage, SigLIP sorts it by them.",
        ),
    ] = None,
    features: teaching.Features = None,
    kernel: teaching.Kernel = None,
    normalize: options.Normalize = None,
    copies: teaching.Copies = None,
    unknown: Annotated[
        bool | None,
        typer.Option("--unknown/--no-unknown", help="Call untaught scenes unknown, as by default."),
    ] = None,
    int8: Annotated[
        bool | None,
        typer.Option("--int8/--no-int8", help="Add 8-bit networks, for a Pi and newer PCs."),
    ] = None,
    seed: teaching.Seed = None,
    threads: options.Threads = None,
    video_fps: options.VideoFps = None,
    track: options.Track = None,
    overwrite: options.Overwrite = False,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Teach your own labels, and write them as one model file."""
    with needing_extra("export", "export"):
        from edgescene.export.teach import teach

    recipe = teaching.read_recipe(
        recipe_file, features, (rotate, flip, region, lens), data=data, output=output,
        kernel=kernel, normalize=normalize, copies=copies, unknown=unknown, int8=int8, seed=seed,
        video_fps=video_fps, track=track, labels=options.label_choice(labels).labels,
    )  # fmt: skip
    if int8 is False and "siglip" in recipe.names:
        wrong_usage("siglip comes only in 8 bits; leave out --no-int8")
    with Footer(delay=1) as footer:
        report = teach(recipe, threads, footer.progress, overwrite)
    _print(report, for_terminal(str(recipe.output)))
    raise typer.Exit(bool(report.skipped))


def _print(report: "Report", output: str) -> None:
    if not report.pictures:
        print(f"Wrote {output}, with {len(report.manifest.labels)} labels that need no pictures.")
        return
    print(f"pictures  {'agreed' if report.contact_sheet else 'correct':>7}  label")
    for label, count in report.pictures.items():
        correct = f"{report.recall[label]:.0%}" if label in report.recall else "-"
        print(f"{count:8}  {correct:>7}  {for_terminal(label)}")
    if named := len(report.manifest.labels) - len(report.pictures):
        print(f"{'-':>8}  {'-':>7}  and {named} by name")
    print(f"\nAccuracy: {for_terminal(str(report.manifest.accuracy or 'not measured'))}")
    if sheet := report.contact_sheet:
        print(f"The pictures are model-labelled. Check them in {for_terminal(str(sheet))}.")
    if report.int8:
        _print_trial(report.int8)
    checked = f", which matches the fitted model on the {report.checked} pictures checked"
    print(f"Wrote {output}{checked if report.checked else ''}.")


def _print_trial(trial: "Int8Trial") -> None:
    names = "float32", "int8"
    for name, accuracy, time in zip(names, trial.accuracy, trial.milliseconds, strict=True):
        print(f"  {name:8}{accuracy:7.1%}{time:8.1f} ms a frame on this processor")
    if trial.is_kept:
        print("  Both are kept, and int8 runs on ARM, and on x86-64 with VNNI.")
    else:
        print("  int8 is left out, as it loses more than one point.")
