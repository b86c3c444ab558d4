"""Shows the mixer's playheads through NLA strips that play the in-place working copies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np

from ..sim.appearance import Appearance
from ..sim.machine import UPPER
from . import compat
from .clips.seams import WorkingCopy
from .clips.sources import GENERATED_MARK
from .figure import Channel, Figure, Floats
from .handles import Handle
from .placing import sample_at
from .takeover import Takeover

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

    def __init__(self, figure: Figure, channels: Sequence[tuple[Channel, int]]) -> None:
        self._owners = {owner: Handle(figure.owners[owner]) for (owner, _), _ in channels}
        self._cells: list[tuple[int, int | None, str, slice]] = []
        self._width = 0
        for channel, width in channels:
            index, name = figure.transforms[channel]
            span = slice(self._width, self._width + width)
            self._cells.append((channel[0], figure.nodes[index].bone, name, span))
            self._width += width

    def show(self, legs: Floats | None) -> None:
        if legs is None or len(legs) != self._width:
            return
        numbers = legs.tolist()
        owners = {index: handle.get() for index, handle in self._owners.items()}
        for index, bone, name, span in self._cells:
            if (owner := owners[index]) is None:
                continue
            if bone is None:
                setattr(owner, name, numbers[span])
            elif bone < len(bones := owner.pose.bones):
                setattr(bones[bone], name, numbers[span])


class Display:
    def __init__(
        self,
        figure: Figure,
        copies: dict[str, WorkingCopy],
        leg_channels: Sequence[tuple[Channel, int]],
        takeover: Takeover,
    ) -> None:
        """The strips leave `leg_channels` alone: their values come with each Appearance."""
        taken = dict(leg_channels)
        takeover.claim(figure, taken)
        self._legs = _Legs(figure, leg_channels)
        self._copies = copies = {
            source: replace(copy, rows={c: row for c, row in copy.rows.items() if c not in taken})
            for source, copy in copies.items()
        }
        self._lanes: list[_Lane] = []
        self._owners: list[Handle] = []
        self._actions: dict[str, list[Handle]] = {source: [] for source in copies}
        self._owner_indices = sorted({owner for copy in copies.values() for owner, _ in copy.rows})
        for copy in copies.values():
            takeover.claim(figure, copy.rows)
        try:
            for index in self._owner_indices:
                owner = figure.owners[index]
                self._owners.append(Handle(owner))
                for source, copy in copies.items():
                    action, curves = compat.new_action(f".{TRACK_PREFIX}{source}", owner)
                    self._actions[source].append(Handle(action))
                    action[GENERATED_MARK] = WORKING
                    _write_curves(curves, copy, index)
            for source in copies:
                self._add_lane(source)
        except BaseException:
            self.close()
            raise

    def _add_lane(self, source: str) -> _Lane:
        lane = _Lane(source, f"{TRACK_PREFIX}{len(self._lanes)} {source}"[:48])
        if not self._lanes:
            # With every track muted, Blender 4.5 would not notice one being unmuted later.
            lane.rest = 0
        # A second strip of a clip goes just above its first, and so stays within its layer.
        twin = next((each for each in self._lanes if each.source == source), None)
        self._lanes.insert(self._lanes.index(twin) + 1 if twin else len(self._lanes), lane)
        for owner, action in zip(self._owners, self._actions[source], strict=True):
            tracks = owner.get().animation_data.nla_tracks
            track = tracks.new(prev=tracks.get(twin.name) if twin else None)
            track.name, track.mute = lane.name, lane.rest >= REST_BEFORE_MUTING
            strip = track.strips.new(source, 0, action.get())
            compat.assign(strip, strip.action)
            strip.extrapolation, strip.blend_type = "HOLD", "REPLACE"
            strip.use_animated_influence = strip.use_animated_time = True
            # Switching those on adds curves whose keys would override what we set.
            for curve in strip.fcurves:
                curve.keyframe_points.clear()
        return lane

    def show(self, looks: Appearance) -> None:
        self._legs.show(looks.legs)
        wanted: dict[str, dict[float, float]] = {}
        for head in (*looks.playheads, *looks.upper):
            if head.weight > 0.0 and (copy := self._copies.get(head.clip.source)) is not None:
                frames, frame = wanted.setdefault(head.clip.source, {}), sample_at(copy, head)
                frames[frame] = frames.get(frame, 0.0) + head.weight
        for source, frames in wanted.items():
            # A clip that fades into itself needs a second strip.
            for _ in range(len(frames) - sum(lane.source == source for lane in self._lanes)):
                self._add_lane(source)

        owners = [owner for handle in self._owners if (owner := handle.get()) is not None]
        # What is under the upper-body strips counts for as much as that layer lets it show.
        below = [0.0, sum(head.weight for head in looks.upper if not head.clip.source)]
        for lane in self._lanes:
            if frames := wanted.get(lane.source, {}):
                frame, weight = frames.popitem()
                below[lane.is_upper] += weight
                lane.rest = 0
                # Influences stack: each strip replaces its share of all that is under it.
                _set_strips(owners, lane, frame, weight / below[lane.is_upper])
            elif lane.rest < REST_BEFORE_MUTING:
                lane.rest += 1
                if lane.rest in (1, REST_BEFORE_MUTING):
                    _set_strips(owners, lane, 0.0, 0.0)
        for owner in owners:
            owner.update_tag(refresh={"TIME"} if owner.id_type == "OBJECT" else set())

    def close(self) -> None:
        for handle in self._owners:
            if (owner := handle.get()) is not None:
                remove_tracks(owner)
        actions = [each.get() for handles in self._actions.values() for each in handles]
        bpy.data.batch_remove([action for action in actions if action is not None])
        self._owners, self._actions, self._lanes, self._copies = [], {}, [], {}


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


def _write_curves(curves: Any, copy: WorkingCopy, owner: int) -> None:
    samples = np.arange(copy.count, dtype=np.float32)
    for channel, row in copy.rows.items():
        if channel[0] != owner:
            continue
        frames, modes = samples[: len(row)], np.full(len(row), _LINEAR, dtype=np.int32)
        if channel in copy.respellings:
            sample, old_spelling = copy.respellings[channel]
            frames = np.insert(frames, sample, sample - 0.02)
            modes = np.insert(modes, sample, _CONSTANT)
            row = np.insert(row, sample, old_spelling, axis=0)
        keys = np.empty((row.shape[1], len(frames), 2), dtype=np.float32)
        keys[:, :, 0], keys[:, :, 1] = frames, row.T
        for index, curve_keys in enumerate(keys.reshape(len(keys), -1)):
            points = curves.new(channel[1], index=index).keyframe_points
            points.add(len(frames))
            points.foreach_set("co", curve_keys)
            points.foreach_set("interpolation", modes)
