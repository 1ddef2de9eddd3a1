"""Writing a model file, and proving that it answers as the fitted model does."""

from pathlib import Path

import numpy as np

from edgescene.errors import OutputError
from edgescene.export.examples import Example
from edgescene.export.svm import Svm
from edgescene.export.svm_graph import svm_graph
from edgescene.model.archive import Archive, write_archive
from edgescene.model.manifest import Manifest
from edgescene.model.model import load

_CHECKED = 64  # pictures, or one for each label if that is more
_TOLERANCE = 1e-3  # of a probability


def save_checked(
    draft: Path, manifest: Manifest, network: bytes, svm: Svm, examples: dict[Path, Example]
) -> int:
    """Write `draft`, load it as a user would, and classify some of the pictures from their files.

    Returns how many were compared.

    Raises:
        OutputError: if any probability differs from the fitted model's.
    """
    write_archive(draft, Archive(manifest, network, svm_graph(svm)))
    written = load(draft)
    one_per_label = {example.label: path for path, example in examples.items()}
    chosen = {*one_per_label.values(), *list(examples)[:: -(-len(examples) // _CHECKED)]}
    for path in chosen:
        fitted = svm.probabilities(examples[path].seen)
        gap = np.abs(written.classify(path).probabilities - fitted).max()
        if not gap <= _TOLERANCE:
            raise OutputError(
                f"the written model differs from the fitted one by {gap:.3f} on {path}, so it was"
                " not kept; upgrade skl2onnx and onnxruntime, and export again"
            )
    return len(chosen)
