"""The figures of docs/measurements/normalizers.md: the papers' measures, time and accuracy."""

import functools
import shutil
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import cv2
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

import edgescene
from benchmarks import peer
from benchmarks.normalization_metrics import agreement, best_match, in_grey, separability
from benchmarks.timing import interleaved, report
from edgescene import Frame
from edgescene.core.homography import SYMMETRIES, full_frame_view, homography_from_corners
from edgescene.evaluate import distortions
from edgescene.evaluate.evaluation import evaluate_recipe
from edgescene.export.recipe import Recipe
from edgescene.normalize.methods import NORMALIZERS
from edgescene.normalize.published.projective import projective_views
from edgescene.normalize.resample import rendered, resample_each
from edgescene.sources.images.reader import read_image
from edgescene.sources.live.demo import PHOTOGRAPH
from edgescene.sources.video.reader import Video

_IMAGES = Path(__file__).parents[1] / "docs/images"
_SETS = ("scene15", "mnist", "coil100", "orl")
_AFFINE = (
    "xsr-reiss",
    "xys-rothe",
    "xys-zhang",
    "xys-dong",
    "rsr-pei",
    "affine-icip",
    "affine",
    "outline",
)
_PROJECTIVE = (
    "xys-rothe",
    "xys-dong",
    "tilt",
    "affine",
    "projective-search",
    "projective",
    "outline",
)
_COUNT = 90


def _pictures(folder: Path, count: int, together: int = 1) -> tuple[list[np.ndarray], list[str]]:
    """Spread over the set, in runs of `together` from one label."""
    files = sorted(folder.glob("*/*"))
    starts = np.unique(np.linspace(0, len(files) // together - 1, count // together).astype(int))
    chosen = [files[start * together + each] for start in starts for each in range(together)]
    return [read_image(each).planes[0] for each in chosen], [each.parent.name for each in chosen]


def _candidates(method: str) -> Callable[[Frame], np.ndarray]:
    """With the mirror images and turns that a method finds but does not classify."""

    def views(frame: Frame) -> np.ndarray:
        found = NORMALIZERS[method](frame).views
        return found[0] @ SYMMETRIES if method in ("affine", "outline") else found

    return views


def _measured(views: Callable, pictures: list[np.ndarray], distort: Callable) -> np.ndarray:
    """The mean PSNR, Ns and NA."""
    rows = []
    for seed, picture in enumerate(pictures):
        plain, bent = map(
            Frame.from_rgb, (picture, distort(picture, np.random.default_rng(seed)).pixels)
        )
        reference = in_grey(plain, views(plain)[:1])[0]
        rows.append(agreement(reference, best_match(reference, in_grey(bent, views(bent)))))
    return np.mean(rows, axis=0)


def measures(data: Path) -> None:
    """Print how well each normalizer undoes distortions, by the papers' measures."""
    for kind, methods, sets in (("affine", _AFFINE, _SETS), ("projective", _PROJECTIVE, _SETS)):
        print(f"\n{kind}: PSNR, Ns, NA on {', '.join(sets)}")
        samples = [_pictures(data / name, _COUNT)[0] for name in sets]
        for method in methods:
            step = 5 if method == "tilt" else 1
            rows = [
                _measured(_candidates(method), each[::step], distortions.DISTORTIONS[kind])
                for each in samples
            ]
            print(
                f"{method:20}",
                " | ".join(f"{a:.1f} / {100 * b:.0f} / {100 * c:.0f}" for a, b, c in rows),
                flush=True,
            )

    print("\nClass separability: original, distorted, normalized")
    for name in _SETS:
        pictures, labels = _pictures(data / name, 400, 2)
        random, stages = np.random.default_rng(0), [[], [], []]
        for picture in pictures:
            plain, bent = (
                Frame.from_rgb(picture),
                Frame.from_rgb(distortions.affine(picture, random).pixels),
            )
            stages[0].append(in_grey(plain, full_frame_view(plain)[None])[0])
            stages[1].append(in_grey(bent, full_frame_view(bent)[None])[0])
            stages[2].append(best_match(stages[0][-1], in_grey(bent, _candidates("affine")(bent))))
        print(f"{name:20}", *(f"{separability(np.array(each), labels):.3f}" for each in stages))


def curves(data: Path) -> None:
    """The thesis's Figures 4.12 and 5.12, and a picture of what the methods do."""
    pictures, figure = _pictures(data / "scene15", 20)[0], Figure((10, 3.3), layout="constrained")
    cropped, noisy, iterated = figure.subplots(1, 3)
    rates = [0, 0.1, 0.2, 0.4, 0.6, 0.9]
    for axes, distort, title in (
        (cropped, distortions.crop, "Share cropped"),
        (noisy, distortions.noise, "Deviation of the noise"),
    ):
        for method in (each for each in _AFFINE if each != "affine-icip"):
            changes = [
                lambda picture, random, f=distort, rate=rate: f(picture, random, rate)
                for rate in rates
            ]
            psnr = [_measured(_candidates(method), pictures, each)[0] for each in changes]
            axes.plot(
                rates, psnr, label=method, linewidth=2 if method in ("affine", "outline") else 1
            )
        axes.set(xlabel=title, ylabel="PSNR, dB")
    cropped.legend(frameon=False, fontsize="small")
    for name, search in (("projective-search", True), ("projective", False)):
        ways = [
            functools.partial(projective_views, search=search, iterations=each) for each in range(6)
        ]
        iterated.plot(
            [100 * _measured(each, pictures, distortions.projective)[1] for each in ways],
            label=name,
        )
    iterated.set(xlabel="Iterations of stage 2", ylabel="Ns, %")
    iterated.legend(frameon=False, fontsize="small")
    figure.savefig(_IMAGES / "normalization-curves.png", dpi=90)

    figure, model = Figure((9, 4.9), layout="constrained"), edgescene.load()
    photograph = np.asarray(Image.open(PHOTOGRAPH))
    for row, kind, seed in zip(
        figure.subplots(3, 6), ("affine", "projective", "noise"), (5, 1, 11), strict=True
    ):
        frame = Frame.from_rgb(
            distortions.DISTORTIONS[kind](photograph, np.random.default_rng(seed)).pixels
        )
        views = {f"input: {kind}": full_frame_view(frame)}
        views |= {
            each: NORMALIZERS[each](frame).views[0]
            for each in ("rsr-pei", "affine", "projective-search", "projective")
        }
        views["auto"] = model.classify(frame).views[-1]
        for axes, (title, view) in zip(row, views.items(), strict=True):
            axes.imshow(rendered(frame, view, 160, 160))
            axes.set_title(title, fontsize=10)
            axes.axis("off")
    figure.savefig(_IMAGES / "normalization.jpg", dpi=100, pil_kwargs={"quality": 80})


def speed(rgb: np.ndarray, data: Path) -> None:
    """Time each normalizer, and what `auto` adds to classifying."""
    view = homography_from_corners([(90, 40), (600, 10), (560, 460), (20, 400)]) @ np.diag(
        [1 / 640, 1 / 480, 1]
    )
    frame, out = (
        Frame.from_rgb(cv2.warpPerspective(rgb, view, (640, 480))),
        np.empty((3, 160, 160), np.float32),
    )
    rival = peer.Peer(peer.stock_graph())
    contenders = {"the peer's whole frame": lambda: rival.classify(rgb)} | {
        name: lambda method=method: list(resample_each(frame, method(frame).views, out))
        for name, method in NORMALIZERS.items()
    }
    report(
        "Each method with its warps, 640x480 on a surround",
        interleaved(contenders, 15),
        "the peer's whole frame",
    )

    auto, none = edgescene.load(), edgescene.load(normalize="none")
    photographs = [
        Frame.from_rgb(cv2.resize(each, (640, 480))) for each in _pictures(data / "places", 600)[0]
    ]
    groups = {"Places photographs": photographs}
    for name in ("night_lights_portrait.mp4", "snow_tree_portrait.mp4"):
        with Video(data / "video" / name) as video:
            groups[name] = list(video.samples())
    for name, frames in groups.items():
        seconds = np.zeros(2)
        for number, each in enumerate(frames):
            for index in (number % 2, 1 - number % 2):
                started = time.process_time()
                (none, auto)[index].classify(each)
                seconds[index] += time.process_time() - started
        print(f"auto against none on {name}: {seconds[1] / seconds[0] - 1:+.1%} time")


def accuracy(data: Path, features: str, method: str, copies: int | None = None) -> None:
    """Print the cross-validated accuracy under each distortion."""
    kinds = [None, "affine", "projective", "crop", "noise"]
    recipe = Recipe(data, features=features, normalize=method, copies=copies)
    for kind, result in zip(kinds, evaluate_recipe(recipe, kinds), strict=True):
        summary = result.summary()
        print(
            f"{features}, {method}, {kind or 'undistorted'}: {summary['accuracy']:.1%} ±"
            f" {100 * summary['spread']['accuracy']:.1f} on {summary['pictures']},"
            f" calibration error {summary['calibration_error']:.3f}",
            flush=True,
        )


def accuracy_with_dino(data: Path) -> None:
    """On fifty pictures a class, as DINOv2 takes sixty times as long as the built-in network."""
    with tempfile.TemporaryDirectory() as subset:
        random = np.random.default_rng(2)
        for folder in sorted((data / "scene15").iterdir()):
            Path(subset, folder.name).mkdir()
            for file in random.permutation(sorted(folder.iterdir()))[:50]:
                shutil.copy(file, Path(subset, folder.name))
        for features in ("dinov2-small", "builtin"):
            accuracy(Path(subset), features, "auto", copies=1)
