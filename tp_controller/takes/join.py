"""Joins what a punch-in has kept to what was played after the cut.

The new part starts with the old part's pose and speed. The difference then dies away.
"""

import math
from typing import Any

import numpy as np

from ..anim.skeleton import Channel, rotation_property
from ..blender import compat, keyframes
from ..maths.arrays import Floats
from ..maths.transforms import make_compatible, smoothstep
from .character_curves import CharacterCurves
from .kept_take import KeptOwner, KeptTake
from .path_curves import HOLDER
from .protocols import StoredTake, TakePart
from .recorded_rig import RecordedRig
from .root_bones import root_bones

_BLEND_SECONDS = 0.4
_POSE_SPEED_SECONDS = 0.2
"""A limb that kept its old speed for longer would swing beyond its reach."""
_BLEND_SECONDS_PER_HEIGHT = 2.0
"""Where the character could not be put in its old place, it takes longer to get to the new one."""
_MAX_BLEND_SECONDS = 2.0
MAX_CAMERA_GAP_HEIGHTS, _MAX_CAMERA_TURN = 0.5, math.radians(20)


def fading(count: int, frames: float, speed_frames: float) -> Floats:
    """(2, count) from the cut on: what is left of a difference in value, and of one in speed."""
    steps = np.arange(count)
    left = 1.0 - smoothstep(steps / max(frames, 2.0))
    return np.array([left, steps * np.maximum(1.0 - steps / max(speed_frames, 2.0), 0.0) ** 2])


class Join:
    def __init__(self, kept: KeptTake, times: Floats, rate: float) -> None:
        """`times` are those of the new take's keys."""
        self._kept, self._times, self._rate = kept, times, rate
        self.cut = len(kept.frames) - 1
        """The index of the last frame that is kept."""
        self.offset = float(times[0] - kept.frames[0] * (times[1] - times[0]))
        """How much later the new take is baked than the earlier one lay."""
        self._owners: dict[Any, KeptOwner] = {}

    def join_rows(self, curves: CharacterCurves, recorded: RecordedRig) -> None:
        handles = dict(enumerate(recorded.owners)) | {HOLDER: recorded.holder}
        gap = self._kept.gaps.get(recorded.owners[0].uid, 0.0) / recorded.height
        seconds = min(_BLEND_SECONDS + _BLEND_SECONDS_PER_HEIGHT * gap, _MAX_BLEND_SECONDS)
        of_path = self._weights(seconds, seconds, curves.cuts)
        of_pose = self._weights(_BLEND_SECONDS, _POSE_SPEED_SECONDS, curves.cuts)
        travels = {"location", *(e.path_from_id("location") for e in root_bones(curves.rig))}
        for index, owner in curves.owners.items():
            if not (handle := handles[index]) or not (kept := self._kept.owners.get(handle.uid)):
                continue
            self._owners[owner] = kept
            for path, old in kept.rows.items():
                channel: Channel = index, path
                if channel in curves.rows or len(old) > 1:
                    new = curves.rows.get(channel, old[-1:])
                    weights = of_path if path in travels else of_pose
                    curves.rows[channel] = self._joined(old, new, weights, _mode_of(owner, path))

    def _weights(self, seconds: float, speed_seconds: float, cuts: list[int]) -> Floats:
        count = len(self._times) - self.cut
        left, drift = fading(count, seconds * self._rate, speed_seconds * self._rate)
        # A teleport hides any difference, and has no speed.
        end = min((each - self.cut for each in cuts if each > self.cut), default=count)
        left[end:] = drift[0 if self.cut in cuts else end :] = 0.0
        return np.array([left, drift])

    def _joined(self, old: Floats, new: Floats, weights: Floats, mode: str | None) -> Floats:
        if len(old) == len(new) == 1:  # Play never moves it, so the user's value stands.
            return old
        cut, width = self.cut, new.shape[1]
        old = np.broadcast_to(old, (cut + 1, width))
        new = np.broadcast_to(new, (len(self._times), width))[cut - 1 :].astype(float)
        if mode is not None:
            new = make_compatible(new, mode, old[-2])
        gap, drift = old[-1] - new[1], (old[-1] - old[-2]) - (new[1] - new[0])
        return np.concatenate([old[:-1], new[1:] + weights.T @ np.array([gap, drift])])

    def keep_keys(self, part: TakePart) -> None:
        """Before the cut, the part's curves get the very keys that the user knows."""
        if (kept := self._owners.get(part.owner)) is None:
            return
        curves = compat.curve_set(part.action, part.slot_handle or None)
        for curve in curves:
            self._keep_start(curve, kept)
        for (path, index), keys in kept.users_keys.items():
            curve = curves.find(path, index=index) or curves.new(path, index=index)
            keyframes.replace_keys(curve, keys, kept.offset + self.offset)

    def _keep_start(self, curve: Any, kept: KeptOwner) -> None:
        keys = kept.keys.get((curve.data_path, curve.array_index))
        if keys is not None and len(curve.keyframe_points) > 1:
            keyframes.replace_start(curve, keys, kept.offset + self.offset, self._times[self.cut])

    def join_camera(self, stored: StoredTake, cuts: list[int], height: float) -> None:
        """A camera that is somewhere else altogether after the cut cuts to there."""
        weights = self._weights(_BLEND_SECONDS, _BLEND_SECONDS, cuts)
        count = min(np.count_nonzero(weights[0]) + 1, weights.shape[1])
        times = self._times[self.cut - 1 : self.cut + count].tolist()
        pairs = [
            _CameraCurve(curve, kept, times)
            for owner, kept in zip((stored.camera, stored.lens), self._kept.camera, strict=True)
            for curve in _active_curves(owner)
            if (curve.data_path, curve.array_index) in kept.keys
        ]
        limits = {"location": MAX_CAMERA_GAP_HEIGHTS * height, "rotation_euler": _MAX_CAMERA_TURN}
        is_cut = any(abs(e.gap) > limits.get(e.curve.data_path, math.inf) for e in pairs)
        for each in pairs:
            curve, values = each.curve, each.new[1:]
            if len(curve.keyframe_points) == 1 == len(each.keys["co"]):
                keyframes.replace_keys(curve, each.keys, self.offset)
                continue
            holds = is_cut or curve.data_path == "type"
            left = np.eye(2, count) * [[1], [0]] if holds else weights[:, :count]
            values = values + np.array([each.gap, each.drift]) @ left
            keyframes.overwrite(curve, times[1:], values.tolist(), holds_first=holds)
            keyframes.replace_start(curve, each.keys, self.offset, times[1])


class _CameraCurve:
    """A curve of the new camera, against the earlier one's. `times` begin just before the cut."""

    def __init__(self, curve: Any, kept: KeptOwner, times: list[float]) -> None:
        self.curve, self.keys = curve, kept.keys[curve.data_path, curve.array_index]
        old = np.resize(kept.rows[curve.data_path][-2:, curve.array_index], 2)
        if curve.data_path == "rotation_euler":
            turns = round((old[1] - curve.evaluate(times[1])) / math.tau)
            keyframes.scale_values(curve, 1.0, turns * math.tau)
        self.new = new = np.array(list(map(curve.evaluate, times)))
        self.gap, self.drift = old[1] - new[1], (old[1] - old[0]) - (new[1] - new[0])


def _active_curves(owner: Any) -> list[Any]:
    data = owner and owner.animation_data
    return list(compat.curves_of(data.action, compat.slot_handle(data))) if data else []


def _mode_of(owner: Any, path: str) -> str | None:
    """The rotation mode, if the path is that of a rotation in use."""
    parent, _, name = path.rpartition(".")
    if not name.startswith("rotation_"):
        return None
    mode: str = (owner.path_resolve(parent) if parent else owner).rotation_mode
    return mode if name == rotation_property(mode) else None
