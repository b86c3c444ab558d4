"""Shows the mixer's playheads through NLA strips that play the in-place working copies."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np

from ..anim.animation_set import InPlaceClip
from ..anim.frame import AnimationFrame
from ..anim.roles import UPPER
from ..anim.skeleton import ROOT, Channel
from ..blender import compat
from ..blender.handles import Handle
from ..maths.arrays import Floats
from ..rig.clips.sources import GENERATED_MARK
from ..rig.hierarchy import RigHierarchy
from ..rig.placement import sample_at
from ..rig.takeover import Takeover

TRACK_PREFIX = "tp_controller: "
WORKING = "working copy"
REST_BEFORE_MUTING = 30
"""Redraws. An idle strip costs a little on each, and muting it costs more, once."""
_CONSTANT, _LINEAR = 0, 1


@dataclass
class _Lane:
    """One NLA track on each animated data-block."""

    source: str
    name: str
    rest: int = REST_BEFORE_MUTING

    @property
    def is_upper(self) -> bool:
        return self.source.startswith(f"{UPPER}:")


class _Legs:
    """Writes foot placement's values straight on to the bones."""

    def __init__(self, hierarchy: RigHierarchy, channels: Sequence[tuple[Channel, int]]) -> None:
        self._cells: dict[int, list[tuple[int | None, str, slice]]] = {}
        self._width = 0
        for channel, width in channels:
            index, name = hierarchy.skeleton.transforms[channel]
            span = slice(self._width, self._width + width)
            self._cells.setdefault(channel[0], []).append(
                (hierarchy.skeleton.nodes[index].bone, name, span)
            )
            self._width += width

    def show(self, legs: Floats | None, owners: dict[int, Any]) -> None:
        if legs is None or len(legs) != self._width:
            return
        numbers = legs.tolist()
        for index, cells in self._cells.items():
            if (owner := owners.get(index)) is None:
                continue
            bones = owner.pose.bones if owner.pose else ()
            count = len(bones)
            for bone, name, span in cells:
                if bone is None or bone < count:
                    setattr(owner if bone is None else bones[bone], name, numbers[span])


class NlaOutput:
    """Every clip has its strip from the start, because adding one makes Blender work out the
    whole scene's relations again. Its keys are written when it is first shown.
    """

    def __init__(
        self,
        hierarchy: RigHierarchy,
        copies: dict[str, InPlaceClip],
        leg_channels: Sequence[tuple[Channel, int]],
        takeover: Takeover,
    ) -> None:
        """The strips leave `leg_channels` alone: their values come with each Appearance."""
        self._copies = copies
        self._taken = frozenset(channel for channel, _ in leg_channels)
        self._legs = _Legs(hierarchy, leg_channels)
        self._lanes: list[_Lane] = []
        self._awake: list[_Lane] = []
        self._actions: dict[str, dict[int, Handle]] = {source: {} for source in copies}
        self._keyless = set(copies)
        channels = dict.fromkeys(c for copy in copies.values() for c in copy.rows) | dict(
            leg_channels
        )
        takeover.claim(hierarchy, channels)
        indices = sorted({index for index, _ in channels})
        self._owners = {index: Handle(hierarchy.owners[index]) for index in indices}
        try:
            for index in self._owners:
                self._add_actions(index, hierarchy.owners[index])
            for source in copies:
                self._add_lane(source)
            if copies:
                self._write_keys(self._lanes[0].source)
        except BaseException:
            self.close()
            raise

    def _add_actions(self, index: int, owner: Any) -> None:
        """Clips of one layer have the same curves, and copying them is far faster than adding."""
        alike: dict[tuple[Channel, ...], Any] = {}
        for source, copy in self._copies.items():
            channels = tuple(c for c in copy.rows if c[0] == index and c not in self._taken)
            name = f".{TRACK_PREFIX}{source}"
            if channels in alike:
                action = alike[channels].copy()
                action.name = name
                self._actions[source][index] = Handle(action)
                continue
            action, curves = compat.new_action(name, owner)
            self._actions[source][index] = Handle(action)
            alike[channels], action[GENERATED_MARK] = action, WORKING
            for channel in channels:
                for component in range(copy.rows[channel].shape[1]):
                    curves.new(channel[1], index=component)

    def _write_keys(self, source: str) -> None:
        self._keyless.discard(source)
        copy = self._copies[source]
        for index, handle in self._actions[source].items():
            if (action := handle.get()) is not None:
                channels = [c for c in copy.rows if c[0] == index and c not in self._taken]
                for _, curves in compat.curve_sets(action):
                    _write_curves(iter(curves), copy, channels)
                action.update_tag()

    def _add_lane(self, source: str) -> None:
        lane = _Lane(source, f"{TRACK_PREFIX}{len(self._lanes)} {source}"[:48])
        if not self._lanes:
            # With every track muted, Blender 4.5 would not notice one being unmuted later.
            lane.rest = 0
            self._awake.append(lane)
        # A second strip of a clip goes just above its first, and so stays within its layer.
        twin = next((each for each in self._lanes if each.source == source), None)
        self._lanes.insert(self._lanes.index(twin) + 1 if twin else len(self._lanes), lane)
        for index, handle in self._owners.items():
            owner, action = handle.get(), self._actions[source][index].get()
            if owner is None or action is None:
                continue
            tracks = owner.animation_data_create().nla_tracks
            track = tracks.new(prev=tracks.get(twin.name) if twin else None)
            track.name, track.mute = lane.name, lane.rest >= REST_BEFORE_MUTING
            strip = track.strips.new(source, 0, action)
            compat.assign(strip, strip.action)
            strip.action_frame_end = max(self._copies[source].count - 1, 1)
            strip.extrapolation, strip.blend_type = "HOLD", "REPLACE"
            strip.use_animated_influence = strip.use_animated_time = True
            # Switching those on adds curves whose keys would override what we set.
            for curve in strip.fcurves:
                curve.keyframe_points.clear()

    def show(self, anim_frame: AnimationFrame, rig: Any) -> None:
        wanted: dict[str, dict[float, float]] = {}
        for head in (*anim_frame.playheads, *anim_frame.upper):
            if head.weight > 0.0 and (copy := self._copies.get(head.clip.source)) is not None:
                frames, frame = wanted.setdefault(head.clip.source, {}), sample_at(copy, head)
                frames[frame] = frames.get(frame, 0.0) + head.weight
        awake = [lane.source for lane in self._awake]
        if any(awake.count(source) < len(frames) for source, frames in wanted.items()):
            self._wake(wanted)

        found = {i: rig if i == ROOT else handle.get() for i, handle in self._owners.items()}
        self._legs.show(anim_frame.legs, found)
        owners = [owner for owner in found.values() if owner is not None]
        # What is under the upper-body strips counts for as much as that layer lets it show.
        below = [0.0, sum(head.weight for head in anim_frame.upper if not head.clip.source)]
        for lane in self._awake:
            if frames := wanted.get(lane.source, {}):
                frame, weight = frames.popitem()
                below[lane.is_upper] += weight
                lane.rest = 0
                # Influences stack: each strip replaces its share of all that is under it.
                _set_strips(owners, lane, frame, weight / below[lane.is_upper])
            else:
                lane.rest = min(lane.rest + 1, REST_BEFORE_MUTING)
                if lane.rest in (1, REST_BEFORE_MUTING):
                    _set_strips(owners, lane, 0.0, 0.0)
        self._awake = [lane for lane in self._awake if lane.rest < REST_BEFORE_MUTING]
        for owner in owners:
            owner.update_tag(refresh={"TIME"} if owner.id_type == "OBJECT" else set())

    def _wake(self, wanted: dict[str, dict[float, float]]) -> None:
        for source, frames in wanted.items():
            if source in self._keyless:
                self._write_keys(source)
            # A clip that fades into itself needs a second strip.
            for _ in range(len(frames) - sum(lane.source == source for lane in self._lanes)):
                self._add_lane(source)
        self._awake = [
            lane for lane in self._lanes if lane.source in wanted or lane.rest < REST_BEFORE_MUTING
        ]

    def close(self) -> None:
        bpy.data.batch_remove(self.detach())

    def detach(self) -> list[Any]:
        """Takes its tracks away. Returns its actions, which are quicker to remove in one go."""
        for handle in self._owners.values():
            if (owner := handle.get()) is not None:
                remove_tracks(owner)
        actions = [each.get() for handles in self._actions.values() for each in handles.values()]
        self._owners, self._actions, self._copies = {}, {}, {}
        self._lanes, self._awake = [], []
        return [action for action in actions if action is not None]


def remove_tracks(owner: Any) -> None:
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    for track in [each for each in tracks if each.name.startswith(TRACK_PREFIX)]:
        owner.animation_data.nla_tracks.remove(track)


def _set_strips(owners: list[Any], lane: _Lane, frame: float, influence: float) -> None:
    mute = lane.rest >= REST_BEFORE_MUTING
    for owner in owners:
        track = owner.animation_data and owner.animation_data.nla_tracks.get(lane.name)
        if track and track.strips:
            if track.mute != mute:
                track.mute = mute
            strip = track.strips[0]
            strip.strip_time, strip.influence = frame, influence


def _write_curves(curves: Iterator[Any], copy: InPlaceClip, channels: list[Channel]) -> None:
    samples = np.arange(copy.count, dtype=np.float32)
    linear = np.full(copy.count, _LINEAR, dtype=np.int32)
    for channel in channels:
        row = copy.rows[channel]
        frames, modes = samples[: len(row)], linear[: len(row)]
        if channel in copy.wraps:
            sample, old_spelling = copy.wraps[channel]
            frames = np.insert(frames, sample, sample - 0.02)
            modes = np.insert(modes, sample, _CONSTANT)
            row = np.insert(row, sample, old_spelling, axis=0)
        keys = np.empty((row.shape[1], len(frames), 2), dtype=np.float32)
        keys[:, :, 0], keys[:, :, 1] = frames, row.T
        for curve_keys, curve in zip(keys.reshape(len(keys), -1), curves, strict=False):
            points = curve.keyframe_points
            points.add(len(frames))
            points.foreach_set("co", curve_keys)
            points.foreach_set("interpolation", modes)
