"""What kind of camera the data comes from, and so where and how the model is to look."""

import dataclasses
import logging
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

from edgescene.core.mount import KeptMount, Mount
from edgescene.core.region import region_area
from edgescene.errors import InputError
from edgescene.export.data.source import Source
from edgescene.export.fixed_view.region import Box, find_region
from edgescene.export.fixed_view.samples import Sample, registered_samples
from edgescene.export.fixed_view.wording import found_region_text
from edgescene.export.recipe import Recipe
from edgescene.sources.images.recorded import recorded_mount

log = logging.getLogger(__name__)

_SMALL_REGION = 0.25  # of the frame: only a fixed camera is given one, and its states may fill it
_ADVICE = "give --region, or add pictures of each state from other times of day"


class Survey(NamedTuple):
    """The outcome of a look over the data.

    Attributes:
        recipe: with the region that was found, and for a fixed view with no normalizer.
        mount: for the model to keep, if it is for one camera.
        found: the region, if nobody gave it.
    """

    recipe: Recipe
    mount: KeptMount | None
    fixed_view: bool
    found: Box | None = None


def survey(sources: Sequence[Source], recipe: Recipe) -> Survey:
    """Find out whether the pictures to teach from share one view, and where their labels differ."""
    taught = [source for source in sources if not source.held_out]
    recorded = _recorded_mount(taught, recipe.mount)
    kept, found = recipe.mount.over(recorded).kept(), None
    kept = dataclasses.replace(kept, has_lens=kept.has_lens or bool(recorded and recorded.has_lens))
    if not (kept.region and region_area(kept.region) < _SMALL_REGION):
        if not (samples := registered_samples(taught, recipe.mount)):
            return Survey(recipe, kept if kept.region else None, fixed_view=False)
        if not kept.region and (found := _region(samples, kept)):
            # Last even with no mount, as pictures may have been turned without saying so.
            mount = dataclasses.replace(recipe.mount, region=found, region_last=True)
            kept = dataclasses.replace(kept, region=mount.region, region_last=True)
            recipe = dataclasses.replace(recipe, mount=mount)
    if recipe.normalize == "auto":  # the camera never rolls, and a part of a view has no clear up
        recipe = dataclasses.replace(recipe, normalize="none")
    return Survey(recipe, kept, True, found)


def _region(samples: list[Sample], mount: KeptMount) -> Box | None:
    counts = Counter(sample.label for sample in samples)
    usable = [sample for sample in samples if counts[sample.label] > 1]
    pictures, labels = [each.picture for each in usable], [each.label for each in usable]
    if len(set(labels)) < 2 or (found := find_region(pictures, labels)) is None:
        log.info(
            "the pictures share one view, but no one spot tells the labels apart, so the model"
            " looks at all of it; if they are states of something small, %s",
            _ADVICE,
        )
        return None
    log.info(
        "the pictures share one view, so the model looks only where the labels differ: region %s,"
        " %.1f%% of the picture",
        found_region_text(found.box, mount),
        100 * region_area(found.box),
    )
    if found.rivals:
        others = " and ".join(found_region_text(box, mount) for box in found.rivals[:3])
        log.warning("they differ nearly as much at %s; if the spot is wrong, %s", others, _ADVICE)
    return found.box


def _recorded_mount(sources: Sequence[Source], given: Mount) -> KeptMount | None:
    """The mount that `record` saved the pictures with, if it was the same for all."""
    mounts = set()
    for path in {source.path for source in sources}:
        with suppress(InputError):  # reported when it is described
            mounts.add(recorded_mount(path))
    stated = [mount for mount in mounts if mount]
    if len(mounts) > 1 and not given.region and any(mount.region for mount in stated):
        log.warning(
            "the pictures were not all recorded with one region, and each is used as it is; to"
            " make them alike, give --region"
        )
    return stated[0] if len(stated) == 1 else None
