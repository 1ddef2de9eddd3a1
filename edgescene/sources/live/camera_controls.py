"""The libcamera controls that a camera module runs with: our defaults, then the user's."""

from collections.abc import Mapping
from typing import Any

from edgescene.errors import SettingsError
from edgescene.util.suggest import nearest

# Exposure and focus settle frame by frame, so a very low rate would take minutes over it.
_LONGEST_FRAME = 0.2  # seconds
_LONGEST = 2**31  # a control whose size is more takes a list of any length
_KINDS: dict[str, tuple[tuple[type, ...], str]] = {
    "Bool": ((bool,), "true or false"),
    "Float": ((int, float), "a number"),
}


def controls_for(camera: Any, fps: float, wanted: Mapping[str, object]) -> dict[str, object]:
    """Return the controls for a configured `Picamera2`, or raise `SettingsError`."""
    offered, controls = camera.camera_controls, dict[str, object]()
    if "FrameDurationLimits" in offered:
        shortest, longest, _ = offered["FrameDurationLimits"]
        microseconds = max(shortest, min(round(1e6 * min(1 / fps, _LONGEST_FRAME)), longest))
        controls["FrameDurationLimits"] = microseconds, microseconds
    if "AfMode" in offered and "LensPosition" not in wanted:
        controls["AfMode"] = _checked(camera, "AfMode", "Continuous")
    return controls | {name: _checked(camera, name, value) for name, value in wanted.items()}


def _checked(camera: Any, name: str, value: object) -> object:
    """The binding says only "unable to cast", and libcamera reads a list of any length."""
    if name == "FrameRate":
        raise SettingsError("camera-controls cannot set FrameRate; set fps instead")
    if name not in camera.camera_ctrl_info:
        hint = nearest(name, camera.camera_ctrl_info)
        raise SettingsError(f"this camera has no control {name!r}; {hint}")
    control = camera.camera_ctrl_info[name][0]
    if isinstance(value, str) and (choices := _choices(name)):
        if value not in choices:
            raise SettingsError(f"{name} cannot be {value!r}; choose from {', '.join(choices)}")
        return choices[value]

    types, expected = _KINDS.get(control.type.name, ((int,), "a whole number"))
    numbers = _flat(value)
    each = {"Rectangle": 4, "Size": 2}.get(control.type.name, 1)
    count = each * (max(1, len(numbers) // each) if control.size > _LONGEST else control.size or 1)
    if len(numbers) != count or any(type(number) not in types for number in numbers):
        expected = expected if count == 1 else f"a list of {count}, each {expected}"
        raise SettingsError(f"{name} must be {expected}, not {value!r}")
    parts = numbers if each == 1 else [numbers[at : at + each] for at in range(0, count, each)]
    return parts if control.isArray else parts[0]


def _choices(name: str) -> dict[str, object]:
    from libcamera import controls  # type: ignore[import-not-found, unused-ignore]

    enum = getattr(controls, f"{name}Enum", None) or getattr(controls.draft, f"{name}Enum", None)
    return dict(enum.__members__) if enum else {}


def _flat(value: object) -> list[object]:
    return [part for item in value for part in _flat(item)] if isinstance(value, list) else [value]
