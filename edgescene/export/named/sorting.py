"""Names and unsorted footage: SigLIP labels some of its frames, to teach the small network from."""

import csv
import dataclasses
import logging
import os
import tempfile
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from sklearn.cluster import kmeans_plusplus

from edgescene.core.mount import NO_MOUNT
from edgescene.errors import InputError
from edgescene.export.backbones.registry import SIGLIP, networks_for
from edgescene.export.data.extraction import Progress
from edgescene.export.data.frames import frames_of
from edgescene.export.data.label_folders import labelling_entries
from edgescene.export.data.source import Source
from edgescene.export.named.labels import named_model
from edgescene.export.recipe import Recipe
from edgescene.export.svm.world import builtin_world
from edgescene.export.training_set import Skipped, featurizer_of
from edgescene.model.model import Model
from edgescene.model.prediction import UNKNOWN
from edgescene.model.vocabulary import BUILTIN_LABELS, name_key
from edgescene.normalize.resample import upright_pixels
from edgescene.sources.discovery import RECORDING_PREFIX, find_media, has_media_name, is_still
from edgescene.sources.images.encode import encode_jpeg
from edgescene.util.atomic import replacing
from edgescene.util.html import render

log = logging.getLogger(__name__)

_MOST_FRAMES = 500  # that SigLIP looks at, which takes a few minutes
_SURE = 0.8
_FEWEST = 5  # sure frames, for a label to be taught
_SAVED_SIZE, _THUMBNAIL_SIZE = 640, 192


class SortedFrame(NamedTuple):
    """A picture or a video's frame of whose label SigLIP is sure."""

    origin: Path
    time: float | None
    file: Path  # that holds it as a picture
    label: str
    confidence: float
    thumbnail: bytes


def is_unsorted(recipe: Recipe) -> bool:
    """Say whether a recipe has names, and data with no labels of its own.

    The names of videos in a folder count as labels only where they are added to `builtin`.
    """
    if not (recipe.labels and recipe.data):
        return False
    if not os.path.isdir(data := Path(recipe.data)):
        return has_media_name(data)
    adds = BUILTIN_LABELS in map(name_key, recipe.labels)
    return not any(
        adds or os.path.isdir(each) or each.suffix == ".csv" for each in labelling_entries(data)
    )


@contextmanager
def sorted_by_siglip(
    recipe: Recipe, sheet: Path, threads: int, skip: Skipped, progress: Progress
) -> Iterator[Recipe]:
    """Write the contact sheet, and yield a recipe whose data is a table of the sure frames."""
    with tempfile.TemporaryDirectory() as folder:
        with replacing(sheet) as draft:
            chosen = _varied_frames(recipe, threads, skip, progress)
            log.info("%s: has no label folders, so SigLIP sorts it by the names", recipe.data)
            sure = list(_sure_frames(chosen, recipe, Path(folder), threads, progress))
            counts, seen = Counter(each.label for each in sure), sum(map(len, chosen.values()))
            sure = [each for each in sure if counts[each.label] >= _FEWEST]
            if not sure:
                raise InputError(
                    f"{recipe.data}: of {seen} different frames, SigLIP is sure of fewer than"
                    f" {_FEWEST} for any label; give more footage, or leave out --data"
                )
            page = render("export/named/contact_sheet.html", frames=sure, seen=seen)
            draft.write_text(page, encoding="utf-8", errors="backslashreplace")
        table = Path(folder, "frames.csv")
        with table.open("w", encoding="utf-8", newline="") as file:
            rows = [(each.file.relative_to(folder), each.label) for each in sure]
            csv.writer(file).writerows([("path", "label"), *rows])
        yield dataclasses.replace(recipe, data=table, video_fps=None, track=None)


def _varied_frames(
    recipe: Recipe, threads: int, skip: Skipped, progress: Progress
) -> dict[Source, set[float]]:
    """The times of frames that differ to the built-in network, so that rare scenes are included."""
    assert recipe.data
    sources = []
    for found in find_media(Path(recipe.data)):
        if isinstance(found, InputError):
            skip(found)
        else:
            sources.append(Source(found, "", video_fps=recipe.video_fps, track=recipe.track))
    small = dataclasses.replace(recipe, features="builtin")
    featurizer = featurizer_of(networks_for(small, [], progress), small).for_scoring()
    if not (examples := featurizer.examples(sources, threads, skip, progress)):
        raise InputError(f"{recipe.data}: has no picture or video that can be read")
    directions = builtin_world().project(np.array([each.embedding for each in examples]))
    indices = list(range(len(examples)))
    if len(indices) > _MOST_FRAMES:
        indices = sorted(kmeans_plusplus(directions, _MOST_FRAMES, random_state=recipe.seed)[1])
    chosen: dict[Source, set[float]] = {}
    for index in indices:
        chosen.setdefault(examples[index].source, set()).add(examples[index].time)
    return chosen


def _sure_frames(
    chosen: dict[Source, set[float]], recipe: Recipe, folder: Path, threads: int, progress: Progress
) -> Iterator[SortedFrame]:
    """Each is saved in `folder`, where the frames of one video count as one recording."""
    asking = Recipe(features=SIGLIP, labels=recipe.labels, normalize=recipe.normalize)
    model = Model(named_model(asking, progress), threads, mount=recipe.mount)
    done, total = 0, sum(map(len, chosen.values()))
    for number, (source, times) in enumerate(chosen.items()):
        (place := folder / f"{RECORDING_PREFIX}{number}").mkdir()
        with suppress(InputError):  # reported when it was first read
            for frame in (each for each in frames_of(source, recipe.mount) if each.time in times):
                progress("Sorting with SigLIP", done / total)
                done, prediction = done + 1, model.classify(frame)
                if prediction.label == UNKNOWN or prediction.confidence < _SURE:
                    continue
                # A region or a lens needs all the pixels.
                size = _SAVED_SIZE if recipe.mount == NO_MOUNT else max(frame.width, frame.height)
                file = place / f"{done:04}.jpg"
                file.write_bytes(encode_jpeg(upright_pixels(frame, size), 95))
                yield SortedFrame(
                    source.path,
                    None if is_still(source.path) else frame.time,
                    file,
                    prediction.label,
                    prediction.confidence,
                    encode_jpeg(upright_pixels(recipe.mount.apply(frame), _THUMBNAIL_SIZE)),
                )
