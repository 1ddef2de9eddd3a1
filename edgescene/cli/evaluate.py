"""edgescene evaluate"""

import json
from contextlib import ExitStack
from pathlib import Path
from typing import Annotated, Any

import typer

from edgescene.atomic import replacing
from edgescene.cli import options, teaching
from edgescene.cli.footer import Footer
from edgescene.cli.messages import wrong_usage
from edgescene.errors import needing_extra
from edgescene.outputs.text import for_terminal


def evaluate(
    recipe_file: teaching.RecipeFile = None,
    data: teaching.Data = None,
    model_file: Annotated[
        Path | None,
        typer.Option(
            "--model",
            metavar="FILE",
            readable=False,
            help="Score this model, or `builtin`, as it is.",
        ),
    ] = None,
    features: teaching.Features = None,
    kernel: teaching.Kernel = None,
    distort: Annotated[
        str | None,
        typer.Option(
            metavar="KIND", help="affine, projective, crop, noise, roll, centre, dim, blur or jpeg."
        ),
    ] = None,
    format: options.TableOrJson = options.TableOrJson.table,
    report: Annotated[
        Path | None, typer.Option(metavar="FILE.html", readable=False, help="Also write a report.")
    ] = None,
    normalize: options.Normalize = None,
    copies: teaching.Copies = None,
    seed: teaching.Seed = None,
    threads: teaching.Threads = None,
    rotate: options.Rotate = None,
    flip: options.Flip = None,
    region: options.Region = None,
    lens: options.Lens = None,
) -> None:
    """Measure a model on labelled pictures, or cross-validate what `export` would make of them."""
    with needing_extra("evaluate", "export"):
        from edgescene.evaluate.distortions import distortion
        from edgescene.evaluate.evaluation import evaluate_model, evaluate_recipe
        from edgescene.export.recipe import Recipe

        if report:
            from edgescene.evaluate.report import html_report  # matplotlib is slow to load

    if model_file and (features or kernel or copies is not None):
        wrong_usage("--model is scored as it is, so it takes no --features, --kernel or --copies")
    distort = None if distort == "none" else distort
    distortion(distort)  # so that a wrong name is reported before the work
    recipe = Recipe.read(recipe_file) if recipe_file else Recipe()
    recipe = options.overridden(
        recipe, data=data, features=features, kernel=kernel, normalize=normalize, copies=copies,
        seed=seed, mount=options.mount(rotate, flip, region, lens, recipe.mount),
    )  # fmt: skip
    if recipe.data is None:
        wrong_usage("there is nothing to evaluate on; give --data FOLDER")
    if report:
        options.protect_inputs(report, [*filter(None, [recipe_file, model_file]), *recipe.inputs])

    with ExitStack() as stack:
        draft = report and stack.enter_context(replacing(report))
        progress = stack.enter_context(Footer(delay=1)).progress
        if model_file:
            path = None if model_file == Path("builtin") else model_file
            result = evaluate_model(
                path, recipe.data, distort, normalize, recipe.mount, threads, progress, recipe.seed
            )
        else:
            (result,) = evaluate_recipe(recipe, [distort], threads, progress)
        if draft:
            draft.write_text(html_report(result), "utf-8", "backslashreplace")
    if format == options.TableOrJson.json:
        print(json.dumps(result.summary(), ensure_ascii=False))
    else:
        _print(result.summary())
    raise typer.Exit(bool(result.skipped))


def _print(summary: dict[str, Any]) -> None:
    from edgescene.evaluate.wording import headline, overall_rows, percent

    print("pictures  precision   recall        F      AUC  label")
    for label, row in summary["by_label"].items():
        cells = "".join(
            f"{percent(row[name]):>9}" for name in ("precision", "recall", "f_measure", "auc")
        )
        print(f"{row['pictures']:8}  {cells}  {for_terminal(label)}")
    print(f"\n{for_terminal(headline(summary))}")
    for name, value in overall_rows(summary).items():
        print(f"  {name:32}{value}")
