"""One stride of any gait. Every stride starts as the left foot lands.

A foot on the ground is placed in the ground's space and rolls from heel to ball. In the air, the
leg's angle and the knee's bend are interpolated instead, which gives arcs and a knee with no pop.
"""

from dataclasses import dataclass
from math import asin, atan2, cos, degrees, radians, sin

import numpy as np
from mathutils import Vector

from .curves import Array, Curve, Keys, smoothstep, wave
from .pose import Clip, Pose, ankle_from_ball, knee_bend, leg_length, place, solve_trunk, turn
from .skeleton import SIDES

LANDS = {"L": 0.0, "R": 0.5}
_LEAST_CLEARANCE = 0.025  # at mid-swing, so that no foot scuffs


@dataclass(frozen=True)
class Gait:
    """Pairs are (mean, amplitude); angles are degrees; phases are fractions of the stride."""

    name: str
    speed: float
    seconds: float
    contact: float  # the phase at which the left foot leaves the ground
    reach: float  # how far ahead of the root the ball lands
    track: float  # from the line of travel to each foot
    roll: Keys  # heel raise, over the contact
    swing: Keys  # leg angle from straight down, knee bend and foot pitch, over the swing
    height: tuple[float, float]
    lowest: float  # the phase at which the hips are lowest
    sway: float
    pelvis: tuple[float, float, float]  # pitch, then how far it tips and yaws
    chest: tuple[float, float, float]
    arm: tuple[float, float]
    elbow: tuple[float, float]
    spread: float
    fist: float
    stretch: float = 0.0  # the phase at which the left leg is furthest ahead of the right
    head: float = 0.0
    setback: float = 0.0  # how far the hips sit behind the root
    veer: float = 0.0  # travel to the left of the facing; the legs turn into it, the head does not
    backwards: bool = False  # played in reverse, so that the toe lands first


def roll_of(gait: Gait) -> Curve:
    """The heel is still rising as the foot leaves."""
    curve = Curve(gait.roll)
    rates = np.diff(curve.values, axis=0) / np.diff(curve.times)[:, None]
    return Curve(gait.roll, (rates[0] * 0.5, rates[-1]))


class _Stride:
    def __init__(self, gait: Gait) -> None:
        self.gait = gait
        self.travel = turn(yaw=gait.veer)
        self.roll = roll_of(gait)
        self.swings = {side: self._swing(side) for side in SIDES}

    def _along(self, left: float, forward: float) -> tuple[float, float]:
        turned = self.travel @ place(left, forward)
        return turned.x, -turned.y

    def _foot_yaw(self, side: str) -> float:
        return 0.8 * self.gait.veer + 7 * SIDES[side]

    def _trunk(self, phase: float) -> Pose:
        """The trunk over a root that stays at the origin."""
        g = self.gait

        def bounce(lag: float) -> float:
            return wave(2 * phase, 2 * (g.lowest + lag))

        over_left = wave(phase, g.contact / 2)
        tip, twist = wave(phase, g.contact * 0.35), wave(phase, g.stretch)
        counter = wave(phase, g.stretch + 0.02)
        shift = self._along(g.sway * over_left, -g.setback)
        lean = g.chest[0] + (1 + g.speed / 4) * bounce(0.05)
        return {
            "root": np.zeros(2),
            "hips": np.array([*shift, g.height[0] - g.height[1] * bounce(0)]),
            "pelvis": np.array(
                [g.pelvis[0], -g.pelvis[1] * tip, 0.68 * g.veer - g.pelvis[2] * twist]
            ),
            "chest": np.array(
                [
                    lean,
                    g.chest[1] * wave(phase, g.contact / 2 + 0.05) + g.veer * g.speed / 70,
                    0.25 * g.veer + g.chest[2] * counter,
                ]
            ),
            "head": np.array([g.head + 1.4 * bounce(0.11), 0.6 * over_left, 1.5 * counter]),
        }

    def _hip(self, side: str, phase: float) -> Vector:
        return solve_trunk(self._trunk(phase + LANDS[side])).head_of(f"thigh.{side}")

    def _planted(self, side: str, phase: float) -> Array:
        g = self.gait
        ball = self._along(g.track * SIDES[side], g.reach - g.speed * g.seconds * phase)
        return np.array([*ball, 0, *self.roll(phase / g.contact), self._foot_yaw(side)])

    def _leg_shape(self, side: str, phase: float) -> Array:
        """A planted leg as the swing describes it, and its angle out to the left."""
        left, forward, _, pitch, yaw = self._planted(side, phase)
        ankle = place(left, forward) + ankle_from_ball(pitch, yaw)
        leg = self.travel.inverted() @ (ankle - self._hip(side, phase))
        ahead, out = degrees(atan2(-leg.y, -leg.z)), degrees(asin(leg.x / leg.length))
        return np.array([ahead, knee_bend(leg.length), pitch, out])

    def _swing(self, side: str) -> Curve:
        g, step = self.gait, 0.004
        leaves, lands = self._leg_shape(side, g.contact), self._leg_shape(side, 0)
        slopes = (
            (leaves - self._leg_shape(side, g.contact - step)) / step * (1 - g.contact),
            (self._leg_shape(side, step) - lands) / step * (1 - g.contact),
        )
        keys = {0.0: leaves, 1.0: lands}
        for at, shape in g.swing.items():
            clear_of_other_leg = 2.5 * SIDES[side] * sin(np.pi * at)
            out = leaves[3] + (lands[3] - leaves[3]) * at + clear_of_other_leg
            keys[at] = np.append(shape, out)
        return Curve(keys, slopes)

    def _foot(self, side: str, phase: float) -> Array:
        contact = self.gait.contact
        if phase <= contact:
            return self._planted(side, phase)
        progress = (phase - contact) / (1 - contact)
        ahead, knee, pitch, out = self.swings[side](progress)
        ahead, out, yaw = radians(ahead), radians(out), self._foot_yaw(side)
        leg = place(sin(out), cos(out) * sin(ahead), -cos(out) * cos(ahead)) * leg_length(knee)
        ball = self._hip(side, phase) + self.travel @ leg - ankle_from_ball(pitch, yaw)
        lift = max(ball.z, _LEAST_CLEARANCE * sin(np.pi * progress))
        return np.array([ball.x, -ball.y, lift, pitch, yaw])

    def _arm(self, phase: float) -> tuple[Array, Array]:
        """The elbow trails the shoulder and the wrist trails the elbow."""
        g = self.gait
        ahead, elbow, wrist = (wave(phase, g.stretch + 0.52 + lag) for lag in (0, 0.05, 0.16))
        shrug = 60 * g.height[1] * wave(2 * phase, 2 * g.lowest + 0.7)  # they sink after the hips
        arm = (
            g.arm[0] + g.arm[1] * ahead,
            g.spread * (1.04 - 0.3 * ahead),
            6 + g.spread * (0.25 + 0.3 * ahead),
            g.elbow[0] + g.elbow[1] * elbow,
        )
        return np.array(arm), np.array([12, 5 + 6 * wrist, g.fist, shrug])

    def pose_at(self, time: float) -> Pose:
        g = self.gait
        phase = g.contact - time / g.seconds if g.backwards else time / g.seconds
        pose = self._trunk(phase)
        pose["root"] = np.array(self._along(0, g.speed * (-time if g.backwards else time)))
        for side, lands in LANDS.items():
            own = (phase - lands) % 1
            pose[f"foot.{side}"] = self._foot(side, own) + np.pad(pose["root"], (0, 3))
            pose[f"leg.{side}"] = np.zeros(5)
            airborne = (own - g.contact) * g.seconds
            pose[f"toe.{side}"] = np.array([1 - smoothstep(airborne, 0, 0.11)])
            pose[f"arm.{side}"], pose[f"hand.{side}"] = self._arm(own)
        return pose


def stride(gait: Gait) -> Clip:
    return Clip(gait.name, gait.seconds, _Stride(gait).pose_at)
