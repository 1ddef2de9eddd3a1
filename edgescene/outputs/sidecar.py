"""Labels as keywords in an XMP sidecar, for photo libraries."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from edgescene.errors import OutputError
from edgescene.model.prediction import UNKNOWN
from edgescene.outputs.xmp import Property, Xmp
from edgescene.sources.images.keywords import embedded_metadata
from edgescene.util.atomic import replacing
from edgescene.util.escape import for_terminal

_PARENT = "edgescene"  # our keywords stand under this one, by which they are known again
_FLAT = Property("http://purl.org/dc/elements/1.1/", "dc", "subject")
# With what separates their levels, in the order in which Immich and digiKam prefer them.
_NESTED = {
    Property("http://www.digikam.org/ns/1.0/", "digiKam", "TagsList", "Seq"): "/",
    Property("http://ns.adobe.com/lightroom/1.0/", "lr", "hierarchicalSubject"): "|",
}
# The flat keywords that we added, since a user's own `kitchen` looks just the same.
_ADDED = Property("urn:edgescene:xmp/1.0/", "edgescene", "AddedSubjects")
Keyword = tuple[str, ...]  # its levels, from the top


def write_sidecar(media: Path, labels: Iterable[str]) -> None:
    """Put these labels into `photo.jpg.xmp`, in place of our earlier ones. `unknown` gives none.

    Raises:
        OutputError: if the sidecar cannot be read or written. It is then unchanged.
    """
    path = Path(f"{media}.xmp")
    # Immich reads `photo.xmp` only while there is no `photo.jpg.xmp`, so a new one starts from it.
    names = path, Path(f"{media}.XMP"), media.with_suffix(".xmp"), media.with_suffix(".XMP")
    earlier = next((name for name in names if name != media and os.path.exists(name)), None)
    try:
        sidecar = Xmp(earlier.read_bytes()) if earlier else Xmp()
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", error)
        raise OutputError(f"{earlier}: {cause}, so no keyword is written; repair it") from error
    known = [for_terminal(label) for label in dict.fromkeys(labels) if label != UNKNOWN]
    changes = _changes(sidecar, media, known)
    for property, items in changes.items():
        sidecar.set(property, items)
    if changes:
        with replacing(path) as draft:
            draft.write_bytes(bytes(sidecar))


def _changes(sidecar: Xmp, media: Path, labels: list[str]) -> dict[Property, list[str]]:
    """The lists that have to change, with their new items."""
    ours = [(_PARENT, *re.split(r"[/|]", label)) for label in labels]
    before = {property: sidecar.get(property) for property in (_FLAT, *_NESTED, _ADDED)}
    after = dict(before)
    flat = [word for word in before[_FLAT] if word not in before[_ADDED]]
    theirs = _users_keywords(sidecar)
    if labels and not all(before[property] for property in (_FLAT, *_NESTED)):
        # A list in a sidecar hides the picture's own, and a nested list the flat one. So a list
        # that we start must hold all the keywords that were to be seen.
        packet, words = embedded_metadata(media)
        with suppress(ValueError):
            own = Xmp(packet)
            theirs, words = [*theirs, *_users_keywords(own)], [*own.get(_FLAT), *words]
        flat = flat if before[_FLAT] else words
        levels = {_PARENT, *(level for keyword in theirs for level in keyword)}
        theirs += [(word,) for word in [*flat, *words] if word not in levels]
    for property, separator in _NESTED.items():
        kept = [item for item in before[property] if not item.startswith(_PARENT + separator)]
        added = ours if before[property] or not ours else [*theirs, *ours]
        after[property] = [*kept, *dict.fromkeys(map(separator.join, added))]
    # The user may since have given it a word that we added.
    flat += [word for word in before[_ADDED] if any(word == keyword[-1] for keyword in theirs)]
    after[_ADDED] = [label for label in labels if label not in flat]
    after[_FLAT] = [*dict.fromkeys([*flat, *labels])]
    return {each: items for each, items in after.items() if set(items) != set(before[each])}


def _users_keywords(xmp: Xmp) -> list[Keyword]:
    keywords = (tuple(item.split(sep)) for each, sep in _NESTED.items() for item in xmp.get(each))
    return [keyword for keyword in keywords if keyword[0] != _PARENT]
