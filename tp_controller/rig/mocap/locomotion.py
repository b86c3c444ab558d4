"""Tells locomotion from whatever else a capture holds, by the motion alone.

Lengths are the standard body's metres, so they hold for a performer of any size.
"""

from collections import Counter
from itertools import pairwise

import numpy as np

from ...anim.matching.body import PARTS, both, joints_of
from ...anim.matching.contacts import soles_of
from ...anim.matching.library import MIN_FRAMES, RATE, Stretch
from ...maths.arrays import Floats
from ...maths.quaternions import conjugate, rotated
from ...maths.transforms import unit
from .floor import bearing_of, floor_under, lowered, with_bending_toes
from .series import Flags, averaged, rate_of_change, runs_of, size_of, widened, windows

GLITCHES, TOO_SHORT = "glitches", "short pieces"

_MAX_ACCELERATION = 130.0
"""Of the pelvis, in m/s². A hard landing reaches about 80."""
_MAX_SPEED = 15.0
_MAX_TURN_A_FRAME = np.radians(75.0)
_STEADY_PARTS = [PARTS["hips"], PARTS["chest"], *both("thigh"), *both("shin"), *both("upper_arm")]
"""Hands and feet are left out, since they flick this fast in sound capture."""
_MASS_PARTS = [
    *(PARTS[each] for each in ("hips", "spine", "chest", "chest", "neck", "head")),
    *(each for part in ("thigh", "shin", "forearm") for each in both(part)),
]
"""The mean of these joints is close to the centre of mass."""
_GRAVITY = 9.81
_MIN_FRAMES_BETWEEN = 2 * RATE
"""Less than this between two kicks, say, is a part of the kicking."""
_EDGE_FRAMES = 6
"""This close to an end, acceleration cannot be told from noise."""


def locomotion_in(capture: Stretch, is_played: bool = False) -> tuple[list[Stretch], Counter[str]]:
    """The stretches to keep, on their floor; and the number of frames left out, by reason.

    What `is_played` in the game starts and turns harder than a person can, and never stumbles.
    """
    kept, is_glitch = [], _glitches(capture)
    left_out = Counter({GLITCHES: int(is_glitch.sum())})
    # Nothing can be measured across a glitch, not even the floor.
    for start, end in runs_of(~is_glitch):
        if end - start < MIN_FRAMES:
            left_out[TOO_SHORT] += end - start
            continue
        motion = _Motion(capture.part(start, end))
        is_good = np.ones(end - start, dtype=bool)
        for reason, flags in motion.faults(is_played).items():
            left_out[reason] += int((flags & is_good).sum())
            is_good &= ~flags
        finished = with_bending_toes(motion.stretch)
        for first, last in runs_of(is_good):
            is_pause = first > 0 and last < len(is_good)
            if last - first >= (_MIN_FRAMES_BETWEEN if is_pause else MIN_FRAMES):
                kept.append(finished.part(first, last))
            else:
                left_out[TOO_SHORT] += last - first
    return kept, +left_out


def _glitches(capture: Stretch) -> Flags:
    """The frames on both sides of a jump that no body could make."""
    rotations, steps = capture.rotations[:, _STEADY_PARTS], np.diff(capture.pelvis, axis=0)
    likeness = np.abs((rotations[1:] * rotations[:-1]).sum(axis=-1)).min(axis=1)
    is_broken = (likeness < np.cos(_MAX_TURN_A_FRAME / 2)) | (size_of(steps) * RATE > _MAX_SPEED)
    is_jolted = size_of(np.diff(steps, axis=0)) * RATE**2 > _MAX_ACCELERATION
    flags: Flags = (
        np.pad(is_broken, (1, 0)) | np.pad(is_broken, (0, 1)) | np.pad(is_jolted, 1, "edge")
    )
    return flags


class _Motion:
    def __init__(self, capture: Stretch) -> None:
        self._floor = floor_under(capture)
        self.stretch = stretch = lowered(capture, self._floor)
        self._joints, self._soles = joints_of(stretch.rotations, stretch.pelvis), soles_of(stretch)
        self._bearing = bearing_of(stretch, self._soles)
        self._heights = self._soles[..., 2].min(axis=2)
        self._pace = averaged(size_of(rate_of_change(stretch.pelvis)[:, :2]), 0.3)
        self._centre = self._joints[:, _MASS_PARTS].mean(axis=1)
        self._elbows_out = np.abs(unit(self._from_shoulders("forearm"))[..., 0])

    def faults(self, is_played: bool) -> dict[str, Flags]:
        """Each takes in the time that leads up to it and away. The first has the first claim."""
        return {
            "lying and sitting": widened(self._is_down(), 0.5),
            "jumps and hops": widened(self._jumps() | self._hops(), 0.5),
            "climbing": widened(self._climbs(), 0.5),
            "kicks": widened(self._kicks(), 0.5),
            "T-poses": widened(self._elbows_out.min(axis=1) > 0.95, 0.2),
            "stumbles": widened(self._stumbles() & (not is_played), 0.5),
            "gestures": widened(self._gestures(), 0.3),
            "sliding feet": widened(self._slides(), 0.3),
        }

    def _from_shoulders(self, part: str) -> Floats:
        """(frames, sides, 3), in the chest's axes."""
        offsets = self._joints[:, both(part)] - self._joints[:, both("upper_arm")]
        return rotated(conjugate(self.stretch.rotations[:, [PARTS["chest"]]]), offsets)

    def _off_feet(self, points: Floats) -> Floats:
        """How far each point is from the line between the feet, seen from above."""
        left, right = self._soles[..., :2].mean(axis=2).swapaxes(0, 1)
        along, offset = right - left, points[:, :2] - left
        share = (offset * along).sum(axis=1) / np.maximum((along**2).sum(axis=1), 1e-9)
        return size_of(offset - np.clip(share, 0.0, 1.0)[:, None] * along)

    def _is_down(self) -> Flags:
        pelvis = self.stretch.pelvis
        uprightness = unit(self._joints[:, PARTS["neck"]] - pelvis)[:, 2]
        is_seated = (self._pace < 0.15) & (averaged(self._off_feet(self._centre), 0.3) > 0.25)
        kneels = self._joints[:, both("shin"), 2].max(axis=1) < 0.13
        return (pelvis[:, 2] < 0.28) | (uprightness < 0.3) | is_seated | kneels

    def _jumps(self) -> Flags:
        """A run leaves the floor too, but for less long, and never on the spot."""
        flags = np.zeros(len(self.stretch), dtype=bool)
        for start, end in runs_of(self._heights.min(axis=1) > 0.04):
            pace, top = self._pace[start:end].mean(), self.stretch.pelvis[start:end, 2].max()
            longest = np.interp(pace, (1.0, 2.0, 6.0), (0.08, 0.24, 0.4))
            flags[start:end] = (end - start) / RATE > longest or top > 1.03 + 0.02 * pace
        return flags

    def _hops(self) -> Flags:
        """Flights that end on the foot that they began on, while the other stays up."""
        flags = np.zeros(len(self.stretch), dtype=bool)
        for own, other in (self._heights.T, self._heights.T[::-1]):
            for (_, start), (end, _) in pairwise(runs_of(own < 0.02)):
                around = slice(max(start - 2, 0), end + 2)
                is_flight = end - start > 1 and own[start:end].max() > 0.035
                flags[start:end] |= is_flight and other[around].min() > 0.03
        return flags

    def _climbs(self) -> Flags:
        """Stairs, ramps and boxes. A floor that only drifts does so more slowly."""
        around = windows(self._floor, 0.5)
        stands_high = self._bearing.any(axis=1) & (self._heights.min(axis=1) > 0.2)
        flags: Flags = (np.ptp(around, axis=-1) > 0.11) | (averaged(stands_high, 0.1) > 0.9)
        return flags

    def _kicks(self) -> Flags:
        ankles = self._joints[:, both("foot"), 2].max(axis=1)
        return ankles > 0.42 + 0.15 * self._pace

    def _stumbles(self) -> Flags:
        """A body that is pushed speeds up in a way that its feet cannot account for."""
        push = averaged(rate_of_change(rate_of_change(self._centre)), 0.1)
        pressure = self._centre - push * self._centre[:, 2:] / _GRAVITY
        # A sprinter is far from both feet in every stride.
        limit = 0.34 + 0.15 * np.maximum(self._pace - 3.0, 0.0)
        flags = averaged(self._off_feet(pressure), 0.1) > limit
        flags[:_EDGE_FRAMES] = flags[-_EDGE_FRAMES:] = False
        return flags

    def _gestures(self) -> Flags:
        """Arms swing higher in a run, and hang less far in a crouch."""
        raised = self._joints[:, both("hand"), 2] - self._joints[:, both("upper_arm"), 2]
        running = np.clip(self._pace - 1.0, 0.0, 1.0)
        crouch = np.maximum(0.9 - self.stretch.pelvis[:, 2], 0.0)
        is_held_up = averaged(raised, 0.3).max(axis=1) > -0.27 + 0.15 * running + crouch
        is_held_out = averaged(self._elbows_out, 0.4).max(axis=1) > 0.7 + 0.08 * running + crouch
        swing = averaged(size_of(rate_of_change(self._from_shoulders("hand"))).max(axis=1), 0.5)
        stepping = averaged(size_of(rate_of_change(self._joints[:, both("foot")])).max(axis=1), 0.5)
        is_waving = swing > 0.55 + 1.5 * stepping
        flags: Flags = is_held_up | is_held_out | is_waving | (raised.max(axis=1) > 0.1)
        return flags

    def _slides(self) -> Flags:
        """As in a clip that walks on the spot, or one that was captured on a treadmill."""
        speeds = size_of(rate_of_change(self._soles)[..., :2]).min(axis=(1, 2))
        flags: Flags = np.percentile(windows(speeds, 0.5), 25, axis=-1) > 0.3 + 0.35 * self._pace
        return flags
