"""Every tick's looks, packed into flat arrays: as objects they would take ten times the room."""

from array import array
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from ..anim.clip import Clip
from ..anim.frame import AnimationFrame, Playhead
from ..game.cameras import CameraPose
from ..maths.vectors import lerp3, lerp_angle
from ..play.rig_instance import RigInstance
from .rig_snapshot import RecordedRig, RigSnapshot

Moment = tuple[int, float]
"""(tick, share): that share of the way from the tick before to this one."""


class CharacterFrames:
    def __init__(self, build: RecordedRig) -> None:
        self.build = build
        self.snapshot_bytes = 0
        self._snapshots: list[RigSnapshot] = []
        self._costume_ticks: list[int] = []
        self._clips: list[tuple[str, Clip]] = []
        self._clip_numbers: dict[tuple[str, Clip], int] = {}
        self._numbers = array("d")
        self._legs = array("f")
        self._ends = array("I", [0, 0])

    def add(self, anim_frame: AnimationFrame, instance: RigInstance) -> None:
        self._note_costume(instance)
        self._numbers.extend(
            (*anim_frame.feet, anim_frame.heading, anim_frame.cut, len(anim_frame.playheads))
        )
        for node, role, clip, time, weight in (*anim_frame.playheads, *anim_frame.upper):
            number = self._clip_numbers.setdefault((role, clip), len(self._clips))
            if number == len(self._clips):
                self._clips.append((role, clip))
            self._numbers.extend((node, number, time, weight))
        if anim_frame.legs is not None:
            self._legs.frombytes(np.asarray(anim_frame.legs, dtype=np.float32).tobytes())
        self._ends.extend((len(self._numbers), len(self._legs)))

    def _note_costume(self, instance: RigInstance) -> None:
        last = self._snapshots[-1] if self._snapshots else None
        if last is None or last.in_place is not instance.animation_set.in_place:
            snapshot = RigSnapshot.of(instance)
            self.snapshot_bytes += snapshot.size_in_bytes
        elif last.tuning is not instance.tuning and any(
            getattr(last.tuning, name) != getattr(instance.tuning, name)
            for name in ("offset_right", "offset_forward", "offset_up")
        ):
            snapshot = replace(last, tuning=instance.tuning)
        else:
            return
        self._snapshots.append(snapshot)
        self._costume_ticks.append(len(self._ends) // 2 - 1)

    def snapshot_at(self, tick: int) -> RigSnapshot:
        return self._snapshots[bisect_right(self._costume_ticks, tick) - 1]

    def is_cut(self, tick: int) -> bool:
        return bool(self._numbers[self._ends[2 * tick] + 4])

    def at(self, moment: Moment) -> AnimationFrame:
        tick, share = moment
        later = self._tick(tick)
        return later if share >= 1.0 else self._tick(tick - 1).towards(later, share)

    def _tick(self, tick: int) -> AnimationFrame:
        start, legs_start, end, legs_end = self._ends[2 * tick : 2 * tick + 4]
        x, y, z, heading, cut, count, *rest = self._numbers[start:end]
        heads = tuple(
            Playhead(int(rest[at]), *self._clips[int(rest[at + 1])], rest[at + 2], rest[at + 3])
            for at in range(0, len(rest), 4)
        )
        legs = np.array(self._legs[legs_start:legs_end]) if legs_end > legs_start else None
        base, upper = heads[: int(count)], heads[int(count) :]
        return AnimationFrame((x, y, z), heading, base, upper, legs, bool(cut))


class CameraFrames:
    def __init__(self) -> None:
        self._numbers = array("d")
        self._swerves: dict[Moment, CameraPose] = {}

    def add(self, pose: CameraPose) -> None:
        angles = pose.heading, pose.pitch, pose.orbit_pitch
        self._numbers.extend((*pose.pivot, *angles, pose.distance, pose.radius, pose.field_of_view))

    def restart(self, pose: CameraPose) -> None:
        del self._numbers[:]
        self.add(pose)

    def note_between(self, moment: Moment, shown: CameraPose) -> None:
        """Between two ticks the camera may have had to dodge something, which only play knows."""
        plain = self.at(moment)
        if (plain.pivot, plain.heading, plain.distance) != (
            shown.pivot,
            shown.heading,
            shown.distance,
        ):
            self._swerves[moment] = shown

    def at(self, moment: Moment) -> CameraPose:
        tick, share = moment
        later = self._numbers[9 * tick : 9 * tick + 9]
        x, y, z, heading, *rest = later
        if share >= 1.0:
            pitch, orbit_pitch, distance, radius, angle = rest
            return CameraPose(
                (x, y, z), heading, pitch, orbit_pitch, distance, radius, angle, False
            )
        if moment in self._swerves:
            return self._swerves[moment]
        was = self._numbers[9 * tick - 9 : 9 * tick]
        pivot = lerp3((was[0], was[1], was[2]), (x, y, z), share)
        pitch, orbit_pitch, distance, radius, angle = (
            a + (b - a) * share for a, b in zip(was[4:], rest, strict=True)
        )
        heading = lerp_angle(was[3], heading, share)
        return CameraPose(pivot, heading, pitch, orbit_pitch, distance, radius, angle, False)
