"""Writing a model file, and checking that it answers as the fitted model does."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from threadpoolctl import threadpool_limits

from edgescene.core.mount import NO_MOUNT, Mount
from edgescene.errors import OutputError
from edgescene.export.data.extraction import Example
from edgescene.export.data.frames import frames_of
from edgescene.export.onnx_io.classifier import svm_graph
from edgescene.export.svm.selection import Classifier
from edgescene.features.descriptors import Descriptor
from edgescene.model.archive import Archive, Graphs, read_archive, write_archive
from edgescene.model.manifest import Manifest
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN

_CHECKED = 500
_TOLERANCE = 2e-3  # of a probability
_READ_AGAIN = 3


def save_checked(
    draft: Path,
    manifest: Manifest,
    networks: tuple[Graphs, ...],
    classifier: Classifier,
    examples: Sequence[Example],
    mount: Mount = NO_MOUNT,
    descriptors: Sequence[Descriptor] = (),
) -> int:
    """Write `draft`, open it again, and give it many examples' features and a few of their files.

    Returns how many examples were compared.

    Raises:
        OutputError: if any answer differs from the fitted model's.
    """
    codebooks = {descriptor.name: descriptor.arrays for descriptor in descriptors}
    svm = svm_graph(classifier, embeddings_follow=examples[0].extracted.embeddings is not None)
    write_archive(draft, Archive(manifest, networks, svm, codebooks))
    archive = read_archive(draft)
    # The files are read as in teaching, and may have had the model's own mount applied already.
    unmounted = replace(archive, manifest=replace(archive.manifest, mount=None))
    written = Model(unmounted, mount=mount, int8=False)
    chosen = list(examples[:: -(-len(examples) // _CHECKED)])
    answers = [written.classify_features(example.extracted) for example in chosen]
    # The earliest of each file, since a video is decoded from its start.
    latest_first = sorted(examples, key=lambda example: -example.time)
    firsts = list({example.source.path: example for example in latest_first}.values())
    with threadpool_limits(1):  # as in teaching, so that descriptors round in the same way
        for example in firsts[:: -(-len(firsts) // _READ_AGAIN)]:
            chosen.append(example)
            frames = frames_of(example.source, mount, written.observer.detail)
            answers.append(written.classify(next(frames)))

    fitted = classifier.probabilities(chosen), classifier.novelty.logits(chosen)
    for example, answer, probabilities, novelty in zip(chosen, answers, *fitted, strict=True):
        gap = np.abs(answer.probabilities - probabilities).max()
        if (answer.label == UNKNOWN) != (novelty > 0) and not example.extracted.blank:
            gap = max(gap, abs(np.tanh(novelty / 2) / 2))  # the score's distance from the threshold
        if not gap <= _TOLERANCE:
            raise OutputError(
                f"the written model differs from the fitted one by {gap:.3f} on"
                f" {example.source.path}, so it was not kept; upgrade skl2onnx and onnxruntime,"
                " and export again"
            )
    return min(len(chosen), len(examples))
