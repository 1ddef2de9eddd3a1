"""A model file's networks and descriptors, opened for this processor."""

from collections.abc import Iterable, Mapping, Sequence

from edgescene.core.arrays import Arrays
from edgescene.features.extractor import FeatureExtractor
from edgescene.features.network import Network
from edgescene.model.archive import Graphs
from edgescene.model.manifest import NetworkEntry
from edgescene.normalize.methods import normalizer_name
from edgescene.util import plugins


def extractor_of(
    entries: Sequence[NetworkEntry],
    graphs: Sequence[Graphs],
    method: str,
    threads: int = 1,
    int8: bool = False,
    descriptors: Mapping[str, Arrays] | None = None,
) -> FeatureExtractor:
    """Open the graphs and descriptors, and join them behind the normalizer `method`."""
    opened, describing = [], []
    for entry, both in zip(entries, graphs, strict=True):
        network = Network(
            both.chosen(int8), threads, entry.preprocessing.crop, entry.int8_reduced_range
        )
        if network.size != entry.preprocessing.size:
            raise ValueError("its manifest and networks do not fit together")
        opened.append(network)
        if entry.gives_features:
            describing.append(network)
    orientation_network = next((network for network in opened if network.has_roll_head), opened[0])
    if not descriptors:
        return FeatureExtractor(describing, orientation_network, method)
    from edgescene.features.descriptors import Descriptor  # OpenCV is slow to load

    return FeatureExtractor(
        describing, orientation_network, method, [Descriptor(*item) for item in descriptors.items()]
    )


def plugin_fingerprints(method: str, descriptors: Iterable[str]) -> list[object]:
    """Return values that change when a plug-in does, among an open extractor's parts."""
    used: list[tuple[plugins.Kind, str]] = [("normalizer", normalizer_name(method))]
    used += [("descriptor", name) for name in descriptors]
    return [plugins.fingerprint(kind, name) for kind, name in used if plugins.is_plugin(name)]
