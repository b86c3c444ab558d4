"""The three rings, and the spline between them that vertical look slides along."""

import math
from bisect import bisect

from ....maths.vectors import Vec2, Vec3, clamp, forward_of
from ....settings.camera import CameraTuning

_END_KNOT = 0.8
_SAMPLES = 256  # This leaves the default rings within 0.1 mm of the spline.
_MIN_PITCH_STEP = 1e-6


def rings_of(tuning: CameraTuning) -> tuple[Vec2, Vec2, Vec2]:
    """(height, radius) of the bottom, middle and top ring."""
    return (
        (tuning.bottom_height, tuning.bottom_radius),
        (tuning.middle_height, tuning.middle_radius),
        (tuning.top_height, tuning.top_radius),
    )


def _natural_spline(bottom: float, middle: float, top: float, along: float) -> float:
    # The second derivatives at the three inner knots; at the two outer ones they are zero.
    bends = (
        6 * (_END_KNOT * bottom - 2 * bottom + middle),
        6 * (bottom - 2 * middle + top),
        6 * (middle - 2 * top + _END_KNOT * top),
    )
    at_middle = (4 * bends[1] - bends[0] - bends[2]) / 14
    end, bend = (bottom, bends[0]) if along < 0.5 else (top, bends[2])
    at_end = (bend - at_middle) / 4
    out = abs(2 * along - 1)
    back = 1 - out
    return back * middle + out * end + ((back**3 - back) * at_middle + (out**3 - out) * at_end) / 6


def spline_point(tuning: CameraTuning, along: float) -> Vec2:
    """(height, radius) from the bottom ring at 0, through the middle one, to the top one at 1."""
    (low, near), (middle, radius), (high, far) = rings_of(tuning)
    return _natural_spline(low, middle, high, along), _natural_spline(near, radius, far, along)


def orbit_lines(
    tuning: CameraTuning, feet: Vec3, heading: float, segments: int = 48
) -> list[list[Vec3]]:
    """Polylines for an overlay: the bottom, middle and top ring, then the spline."""

    def point(height: float, radius: float, facing: float) -> Vec3:
        x, y = forward_of(facing)
        radius /= tuning.zoom
        height = tuning.look_height + (height - tuning.look_height) / tuning.zoom
        return feet[0] - x * radius, feet[1] - y * radius, feet[2] + height

    alphas = [step / segments for step in range(segments + 1)]
    circles = [[point(*ring, math.tau * alpha) for alpha in alphas] for ring in rings_of(tuning)]
    return [*circles, [point(*spline_point(tuning, alpha), heading) for alpha in alphas]]


class OrbitPath:
    """The spline as a table of the distance from the look-at point at each view angle."""

    def __init__(self, tuning: CameraTuning) -> None:
        self._made_for = (rings_of(tuning), tuning.look_height)
        samples = []
        for step in range(_SAMPLES + 1):
            height, radius = spline_point(tuning, step / _SAMPLES)
            # A spline that overshoots through the axis would turn the view upside down.
            radius = max(radius, 0.01 * abs(tuning.look_height - height))
            rise = tuning.look_height - height
            samples.append((math.atan2(rise, radius), math.hypot(rise, radius)))
        middle = _SAMPLES // 2
        self.rest_pitch = samples[middle][0]
        # Odd rings double back, so that one angle has several distances. Nearest the middle wins.
        kept = [samples[middle]]
        for step in sorted(range(_SAMPLES + 1), key=lambda step: abs(step - middle)):
            if samples[step][0] > kept[-1][0] + _MIN_PITCH_STEP:
                kept.append(samples[step])
            elif samples[step][0] < kept[0][0] - _MIN_PITCH_STEP:
                kept.insert(0, samples[step])
        self._pitches = [pitch for pitch, _ in kept]
        self._distances = [distance for _, distance in kept]
        self.lowest, self.highest = self._pitches[0], self._pitches[-1]

    def fits(self, tuning: CameraTuning) -> bool:
        return self._made_for == (rings_of(tuning), tuning.look_height)

    def pitch_and_distance(self, pitch: float) -> tuple[float, float]:
        """The pitch and distance of the camera's position. It stops at the end rings."""
        pitches, distances = self._pitches, self._distances
        pitch = clamp(pitch, self.lowest, self.highest)
        above = bisect(pitches, pitch)
        if above == len(pitches):
            return pitch, distances[-1]
        alpha = (pitch - pitches[above - 1]) / (pitches[above] - pitches[above - 1])
        return pitch, distances[above - 1] + (distances[above] - distances[above - 1]) * alpha
