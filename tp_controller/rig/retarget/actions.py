"""Makes the resulting actions, from numbers or as copies, and stashes them on the rig."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...blender import compat
from ...maths.arrays import Floats
from ..clips.sources import Source
from .channels import Rows
from .filming import Footage

FIRST_FRAME = 1.0
_LINEAR = 1
_KEY_NUMBERS = ("back", "amplitude", "period")
_KEY_MODES = ("interpolation", "easing", "handle_left_type", "handle_right_type")


def keyed_action(rig: Any, rows: Rows, footage: Footage, fps: float) -> Any:
    action, curves = compat.new_action("Clip", rig)
    frames = FIRST_FRAME + footage.times * fps
    moving = np.column_stack([frames, frames]).astype(np.float32)
    ends = np.unique(moving[[0, -1]], axis=0)
    linear = np.full(len(frames), _LINEAR, dtype=np.int32)
    for path, (bone, numbers) in rows.items():
        varies = (numbers != numbers[0]).any(axis=0) & (len(ends) > 1)
        for index, column in enumerate(numbers.T):
            keys = moving if varies[index] else ends
            keys[:, 1] = column if varies[index] else column[0]
            points = _new_curve(action, curves, path, index, bone).keyframe_points
            points.add(len(keys))
            points.foreach_set("co", keys.ravel())
            points.foreach_set("interpolation", linear[: len(keys)])
            points.handles_recalc()
    _mark(action, footage, fps)
    return action


def copied_action(
    rig: Any,
    source: Source,
    owner: int,
    bones: Mapping[str, str],
    footage: Footage,
    rates: tuple[float, float],
) -> Any:
    """The bones' own curves, with their keys and handles. `bones` renames their data paths."""
    given_fps, fps = rates
    action, curves = compat.new_action("Clip", rig)
    stretch = fps / given_fps
    offset = FIRST_FRAME - source.frames[0] * stretch
    for given in dict(source.bindings)[owner]:
        head, bracket, tail = _split(given.data_path)
        if (name := bones.get(head + bracket)) is None or given.mute:
            continue
        path = rig.pose.bones[name].path_from_id() + tail
        if curves.find(path, index=given.array_index) is None:
            _copy_keys(
                given, _new_curve(action, curves, path, given.array_index, name), stretch, offset
            )
    end = FIRST_FRAME + float(footage.times[-1]) * fps
    if end > FIRST_FRAME and not np.allclose(action.frame_range[:], (FIRST_FRAME, end), atol=1e-3):
        action.use_frame_range, action.frame_start, action.frame_end = True, FIRST_FRAME, end
    _mark(action, footage, fps)
    return action


def _split(path: str) -> tuple[str, str, str]:
    """At the end of the bone's name, which may itself hold escaped quotes."""
    masked = path.replace("\\\\", "__").replace('\\"', "__")
    end = masked.find('"]')
    return (path[:end], '"]', path[end + 2 :]) if end >= 0 else (path, "", "")


def _copy_keys(given: Any, curve: Any, stretch: float, offset: float) -> None:
    old, new = given.keyframe_points, curve.keyframe_points
    new.add(len(old))
    for names, kind in ((_KEY_MODES, np.int32), (_KEY_NUMBERS, np.float32)):
        for name in names:
            column = np.empty(len(old), dtype=kind)
            old.foreach_get(name, column)
            new.foreach_set(name, column)
    for name in ("co", "handle_left", "handle_right"):
        points: Floats = np.empty(len(old) * 2, dtype=np.float32)
        old.foreach_get(name, points)
        points[::2] = points[::2].astype(float) * stretch + offset
        new.foreach_set(name, points)
    curve.extrapolation = given.extrapolation
    if any(each.type == "CYCLES" for each in given.modifiers):
        cycles = next(each for each in given.modifiers if each.type == "CYCLES")
        made = curve.modifiers.new("CYCLES")
        made.mode_before, made.mode_after = cycles.mode_before, cycles.mode_after


def _new_curve(action: Any, curves: Any, path: str, index: int, bone: str) -> Any:
    curve = curves.new(path, index=index)
    if bone:
        holder = action.layers[0].strips[0].channelbags[0] if compat.HAS_SLOTS else action
        curve.group = holder.groups.get(bone) or holder.groups.new(bone)
    return curve


def _mark(action: Any, footage: Footage, fps: float) -> None:
    for name, time in footage.markers:
        action.pose_markers.new(name).frame = round(FIRST_FRAME + time * fps)


def stash(rig: Any, action: Any) -> None:
    """On a muted track, as Blender's Stash does: it is saved, and it is known to be this rig's."""
    track = rig.animation_data.nla_tracks.new()
    track.name, track.mute, track.select = action.name, True, False
    strip = track.strips.new(action.name, int(FIRST_FRAME), action)
    compat.assign(strip, action)
    strip.select = False
