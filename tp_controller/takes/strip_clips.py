"""The action that a clip's strips play: the user's own if it will do, or a copy in place."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Action, Object

from ..anim.animation_set import ChannelRows, InPlaceClip
from ..anim.roles import UPPER
from ..anim.skeleton import ROOT, Channel
from ..blender import compat, data_paths
from ..blender.keyframes import add_curves
from ..blender.properties import stored_on
from ..maths.arrays import Floats
from ..rig import clip_list
from ..rig.clips.sources import ActionBinder, BoundAction
from ..rig.hierarchy import RigHierarchy
from .actions import new_take_action
from .recorded_rig import RecordedRig

_COMPARED_SAMPLES = 12
_MAX_DIFFERENCE = 0.05
"""In a rotation's or a scale's numbers, or in heights. The corrections make up for that much."""


class StripClip(NamedTuple):
    action: Action
    slot: int | None
    name: str
    frames: tuple[float, float]
    curves: Mapping[tuple[Channel, int], Any]
    """By channel and component."""

    def frames_at(self, samples: Floats, clip: InPlaceClip) -> Floats:
        start, end = self.frames
        return start + samples / max(clip.count - 1, 1) * (end - start)


class StripClips:
    def __init__(
        self, rig: Object, recorded: RecordedRig, pose: ChannelRows, rate: float, made: list[Any]
    ) -> None:
        """`pose` has the channels that clips are to move, as they are under all of the strips."""
        self._rig, self._recorded, self._pose, self._rate = rig, recorded, pose, rate
        self._made, self._binder = made, ActionBinder(RigHierarchy(rig))
        self._found: dict[str, StripClip] = {}
        self.copies: list[Action] = []

    def of(self, source: str) -> StripClip:
        if source not in self._found:
            clip, role = self._recorded.clips[source], source.removeprefix(f"{UPPER}:")
            row = stored_on(self._rig).clips.get(role)
            bound = row and clip_list.bound_action(row, self._binder, [])
            own = self._own(bound, clip) if bound and role == source else None
            name = bound.label if bound else role
            kind = "In Place" if role == source else "Upper Body"
            self._found[source] = own or self._copy(clip, name, f"{name} {kind}")
        return self._found[source]

    def _own(self, bound: BoundAction, clip: InPlaceClip) -> StripClip | None:
        """None if it travels, was straightened or trimmed for play, or keys more than the pose."""
        bag = dict(bound.bindings).get(ROOT)
        slots = [
            slot for slot, each in compat.curve_sets(bound.action) if bag and each[:] == bag[:]
        ]
        if not slots or bound.frames[1] <= bound.frames[0]:
            return None
        curves = {((ROOT, e.data_path), e.array_index): e for e in bag or ()}
        for (channel, _), curve in curves.items():
            is_known = channel in self._recorded.skeleton.transforms or channel in clip.rows
            if curve.mute or curve.is_empty or (curve.group and curve.group.mute):
                return None
            if not is_known and data_paths.read(self._rig, channel[1]) is not None:
                return None
        curves = {key: curve for key, curve in curves.items() if key[0] in self._pose}
        slot = slots[0] and slots[0].handle
        own = StripClip(bound.action, slot, bound.label, bound.frames, curves)
        return own if self._is_like(own, clip) else None

    def _is_like(self, own: StripClip, clip: InPlaceClip) -> bool:
        recorded = self._recorded
        samples = np.unique(np.linspace(0, clip.count - 1, _COMPARED_SAMPLES).astype(int))
        frames = own.frames_at(samples, clip).tolist()
        for channel, under in self._pose.items():
            node, name = recorded.skeleton.transforms[channel]
            size = recorded.units[node] / recorded.height if name == "location" else 1.0
            row = clip.rows.get(channel, under)
            for index, wanted in enumerate(row[samples % len(row)].T):
                curve = own.curves.get((channel, index))
                shown = list(map(curve.evaluate, frames)) if curve else under[0, index]
                if np.abs(wanted - shown).max() * size > _MAX_DIFFERENCE:
                    return False
        return True

    def _copy(self, clip: InPlaceClip, label: str, name: str) -> StripClip:
        action, slot, bag = new_take_action(self._rig, self._made, name)
        self.copies.append(action)
        frames = np.linspace(0.0, max(clip.duration * self._rate, 1.0), clip.count)
        # An action with no curve could not be played.
        channels = [each for each in self._pose if each in clip.rows] or list(self._pose)[:1]
        for channel in channels:
            row = clip.rows.get(channel, self._pose[channel])
            cuts = [clip.wraps[channel][0]] if channel in clip.wraps else []
            bone = self._recorded.skeleton.nodes[self._recorded.skeleton.transforms[channel][0]]
            add_curves(bag, channel[1], frames, row, bone.name, cuts=cuts, keys_both_ends=True)
        curves = {((ROOT, each.data_path), each.array_index): each for each in bag.fcurves}
        return StripClip(action, slot and slot.handle, label, (0.0, float(frames[-1])), curves)
