"""From the trained student to the files that ship."""

import dataclasses
from pathlib import Path

import numpy as np

from edgescene.core.arrays import Features
from edgescene.core.frame import Frame
from edgescene.export.backbones.siglip import embed_sentences
from edgescene.export.named.read_out import read_out_file
from edgescene.export.onnx_io.builder import OLDEST_RUNTIME
from edgescene.export.svm.selection import describe_svm
from edgescene.export.svm.world import world_file
from edgescene.features.network import Network
from edgescene.model.archive import Archive, write_archive
from edgescene.model.manifest import Accuracy, Manifest, NetworkEntry, Preprocessing
from edgescene.model.model import Model
from edgescene.normalize.methods import DEFAULT_NORMALIZER
from edgescene.util.atomic import replacing
from export.builtin import classifier
from export.builtin.distillation_set import DistillationSet
from export.builtin.names import all_names
from export.builtin.network_graph import Shipped, network_graphs
from export.builtin.photographs import photographs
from export.builtin.recipe import Recipe
from export.builtin.student import EMBEDDING, SIZE, Student
from export.builtin.teachers import fastest_float
from export.builtin.vocabulary import fit_read_out, vocabulary_of
from export.builtin.world import world_of

_ENTRY = NetworkEntry(
    "builtin",
    "timm/mobilenetv4_conv_small.e2400_r224_in1k, distilled from google/siglip-base-patch16-224 and"
    " facebook/dinov2-small on Places pictures and others (for non-commercial research and"
    " education)",
    Preprocessing(SIZE),
    has_int8=True,
    int8_reduced_range=True,
    tells_upside_down=True,
)


def write_model(
    student: Student,
    pictures: DistillationSet,
    recipe: Recipe,
    data: Path,
    more: Path,
    output: Path,
    jobs: int,
) -> None:
    """Write the model file, and beside it what `export` needs for phrases and for `unknown`."""
    labels = pictures.labels
    # The ranges of the 8-bit graph must also hold rolled, dim and grey pictures.
    stage = dataclasses.replace(recipe.stages[-1], size=SIZE, shares=recipe.classifier.shares)
    varied = next(pictures.batches(stage, 0)).pictures.contiguous().numpy()
    plain = pictures.sample(len(varied), SIZE).contiguous().numpy()
    calibration = [each for pair in zip(varied, plain, strict=True) for each in pair]
    frames = [Frame.from_rgb(each) for each in pictures.pixels[:12]]
    shipped = Shipped(student, recipe.upright_odds, recipe.upside_down_odds)
    graphs = network_graphs(shipped, calibration, frames)

    network = Network(graphs.chosen(int8=True), reduced_range=True)
    embeddings = classifier.training_embeddings(network, pictures, recipe, jobs)
    fitted = _classifier(network, embeddings, pictures, recipe, photographs(data, more, "tune"))
    svm = fitted.graph(len(labels.names), network.width)
    manifest = Manifest(
        labels=labels.names,
        settings={name: labels.settings[name] for name in labels.names},
        setting_votes=1,
        networks=(_ENTRY,),
        normalize=DEFAULT_NORMALIZER,
        blank_is_unknown=True,
        classifier=describe_svm(fitted.svm),
        accuracy=None,
        oldest_runtime=OLDEST_RUNTIME,
    )
    model = Model(Archive(manifest, (graphs,), svm))
    test = labels.labelled(photographs(data, more, "test"))
    hits = [model.classify(file).top(1)[0].label == label for file, label in test.items()]
    accuracy = Accuracy(float(np.mean(hits)), len(hits), "Places365 and MiniPlaces, unseen")
    manifest = dataclasses.replace(manifest, accuracy=accuracy)

    names, plain = all_names(data), embeddings[:, 0, :EMBEDDING]
    sentences = embed_sentences([each.sentence for each in names], fastest_float())
    read_out = fit_read_out(plain, pictures.siglip.numpy(), names, sentences)
    vocabulary = vocabulary_of(read_out, names, labels, network.width)
    with replacing(output) as draft:
        write_archive(draft, Archive(manifest, (graphs,), svm, vocabulary=vocabulary))
    read_out.write(read_out_file(output))
    world_of(embeddings).write(world_file(output))


def _classifier(
    network: Network,
    embeddings: Features,
    pictures: DistillationSet,
    recipe: Recipe,
    held_out: list[Path],
) -> classifier.BuiltinClassifier:
    labels, tune = pictures.labels, pictures.labels.labelled(held_out)
    return classifier.fit_classifier(
        embeddings,
        classifier.soft_labels(pictures, recipe.classifier.folder_share),
        classifier.held_out_embeddings(network, [*tune]),
        np.array([labels.names.index(label) for label in tune.values()]),
        labels,
        recipe.classifier,
    )
