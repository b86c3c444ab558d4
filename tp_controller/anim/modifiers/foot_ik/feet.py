"""All of a character's feet, and the pelvis that they carry."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ....maths.springs import Spring
from ....maths.vectors import clamp, dot, lerp
from ....physics.ground import GroundProbe
from ....tick import TICK
from ...profile import RigProfile
from ..modifier import CharacterState
from . import reach
from .foot import PLANTED, SWINGING, Foot
from .pelvis import Pelvis
from .reach import Correction, LegGoal
from .settings import FootSettings
from .stride import BodyMotion, Pivot, Stride


class PelvisGoal(NamedTuple):
    """The pelvis and all that it carries are rotated about the origin, and then moved."""

    rotation: Quaternion
    offset: Vector


class Trunk(NamedTuple):
    """What is asked of the pelvis apart from the ground, in the character's own space."""

    lean: complex
    offset: complex
    sink: float
    yaw: float


class Feet:
    def __init__(self, profile: RigProfile, probe: GroundProbe, table: FootSettings) -> None:
        self._pitches, self._probe, self._table = profile.pitches, probe, table
        self.feet = [Foot(leg, probe, table) for leg in profile.legs]
        self._length = min(leg.length for leg in profile.legs)
        self._corrections = [Correction(0j, 0.0, 0j, 0.0)] * len(self.feet)
        self._heel_raises = [0.0] * len(self.feet)
        self._pelvis, self._rise = Pelvis(table, 0.0), 0.0
        self._weight = Spring(0.0)
        self.is_active = False

    def place(
        self,
        character: CharacterState,
        body: BodyMotion,
        strides: Sequence[Stride],
        trunk: Trunk,
        head: Vector | None,
        is_cut: bool,
    ) -> tuple[PelvisGoal, list[LegGoal]]:
        """On the ground. `head` is given if it is to be kept steady, in spite of the clips."""
        table = self._table
        if is_cut or not self.is_active:
            self._resume(character, body, strides, is_cut)
        else:
            self._carry(character, body)
        self._move_feet(body, strides)
        pelvis, supports = self._pelvis, [each.support for each in self.feet]
        pelvis.stand_on(supports, body.height, character.model.running, is_cut)
        middle = sum([stride.hip for stride in strides], Vector()) / len(strides)
        if self._pitches:
            pelvis.pitch_to(supports, [each.hip.y - middle.y for each in strides], is_cut)
        carried = self._pelvis_goal(trunk, middle, pelvis.level - body.height)
        pairs = list(zip(self.feet, strides, self._corrections, strict=True))
        goals = [reach.corrected(stride, c, foot.leg.tilts, table) for foot, stride, c in pairs]
        hips = [carried.rotation @ stride.hip + carried.offset for stride in strides]
        # What it is above the capsule will pass by itself.
        needed = self._needed_drop(body, strides, goals, hips)
        if body.is_striding:
            above = pelvis.level - body.height
            needed = min(
                needed - max(above, 0.0), table.max_drop_legs * self._length + min(above, 0.0)
            )
        drop = pelvis.lower(needed, body.is_striding, is_cut)
        jolt = lerp(table.walking_jolt, table.running_jolt, character.model.running)
        jolt *= max(abs(body.velocity) / table.running_speed, 1.0) ** 2
        top = None if head is None else (carried.rotation @ (head - middle)).z
        floor = pelvis.smoothed(pelvis.level - drop, middle.z, top, jolt)
        self._rise, change = floor - body.height, floor - pelvis.level
        carried.offset.z += change
        for index, hip in enumerate(hips):
            hip.z += change
            goals[index] = self._reached(index, strides[index], goals[index], hip, body)
        return carried, goals

    def release(
        self, strides: Sequence[Stride], trunk: Trunk, floor: float
    ) -> tuple[PelvisGoal, list[LegGoal]] | None:
        """Off the ground, which is at `floor`, the corrections fade. None once they are gone."""
        self.is_active = False
        weight = self._weight.follow(0.0, self._table.fade_time, TICK)
        if weight < 1e-3 and abs(trunk.sink) < 1e-4 * self._length:
            return None
        self._pelvis.pitch.follow(0.0, self._table.fade_time, TICK)
        middle = sum([stride.hip for stride in strides], Vector()) / len(strides)
        carried = self._pelvis_goal(trunk, middle, self._rise * weight)
        goals = []
        for foot, stride, correction in zip(self.feet, strides, self._corrections, strict=True):
            offset, rise, slope, twist = correction.times(weight)
            # The feet sink with the pelvis, but they push off the ground first.
            rise += max(-trunk.sink, min(floor - stride.lift, 0.0))
            goal = reach.corrected(
                stride, Correction(offset, rise, slope, twist), foot.leg.tilts, self._table
            )
            hip = carried.rotation @ stride.hip + carried.offset
            goal.ankle[:] = hip + reach.within(goal.ankle - hip, *self._extents(foot, stride))
            goals.append(goal)
        return carried, goals

    def _resume(
        self, character: CharacterState, body: BodyMotion, strides: Sequence[Stride], is_cut: bool
    ) -> None:
        weight = 0.0 if is_cut else self._weight.value
        for foot, stride, last in zip(self.feet, strides, self._corrections, strict=True):
            offset, rise, slope, foot.twist = last.times(weight)
            foot.slope = slope * body.rotation
            offset += complex(*stride.sole[0][:2]) - stride.place
            foot.resume(stride, body, offset * body.rotation, rise)
            if is_cut:
                foot.settle(stride, body)
        pitch = self._pelvis.pitch
        self._pelvis = Pelvis(self._table, body.height + self._rise * weight)
        self._pelvis.pitch = pitch
        self.is_active, self._weight = True, Spring(1.0)

    def _carry(self, character: CharacterState, body: BodyMotion) -> None:
        (x, y, z), yaw = character.mover.carried, character.mover.platform_yaw
        if x or y or z or yaw:
            offset = complex(x, y)
            centre = body.origin - offset - complex(*character.mover.own_velocity) * TICK
            for foot in self.feet:
                foot.carry(centre, offset, cmath.rect(1.0, yaw), z)
            self._pelvis.carry(z)

    def _move_feet(self, body: BodyMotion, strides: Sequence[Stride]) -> None:
        pairs = list(zip(self.feet, strides, strict=True))
        urges = [foot.urge(stride, body) for foot, stride in pairs]
        # Standing, half of the feet stay down. A gait has its own order, and may have flight.
        lifted = sum(each.state is not PLANTED for each in self.feet)
        least = (
            1.0 if body.is_striding else max(*urges, 1.0) if 2 * lifted < len(pairs) else math.inf
        )
        to_own, self._corrections = body.rotation.conjugate(), []
        for index, ((foot, stride), urge) in enumerate(zip(pairs, urges, strict=True)):
            steps = urge >= least or foot.is_overreaching
            least = least if body.is_striding or not steps else math.inf
            foot.pelvis_floor = body.height + self._rise
            foot.tick(stride, body, steps, self.feet[index - 1].ground.position)
            x, y, z = stride.sole[0]
            offset = (foot.position - body.origin) * to_own - complex(x, y)
            rise = foot.ball_height.value - body.height - z
            self._corrections.append(Correction(offset, rise, foot.slope * to_own, foot.twist))

    def _pelvis_goal(self, trunk: Trunk, middle: Vector, rise: float) -> PelvisGoal:
        lean = trunk.lean * (1.0 if not self._pitches else 0.5)
        lean = complex(lean.real, 0.0 if self._pitches else lean.imag)
        rotation = Quaternion((self._pelvis.pitch.value - lean.imag, lean.real, 0.0))
        if trunk.yaw:
            rotation @= Quaternion((0.0, 0.0, trunk.yaw))
        rise -= trunk.sink + middle.z * (1.0 - math.cos(lean.real))
        offset = middle - rotation @ middle + Vector((trunk.offset.real, trunk.offset.imag, rise))
        return PelvisGoal(rotation, offset)

    def _extents(self, foot: Foot, stride: Stride) -> tuple[float, float]:
        """The shortest and the longest that the leg may be."""
        posed, table, length = (stride.ankle - stride.hip).length, self._table, foot.leg.length
        return min(posed, table.min_extension_legs * length), max(
            posed, table.max_extension_legs * length
        )

    def _needed_drop(
        self,
        body: BodyMotion,
        strides: Sequence[Stride],
        goals: Sequence[LegGoal],
        hips: Sequence[Vector],
    ) -> float:
        needed = 0.0
        for foot, stride, goal, hip in zip(self.feet, strides, goals, hips, strict=True):
            if foot.state is not SWINGING or 0.0 < foot.time_left < self._table.min_swing_time:
                drop = reach.drop_for(goal.ankle - hip, self._extents(foot, stride)[1])
                if body.is_striding and foot.leg.tilts:
                    # Raising the heel does the rest, and a trailing foot may leave early.
                    drop -= 0.25 * foot.leg.sole.back * (stride.pivot is not Pivot.HEEL)
                    drop *= 0.5 if foot.state is PLANTED and goal.ankle.y > hip.y else 1.0
                needed = max(needed, drop)
        return min(needed, 1.5 * self._table.max_drop_legs * self._length)

    def _reached(
        self, index: int, stride: Stride, goal: LegGoal, hip: Vector, body: BodyMotion
    ) -> LegGoal:
        foot, table = self.feet[index], self._table
        shortest, longest = self._extents(foot, stride)
        leg, angle = goal.ankle - hip, self._heel_raises[index]
        if foot.leg.tilts and (angle or leg.length > longest):
            left = 1j * stride.timing.facing * cmath.rect(1.0, foot.twist)
            axis = Vector((left.real, left.imag, 0.0))
            arm = goal.ankle - goal.point(
                stride, Pivot.TIP if foot.leg.toes is None else Pivot.BALL
            )
            wanted = reach.heel_raise_for(arm, leg, longest, axis)
            angle = clamp(clamp(wanted, angle - 0.06, angle + 0.15), 0.0, table.max_heel_raise)
            goal, self._heel_raises[index] = reach.with_heel_raised(goal, arm, axis, angle), angle
            leg = goal.ankle - hip
        if foot.state is not PLANTED and leg.z > -table.passing_legs * foot.leg.length:
            highest = max(
                reach.highest_ankle(leg, foot.leg.length, table), (stride.ankle - stride.hip).z
            )
            goal.ankle.z -= max(leg.z - highest, 0.0)
            leg = goal.ankle - hip
        # A planted foot that is being left behind lifts before the leg is pulled straight.
        away = body.velocity * body.rotation.conjugate() * -table.overreach_time
        is_behind = foot.state is PLANTED and dot(complex(leg.x, leg.y), away) > 0.0
        foot.is_overreaching = (
            is_behind
            and (leg + Vector((away.real, away.imag, 0.0))).length > longest + table.near_height
            and (leg.length > longest + table.near_height or foot.strain > 2 * table.resting_strain)
        )
        if not shortest <= leg.length <= longest:
            miss = reach.within(leg, shortest, longest) - leg
            goal.ankle[:] = goal.ankle + miss
            foot.position += complex(miss.x, miss.y) * body.rotation
        if foot.route is not None or body.is_on_rough_ground:
            self._keep_above_ground(foot, stride, goal, body)
        return goal

    def _keep_above_ground(
        self, foot: Foot, stride: Stride, goal: LegGoal, body: BodyMotion
    ) -> None:
        """The plan should have seen to this, but input can change at any moment."""
        depth = 0.0
        for x, y, z in (goal.point(stride, Pivot.BALL), goal.ankle):
            z += body.height
            if ground := self._probe.under(body.origin + body.rotation * complex(x, y), z):
                depth = max(depth, ground.height - z)
        if depth:
            goal.ankle.z += depth
            foot.ball_height.value += depth
