"""What a punch-in keeps of the earlier take: all that it shows up to the cut, edits included.

It is read when the play begins, so it does not matter what becomes of that take afterwards.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from bpy.types import ID, Action, Object, ViewLayer
from mathutils import Matrix

from ..anim.skeleton import TRANSFORMS
from ..blender import anim_state, compat, data_paths, keyframes
from ..blender.frames import time_scale_of
from ..blender.keyframes import Keys
from ..blender.timeline import Timeline
from ..maths.arrays import Floats
from . import ownership
from .actions import is_same_take
from .assignment import keyed_paths, plays_its_take, tracks_of
from .layers import TakeLayers, layers_muted
from .properties import assigned_action
from .protocols import StoredTake, TakeCharacter, TakePart
from .take_start import TakeStart

CurveKey = tuple[str, int]
"""(data path, index)."""


@dataclass
class KeptOwner:
    """One data-block."""

    rows: dict[str, Floats] = field(default_factory=dict)
    """By data path: a row for each frame from the take's origin to the cut, or one for all."""
    keys: dict[CurveKey, Keys] = field(default_factory=dict)
    """Of each curve whose keys alone give those rows."""
    users_keys: dict[CurveKey, Keys] = field(default_factory=dict)
    """What the user has keyed into the take's action, such as visibility. It is kept whole."""
    offset: float = 0.0
    """From the time of the keys to that of the scene."""


class KeptTake:
    def __init__(
        self,
        take: StoredTake,
        characters: Sequence[TakeCharacter],
        frames: range,
        roll_in: int,
        view_layer: ViewLayer,
    ) -> None:
        """`frames` run from the moment before the take's first step to the cut. The take is on."""
        self.name, self.frames, self.layers = take.name, frames, TakeLayers(take)
        self.trimmed_frames = take.first - take.frame_start
        self.warnings: list[str] = []
        self.owners: dict[int, KeptOwner] = {}
        """By session id, as are the next three."""
        self.starts: dict[int, TakeStart] = {}
        self.paths: dict[int, dict[int, Matrix]] = {}
        """For the last `roll_in` frames, each character's `path_matrix`."""
        self.gaps: dict[int, float] = {}
        """How far from its old place each character was at the cut. The play fills it in."""
        self._times = (np.array(frames) * time_scale_of(take.id_data)).tolist()
        parts = [part for each in characters for part in each.parts if _is_playing(part)]
        evaluated = [part for part in parts if not self._read_curves(part)]
        rigs = [each.rig for each in characters if each.rig]
        with layers_muted(parts):
            self._evaluate(evaluated, rigs, frames[-roll_in:], view_layer)
        self.camera = [self._read_camera(each) for each in (take.camera, take.lens)]
        """The object, and its lens."""

    def _read_curves(self, part: TakePart) -> bool:
        """False if it takes Blender's NLA to say what the part shows."""
        assert part.owner is not None
        kept = self.owners[part.owner.session_uid] = KeptOwner()
        kept.rows = _values_of(part.owner, [*_bone_transforms(part.owner), *keyed_paths(part)])
        playing = _plain_play(part)
        action, kept.offset = playing or (part.action, _strip_offset(part))
        assert action is not None
        slot = part.slot_handle or None
        own = ownership.own_curves(action, slot)
        for curve in set(compat.curves_of(action, slot)).difference(own):
            kept.users_keys[curve.data_path, curve.array_index] = keyframes.read_keys(curve)
            kept.rows.pop(curve.data_path, None)
        if playing is not None:
            self._sample(kept, own)
        return playing is not None

    def _sample(self, kept: KeptOwner, curves: Iterable[Any]) -> None:
        times = [time - kept.offset for time in self._times]
        for curve in curves:
            path, index = curve.data_path, curve.array_index
            is_off = curve.mute or curve.is_empty or (curve.group and curve.group.mute)
            if is_off or path not in kept.rows or index >= kept.rows[path].shape[1]:
                continue
            if not curve.modifiers and curve.extrapolation == "CONSTANT":
                kept.keys[path, index] = keyframes.read_keys(curve)
            if len(curve.keyframe_points) == 1 and not curve.modifiers:
                kept.rows[path][:, index] = curve.evaluate(times[0])
            else:
                shape = len(times), kept.rows[path].shape[1]
                kept.rows[path] = np.broadcast_to(kept.rows[path], shape).copy()
                kept.rows[path][:, index] = list(map(curve.evaluate, times))

    def _read_camera(self, owner: Any) -> KeptOwner:
        kept, data = KeptOwner(), owner and owner.animation_data
        if data and data.action:
            curves = list(compat.curves_of(data.action, compat.slot_handle(data)))
            kept.rows = _values_of(owner, (each.data_path for each in curves))
            self._sample(kept, curves)
        return kept

    def _evaluate(
        self, parts: Sequence[TakePart], rigs: Sequence[Object], last: range, view_layer: Any
    ) -> None:
        self.starts = {e.session_uid: start for e in rigs if (start := TakeStart.of(e))}
        self.paths = {uid: {} for uid in self.starts}
        samplers = [_Sampler(e, self.owners[e.owner.session_uid]) for e in parts if e.owner]
        timeline = Timeline(view_layer.id_data, view_layer)
        try:
            for frame in self.frames if parts else last:
                timeline.evaluate(frame)
                for sampler in samplers:
                    sampler.read()
                for rig in rigs if frame in last else ():
                    if start := self.starts.get(rig.session_uid):
                        self.paths[rig.session_uid][frame] = start.path_matrix(rig)
        finally:
            timeline.put_back()
        for sampler in samplers:
            sampler.store()


class _Sampler:
    """Notes what a part's keyed properties are at each frame that Blender evaluates."""

    def __init__(self, part: TakePart, kept: KeptOwner) -> None:
        self._owner, self._kept, self._bones = part.owner, kept, _bone_transforms(part.owner)
        self._paths = [path for path in keyed_paths(part) if path in kept.rows]
        self._others = {path: list[Any]() for path in self._paths if path not in self._bones}
        self._poses: list[dict[str, Floats]] = []

    def read(self) -> None:
        if self._bones:  # In bulk, which is many times quicker.
            self._poses.append(data_paths.read_pose(self._owner))
        for path, column in self._others.items():
            column.append(data_paths.read(self._owner, path))

    def store(self) -> None:
        poses = {name: np.array([pose[name] for pose in self._poses]) for name in TRANSFORMS}
        for path in self._paths:
            name, bone = self._bones.get(path, ("", 0))
            rows = poses[name][:, bone] if name else np.array(self._others[path])
            self._kept.rows[path] = rows if np.ptp(rows, axis=0).any() else rows[:1]


def shift_of(take: StoredTake, character: TakeCharacter) -> int:
    """By how many frames the user has moved the take, by its strip or by all of its keys."""
    part = next((e for e in character.parts if e.owner == character.rig and e.action), None)
    if part is None or part.action is None:
        return 0
    curves = ownership.own_curves(part.action, part.slot_handle or None)
    ranges = np.array([each.range() for each in curves if len(each.keyframe_points) > 1])
    moved = 0.0
    if len(ranges):
        start, end = np.median(ranges, axis=0) - np.array([take.first, take.last]) * take.time_scale
        moved = start if abs(start - end) < 0.5 else 0.0
    return round((moved + _strip_offset(part)) / time_scale_of(take.id_data))


def _is_playing(part: TakePart) -> bool:
    owner = part.owner
    return bool(owner and assigned_action(owner) == part.action and plays_its_take(owner))


def _strip_offset(part: TakePart) -> float:
    strips = [strip for track in tracks_of(part).own for strip in track.strips]
    strips = [each for each in strips if each.action == part.action and each.scale == 1.0]
    return strips[0].frame_start - strips[0].action_frame_start if len(strips) == 1 else 0.0


def _plain_play(part: TakePart) -> tuple[Action, float] | None:
    """The action, and how much later it plays, if that is all there is to how the take plays."""
    state, own, _ = tracks_of(part)
    if state is not None and is_same_take(state.action, part.action):
        is_plain = anim_state.PLAIN_OPTIONS.items() <= state.notes["options"].items()
        return (state.action, 0.0) if is_plain else None
    strips = [strip for track in own for strip in track.strips]
    if len(strips) != 1 or strips[0].action is None:
        return None
    strip = strips[0]
    start, end = strip.action.frame_range
    is_plain = (
        (strip.blend_type, strip.extrapolation, strip.scale, strip.repeat)
        == ("REPLACE", "HOLD", 1, 1)
        and strip.action_frame_start <= start <= end <= strip.action_frame_end
        and not (strip.mute or strip.use_reverse or strip.blend_in or strip.blend_out)
        and not (strip.use_animated_influence or strip.use_animated_time or strip.modifiers)
    )
    return (strip.action, strip.frame_start - strip.action_frame_start) if is_plain else None


def _bone_transforms(owner: Any) -> dict[str, tuple[str, int]]:
    """By data path: the property's name, and the bone's index."""
    bones = enumerate(owner.pose.bones if getattr(owner, "pose", None) else ())
    return {bone.path_from_id(name): (name, index) for index, bone in bones for name in TRANSFORMS}


def _values_of(owner: ID, paths: Iterable[str]) -> dict[str, Floats]:
    rows = {path: data_paths.read(owner, path) for path in paths}
    return {path: row[None] for path, row in rows.items() if row is not None}
