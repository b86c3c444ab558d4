"""Keeps a foot where its leg can reach, and out of the ground."""

import cmath
import math

from mathutils import Quaternion, Vector

from ....maths.vectors import clamp, dot
from ....physics.ground import GroundProbe
from ....tick import TICK
from .foot import PLANTED, SWINGING, Foot, Overreach
from .goals import LegGoal
from .settings import FootSettings
from .stride import BodyMotion, Pivot, Stride


class Reach:
    """One leg's. Vectors are in the character's own space, and `leg` leads from hip to ankle."""

    def __init__(self, foot: Foot, probe: GroundProbe, table: FootSettings) -> None:
        self._foot, self._probe, self._table = foot, probe, table
        self._heel_raise = 0.0

    def needed_drop(self, stride: Stride, leg: Vector, body: BodyMotion) -> float:
        """How far the hip should sink, for a foot that is down or nearly so."""
        foot = self._foot
        if foot.state is SWINGING and not 0.0 < foot.flight.time_left < self._table.min_swing_time:
            return 0.0
        (x, y, z), squared = leg[:], self._longest(stride) ** 2
        drop = -z - math.sqrt(max(squared - x * x - y * y, squared / 4))
        if body.is_striding and foot.leg.tilts:
            # Raising the heel does the rest, and a trailing foot may leave early.
            drop -= foot.leg.sole.back / 4 * (stride.pivot is not Pivot.HEEL)
            drop *= (1.0 - body.running) / 2 if foot.state is PLANTED and y > 0.0 else 1.0
        return drop

    def fitted(self, stride: Stride, goal: LegGoal, hip: Vector, body: BodyMotion) -> LegGoal:
        foot, table, longest = self._foot, self._table, self._longest(stride)
        leg = goal.ankle - hip
        if foot.leg.tilts and (self._heel_raise or leg.length > longest):
            goal = self._with_heel_raised(stride, goal, leg, longest)
            leg = goal.ankle - hip
        if foot.state is PLANTED:
            # One that is being left behind lifts before the leg is pulled straight.
            away = body.velocity * body.rotation.conjugate() * -table.overreach_time
            most = longest + table.near_height
            foot.overreach = Overreach.NONE
            if dot(complex(leg.x, leg.y), away) > 0.0:
                if leg.length > most:
                    foot.overreach = Overreach.NOW
                elif foot.strain > 2 * table.resting_strain:
                    is_soon = (leg + Vector((away.real, away.imag, 0.0))).length > most
                    foot.overreach = Overreach.SOON if is_soon else Overreach.NONE
        elif leg.z > (passing := -table.passing_legs * foot.leg.length):
            highest = min(passing + (leg.x * leg.x + leg.y * leg.y) / foot.leg.length, 0.0)
            leg.z = min(leg.z, max(highest, stride.ankle.z - stride.hip.z))
        leg = self.within(stride, leg)
        # A leg that is short of room had better fold tighter than push its foot into the ground.
        room = max(foot.lift - table.clearance, 0.0)
        room += (
            2 * table.clearing_lift * (foot.state is SWINGING and foot.landing.route is not None)
        )
        leg.z = max(leg.z, goal.ankle.z - hip.z - room)
        x, y, _ = (hip + leg - goal.ankle)[:]
        foot.position += complex(x, y) * body.rotation
        goal.ankle[:] = hip + leg
        if foot.landing.route or foot.slope or body.is_on_rough_ground:
            foot.ball_height.value += self.keep_above_ground(
                stride, goal, body.origin, body.rotation, body.height
            )
        return goal

    def within(self, stride: Stride, leg: Vector) -> Vector:
        """The nearest that the leg can do. Straight up is best: that keeps a foot out of risers."""
        longest, shortest = (
            self._longest(stride),
            self._table.min_extension_legs * self._foot.leg.length,
        )
        if shortest <= leg.length <= longest:
            return leg
        x, y, z = leg[:]
        room = max(longest * longest - x * x - y * y, longest * longest / 2)
        leg = Vector((x, y, max(z, -math.sqrt(room))))
        shortest = min(shortest, (stride.ankle - stride.hip).length)
        return leg * (clamp(leg.length, shortest, longest) / (leg.length or 1.0))

    def _longest(self, stride: Stride) -> float:
        straight = self._table.max_extension_legs * self._foot.leg.length
        return max((stride.ankle - stride.hip).length, straight)

    def _with_heel_raised(
        self, stride: Stride, goal: LegGoal, leg: Vector, longest: float
    ) -> LegGoal:
        foot, table = self._foot, self._table
        left = 1j * stride.timing.facing * cmath.rect(1.0, foot.twist)
        axis = Vector((left.real, left.imag, 0.0))
        arm = goal.ankle - goal.point(stride, Pivot.TIP if foot.leg.toes is None else Pivot.BALL)
        # A foot that is on tiptoe already gains next to nothing.
        gain = max(-axis.cross(arm).dot(leg.normalized()) - 0.3 * arm.length, 0.0)
        wanted = gain and (leg.length - longest) * gain / (gain * gain + 0.15 * arm.length_squared)
        change = table.heel_speed * TICK
        wanted = clamp(wanted, self._heel_raise - change / 2, self._heel_raise + change)
        self._heel_raise = clamp(wanted, 0.0, table.max_heel_raise)
        pitch = Quaternion(axis, self._heel_raise)
        rotation = pitch @ goal.rotation
        toes = rotation.conjugated() @ goal.rotation
        return LegGoal(goal.ankle - arm + pitch @ arm, rotation, goal.twist, toes)

    def keep_above_ground(
        self, stride: Stride, goal: LegGoal, origin: complex, rotation: complex, height: float
    ) -> float:
        """The plan should have seen to this, but input can change. Returns the rise."""
        depth = 0.0
        for x, y, z in (goal.point(stride, Pivot.BALL)[:], goal.ankle[:]):
            z += height
            if ground := self._probe.under(origin + rotation * complex(x, y), z):
                depth = max(depth, ground.height - z)
        goal.ankle.z += depth
        return depth
