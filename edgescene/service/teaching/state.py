"""What outlasts a restart, beside the pictures and the models."""

from pathlib import Path

import msgspec

from edgescene.errors import SettingsError
from edgescene.util.atomic import replacing

Box = tuple[float, float, float, float]  # left, top, right and bottom, from 0 to 1


class State(msgspec.Struct, frozen=True):
    """What was chosen on the page, and what is known of the model that was taught there.

    Attributes:
        region: the box that was drawn on the upright picture.
        keeps_builtin: whether the built-in labels stay beside the taught ones, if someone has said.
        trained: a hash of what the model was taught from.
        recall: each label's share correct, on held-out pictures.
    """

    region: Box | None = None
    keeps_builtin: bool | None = None
    trained: str | None = None
    recall: dict[str, float] = {}


def read_state(path: Path) -> State:
    """Read the file if there is one, or raise `SettingsError`."""
    try:
        return msgspec.json.decode(path.read_bytes(), type=State) if path.exists() else State()
    except (ValueError, OSError) as error:
        raise SettingsError(f"{path}: cannot be read ({error}); delete it") from error


def write_state(path: Path, state: State) -> None:
    """Replace the file, or raise `OutputError`."""
    with replacing(path) as draft:
        draft.write_bytes(msgspec.json.encode(state))
