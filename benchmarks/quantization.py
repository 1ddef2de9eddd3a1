"""What each step of `export --int8` gains over onnxruntime's quantizer alone."""

import copy
from pathlib import Path

import numpy as np
import onnx
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline

from benchmarks.peer import MOBILENET
from edgescene.core.homography import full_frame_view
from edgescene.export.backbones.registry import networks_for
from edgescene.export.onnx_io.builder import finished
from edgescene.export.quantize.equalize import equalize
from edgescene.export.quantize.gptq import round_weights
from edgescene.export.quantize.static import quantized, run_quantizer
from edgescene.export.recipe import Recipe
from edgescene.export.svm.estimator import SquaredHingeSVC
from edgescene.export.svm.scaler import BlockScaler
from edgescene.features.network import Network
from edgescene.sources.images.reader import read_image


def ablation(
    data: Path, features: str = f"timm/{MOBILENET}", count: int = 300, calibration: int = 64
) -> None:
    """Print each 8-bit graph's agreement with float32, and its accuracy on the 15 scenes.

    As in `export`, the SVM is fitted to float32 features. It takes `count` pictures, of which the
    first calibrate the quantizer, and as many others are scored. With 300 the accuracy's standard
    error is about two points, so the features' error and the agreement are the finer measures.
    """
    graph = networks_for(Recipe(features=features), [], lambda *_: None)[0].graphs.float32
    files, network = sorted((data / "scene15").glob("*/*")), Network(graph)
    labels = [file.parent.name for file in files]
    *parts, train_labels, test_labels = train_test_split(
        files, labels, train_size=count, test_size=count, stratify=labels, random_state=0
    )
    train, test = ([_prepared(network, file) for file in part] for part in parts)

    sample, graphs = train[:calibration], {"float32": graph}
    model = onnx.load_from_string(graph)
    graphs["onnxruntime's quantizer"] = finished(run_quantizer(copy.deepcopy(model), sample))
    equalize(model, sample)
    graphs["+ equalization"] = finished(run_quantizer(copy.deepcopy(model), sample))
    round_weights(model, sample, 127)
    graphs["+ GPTQ rounding"] = finished(run_quantizer(model, sample))
    graphs["+ bias correction, as in export"] = quantized(graph, sample)

    svm = make_pipeline(BlockScaler(), SquaredHingeSVC(3))
    svm.fit(_features(graph, train), train_labels)
    results = {name: _features(version, test) for name, version in graphs.items()}
    exact = results["float32"]
    print(f"\n{features}, {count} scored\n{'':32}  feature error  same label  accuracy")
    for name, rows in results.items():
        error = np.linalg.norm(rows - exact) / np.linalg.norm(exact)
        same, accuracy = svm.score(rows, svm.predict(exact)), svm.score(rows, test_labels)
        print(f"{name:32}{error:15.1%}{same:12.1%}{accuracy:10.1%}")


def _prepared(network: Network, file: Path) -> np.ndarray:
    frame = read_image(file)
    return next(network.prepare(frame, full_frame_view(frame)[None])).copy()


def _features(graph: bytes, pictures: list[np.ndarray]) -> np.ndarray:
    network = Network(graph)
    return np.array([network.describe(picture).features for picture in pictures])
