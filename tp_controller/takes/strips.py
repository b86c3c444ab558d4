"""A character's take as NLA strips of its clips.

From the bottom up, the tracks hold a standing pose, the clips, the corrections and the path. The
corrections are whatever the clips lack of the played pose, such as foot placement. The path is the
take's own action, with every channel that the clips are not to move.
"""

from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any

import numpy as np
from bpy.types import Action

from ..anim.animation_set import ChannelRows
from ..anim.frame import AnimationFrame
from ..anim.skeleton import ROOT, TRANSFORMS, Channel
from ..blender import keyframes, nla
from ..maths.arrays import Floats
from ..maths.curve_fit import CurveFit, Mask
from ..maths.transforms import make_compatible, unit
from .actions import new_take_action, share_identity
from .character_curves import CharacterCurves
from .clip_runs import ClipRun, clip_runs
from .protocols import TakePart
from .recorded_rig import RecordedRig
from .root_bones import root_bones
from .strip_clips import StripClips

_NO_CORRECTION = 2e-5
_STRAIGHT = 1e-4
"""A key of a strip's time or influence is left out if it bends its line by less."""


def clip_channels(curves: CharacterCurves, recorded: RecordedRig) -> list[Channel]:
    """The transforms of the rig's bones, but for those that carry the body through the scene."""
    skeleton = recorded.skeleton
    carriers = set(skeleton.lineages[recorded.pelvis][:-1])
    if curves.carrier:
        carriers.update(skeleton.node_named(bone.name) or ROOT for bone in root_bones(curves.rig))
    moved = {channel for clip in recorded.clips.values() for channel in clip.rows}
    bones = {c for c, (node, _) in skeleton.transforms.items() if node not in {ROOT, *carriers}}
    channels = [each for each in curves.rows if each[0] == ROOT and each in bones]
    return channels if moved.intersection(channels) else []


class _Lines:
    """A value for each frame, with keys only where its line bends or `holds` until the next."""

    def __init__(self, values: Floats, holds: Mask) -> None:
        bends = np.pad(np.abs(np.diff(values, 2)) > _STRAIGHT, 1, constant_values=True)
        self._kept = np.flatnonzero(bends | holds | np.roll(holds, 1))
        self._held = np.flatnonzero(holds[self._kept]).tolist()
        self.values = np.interp(np.arange(len(values)), self._kept, values[self._kept])

    def key(self, curve: Any, times: Floats) -> None:
        curve.keyframe_points.clear()
        keyframes.fill_curves([curve], times[self._kept], self.values[self._kept, None], self._held)
        curve.update()


class TakeStrips:
    """Creating it adds only actions, to `made`. `lay_out` then puts them on the character."""

    def __init__(
        self,
        curves: CharacterCurves,
        recorded: RecordedRig,
        frames: Sequence[AnimationFrame],
        times: Floats,
        rate: float,
        made: list[Any],
    ) -> None:
        self._curves, self._recorded, self._times, self._made = curves, recorded, times, made
        standing = recorded.clips[recorded.standing].rows
        self._pose = {
            c: standing.get(c, curves.rows[c])[:1] for c in clip_channels(curves, recorded)
        }
        self._clips = StripClips(curves.rig, recorded, self._pose, rate, made)
        self._runs = clip_runs(frames, recorded.clips)
        self._controls = list(map(self._controls_of, self._runs))
        self._blended = self._blend()
        rows = {c: _difference(c, curves.rows[c], row) for c, row in self._blended.items()}
        self.corrections: ChannelRows = {
            channel: row
            for channel, row in rows.items()
            if np.abs(row - TRANSFORMS[_property(channel)]).max() > _NO_CORRECTION
        } or dict(list(rows.items())[:1])
        self.path: ChannelRows = {c: row for c, row in curves.rows.items() if c not in self._pose}

    def shown(self, rows: ChannelRows) -> ChannelRows:
        """The pose that these values of the path and the corrections give."""
        corrected = {c: _combined(c, self._blended[c], rows[c]) for c in self.corrections}
        return self._blended | rows | corrected

    def _blend(self) -> ChannelRows:
        """What the clips' strips will show. Replace blends number by number."""
        count = len(self._times)
        rows = {
            channel: np.tile(row.astype(float), (count, 1)) for channel, row in self._pose.items()
        }
        for run, (time, influence) in zip(self._runs, self._controls, strict=True):
            frames, influences = time.values.tolist(), influence.values
            for (channel, index), curve in self._clips.of(run.source).curves.items():
                if index < rows[channel].shape[1]:
                    below = rows[channel][run.first : run.end, index]
                    below += (np.array(list(map(curve.evaluate, frames))) - below) * influences
        return rows

    def _controls_of(self, run: ClipRun) -> tuple[_Lines, _Lines]:
        """Its strip's time and influence."""
        clip = self._clips.of(run.source)
        frames = clip.frames_at(np.array(run.samples), self._recorded.clips[run.source])
        # Between two frames a loop must not run back through all of its action.
        wraps = np.abs(np.diff(frames, append=frames[-1])) > (clip.frames[1] - clip.frames[0]) / 2
        return _Lines(frames, wraps), _Lines(np.array(run.influences), np.zeros_like(wraps))

    def write(self, part: TakePart, fits: Mapping[Channel, CurveFit]) -> None:
        """Keys the pose and the corrections, and notes what the take has made."""
        curves, times = self._curves, self._times
        for rows, own_fits in ((self._pose, {}), (self.corrections, fits)):
            action, _, bag = new_take_action(curves.rig, self._made)
            share_identity(part.action, action)
            part.strip_actions.add().action = action
            for channel, row in rows.items():
                fit, group = own_fits.get(channel) or 0.0, curves.group_of(channel)
                keyframes.add_curves(bag, channel[1], times, row, group, fit, curves.cuts)
        for action in self._clips.copies:
            part.clip_actions.add().action = action

    def lay_out(self, part: TakePart, name: str) -> None:
        """The take must be on, with its path as the active action."""
        rig: Any = part.owner
        pose, corrections = (item.action for item in part.strip_actions)
        rig.animation_data.action = None
        self._add_whole(f"{name} Pose", pose, None)
        pairs = zip(self._runs, self._controls, strict=True)
        for lane, runs in groupby(pairs, key=lambda pair: pair[0].lane):
            track = nla.add_track(rig, f"{name} Clips {lane + 1}")
            for run, controls in runs:
                self._add_run(track, run, controls)
        self._add_whole(f"{name} Corrections", corrections, None).blend_type = "COMBINE"
        self._add_whole(f"{name} Path", part.action, part.slot_handle or None)

    def _add_whole(self, name: str, action: Action | None, slot: int | None) -> Any:
        track = nla.add_track(self._curves.rig, name)
        return nla.add_strip(track, name, action, slot, *self._times[[0, -1]].tolist())

    def _add_run(self, track: Any, run: ClipRun, controls: Sequence[_Lines]) -> None:
        clip, times = self._clips.of(run.source), self._times[run.first : run.end]
        start, end = times[[0, -1]].tolist()
        strip = nla.add_strip(track, clip.name, clip.action, clip.slot, start, end)
        nla.set_action_range(strip, *clip.frames)
        strip.scale = (end - start) / (clip.frames[1] - clip.frames[0])
        strip.frame_start_raw, strip.frame_end_raw = start, end
        strip.extrapolation = "HOLD" if run.first == 0 else "HOLD_FORWARD"
        strip.use_animated_influence = strip.use_animated_time = True
        for name, lines in zip(("strip_time", "influence"), controls, strict=True):
            lines.key(strip.fcurves.find(name), times)


def _property(channel: Channel) -> str:
    return channel[1].rpartition(".")[2]


def _difference(channel: Channel, wanted: Floats, below: Floats) -> Floats:
    """What a Combine strip must hold to make `wanted` of what is `below` it."""
    name = _property(channel)
    if name == "rotation_quaternion":
        change = _product(unit(below) * (1, -1, -1, -1), unit(wanted))
        return make_compatible(change, "QUATERNION", np.array(TRANSFORMS[name]))
    if name == "scale":
        return np.divide(wanted, below, out=np.ones_like(below), where=np.abs(below) > 1e-9)
    return wanted - below + TRANSFORMS[name]


def _combined(channel: Channel, below: Floats, change: Floats) -> Floats:
    name = _property(channel)
    if name == "rotation_quaternion":
        return _product(unit(below), unit(change))
    return below * change if name == "scale" else below + change - TRANSFORMS[name]


def _product(one: Floats, other: Floats) -> Floats:
    """Of rows of quaternions."""
    (w, v), (x, u) = ((each[:, :1], each[:, 1:]) for each in (one, other))
    return np.hstack([w * x - (v * u).sum(axis=1, keepdims=True), w * u + x * v + np.cross(v, u)])
