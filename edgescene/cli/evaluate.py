"""The `evaluate` command: measure a model or a recipe on labelled pictures."""

import json
import logging
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from edgescene.cli import options, teaching
from edgescene.cli.footer import Footer
from edgescene.cli.messages import print_error, wrong_usage
from edgescene.errors import needing_extra
from edgescene.overwrite import REPORT, Guard
from edgescene.sources.discovery import PassedOver
from edgescene.util.atomic import replacing
from edgescene.util.escape import for_terminal
from edgescene.util.messages import recorded_messages

if TYPE_CHECKING:
    from edgescene.evaluate.result import Evaluation


def evaluate(
    recipe_file: teaching.RecipeFile = None,
    data: teaching.Data = None,
    model_file: Annotated[
        Path | None, options.path("FILE", "Score this model, or `builtin`, as it is.", "--model")
    ] = None,
    features: teaching.Features = None,
    kernel: teaching.Kernel = None,
    distort: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND",
            help="affine, projective, crop, noise, roll, centre, dim, blur, jpeg or none. Give it"
            " again for a result with each.",
        ),
    ] = None,
    severity: Annotated[
        float | None,
        typer.Option(metavar="S", help="Of --distort, from 0 to 1. The default is 1."),
    ] = None,
    noise: Annotated[
        float | None,
        typer.Option(metavar="SIGMA", help="Add Gaussian noise, as a share of full scale."),
    ] = None,
    distort_training: Annotated[
        bool, typer.Option("--distort-training", help="Also distort the pictures that are taught.")
    ] = False,
    format: options.TableOrJson = "table",
    report: Annotated[Path | None, options.path("FILE.html", "Also write a report.")] = None,
    normalize: options.Normalize = None,
    copies: teaching.Copies = None,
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
    """Measure a model on labelled pictures, or cross-validate what `export` would make of them."""
    with needing_extra("evaluate", "export"):
        from edgescene.evaluate.distortions import Distortion
        from edgescene.evaluate.evaluation import evaluate_model, evaluate_recipe
        from edgescene.evaluate.report import html_report

    if model_file and (features or kernel or copies is not None or distort_training):
        wrong_usage(
            "--model is scored as it is, so it takes no --features, --kernel, --copies or"
            " --distort-training"
        )
    kinds = [None if kind == "none" else kind for kind in dict.fromkeys(distort or ["none"])]
    if severity is not None and set(kinds) <= {None, "centre"}:
        wrong_usage("--severity has no effect without a --distort other than none and centre")
    severity = 1 if severity is None else severity
    try:
        distortions = [Distortion(kind, severity, noise) for kind in kinds]
    except ValueError as error:
        wrong_usage(str(error))
    is_distorted = any(distortion.transform for distortion in distortions)
    if distort_training and not is_distorted:
        wrong_usage("--distort-training has no effect without --distort or --noise")
    recipe = teaching.read_recipe(
        recipe_file, features, (rotate, flip, region, lens), data=data, kernel=kernel,
        copies=copies, normalize=normalize, seed=seed, video_fps=video_fps, track=track,
    )  # fmt: skip
    if model_file:
        keys = ["features", "kernel", "c", "copies", "unknown", "int8", "onnx"]
        keys += ["normalize"] * (normalize is None) + ["seed"] * (not is_distorted)
        if unused := recipe.changed(*keys):
            print_error(f"--model is scored as it is, so these are not used: {', '.join(unused)}")
    if overwrite and not report:
        print_error("--overwrite has no effect without --report")
    if report:
        inputs = [*filter(None, [recipe_file, model_file]), *recipe.inputs]
        Guard(inputs, overwrite).check(report, REPORT)
        if report.suffix.lower() not in ("", ".html", ".htm"):
            wrong_usage(f"{report}: a report is HTML; end the name in .html, or use --format json")

    with ExitStack() as stack:
        draft = report and stack.enter_context(replacing(report))
        progress = stack.enter_context(Footer(delay=1)).progress
        messages = stack.enter_context(recorded_messages(logging.INFO))
        if model_file:
            path = None if model_file == Path("builtin") else model_file
            results = evaluate_model(
                path, recipe, kinds, normalize, threads, progress, severity=severity, noise=noise
            )
        else:
            results = evaluate_recipe(
                recipe, kinds, threads, progress,
                severity=severity, noise=noise, distort_training=distort_training,
            )  # fmt: skip
        if draft:
            notes = [record.getMessage() for record in filter(_tells_of_a_loss, messages)]
            draft.write_text(html_report(*results, notes=notes), "utf-8", "backslashreplace")
    for result in results:
        if format == "json":
            print(json.dumps(result.summary(), ensure_ascii=False))
        else:
            print("" if result is results[0] else "\n", end="")
            _print(result)
    raise typer.Exit(bool(results[0].skipped))


def _tells_of_a_loss(record: logging.LogRecord) -> bool:
    return record.levelno >= logging.WARNING or isinstance(record.args, PassedOver)


def _print(result: "Evaluation") -> None:
    from edgescene.evaluate.wording import LEADING_PAIRS, advice, headline, overall_rows, percent

    summary = result.summary()
    print(for_terminal(headline(result)))
    for name, value in overall_rows(summary).items():
        print(f"  {name:32}{for_terminal(value)}")
    print("\npictures      right   unknown precision    recall         F       AUC  label")
    columns = "reported_accuracy", "rejected", "precision", "recall", "f_measure", "auc"
    for label, row in summary["by_label"].items():
        cells = "".join(f"{percent(row[name]):>10}" for name in columns)
        print(f"{row['pictures']:8} {cells}  {for_terminal(label)}")
    for number, pair in enumerate(result.confusions()[:LEADING_PAIRS]):
        print("" if number else "\nMost confused\n", end="")
        names = for_terminal(f"{pair.label} as {pair.answer}")
        print(f"  {names}, {len(pair.mistakes)} of {pair.pictures}\n    {advice(pair, summary)}")
