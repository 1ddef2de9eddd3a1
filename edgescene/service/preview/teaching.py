"""The page's requests to teach. Each change is a POST of JSON to /teach, named by its `action`."""

from contextlib import suppress
from typing import Any

import msgspec

from edgescene.errors import SettingsError
from edgescene.normalize.resample import upright_pixels
from edgescene.service.preview.http import RefusalError, Reply, Request, as_json
from edgescene.service.status import Status
from edgescene.service.teaching.folder import UNSURE, picture_at
from edgescene.service.teaching.state import Box
from edgescene.service.teaching.teacher import Teacher
from edgescene.service.watch import Watch
from edgescene.sources.images.encode import encode_jpeg
from edgescene.sources.loading import read_enough


class _Action(msgspec.Struct, forbid_unknown_fields=True):
    action: str
    label: str = ""
    to: str = ""
    frame: str = ""
    pictures: list[str] = []
    region: Box | None = None
    keep: bool = False


def change(teacher: Teacher, status: Status, request: Request) -> Reply:
    """Carry out an action, and reply with the new state of teaching."""
    try:
        asked = msgspec.json.decode(request.body(), type=_Action)
    except ValueError as error:
        raise RefusalError(400, f"That is no action: {error}.") from error
    reply: dict[str, Any] = {}
    match asked.action:
        case "hold":
            frame = asked.frame or teacher.collector.held.hold(status.required())
            reply = {"frame": frame, "known": status.watch.model.labels}
            teacher.trainer.process.prepare()  # while the user chooses a label
        case "correct":
            teacher.correct(asked.frame, asked.label)
        case "record":
            status.required()
            teacher.collector.record(asked.label)
        case "stop":
            teacher.collector.stop_recording()
        case "move":
            teacher.library.move(asked.pictures, asked.label)
        case "delete":
            teacher.library.delete(asked.pictures)
        case "rename":
            teacher.collector.stop_recording()
            teacher.library.rename(asked.label, asked.to)
        case "undo":
            teacher.undo()
        case "region":
            teacher.set_region(asked.region)
        case "builtin":
            teacher.keep_builtin(asked.keep)
        case "train":
            teacher.train()
        case "cancel":
            teacher.trainer.cancel()
        case "back":
            teacher.go_back()
        case _:
            raise RefusalError(400, f"There is no action {asked.action!r}.")
    return as_json(reply | {"teaching": teacher.summary()})


def pictures(teacher: Teacher, request: Request) -> Reply:
    """List the names and sizes of a label's pictures, or of the unsure ones, newest first."""
    sizes = teacher.library.pictures().get(request.query.get("label", UNSURE), {})
    return as_json([*reversed(sizes.items())])


def picture(teacher: Teacher, watch: Watch, request: Request, longest: int) -> Reply:
    """Give a frame that is held or a picture from the folder: its region, unless `whole`."""
    whole = watch.mount.without_region()
    mount = whole if "whole" in request.query else teacher.mount().over(watch.model.manifest.mount)
    if key := request.query.get("frame"):
        frame = read_enough(next(iter(teacher.collector.held.jpegs(key).values())), mount)
    else:
        frame = read_enough(
            picture_at(teacher.library.folder, request.query.get("name", "")), mount
        )
    with suppress(SettingsError):  # it was recorded with another region, and is shown as it is
        frame = mount.apply(frame)
    return Reply(200, encode_jpeg(upright_pixels(frame, longest)), "image/jpeg", is_lasting=True)
