"""All of a character's feet, and the pelvis that comes down to let them reach."""

import cmath
import math
from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Quaternion, Vector

from ....maths.springs import smooth_damp
from ....maths.vectors import clamp, wrap_angle
from ....physics.collision import World
from ....tick import TICK
from ...frame import AnimationFrame
from ...profile import LegChain
from ..modifier import CharacterState
from .foot import Foot
from .ground import GroundProbe
from .stride import BodyMotion, Stride, dot

# Extensions and drops are fractions of a leg's length.
_MAX_EXTENSION = 0.99
"""Near full stretch a knee snaps, so only a clip may straighten it further."""
_MIN_EXTENSION = 0.3
_PASSING_EXTENSION = 0.42
"""A swinging ankle passes this far under its hip, unless the clips bring it closer."""
_MAX_DROP = 0.55
_MAX_LANDING_DROP = 0.36
"""This is for a runner's front foot, which otherwise comes down late."""
_MAX_WALKING_DROP = 0.38
_MAX_RUNNING_DROP = 0.3
"""On steep ground the lower foot leaves early, or every stride would be a lunge."""
_EXTRA_DROP = 0.05
"""The pelvis goes this much further for a foot that is about to be lifted."""
_DROP_SPEED = 5.0
_SLACK_FRACTION = 0.3
"""The fraction of a bent leg's slack that is used up before the pelvis starts down."""
_PELVIS_TIME = 0.07
_LOOK_AHEAD_TIME = 0.3
"""Seconds before a foot lands low down that the pelvis starts to follow it."""
_FADE_TIME = 0.07
_PITCH_TIME = 0.15
_MAX_PITCH = 0.6
_MAX_GRADIENT = 1.0
_WALKING_SPEED = 1.6
"""This is for a character 1.8 m tall. Twice as fast is a full run."""
_BUMP_TIME = 0.06
"""The feet carry on through a shorter time off the ground."""
_UP = Vector((0.0, 0.0, 1.0))


class LegGoal(NamedTuple):
    """One leg's result, in the character's own space."""

    ankle: Vector
    rotation: Quaternion
    """It leads from the clips' foot to this one."""
    twist: float


class PelvisGoal(NamedTuple):
    """The pelvis and all that it carries are pitched about the origin, and then moved."""

    pitch: Quaternion | None
    offset: Vector


class _Correction(NamedTuple):
    offset: complex
    rise: float
    slope: complex
    twist: float

    def times(self, weight: float) -> "_Correction":
        offset, rise, slope, twist = self
        return _Correction(offset * weight, rise * weight, slope * weight, twist * weight)


class Feet:
    def __init__(
        self, legs: Sequence[LegChain], world: World, frame: AnimationFrame, pitches: bool
    ) -> None:
        """`pitches` is for a long body, with legs at both ends."""
        self._pitches = pitches
        self._pitch = self._pitch_speed = 0.0
        self._ground = GroundProbe(world)
        self.feet = [Foot(leg, self._ground, not pitches) for leg in legs]
        self._length = min(leg.length for leg in legs)
        self._corrections = [_Correction(0j, 0.0, 0j, 0.0)] * len(legs)
        self._heading = frame.heading
        self._drop = self._drop_speed = self._weight = self._weight_speed = 0.0
        self._height = frame.feet[2]
        self._climb = self._steady_climb = 0.0
        self._is_active = False

    def tick(
        self,
        character: CharacterState,
        frame: AnimationFrame,
        origin: complex,
        strides: Sequence[Stride],
        is_upright: bool,
        is_striding: bool,
        clip_turns: bool,
    ) -> tuple[PelvisGoal, list[LegGoal]] | None:
        """None where the clips are left alone."""
        yaw = wrap_angle(frame.heading - self._heading - character.mover.platform_yaw)
        self._heading = frame.heading
        self._climb = (frame.feet[2] - self._height - character.mover.carried[2]) / TICK
        self._steady_climb += 0.15 * (self._climb - self._steady_climb)
        self._height = frame.feet[2]
        if frame.cut or not self._is_active:
            self._climb = self._steady_climb = 0.0
        if frame.cut:
            self._is_active, self._weight, self._weight_speed = False, 0.0, 0.0
        is_supported = character.mover.grounded or (
            self._is_active and character.air_time < _BUMP_TIME
        )
        if is_upright and is_supported and character.is_alive:
            body = _body_motion(character, frame, origin, 0.0 if clip_turns else yaw, is_striding)
            self._ground.update(character.tuning, frame.feet)
            self._move_feet(character, body, strides, frame.cut)
            corrections = self._corrections
        else:
            self._is_active = False
            if self._weight < 1e-3:
                self._drop = self._drop_speed = self._pitch = self._pitch_speed = 0.0
                return None
            self._weight, self._weight_speed = smooth_damp(
                self._weight, self._weight_speed, _FADE_TIME, TICK
            )
            corrections = [each.times(self._weight) for each in self._corrections]
        goals = [_leg_goal(*each) for each in zip(self.feet, strides, corrections, strict=True)]
        pelvis = PelvisGoal(None, Vector())
        if self._pitches:
            pitch, offset = self._pitched(strides, corrections, frame.cut)
            pelvis = PelvisGoal(pitch, offset)
            strides = [_moved(stride, pitch @ stride.hip + offset) for stride in strides]
        if self._is_active:
            self._lower_pelvis(strides, goals, body, frame.cut)
        drop = self._drop * self._weight
        for foot, stride, goal in zip(self.feet, strides, goals, strict=True):
            _keep_in_reach(goal.ankle, stride, drop, foot.leg.length, foot.tuck)
        pelvis.offset.z -= drop
        return pelvis, goals

    def _pitched(
        self, strides: Sequence[Stride], corrections: Sequence[_Correction], at_once: bool
    ) -> tuple[Quaternion, Vector]:
        middle = sum((stride.hip for stride in strides), Vector()) / len(strides)
        if self._is_active:
            arms = [stride.hip.y - middle.y for stride in strides]
            rise = sum(arm * each.rise for arm, each in zip(arms, corrections, strict=True))
            wanted = math.atan2(rise, sum(arm * arm for arm in arms))
            wanted = clamp(wanted, -_MAX_PITCH, _MAX_PITCH)
            gap, self._pitch_speed = smooth_damp(
                self._pitch - wanted, self._pitch_speed, _PITCH_TIME, TICK
            )
            self._pitch = wanted if at_once else wanted + gap
        rotation = Quaternion((1.0, 0.0, 0.0), self._pitch * self._weight)
        centre = Vector((0.0, 0.0, middle.z))
        return rotation, centre - rotation @ centre

    def _move_feet(
        self, character: CharacterState, body: BodyMotion, strides: Sequence[Stride], is_cut: bool
    ) -> None:
        if not self._is_active:
            for foot, stride, last in zip(self.feet, strides, self._corrections, strict=True):
                offset, rise, slope, foot.twist = last.times(self._weight)
                foot.slope = slope * body.rotation
                foot.resume(stride, body, offset * body.rotation, rise)
                if is_cut:
                    foot.settle(stride, body)
            self._drop, self._pitch = self._drop * self._weight, self._pitch * self._weight
            self._is_active, self._weight, self._weight_speed = True, 1.0, 0.0
        carried, to_own = character.mover.carried, body.rotation.conjugate()
        self._corrections = []
        for foot, stride in zip(self.feet, strides, strict=True):
            stepping = sum(other.is_stepping for other in self.feet)
            foot.tick(stride, body, carried, 2 * stepping < len(self.feet))
            rise = foot.rise(stride, body, self._drop)
            self._corrections.append(
                _Correction(foot.offset * to_own, rise, foot.slope * to_own, foot.twist)
            )

    def _lower_pelvis(
        self, strides: Sequence[Stride], goals: Sequence[LegGoal], body: BodyMotion, at_once: bool
    ) -> None:
        wanted = needed = 0.0
        for foot, stride, goal in zip(self.feet, strides, goals, strict=True):
            wish, need = self._drops_for(foot, stride, goal, body)
            wanted, needed = max(wanted, wish), max(needed, need)
        before = self._drop
        gap, self._drop_speed = smooth_damp(before - wanted, self._drop_speed, _PELVIS_TIME, TICK)
        self._drop = wanted if at_once else max(wanted + gap, 0.0)
        if self._drop < needed:
            fastest = _DROP_SPEED * self._length + max(self._climb, 0.0)
            self._drop = min(needed, max(self._drop, before + fastest * TICK))

    def _drops_for(
        self, foot: Foot, stride: Stride, goal: LegGoal, body: BodyMotion
    ) -> tuple[float, float]:
        """The drop that suits this leg, and the one that it must have at once."""
        length, posed = self._length, (stride.ankle - stride.hip).length
        longest = max(posed, _MAX_EXTENSION * foot.leg.length)
        leg = stride.hip - goal.ankle
        x, y, z = leg.x, leg.y, leg.z
        sunk = stride.ankle.z - goal.ankle.z
        is_left_behind = body.is_striding and dot(stride.facing, complex(x, y)) > 0.0
        slow, fast = (
            (_MAX_WALKING_DROP, _MAX_RUNNING_DROP)
            if is_left_behind
            else (_MAX_DROP, _MAX_LANDING_DROP)
        )
        limit = (slow + (fast - slow) * body.running) * length
        eased = _drop_for(x, y, z, posed + _SLACK_FRACTION * (longest - posed))
        if not foot.is_planted:
            wish = min(eased, sunk, limit) if stride.time_left < 0.1 else 0.0
            if 0.0 < stride.time_left < _LOOK_AHEAD_TIME:
                landing = foot.landing
                sink = self._height + self._steady_climb * stride.time_left - landing.goal.height
                # At the top of a slope the body has yet to start down, so that says too much.
                sink = clamp(0.85 * sink, foot.sink, abs(landing.incline) + 0.15 * length)
                alpha = min(1.5 * (1.0 - stride.time_left / _LOOK_AHEAD_TIME), 1.0)
                wish = max(wish, min(sink, limit) * alpha)
            return wish, 0.0
        need = _drop_for(x, y, z, longest)
        # A stride that is merely too long is no reason to squat.
        allowed = min(max(sunk, 0.0) + 0.1 * length, limit)
        # A step helps only if the foot would then be somewhere else.
        foot.is_overreaching = need > allowed and (is_left_behind or foot.strain > 0.2 * length)
        if body.running and is_left_behind and sunk > 0.1 * length:
            # A runner pushes off early, rather than have the pelvis jerked down.
            within = self._drop + 0.02 * length
            foot.is_overreaching |= need > within
            eased = _drop_for(x, y, z + max(self._climb, 0.0) * _PELVIS_TIME, longest)
            need = min(need, within)
        if not body.is_striding:
            return min(eased, allowed), min(need, allowed)
        return max(min(eased, allowed), foot.sink), min(need, allowed + _EXTRA_DROP * length)


def _body_motion(
    character: CharacterState, frame: AnimationFrame, origin: complex, yaw: float, is_striding: bool
) -> BodyMotion:
    mover = character.mover
    x, y, z = mover.ground_normal
    velocity, asked = complex(*mover.own_velocity), complex(*character.momentum)
    is_blocked = abs(asked) > 0.3 * character.tuning.size and abs(velocity) < 0.5 * abs(asked)
    slope = complex(-x / z, -y / z) if z > 0.3 else 0j
    rotation = cmath.rect(1.0, frame.heading)
    running = clamp(abs(velocity) / (_WALKING_SPEED * character.tuning.size) - 1.0, 0.0, 1.0)
    height = frame.feet[2]
    return BodyMotion(
        origin, height, slope, rotation, yaw, velocity, running, is_striding, is_blocked
    )


def _moved(stride: Stride, hip: Vector) -> Stride:
    return stride._replace(hip=hip, ankle=stride.ankle + hip - stride.hip)


def _leg_goal(foot: Foot, stride: Stride, correction: _Correction) -> LegGoal:
    """The foot turns about the point under its ball that is level with its sole."""
    offset, rise, slope, twist = correction
    move = Vector((offset.real, offset.imag, rise))
    if not foot.leg.tilts:
        return LegGoal(stride.ankle + move, Quaternion(), 0.0)
    rotation = Quaternion(_UP, twist)
    if steepness := abs(slope):
        axis = (slope.imag / steepness, -slope.real / steepness, 0.0)
        rotation = Quaternion(axis, math.atan(min(steepness, _MAX_GRADIENT))) @ rotation
    pivot = Vector((stride.sole[0].real, stride.sole[0].imag, max(stride.lift, 0.0)))
    return LegGoal(pivot + move + rotation @ (stride.ankle - pivot), rotation, twist)


def _drop_for(x: float, y: float, z: float, length: float) -> float:
    """How far a hip at (x, y, z) from its ankle must sink to be `length` from it."""
    return z - math.sqrt(max(length * length - x * x - y * y, 0.0)) if z > 0.0 else 0.0


def _keep_in_reach(ankle: Vector, stride: Stride, drop: float, length: float, tuck: float) -> None:
    posed = stride.ankle - stride.hip
    leg = ankle - stride.hip
    leg.z += drop
    # An ankle that passed close to its hip would whip the whole leg round.
    passing = 0.95 * (leg.x * leg.x + leg.y * leg.y) / length - _PASSING_EXTENSION * length
    highest = max(passing, -0.05 * length)
    leg.z = min(leg.z, max(posed.z, highest + tuck * (passing - highest)))
    shortest, longest = min(posed.length, _MIN_EXTENSION * length), _MAX_EXTENSION * length
    longest = max(posed.length, longest)
    if (room := longest * longest - leg.x * leg.x - leg.y * leg.y) > 0.0:
        # Straight up, where that is not far, so that a heel is not drawn into the riser behind it.
        leg.z = max(leg.z, -max(math.sqrt(room), 0.7 * longest))
    if span := leg.length:
        leg *= clamp(span, shortest, longest) / span
    leg.z -= drop
    ankle[:] = stride.hip + leg
