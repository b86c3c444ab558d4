"""The smooth line that a body follows over the ground in a clip that is no loop."""

import math
from functools import cached_property
from itertools import pairwise

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.arrays import Floats
from ...maths.filters import low_passed
from ...maths.transforms import yaw_from
from .posture import unturned, yaws_of
from .strides import CONTACT_BAND_HEIGHTS

_SWAY_SECONDS, _JITTER_SECONDS = 0.1, 0.04
"""The widths of the Gaussians that take out the sway of each step, and a capture's noise."""
_MIN_FEET_TRAVEL_HEIGHTS, _MIN_FEET_TURN = 0.15, math.radians(45)
_STILL_FOOT_HEIGHTS, _STILL_PELVIS_HEIGHTS, _STILL_TURN = 0.12, 0.07, math.radians(25)
"""These three are a second's."""
_PELVIS_HEIGHTS = 0.52
_MIN_STEP_HEIGHTS, _MIN_STEP_SECONDS, _LANDING_SECONDS = 0.03, 0.25, 0.1


def reach_of(positions: Floats) -> float:
    """How far a path gets from its start."""
    return float(np.linalg.norm(positions[:, :2] - positions[0, :2], axis=1).max())


class GroundTrack:
    """Paths are (x, y, yaw) a sample, in the clip's space. Speeds are in heights a second."""

    def __init__(self, profile: RigProfile, motion: SampledClip, may_turn: bool) -> None:
        """A running foot twists as it rolls, so feet tell of a turn only where one is expected."""
        self._profile, self._motion, self.step = profile, motion, motion.step
        # Steps are as long as the legs make them, however large the head is.
        self._size = min(profile.height, profile.pelvis_height / _PELVIS_HEIGHTS) or profile.height
        facing = yaws_of(profile, motion) + profile.forward + profile.facing_offset
        self.pelvis = np.column_stack([motion.position(profile.pelvis)[:, :2], facing])
        self._balls = [motion.path(foot.ball)[:, :2] for foot in profile.feet]
        self._turns, self._shifts = np.zeros(len(facing)), np.zeros((len(facing), 2))
        if len(profile.feet) > 1:
            self._turns = self._turns_by_feet() if may_turn else self._turns
            self._shifts = self._shifts_by_feet()

    def over_ground(self, path: Floats) -> Floats:
        """With the motion that a clip authored in place leaves out, so that its feet stay put."""
        return np.column_stack([self._placed(path[:, :2]), path[:, 2] + self._turns])

    def _placed(self, points: Floats) -> Floats:
        centre = self.pelvis[0, :2]
        return centre + unturned(points - centre, -self._turns) + self._shifts

    def _turns_by_feet(self) -> Floats:
        nodes = (self._motion.node(foot.ball.node) for foot in self._profile.feet)
        turns = self._undoing([yaw_from(each[0], each)[:, None] for each in nodes])[:, 0]
        return turns * (np.ptp(self.pelvis[:, 2]) < _MIN_FEET_TURN < abs(turns[-1]))

    def _shifts_by_feet(self) -> Floats:
        shifts = self._undoing([self._placed(ball) for ball in self._balls])
        least = max(_MIN_FEET_TRAVEL_HEIGHTS * self._profile.height, 2 * reach_of(self.pelvis))
        return shifts * (reach_of(shifts) > least)

    def _undoing(self, tracks: list[Floats]) -> Floats:
        """What to add to each foot's track to hold it still while it is planted."""
        lifts = np.maximum(self._lifts[:, 1:], self._lifts[:, :-1])
        weights = 1.0 / (1.0 + (3.0 * lifts / CONTACT_BAND_HEIGHTS) ** 4)
        slips = (np.diff(tracks, axis=1) * weights[..., None]).sum(axis=0)
        # Weighting over time as well carries the speed across a run's flights.
        times = np.arange(len(slips)) * self.step / _JITTER_SECONDS
        near = np.exp(-0.5 * times[times < 12.0] ** 2)
        kernel, middle = (
            np.append(near[:0:-1], near),
            slice(len(near) - 1, len(near) - 1 + len(slips)),
        )
        total, *sums = (np.convolve(e, kernel)[middle] for e in (weights.sum(axis=0), *slips.T))
        moves = -np.column_stack(sums) / total[:, None]
        return np.cumsum(np.vstack([np.zeros_like(moves[0]), moves]), axis=0)

    @cached_property
    def _lifts(self) -> Floats:
        """(feet, samples): how far each sole is over the clip's own floor, in heights."""
        soles = np.array([self._motion.height_of(foot) for foot in self._profile.feet])
        return np.maximum(soles - np.percentile(soles.min(axis=0), 25), 0.0) / self._size

    @cached_property
    def carried(self) -> Floats:
        """The pelvis without its sway."""
        return low_passed(self.pelvis, self.step, _SWAY_SECONDS)

    @cached_property
    def path(self) -> Floats:
        return self.over_ground(self.carried)

    @cached_property
    def velocities(self) -> Floats:
        return np.gradient(self.path[:, :2], self.step, axis=0) / self._profile.height

    @cached_property
    def speeds(self) -> Floats:
        return np.linalg.norm(self.velocities, axis=1)

    def _rates(self, values: Floats) -> Floats:
        rates = np.gradient(low_passed(values, self.step, _JITTER_SECONDS), self.step, axis=0)
        return np.linalg.norm(rates, axis=1)

    @cached_property
    def is_still(self) -> np.typing.NDArray[np.bool_]:
        pelvis, height = self.over_ground(self.pelvis), self._size
        still = self._rates(pelvis[:, :2]) < _STILL_PELVIS_HEIGHTS * height
        still &= self._rates(pelvis[:, 2:]) < _STILL_TURN
        for ball in self._balls:
            still &= self._rates(self._placed(ball)) < _STILL_FOOT_HEIGHTS * height
        return still

    @cached_property
    def footfalls(self) -> list[int]:
        """The samples at which a foot comes down, after going somewhere."""
        falls, pace = [], self.speeds * self._profile.height / self._size
        for index, ball in enumerate(self._balls):
            place = self._placed(ball) / self._size
            speeds = np.linalg.norm(np.gradient(place, self.step, axis=0), axis=1)
            is_down = self._lifts[index] < CONTACT_BAND_HEIGHTS / 2
            # A planted foot slips for a faster body, and more so if the clip stays in place.
            limit = _STILL_FOOT_HEIGHTS + pace * np.where(is_down, 1.0, 0.3)
            edges = np.flatnonzero(np.diff(np.concatenate([[0], speeds > limit, [0]])))
            last = -math.inf
            for first, end in edges.reshape(-1, 2).tolist():
                is_step = end < len(place) and reach_of(place[first : end + 1]) > _MIN_STEP_HEIGHTS
                # Just after a run's push, the foot hangs in the air for a moment.
                soon = self._lifts[index, end : end + 1 + round(_LANDING_SECONDS / self.step)]
                is_step = is_step and soon.min() < 2 * CONTACT_BAND_HEIGHTS
                if is_step and (end - last) * self.step > _MIN_STEP_SECONDS:
                    falls.append(last := end)
        # Two feet that come down together make one sound.
        pairs = pairwise([-math.inf, *sorted(falls)])
        return [int(fall) for last, fall in pairs if (fall - last) * self.step > _LANDING_SECONDS]
