"""The page's requests to teach. Each change is a POST of JSON to /teach, named by its `action`."""

import io
from pathlib import Path

import msgspec

from edgescene.normalize.resample import upright_pixels
from edgescene.service.preview.http import RefusalError, Reply, Request, as_json
from edgescene.service.status import Status
from edgescene.service.teaching.folder import UNSURE, picture_at
from edgescene.service.teaching.teacher import Box, Teacher
from edgescene.sources.images.encode import encode_jpeg


class _Action(msgspec.Struct, forbid_unknown_fields=True):
    action: str
    label: str = ""
    to: str = ""
    frame: str = ""
    pictures: list[str] = []
    region: Box | None = None


def change(teacher: Teacher, status: Status, request: Request) -> Reply:
    """Carry out an action, and reply with the new state of teaching."""
    try:
        asked = msgspec.json.decode(request.body(), type=_Action)
    except ValueError as error:
        raise RefusalError(400, f"That is no action: {error}.") from error
    frame = None
    match asked.action:
        case "hold":
            if not asked.frame:
                if not (reading := status.current()):
                    raise RefusalError(503, "The camera is offline.")
                frame = teacher.hold(reading)
            teacher.expect_correction()
        case "correct":
            teacher.correct(asked.frame, asked.label)
        case "record":
            teacher.record(asked.label)
        case "stop":
            teacher.stop_recording()
        case "move":
            teacher.library.move(asked.pictures, asked.label)
        case "delete":
            teacher.library.delete(asked.pictures)
        case "rename":
            teacher.library.rename(asked.label, asked.to)
        case "undo":
            teacher.undo()
        case "region":
            teacher.set_region(asked.region)
        case "train":
            teacher.train()
        case "cancel":
            teacher.trainer.cancel()
        case "back":
            teacher.go_back()
        case _:
            raise RefusalError(400, f"There is no action {asked.action!r}.")
    return as_json({"frame": frame or asked.frame, "teaching": teacher.summary()})


def pictures(teacher: Teacher, request: Request) -> Reply:
    """List a label's pictures, or without a label the unsure ones. The newest come first."""
    label = request.query.get("label", UNSURE)
    return as_json(list(teacher.library.pictures().get(label, {}))[::-1])


def picture(teacher: Teacher, request: Request, longest: int) -> Reply:
    """Give a frame that is held, or a picture from the folder."""
    if frame := request.query.get("frame"):
        file: Path | io.BytesIO = io.BytesIO(teacher.held(frame).jpeg)
    else:
        file = picture_at(teacher.library.folder, request.query.get("name", ""))
    with Image.open(file) as image:
        image.thumbnail((longest, longest))  # which decodes a JPEG at a fraction of its size
        pixels = upright_pixels(frame_of(image), longest)
    return Reply(200, encode_jpeg(pixels), "image/jpeg", is_lasting=True)
