"""All of a character's feet, and the pelvis that they carry."""

import cmath
import math
from collections.abc import Sequence

from mathutils import Quaternion, Vector

from ....maths.springs import Spring
from ....physics.ground import GroundProbe
from ....physics.mover import Mover
from ....tick import TICK
from ...profile import RigProfile
from .balance import Trunk
from .foot import PLANTED, STEPPING, Foot, Overreach
from .goals import Correction, LegGoal, PelvisGoal, corrected
from .pelvis import Pelvis
from .reach import Reach
from .settings import FootSettings
from .stride import BodyMotion, Stride

Goals = tuple[PelvisGoal, list[LegGoal]]


class Feet:
    def __init__(self, profile: RigProfile, probe: GroundProbe, table: FootSettings) -> None:
        self._pitches, self._table = profile.pitches, table
        self.feet = [Foot(leg, probe, table) for leg in profile.legs]
        self._reaches = [Reach(foot, probe, table) for foot in self.feet]
        # A body that is slung low between sprawling legs has less room to come down.
        self._length = min(profile.pelvis_height or math.inf, *(leg.length for leg in profile.legs))
        self._corrections = [Correction(0j, 0.0, 0j, 0.0)] * len(self.feet)
        self._pelvis, self._weight = Pelvis(table, self._length, 0.0), Spring(0.0)
        self._height = self._rise = 0.0
        """The capsule's when it was last on the ground, and the pelvis's floor over that."""
        self.is_active = False

    def place(
        self,
        mover: Mover,
        body: BodyMotion,
        strides: Sequence[Stride],
        trunk: Trunk,
        head: Vector | None,
    ) -> Goals:
        """On the ground. `head` is given if it is to be kept steady, in spite of the clips."""
        if body.is_cut or not self.is_active:
            self._resume(body, strides)
        else:
            self._carry(mover, body)
        self._move_feet(body, strides)
        pelvis, supports, middle = self._pelvis, [e.support for e in self.feet], _middle(strides)
        pelvis.stand_on(supports, body)
        if self._pitches:
            pelvis.pitch_to(supports, [each.hip.y - middle.y for each in strides], body.is_cut)
        carried = self._pelvis_goal(trunk, middle, pelvis.level - body.height)
        legs, needed = [], 0.0
        for foot, reach, stride, correction in zip(
            self.feet, self._reaches, strides, self._corrections, strict=True
        ):
            goal = corrected(stride, correction, foot.leg.tilts, self._table)
            hip = carried.rotation @ stride.hip + carried.offset
            needed = max(needed, reach.needed_drop(stride, goal.ankle - hip, body))
            legs.append((reach, stride, goal, hip))
        top = None if head is None else (carried.rotation @ (head - middle)).z
        floor = pelvis.lowered(needed, middle.z, top, body)
        self._height, self._rise = body.height, floor - body.height
        change = Vector((0.0, 0.0, floor - pelvis.level))
        goals = [
            reach.fitted(stride, goal, hip + change, body) for reach, stride, goal, hip in legs
        ]
        return PelvisGoal(carried.rotation, carried.offset + change), goals

    def release(
        self,
        strides: Sequence[Stride],
        trunk: Trunk,
        origin: complex,
        rotation: complex,
        height: float,
    ) -> Goals | None:
        """Off the ground, with the capsule at `height`, the corrections fade. None once gone."""
        table, self.is_active = self._table, False
        weight = self._weight.follow(0.0, table.fade_time, TICK)
        if weight < 1e-3 and abs(trunk.sink) + abs(trunk.offset) < 1e-4 * self._length:
            return None
        self._pelvis.pitch.follow(0.0, table.fade_time, TICK)
        carried, goals = self._pelvis_goal(trunk, _middle(strides), self._rise * weight), []
        for foot, reach, stride, last in zip(
            self.feet, self._reaches, strides, self._corrections, strict=True
        ):
            correction = last.times(weight)
            # The feet sink with the pelvis, but they push off the ground first.
            sink = max(-trunk.sink, min(self._height - height - stride.lift, 0.0))
            goal = corrected(
                stride, correction._replace(rise=correction.rise + sink), foot.leg.tilts, table
            )
            hip = carried.rotation @ stride.hip + carried.offset
            goals.append(goal._replace(ankle=hip + reach.within(stride, goal.ankle - hip)))
            if sink:
                reach.keep_above_ground(stride, goals[-1], origin, rotation, height)
        return carried, goals

    def _resume(self, body: BodyMotion, strides: Sequence[Stride]) -> None:
        weight = 0.0 if body.is_cut else self._weight.value
        for foot, stride, last in zip(self.feet, strides, self._corrections, strict=True):
            offset, rise, slope, foot.twist = last.times(weight)
            foot.slope = slope * body.rotation
            offset += complex(*stride.sole[0][:2]) - stride.place
            foot.resume(stride, body, offset * body.rotation, rise)
            if body.is_cut:
                foot.settle(stride, body)
        pitch = self._pelvis.pitch
        self._pelvis = Pelvis(self._table, self._length, body.height + self._rise * weight)
        self._pelvis.pitch, self.is_active, self._weight = pitch, True, Spring(1.0)

    def _carry(self, mover: Mover, body: BodyMotion) -> None:
        (x, y, z), yaw = mover.carried, mover.platform_yaw
        if x or y or z or yaw:
            offset = complex(x, y)
            centre = body.origin - offset - complex(*mover.own_velocity) * TICK
            for foot in self.feet:
                foot.carry(centre, offset, cmath.rect(1.0, yaw), z)
            self._pelvis.carry(z)

    def _move_feet(self, body: BodyMotion, strides: Sequence[Stride]) -> None:
        feet, to_own = self.feet, body.rotation.conjugate()
        urges = [foot.urge(stride, body) for foot, stride in zip(feet, strides, strict=True)]
        if not body.is_striding:
            # They go one at a time, and half stay down. A gait has its own order, and may fly.
            first, has_room = (
                urges.index(max(urges)),
                2 * sum(e.state is not PLANTED for e in feet) < len(feet),
            )
            urges = [urge * (has_room and at == first) for at, urge in enumerate(urges)]
        self._corrections = []
        for at, (foot, stride) in enumerate(zip(feet, strides, strict=True)):
            foot.bears_weight = feet[at - 1].state is STEPPING and not body.is_striding
            foot.landing.previous_footfall = feet[at - 1].landing.ground.position
            # A walk has no flight, so a foot waits for the other as long as it can.
            may_go = feet[at - 1].state is PLANTED or body.running > 0.5 or len(feet) > 2
            steps = may_go and (urges[at] > 1.0 or foot.overreach is Overreach.SOON)
            foot.tick(
                stride, body, steps or foot.overreach is Overreach.NOW, body.height + self._rise
            )
            x, y, z = stride.sole[0][:]
            offset = (foot.position - body.origin) * to_own - complex(x, y)
            rise = foot.ball_height.value - body.height - z
            self._corrections.append(Correction(offset, rise, foot.slope * to_own, foot.twist))

    def _pelvis_goal(self, trunk: Trunk, middle: Vector, rise: float) -> PelvisGoal:
        # A long body only banks, and less.
        lean = complex(trunk.lean.real / 2) if self._pitches else trunk.lean
        rotation = Quaternion((self._pelvis.pitch.value - lean.imag, lean.real, 0.0))
        if trunk.yaw:
            rotation @= Quaternion((0.0, 0.0, trunk.yaw))
        rise -= trunk.sink + middle.z * (1.0 - math.cos(lean.real))
        offset = middle - rotation @ middle + Vector((trunk.offset.real, trunk.offset.imag, rise))
        return PelvisGoal(rotation, offset)


def _middle(strides: Sequence[Stride]) -> Vector:
    return sum([stride.hip for stride in strides[1:]], strides[0].hip) / len(strides)
