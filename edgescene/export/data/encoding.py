"""Adding descriptors to examples that have kept their grey pictures."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from threadpoolctl import threadpool_limits

from edgescene.export.data.codebooks import learnt
from edgescene.export.data.extraction import Example
from edgescene.export.svm.estimator import Design
from edgescene.features.descriptors import Descriptor
from edgescene.util.parallel import threaded


class Encoding(NamedTuple):
    descriptors: list[Descriptor]
    design: Design  # with their widths

    @classmethod
    def learn(cls, examples: Sequence[Example], design: Design, seed: int) -> Self:
        """The descriptors that `design` awaits, with dictionaries from these examples alone."""
        greys = [each.greys[0] for each in examples if each.greys is not None]
        descriptors = [learnt(name, greys, seed) for name in design.awaited]
        widths = (*design.widths, *(each.width for each in descriptors))
        return cls(descriptors, dataclasses.replace(design, widths=widths, awaited=()))

    def apply(self, examples: Sequence[Example], threads: int) -> list[Example]:
        if not self.descriptors:
            return list(examples)
        with threadpool_limits(1):  # pictures side by side are faster than threads within one
            return list(threaded(self._one, examples, threads, 4 * threads))

    def _one(self, example: Example) -> Example:
        assert example.greys is not None
        added = [each.describe_each(example.greys) for each in self.descriptors]
        rows = np.hstack([np.vstack([example.seen, example.copies]), *added])
        return example._replace(seen=rows[: len(example.seen)], copies=rows[len(example.seen) :])
