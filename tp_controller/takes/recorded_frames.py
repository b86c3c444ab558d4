"""Every tick's frames, packed into flat arrays: as objects they would take ten times the room."""

import math
from array import array
from bisect import bisect_right
from dataclasses import replace

import numpy as np

from ..anim.clip import Clip
from ..anim.frame import AnimationFrame, Playhead
from ..game.cameras.pose import CameraPose
from ..play.rig_instance import RigInstance
from ..tick import TICK_RATE
from .rig_snapshot import RecordedRig, RigSnapshot

Moment = tuple[int, float]
"""(tick, alpha): `alpha` of the way from the tick before to this one."""


def moment_of(frames: int, rate: float) -> Moment:
    """When a frame falls, counted from the moment before the first step."""
    ticks = frames * TICK_RATE / rate
    tick = math.ceil(ticks - 1e-6)
    return tick, 1.0 if abs(ticks - tick) < 1e-6 else ticks - tick + 1.0


class CharacterFrames:
    def __init__(self, rig: RecordedRig) -> None:
        self.rig = self.build = rig
        self.snapshot_bytes = 0
        self._snapshots: list[RigSnapshot] = []
        self._snapshot_ticks: list[int] = []
        self._clips: list[tuple[str, Clip]] = []
        self._clip_numbers: dict[tuple[str, Clip], int] = {}
        self._numbers = array("d")
        self._legs = array("f")
        self._ends = array("I", [0, 0])

    def add(self, anim_frame: AnimationFrame, instance: RigInstance) -> None:
        self._note_snapshot(instance)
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

    def _note_snapshot(self, instance: RigInstance) -> None:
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
        self._snapshot_ticks.append(len(self._ends) // 2 - 1)

    def snapshot_at(self, tick: int) -> RigSnapshot:
        return self._snapshots[bisect_right(self._snapshot_ticks, tick) - 1]

    def is_cut(self, tick: int) -> bool:
        return bool(self._numbers[self._ends[2 * tick] + 4])

    def at(self, moment: Moment) -> AnimationFrame:
        tick, alpha = moment
        later = self._tick(tick)
        return later if alpha >= 1.0 else self._tick(tick - 1).towards(later, alpha)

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
        self._exceptions: dict[Moment, CameraPose] = {}

    def add(self, pose: CameraPose) -> None:
        self._numbers.extend((*pose.pivot, *pose[1:7]))

    def restart(self, pose: CameraPose) -> None:
        del self._numbers[:]
        self.add(pose)

    def note_between(self, moment: Moment, shown: CameraPose) -> None:
        """Between two ticks the camera may have dodged something or cut, which only play knows."""
        if self.at(moment)[:5] != shown[:5]:
            self._exceptions[moment] = shown

    def at(self, moment: Moment) -> CameraPose:
        tick, alpha = moment
        if alpha >= 1.0:
            return self._tick(tick)
        return self._exceptions.get(moment) or self._tick(tick - 1).towards(self._tick(tick), alpha)

    def _tick(self, tick: int) -> CameraPose:
        x, y, z, heading, pitch, orbit_pitch, *rest = self._numbers[9 * tick : 9 * tick + 9]
        return CameraPose((x, y, z), heading, pitch, orbit_pitch, rest[0], rest[1], rest[2])
