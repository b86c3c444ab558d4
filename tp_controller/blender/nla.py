"""Makes NLA tracks and strips, and copies them by way of plain data."""

import math
from collections.abc import Callable
from typing import Any

from bpy.types import Action

from . import compat, keyframes
from .handles import Handle

_PLACE = ("action_frame_start", "action_frame_end", "repeat", "scale")
_SETTINGS = (
    *("blend_type", "extrapolation", "use_auto_blend", "blend_in", "blend_out", "mute"),
    *("use_reverse", "use_sync_length", "use_animated_influence", "use_animated_time"),
    *("use_animated_time_cyclic", "influence", "strip_time"),
)


def add_track(owner: Any, name: str) -> Any:
    """On top of the others."""
    track = owner.animation_data_create().nla_tracks.new()
    track.name, track.select = name, False
    return track


def add_strip(
    track: Any, name: str, action: Any, slot: int | None, start: float, end: float
) -> Any:
    """After the track's other strips. It plays the action's frames at their own times."""
    strip = track.strips.new(name, math.ceil(start), action)
    compat.assign(strip, action, compat.slot_with(action, slot))
    strip.name, strip.select, strip.extrapolation, strip.use_sync_length = (
        name,
        False,
        "HOLD",
        False,
    )
    set_action_range(strip, start, end)
    strip.frame_start_raw, strip.frame_end_raw = start, end
    return strip


def set_action_range(strip: Any, start: float, end: float) -> None:
    """Blender keeps the start before the end at every step, so the end is set twice."""
    strip.action_frame_end = max(end, strip.action_frame_end)
    strip.action_frame_start, strip.action_frame_end = start, end


def add_whole(owner: Any, name: str, action: Action, slot: int | None) -> Any:
    """A new track, with a strip that plays all of the action at its own times."""
    start, end = action.frame_range[:]
    strip = add_strip(add_track(owner, name), name, action, slot, start, max(end, start + 1.0))
    strip.use_sync_length = True
    return strip


def push_down(owner: Any) -> None:
    """As Blender's Push Down, which needs an editor: the active action becomes a strip."""
    data = owner.animation_data
    strip = add_whole(owner, data.action.name, data.action, compat.slot_handle(data))
    strip.blend_type, strip.extrapolation = data.action_blend_type, data.action_extrapolation
    if data.action_influence < 1.0:
        strip.use_animated_influence = True
        strip.fcurves.find("influence").keyframe_points.clear()
        strip.influence = data.action_influence
    data.action = None
    data.action_influence, data.action_blend_type = 1.0, "REPLACE"
    data.action_extrapolation = "HOLD"


def is_copyable(strip: Any) -> bool:
    """Python cannot make transitions or meta strips."""
    return strip.type == "CLIP" and strip.action is not None


class StripCopy:
    """It outlives the strip. It lacks the strip's modifiers, which Python cannot add."""

    def __init__(self, strip: Any) -> None:
        self._name, self._slot = strip.name, compat.slot_handle(strip)
        self._action = Handle(strip.action)
        self._frames = strip.frame_start, strip.frame_end
        self._place = [getattr(strip, name) for name in _PLACE]
        self._settings = {name: getattr(strip, name) for name in _SETTINGS}
        self._keys = {each.data_path: keyframes.read_keys(each) for each in strip.fcurves}

    def add_to(self, track: Any, offset: float, copy_of: Callable[[Action], Action]) -> None:
        if (action := self._action.get()) is None:
            return
        start, end = (frame + offset for frame in self._frames)
        strip = add_strip(track, self._name, copy_of(action), self._slot, start, end)
        set_action_range(strip, *self._place[:2])
        strip.repeat, strip.scale = self._place[2:]
        strip.frame_start_raw, strip.frame_end_raw = start, end
        for name, value in self._settings.items():
            setattr(strip, name, value)
        for curve in strip.fcurves:
            keyframes.replace_keys(curve, self._keys.get(curve.data_path), offset)
