"""The options that `export` and `evaluate` share."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from edgescene.cli import options
from edgescene.cli.messages import wrong_usage

if TYPE_CHECKING:
    from edgescene.export.recipe import Recipe

RecipeFile = Annotated[
    Path | None, options.path_argument("[RECIPE.toml]", "Settings, which options override.")
]
Data = Annotated[
    Path | None,
    options.path(
        "FOLDER|CSV",
        "A subfolder or a video for each label, perhaps within train, valid and test; or a"
        " table of path, label, start and end.",
    ),
]
Features = Annotated[
    list[str] | None,
    typer.Option(
        metavar="NAME[+NAME]",
        help="builtin (the default), siglip, dinov2-small, places365-resnet18,"
        " places365-resnet50, timm/NAME, FILE.onnx, or a descriptor: gist, hmax, lbp,"
        " lbp-uniform, lbp-hf, plbp, centrist, object-bank, or sift, hog, surf, moment or"
        " scattering with -spm, -scspm, -llc or -fv. Give it again to join several.",
    ),
]
Kernel = Annotated[
    Literal["linear", "rbf", "hik"] | None,
    typer.Option(help="The SVM's. The default is linear, or what suits a descriptor."),
]
Copies = Annotated[
    int | None,
    typer.Option(
        metavar="N",
        help="Tilted and distorted copies of each picture. The default is 1 to 6 with a network.",
    ),
]
Seed = Annotated[int | None, typer.Option(metavar="N", help="For the copies and the folds.")]


def read_recipe(
    file: Path | None, features: list[str] | None, mount: tuple[Any, ...], **given: object
) -> "Recipe":
    """Return the file's recipe, or the default one, with the options that were given in its place.

    `mount` holds `--rotate`, `--flip`, `--region` and `--lens`.
    """
    from edgescene.export.recipe import Recipe  # OpenCV is slow to load

    if file and (file.is_dir() or file.suffix.lower() in (".csv", ".tsv", ".json")):
        wrong_usage(f"{file}: not a recipe; to learn from it, write --data before it")
    recipe, (rotate, flip, region, lens) = Recipe.read(file) if file else Recipe(), mount
    given["mount"] = options.mount(rotate, flip, region, lens, recipe.mount)
    return options.overridden(recipe, features=features and "+".join(features), **given)
