"""What the feet say about a clip: how fast it goes, which way, its cycle and its footfalls."""

import math
from dataclasses import dataclass

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import FootShape, NodePoint, RigProfile
from ...maths.arrays import Floats
from ...maths.vectors import Vec2

MIN_GAIT_SPEED, MIN_RUN_SPEED, MAX_WALK_SPEED = 0.3, 1.7, 2.4
"""In metres a second, for a character 1.8 m tall."""
MIN_SWING_HEIGHTS = 0.06
"""Feet that move to and fro by less than this fraction of the height are not stepping."""
CONTACT_BAND_HEIGHTS = 0.012
"""A foot that is within this fraction of the height from its lowest is planted."""
MAX_SPEED_SPREAD = 0.15
"""Four feet whose speeds differ by more than this fraction have no one speed to read off."""
_UNEVEN_SPEED_SPREAD = 0.25
_EVEN_SPEED_FRACTION = 0.2
_DIPS = np.linspace(0.0, 3.0, 7)
"""How far a foot may go under the level that it stands on, in contact bands."""


@dataclass(frozen=True)
class GroundSpeed:
    speed: float
    direction: Vec2 | None
    """None where the feet swing like pendulums, which looks the same both ways."""
    flight: float
    """The fraction of the time with no foot on the ground."""


@dataclass(frozen=True)
class StepCycle:
    cycles: int = 1
    phase: float = 0.0
    footfalls: tuple[float, ...] = ()
    """Seconds into the clip."""


def stepping_feet(profile: RigProfile, motion: SampledClip) -> list[FootShape]:
    """A hem or a tail may touch the ground too, but it does not swing as far as a foot."""
    pelvis = motion.position(profile.pelvis)
    paths = [motion.path(foot.ball) for foot in profile.feet]
    # Hips that shift over feet at rest are no step, and nor are feet carried along stiffly.
    swings = [min(_extent(path - pelvis), _extent(path)) for path in paths]
    minimum = max(MIN_SWING_HEIGHTS * profile.height, 0.5 * max(swings, default=0.0))
    return [foot for foot, swing in zip(profile.feet, swings, strict=True) if swing >= minimum]


def _extent(path: Floats) -> float:
    return float(np.linalg.norm(np.ptp(path[:, :2], axis=0)))


def ground_speed_of(profile: RigProfile, motion: SampledClip) -> GroundSpeed | None:
    """The speed at which planted feet would stand still, for a clip that plays on the spot."""
    feet = stepping_feet(profile, motion)
    if not feet or motion.step <= 0.0:
        return None
    slide = slides_of(profile, motion, [foot.ball for foot in feet])
    speeds = np.linalg.norm(slide, axis=1)
    lowest = np.min([motion.height_of(foot) for foot in feet], axis=0)
    flight = float(np.mean(lowest > lowest.min() + 2 * CONTACT_BAND_HEIGHTS * profile.height))
    usual = np.median(slide, axis=0)
    along = slide @ usual / max(math.hypot(*usual), 1e-12)
    if np.mean(along > 0.5 * speeds) < 0.7:
        ground = GroundSpeed(float(np.median(speeds)), None, flight)
    else:
        x, y = usual / math.hypot(*usual)
        speed = float(np.median(along[along > 0.0]))
        if len(feet) > 2 and np.median(np.abs(along - speed)) > MAX_SPEED_SPREAD * speed:
            soles = slides_of(profile, motion, [point for foot in feet for point in foot.outline])
            speed = _least_sliding(soles, np.array([x, y]) * speed) * speed
        elif np.median(np.abs(along - speed)) > _UNEVEN_SPEED_SPREAD * speed:
            speed = max(speed, _speed_over_stance(profile, motion, feet, np.array([x, y])))
        ground = GroundSpeed(speed, (float(x), float(y)), flight)
    return ground if ground.speed > 0.05 * profile.height else None


def slides_of(profile: RigProfile, motion: SampledClip, points: list[NodePoint]) -> Floats:
    """The velocities of the ground under these points, whenever they are planted."""
    slides = []
    for point in points:
        path = motion.path(point)
        level = (path[1:, 2] + path[:-1, 2]) / 2
        moves = np.diff(path[:, :2], axis=0) / -motion.step
        slides.append(_while_planted(moves, level, _band(profile, level)))
    return np.concatenate(slides)


def _while_planted(moves: Floats, level: Floats, band: float) -> Floats:
    """At its lowest, unless it only dips there, and moves evenly for far longer a little higher."""
    slack = _EVEN_SPEED_FRACTION * np.linalg.norm(moves, axis=1).mean()
    stays = [moves[(low <= level) & (level <= low + band)] for low in level.min() + band * _DIPS]
    stays = [each for each in stays if len(each)]
    evens = [np.sum(np.linalg.norm(e - np.median(e, axis=0), axis=1) <= slack) for e in stays]
    return stays[int(np.argmax(evens)) if max(evens) > 2 * max(evens[0], 1) else 0]


def _speed_over_stance(
    profile: RigProfile, motion: SampledClip, feet: list[FootShape], direction: Floats
) -> float:
    """The mean while any of the sole is down, since an uneven foot lingers where it lies flat."""
    speeds = []
    for foot in feet:
        path, level = motion.path(foot.ball), motion.height_of(foot)[1:]
        along = np.diff(path[:, :2], axis=0) @ direction / -motion.step
        flat = level[path[1:, 2].argmin()]
        speeds.append(along[(level <= flat + _band(profile, level)) & (along > 0.0)])
    found = np.concatenate(speeds)
    return float(found.mean()) if len(found) else 0.0


def _least_sliding(slides: Floats, velocity: Floats) -> float:
    """The multiple of `velocity` at which a typical slide is the smallest fraction of it."""
    factors = np.linspace(0.7, 1.5, 81)
    misses = np.linalg.norm(slides - factors[:, None, None] * velocity, axis=2)
    # The median alone would suit one foot and forget the others.
    typical = np.percentile(misses, range(25, 76, 5), axis=1).mean(axis=0)
    return float(factors[(typical / factors).argmin()])


def step_cycle_of(profile: RigProfile, motion: SampledClip, direction: Vec2) -> StepCycle:
    """`motion` is a loop on the spot, in the character's own space."""
    feet = stepping_feet(profile, motion)
    count = motion.curves.count - 1
    if not feet or count < 4:
        return StepCycle()
    pelvis = motion.position(profile.pelvis)
    positions = [(motion.path(foot.ball) - pelvis)[:-1, :2] for foot in feet]
    reaches = [position @ direction for position in positions]
    # On four legs the hind pair sets the rhythm. At heading 0, left is +X and behind is +Y.
    pair = sorted(range(len(feet)), key=lambda i: -positions[i][:, 1].mean())[:2]
    left, *right = sorted(pair, key=lambda i: -positions[i][:, 0].mean())
    apart = reaches[left] - reaches[right[0]] if right else reaches[left]
    spectrum = np.fft.rfft(apart if np.ptp(apart) > np.ptp(reaches[left]) else reaches[left])
    cycles = 1 + int(np.argmax(np.abs(spectrum[1:])))

    falls = []
    for foot, reach in zip(feet, reaches, strict=True):
        level = motion.height_of(foot)[:-1]
        foremost = _peak(np.fft.rfft(reach)[cycles])
        for cycle in range(cycles):
            first = round((foremost + cycle - 0.1) * count / cycles)
            window = np.arange(first, first + max(round(0.6 * count / cycles), 2)) % count
            is_down = level[window] <= level[window].min() + _band(profile, level) / 2
            falls.append(float(window[np.argmax(is_down)] * motion.step))
    return StepCycle(cycles, _peak(spectrum[cycles]), tuple(sorted(set(falls))))


def _band(profile: RigProfile, level: Floats) -> float:
    return (
        min(CONTACT_BAND_HEIGHTS * profile.height, 0.25 * float(np.ptp(level)))
        + 1e-6 * profile.height
    )


def _peak(harmonic: complex) -> float:
    """Where in its cycle, from 0 to 1, a Fourier component is highest."""
    return float(-np.angle(harmonic) / math.tau % 1.0)
