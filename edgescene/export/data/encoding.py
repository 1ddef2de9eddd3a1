"""Adding descriptors to examples that have kept their grey pictures."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from edgescene.export.data.codebooks import fit_descriptor
from edgescene.export.data.extraction import Example
from edgescene.export.svm.trainer import SvmConfig
from edgescene.features.descriptors import Descriptor
from edgescene.util.parallel import threaded


class Encoding(NamedTuple):
    """The descriptors that need a codebook, once they are fitted."""

    descriptors: list[Descriptor]
    config: SvmConfig  # with their widths

    @classmethod
    def fit(cls, examples: Sequence[Example], config: SvmConfig, seed: int) -> Self:
        """Fit the descriptors that `config` names to these examples alone."""
        greys = [example.greys[0] for example in examples if example.greys is not None]
        descriptors = [fit_descriptor(name, greys, seed) for name in config.unfitted_descriptors]
        widths = (*config.widths, *(descriptor.width for descriptor in descriptors))
        return cls(descriptors, dataclasses.replace(config, widths=widths, unfitted_descriptors=()))

    def apply(self, examples: Sequence[Example], threads: int) -> list[Example]:
        """Return the examples with the descriptors' features appended."""
        if not self.descriptors:
            return list(examples)
        with threadpool_limits(1):  # pictures side by side are faster than threads within one
            return list(threaded(self._with_descriptors, examples, threads, 4 * threads))

    def _with_descriptors(self, example: Example) -> Example:
        assert example.greys is not None
        added = [descriptor.describe_each(example.greys) for descriptor in self.descriptors]
        rows = np.hstack([np.vstack([example.features, example.copies]), *added])
        features, copies = np.split(rows, [len(example.features)])
        extracted = example.extracted._replace(features=features)
        return example._replace(extracted=extracted, copies=copies)
