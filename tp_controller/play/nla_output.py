"""The viewport's end of the pose pipeline.

Clips crossfade on NLA strips, and the channels that modifiers own are written directly.
"""

from collections.abc import Iterable, Iterator, Set
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Action, FCurve, Object

from ..anim.animation_set import InPlaceClip
from ..anim.blending import sample_at
from ..anim.evaluator import PoseEvaluator
from ..anim.frame import AnimationFrame
from ..anim.roles import UPPER
from ..anim.skeleton import ROOT, Channel
from ..blender import compat
from ..blender.handles import Handle
from ..blender.keyframes import fill_curves
from ..maths.arrays import Floats
from ..rig.clips.sources import GENERATED_MARK
from ..rig.hierarchy import RigHierarchy
from ..rig.takeover import Takeover
from .direct_output import DirectOutput

TRACK_PREFIX = "tp_controller: "
TEMPORARY = "working copy"
"""What marks our actions. Files that were saved with some in them have this word."""
UNUSED_REDRAWS_BEFORE_MUTING = 30
"""An unused strip costs a little on each redraw, and muting it costs more, once."""
_WRAP_SAMPLES = 0.02
"""Blender needs two keys this far apart to jump from one value to another."""


@dataclass
class _Track:
    """An NLA track of this name on each animated data-block, with one strip."""

    source: str
    name: str
    unused_redraws: int = UNUSED_REDRAWS_BEFORE_MUTING

    @property
    def is_muted(self) -> bool:
        return self.unused_redraws >= UNUSED_REDRAWS_BEFORE_MUTING


class NlaOutput:
    """Every clip has its strip from the start, because adding one makes Blender work out the
    whole scene's relations again. Its keys are written when it is first shown.
    """

    def __init__(
        self, hierarchy: RigHierarchy, evaluator: PoseEvaluator, takeover: Takeover
    ) -> None:
        self._clips, self._modified = evaluator.clips, evaluator.modified
        self._tracks: list[_Track] = []
        self._unmuted: list[_Track] = []
        self._actions: dict[str, dict[int, Handle]] = {source: {} for source in self._clips}
        self._keyless = set(self._clips)
        self._skeleton = hierarchy.skeleton
        self._direct: DirectOutput | None = None
        self._muted_channels: dict[str, Set[Channel]] = {}
        self._unkeyed_owners: set[int] = set()
        played = (channel for clip in self._clips.values() for channel in clip.rows)
        channels = dict.fromkeys([*played, *self._modified])
        takeover.claim(hierarchy, channels)
        indices = sorted({index for index, _ in channels})
        self._owners = {index: Handle(hierarchy.owners[index]) for index in indices}
        try:
            for index in self._owners:
                self._add_actions(index, hierarchy.owners[index])
            for source in self._clips:
                self._add_track(source)
            if self._tracks:
                self._write_keys(self._tracks[0].source)
        except BaseException:
            bpy.data.batch_remove(self.detach())
            raise

    @contextmanager
    def suspended(self) -> Iterator[None]:
        """Its strips do nothing meanwhile, so that the character can be posed."""
        owners = (handle.get() for handle in self._owners.values())
        playing = [e.animation_data for e in owners if e and e.animation_data]
        playing = [data for data in playing if data.use_nla]
        for data in playing:
            data.use_nla = False
        try:
            yield
        finally:
            for data in playing:
                data.use_nla = True

    def change_clips(self, evaluator: PoseEvaluator) -> bool:
        """Takes new keys for the same strips. False, with nothing done, if they need others."""
        old, new = self._clips, evaluator.clips
        owners = {owner for clip in new.values() for owner, _ in clip.rows}
        is_alike = list(old) == list(new) and self._modified == evaluator.modified
        if not is_alike or not owners <= self._owners.keys():
            return False
        self._clips, self._direct = new, None
        for source, clip in new.items():
            rows = old[source].rows
            if list(rows) != list(clip.rows) or any(rows[c] is not clip.rows[c] for c in rows):
                self._keyless.add(source)
                self._muted_channels.pop(source, None)
        for track in self._tracks:
            if old[track.source].count != new[track.source].count:
                for strip in _strips_of([each.get() for each in self._owners.values()], track):
                    strip.action_frame_end = max(new[track.source].count - 1, 1)
        for source in self._keyless.intersection(each.source for each in self._unmuted):
            self._write_keys(source)
        return True

    def _is_bone_transform(self, channel: Channel) -> bool:
        return channel in self._skeleton.transforms and channel[1].startswith("pose.")

    def _channels(self, clip: InPlaceClip, owner: int) -> tuple[Channel, ...]:
        return tuple(each for each in clip.rows if each[0] == owner and each not in self._modified)

    def _add_actions(self, index: int, owner: ID) -> None:
        """Clips of one layer have the same curves, and copying them is far faster than adding."""
        alike: dict[tuple[Channel, ...], Any] = {}
        for source, clip in self._clips.items():
            channels, name = self._channels(clip, index), f".{TRACK_PREFIX}{source}"
            if channels in alike:
                action = alike[channels].copy()
                action.name, self._actions[source][index] = name, Handle(action)
                continue
            action, curves = compat.new_action(name, owner)
            self._actions[source][index] = Handle(action)
            alike[channels], action[GENERATED_MARK] = action, TEMPORARY
            for path, component in self._components(clip, index):
                curves.new(path, index=component)

    def _components(self, clip: InPlaceClip, owner: int) -> list[tuple[str, int]]:
        channels = self._channels(clip, owner)
        return [(each[1], at) for each in channels for at in range(clip.rows[each].shape[1])]

    def _emptied_curves(self, action: Action, wanted: list[tuple[str, int]]) -> Iterator[FCurve]:
        """In the order wanted. Adding or removing one makes Blender work out all relations."""
        for _, channelbag in compat.channelbags(action):
            curves = channelbag.fcurves
            if [(each.data_path, each.array_index) for each in curves] != wanted:
                curves.clear()
                for path, component in wanted:
                    curves.new(path, index=component)
            for curve in curves:
                curve.keyframe_points.clear()
                yield curve

    def _write_keys(self, source: str) -> None:
        """One frame of the action is one sample."""
        self._keyless.discard(source)
        clip = self._clips[source]
        samples = np.arange(clip.count, dtype=np.float32)
        for index, handle in self._actions[source].items():
            if (action := handle.get()) is None:
                continue
            curves = iter(list(self._emptied_curves(action, self._components(clip, index))))
            for channel in self._channels(clip, index):
                row, holds = clip.rows[channel], []
                frames = samples[: len(row)]
                if channel in clip.wraps:
                    at, unwrapped = clip.wraps[channel]
                    last = unwrapped + (row[at - 1] - unwrapped) * _WRAP_SAMPLES
                    frames = np.insert(frames, at, at - _WRAP_SAMPLES)
                    row, holds = np.insert(row, at, last, axis=0), [at]
                fill_curves(curves, frames, row, holds)
            action.update_tag()

    def _add_track(self, source: str) -> None:
        own = _Track(source, f"{TRACK_PREFIX}{len(self._tracks)} {source}"[:48])
        if not self._tracks:
            # With every track muted, Blender 4.5 would not notice one being unmuted later.
            own.unused_redraws = 0
            self._unmuted.append(own)
        # A second strip of a clip goes just above its first, and so stays within its layer.
        first = next((each for each in self._tracks if each.source == source), None)
        self._tracks.insert(self._tracks.index(first) + 1 if first else len(self._tracks), own)
        for index, handle in self._owners.items():
            owner, action = handle.get(), self._actions[source][index].get()
            if owner is None or action is None:
                continue
            tracks = owner.animation_data_create().nla_tracks
            track = tracks.new(prev=tracks.get(first.name) if first else None)
            track.name, track.mute = own.name, own.is_muted
            strip = track.strips.new(source, 0, action)
            compat.assign(strip, strip.action)
            strip.action_frame_end = max(self._clips[source].count - 1, 1)
            strip.extrapolation, strip.blend_type = "HOLD", "REPLACE"
            strip.use_animated_influence = strip.use_animated_time = True
            # Switching those on adds curves whose keys would override what we set.
            for curve in strip.fcurves:
                curve.keyframe_points.clear()

    def show(self, frame: AnimationFrame, rig: Object) -> None:
        found = {i: rig if i == ROOT else handle.get() for i, handle in self._owners.items()}
        owners = {index: owner for index, owner in found.items() if owner is not None}
        unmuted = self._unmuted
        self._show_clips(frame, owners.values())
        if self._direct is None or self._unmuted is not unmuted:
            self._direct = DirectOutput(
                self._skeleton, self._modified, self._mute_constant_curves()
            )
        self._direct.write(owners, frame.modified)
        for index, owner in owners.items():
            owner.update_tag(refresh={"TIME"} if owner.id_type == "OBJECT" else set())
            if index in self._unkeyed_owners:  # No curve makes Blender evaluate its pose.
                owner.update_tag(refresh={"DATA"})

    def _mute_constant_curves(self) -> dict[Channel, Floats]:
        """Returns the bones' channels that all unmuted clips keep at one value, with that value.

        With fingers these can be most of the curves, and the NLA looks each up on every redraw.
        """
        clips = {track.source: self._clips[track.source] for track in self._unmuted}
        values: dict[Channel, Floats | None] = {}
        for channel, row in (each for clip in clips.values() for each in clip.rows.items()):
            first = values.setdefault(channel, row)
            if first is not None and (len(row) > 1 or row.tobytes() != first.tobytes()):
                values[channel] = None
        bones = {c for c in (*values, *self._modified) if self._is_bone_transform(c)}
        held = {c: row for c, row in values.items() if row is not None and c in bones}
        held = {c: row for c, row in held.items() if c not in self._modified}
        direct = held.keys() | self._modified.keys()
        keyed = {owner for owner, _ in (values.keys() & bones) - direct}
        self._unkeyed_owners = {owner for owner, _ in direct & bones} - keyed
        for source, clip in clips.items():
            if self._muted_channels.get(source) == held.keys():
                continue
            self._muted_channels[source] = set(held)
            for index, handle in self._actions[source].items():
                if (action := handle.get()) is not None:
                    channels = self._channels(clip, index)
                    mutes = [e in held for e in channels for _ in range(clip.rows[e].shape[1])]
                    for _, channelbag in compat.channelbags(action):
                        if len(channelbag.fcurves) == len(mutes):  # The user may delete curves.
                            channelbag.fcurves.foreach_set("mute", mutes)
                    action.update_tag()
        return held

    def _show_clips(self, frame: AnimationFrame, owners: Iterable[Any]) -> None:
        wanted: dict[str, dict[float, float]] = {}
        for playhead in frame.playheads + frame.upper:
            source, weight = playhead.clip.source, playhead.weight
            if weight > 0.0 and source in self._clips:
                weights = wanted.setdefault(source, {})
                sample = sample_at(self._clips[source], playhead)
                weights[sample] = weights.get(sample, 0.0) + weight
        # What is under the upper-body strips counts for as much as that layer lets it show.
        below = [0.0, 0.0]
        for playhead in frame.upper:
            below[1] += 0.0 if playhead.clip.source else playhead.weight
        unmuted = [track.source for track in self._unmuted]
        for source, weights in wanted.items():
            if unmuted.count(source) < len(weights):
                self._unmute(wanted)
                break
        for track in self._unmuted:
            if wanted.get(track.source):
                sample, weight = wanted[track.source].popitem()
                layer, track.unused_redraws = track.source.startswith(f"{UPPER}:"), 0
                below[layer] += weight
                # Influences stack: each strip replaces its fraction of all that is under it.
                _set_strips(owners, track, sample, weight / below[layer])
            else:
                track.unused_redraws = min(track.unused_redraws + 1, UNUSED_REDRAWS_BEFORE_MUTING)
                if track.unused_redraws == 1 or track.is_muted:
                    _set_strips(owners, track, 0.0, 0.0)
                if track.is_muted:
                    self._unmuted = [each for each in self._unmuted if each is not track]

    def _unmute(self, wanted: dict[str, dict[float, float]]) -> None:
        for source, weights in wanted.items():
            if source in self._keyless:
                self._write_keys(source)
            # A clip that fades into itself needs a second strip.
            for _ in range(len(weights) - sum(each.source == source for each in self._tracks)):
                self._add_track(source)
        self._unmuted = [e for e in self._tracks if e.source in wanted or not e.is_muted]

    def detach(self) -> list[Action]:
        """Takes its tracks away. Returns its actions, which are quicker to remove in one go."""
        for handle in self._owners.values():
            if (owner := handle.get()) is not None:
                remove_tracks(owner)
        actions = [each.get() for handles in self._actions.values() for each in handles.values()]
        self._owners, self._actions, self._clips, self._tracks, self._unmuted = {}, {}, {}, [], []
        return [action for action in actions if action is not None]


def remove_tracks(owner: Any) -> None:
    tracks = owner.animation_data.nla_tracks if owner.animation_data else ()
    for track in [each for each in tracks if each.name.startswith(TRACK_PREFIX)]:
        owner.animation_data.nla_tracks.remove(track)


def _strips_of(owners: Iterable[Any], own: _Track) -> Iterator[Any]:
    for owner in owners:
        if (data := owner and owner.animation_data) and (track := data.nla_tracks.get(own.name)):
            yield from track.strips


def _set_strips(owners: Iterable[Any], own: _Track, sample: float, influence: float) -> None:
    for owner in owners:
        data = owner.animation_data
        if (track := data and data.nla_tracks.get(own.name)) and (strips := track.strips):
            if track.mute != own.is_muted:
                track.mute = own.is_muted
            strip = strips[0]
            strip.strip_time, strip.influence = sample, influence
