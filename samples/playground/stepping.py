"""Makes a start, a stop or a turn from the root's path and a list of steps.

The trunk and arms are the stand's mixed with the gait's, in time with the footfalls. They lean
into the root's acceleration, the head leads a turn, and the hips sink where a leg is too short.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from math import atan, degrees, pi, sin, sqrt

import numpy as np

from .actions import RATE
from .curves import Array, Curve, Keys, smoothstep
from .footfalls import Footwork, Step
from .gait import LANDS, Gait, stride
from .keyed import STAND
from .pose import (
    STRAIGHTEST_KNEE,
    Clip,
    Pose,
    ankle_from_ball,
    leg_length,
    place,
    solve_trunk,
    turned,
)
from .skeleton import SIDES

_GRAVITY = 9.81
_FOLLOWS = {"pelvis": (0.45, 0.0), "chest": (0.5, 0.05), "head": (0.25, 0.13)}
"""Each part's share of the lean that would balance it, and the seconds by which it leads a turn."""
_SINKING_SECONDS = 0.22


@dataclass(frozen=True)
class Transition:
    """A clip that moves at an end is in its gait there, just as a foot lands."""

    name: str
    seconds: float
    gait: Gait
    steps: tuple[Step, ...]
    speed: Keys = field(default_factory=lambda: {0: 0, 1: 0})  # of the root, along a straight line
    heading: Keys = field(default_factory=lambda: {0: 0, 1: 0})
    vigour: Keys = field(default_factory=lambda: {0: 0, 1: 0})  # 0 is the stand and 1 the gait
    accents: Mapping[str, Keys] = field(default_factory=dict)  # added to controls, as the root sees


class _Stepping:
    def __init__(self, plan: Transition) -> None:
        self.plan, self.stride = plan, stride(plan.gait)
        self.speed, self.heading, self.vigour = map(Curve, (plan.speed, plan.heading, plan.vigour))
        self.accents = {
            control: Curve({0: STAND[control] * 0, plan.seconds: STAND[control] * 0, **keys})
            for control, keys in plan.accents.items()
        }
        self.times = np.linspace(0, plan.seconds, round(plan.seconds * RATE) + 1)
        speeds = np.array([self.speed(time)[0] for time in self.times])
        self.distances = np.append(0, np.cumsum(speeds[1:] + speeds[:-1]) / (2 * RATE))
        self.enters, self.exits = speeds[0] != 0, speeds[-1] != 0
        self.phase = self._phases()
        self.feet = {side: self._footwork(side) for side in SIDES}
        self.shortfalls = np.array([self._shortfall(self._unsunk(time)) for time in self.times])

    def _phases(self) -> Curve:
        """The gait's phase, which goes on by a half with each footfall."""
        steps, rate = self.plan.steps, np.array([1 / self.plan.gait.seconds])
        first = LANDS[steps[0].side]
        keys = {step.lands: first + count / 2 for count, step in enumerate(steps)}
        # From a stand, the first step begins as if the feet were passing.
        keys[0] = first - (0.5 if self.enters else 0.3)
        return Curve(keys, (rate * self.enters, rate * self.exits))

    def _steady_foot(self, side: str, end: float, time: float) -> Array:
        """The `foot` control at `time`, if it went on from one end of the clip as it is there."""
        foot, yaw = STAND[f"foot.{side}"], self.heading(end)[0]
        if self.speed(end)[0]:
            at_end = self.phase(end)[0] * self.plan.gait.seconds
            foot = self.stride.pose_at(at_end + time - end)[f"foot.{side}"]
            foot = foot - (0, self.plan.gait.speed * at_end, 0, 0, 0)
        root = np.array([0, np.interp(end, self.times, self.distances)])
        return np.array([*(turned(foot[:2], yaw) + root), foot[2], foot[3], foot[4] + yaw])

    def _footwork(self, side: str) -> Footwork:
        gait, seconds = self.plan.gait, self.plan.seconds
        steps = [step for step in self.plan.steps if step.side == side]

        def steady(end: float, after: float) -> tuple[Step, Array]:
            """The gait's step that lands within a stride after this time, and its print."""
            lands = end + (LANDS[side] - self.phase(end)[0]) * gait.seconds
            lands = after + (lands - after) % gait.seconds
            step = Step(side, lands - (1 - gait.contact) * gait.seconds, lands)
            return step, self._steady_foot(side, end, lands + 1e-9)[[0, 1, 4]]

        landed, first = steady(0, 1e-6 - gait.seconds)
        last = steady(seconds, seconds + 1e-6 - gait.seconds)[1]
        prints = [first, *(np.array(step.to) for step in steps[:-1]), last]
        if self.enters:
            steps, prints = [landed, *steps], [first, *prints]
        if self.exits:
            step, onward = steady(seconds, seconds + 1e-6)
            steps, prints = [*steps, step], [*prints, onward]
        return Footwork(gait, side, prints, steps)

    def _unsunk(self, time: float) -> Pose:
        plan, vigour = self.plan, self.vigour(time)[0]
        moving = self.stride.pose_at(self.phase(time)[0] * plan.gait.seconds)
        pose = {
            control: STAND[control] * (1 - vigour) + moving[control] * vigour for control in STAND
        }
        for control, accent in self.accents.items():
            pose[control] += accent(time)
        pose["root"] = np.array([0, np.interp(time, self.times, self.distances)])
        pose["heading"] = self.heading(time)
        pose["hips"][:2] = turned(pose["hips"], pose["heading"][0])
        self._lean_and_turn(pose, time)
        for side, footwork in self.feet.items():
            pose[f"foot.{side}"], pose[f"toe.{side}"] = footwork.at(time)
        if (first := plan.steps[0]).leaves < 0:
            # This foot is already in the air, on its way to where the gait would put it.
            control, steady = f"foot.{first.side}", self._steady_foot(first.side, 0, time)
            pose[control] = steady + (pose[control] - steady) * smoothstep(time, 0, first.lands)
        return pose

    def _lean_and_turn(self, pose: Pose, time: float) -> None:
        seconds, span = self.plan.seconds, 0.1
        acceleration = (self.speed(time + span) - self.speed(time - span))[0] / (2 * span)
        inside = smoothstep(time, 0, 0.2) * smoothstep(seconds - time, 0, 0.25)
        lean = degrees(atan(acceleration / _GRAVITY)) * inside
        for control, (share, lead) in _FOLLOWS.items():
            yaw = self.heading(time + lead * sin(pi * time / seconds))[0]
            left, forward = turned(np.array([0, lean * share]), -yaw)
            pose[control] += (forward, left, yaw)

    @staticmethod
    def _shortfall(pose: Pose) -> float:
        """How far the hips must sink for both legs to reach."""
        trunk, reach, needs = solve_trunk(pose), leg_length(STRAIGHTEST_KNEE + 1), [0.0]
        for side in SIDES:
            left, forward, lift, pitch, yaw = pose[f"foot.{side}"]
            ankle = place(left, forward, lift) + ankle_from_ball(pitch, yaw)
            leg = trunk.head_of(f"thigh.{side}") - ankle
            needs.append(leg.z - sqrt(max(reach**2 - leg.xy.length_squared, 0)))
        return max(needs)

    def pose_at(self, time: float) -> Pose:
        pose = self._unsunk(time)
        widths = np.clip(np.minimum(self.times, self.times[::-1]), 1e-9, _SINKING_SECONDS)
        nearness = np.cos(np.minimum(abs(self.times - time) / widths, 1) * pi / 2) ** 2
        pose["hips"][2] -= (self.shortfalls * nearness).max()
        return pose


def stepped(plan: Transition) -> Clip:
    return Clip(plan.name, plan.seconds, _Stepping(plan).pose_at)
