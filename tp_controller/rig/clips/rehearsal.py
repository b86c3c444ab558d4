"""Measures how a clip would play: where it goes, and how well it keeps to the floor."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.arrays import Floats
from ...maths.transforms import length
from ...maths.vectors import heading_of, wrap_angle
from ..cache import cached, digest_of
from .posture import Posture, unturned
from .strides import CONTACT_BAND_HEIGHTS, ground_speed_of, slides_of, stepping_feet
from .travel import MIN_PELVIS_TRAVEL_HEIGHTS

_MAX_SEAM_HEIGHTS = 0.04
_PLANTED_PERCENTILE = 10
"""Even a sprint has a foot on the ground for more of the time than this."""
_STANCE_PERCENTILE = 35


@dataclass(frozen=True)
class Rehearsal:
    """Lengths are fractions of the character's height, so they hold at any size and place."""

    duration: float
    is_still: bool
    speed: float
    """Over the ground: its travel, or else the speed at which its planted feet stand still."""
    course: float | None
    """The way that it goes, from `yaws_of`. None if it stays, or its feet cannot tell."""
    swing: float
    """The line along which its feet go to and fro, as one of its two headings."""
    twist: float
    """How far it faces from the way that it stands, on average."""
    travels: bool
    turn: float
    """In radians, from start to end."""
    stepping_feet: int
    flight: float
    """The fraction of the time with no foot on the ground."""
    slide: float
    """The usual speed of its planted feet over the ground."""
    seam: float
    """The largest jump of a joint from the last pose to the first."""
    closes: bool
    """The end meets the start, give or take the one frame that animators often leave out."""
    hold: float
    """The fraction of the time for which the pose is frozen at its ends."""
    lowest: float
    planted: float
    """The height of the soles at their lowest and when planted, over where they stand."""
    rise: float
    """How far the soles leave the ground."""
    tilt: float
    """The furthest that the pelvis leans, in degrees."""
    stature: float
    """The usual height of the pelvis over the soles, as a fraction of that when it stands."""
    tear: float
    """The most by which a limb comes apart or collapses."""

    @property
    def floor(self) -> float:
        """The level that it walks on. A run may only brush that, and a heel may dip into it."""
        return self.lowest if self.lowest > 0.0 else min(self.planted, 0.0)

    def sped_up(self, rate: float) -> "Rehearsal":
        """A Rate below 1 is the user's choice, and no flaw of the clip."""
        rate = max(rate, 1.0)
        return replace(self, speed=self.speed * rate, slide=self.slide * rate)

    @property
    def on_floor(self) -> "Rehearsal":
        return replace(self, lowest=self.lowest - self.floor, planted=self.planted - self.floor)


def rehearse(profile: RigProfile, standing: SampledClip, motion: SampledClip) -> Rehearsal:
    """`standing` is what the profile was measured on."""
    offset = (motion.placement[0, 2] - standing.placement[0, 2]) / profile.height
    feet = [foot.ball.node for foot in profile.feet]
    anatomy = (profile.pelvis, profile.joints, profile.links, feet)
    size = profile.height / max(length(standing.placement[0, :3, 0]), 1e-30)
    shape = np.round([*offset, math.log(size)], 3)
    key = digest_of("rehearsal", motion.digest, standing.digest, anatomy, shape + 0.0)
    return cached(key, lambda: _rehearse(profile, standing, motion), lambda _: 1000)


def _rehearse(profile: RigProfile, standing: SampledClip, motion: SampledClip) -> Rehearsal:
    posture, duration = Posture(profile, motion), motion.curves.duration
    stands = Posture(profile, standing := standing.at_start)
    feet = stepping_feet(profile, motion)
    yaws, soles = posture.yaws, posture.soles - stands.soles[0]
    steps = np.diff(posture.pelvis[:, :2], axis=0)
    # Only the turn that adds up is taken out, since hips also twist to and fro.
    x, y = unturned(steps, np.linspace(0.0, yaws[-1] - yaws[0], len(steps))).sum(axis=0)
    heading = float(yaws.mean() - (yaws[-1] - yaws[0]) / 2)
    travels = duration > 0.0 and math.hypot(x, y) > MIN_PELVIS_TRAVEL_HEIGHTS
    speed, direction, velocity = 0.0, None, np.zeros(2)
    if travels:
        speed, direction = math.hypot(x, y) / duration, (float(x), float(y))
    elif ground := ground_speed_of(profile, motion):
        speed, direction = ground.speed / profile.height, ground.direction
        velocity = ground.speed * np.array(direction or (0.0, 0.0))
    slide = 0.0
    if duration > 0.0 and profile.feet:
        slides = slides_of(profile, motion, [foot.ball for foot in feet or profile.feet])
        slide = float(np.median(np.linalg.norm(slides - velocity, axis=1))) / profile.height
    planted = float(np.percentile(soles, _PLANTED_PERCENTILE))
    # A foot that stands still is on the ground, even where a capture's floor is not level.
    moves = np.diff(posture.balls[..., :2], axis=0) + velocity * motion.step / profile.height
    is_moving = np.linalg.norm(moves, axis=2).min(axis=1) >= 0.3 * speed * motion.step
    is_up = soles[1:] > planted + 2 * CONTACT_BAND_HEIGHTS
    if len(feet) > 2:
        # With many feet, one or another is nearly always dipping its toes as it swings.
        levels = [np.percentile(motion.height_of(foot), _STANCE_PERCENTILE) for foot in feet]
        planted = max(
            planted, min(float(np.median(levels) / profile.height - stands.soles[0]), 0.0)
        )
    gaps = np.linalg.norm(posture.shape[-1] - posture.shape[0], axis=1)
    seam = float(gaps.max())
    seam = max(seam, abs(float(posture.pelvis[-1, 2] - posture.pelvis[0, 2])))
    # Arms may be eased together from further apart than feet, which would be seen to slide.
    mismatch = max(seam / 2, float(gaps[: posture.balls.shape[1]].max()))
    stature = np.median(posture.pelvis[:, 2] - posture.soles)
    return Rehearsal(
        duration=duration,
        is_still=duration <= 0.0 or (motion.curves.is_still and not motion.moves_object),
        speed=speed,
        course=wrap_angle(heading_of(direction) - heading) if direction else None,
        swing=_swing(posture),
        twist=wrap_angle(float(yaws.mean() - stands.yaws[0])),
        travels=travels,
        turn=float(yaws[-1] - yaws[0]),
        stepping_feet=len(feet),
        flight=float(np.mean(is_up & is_moving)),
        slide=slide,
        seam=seam,
        closes=mismatch < _MAX_SEAM_HEIGHTS + 3.0 * float(np.percentile(posture.pace, 90)),
        hold=_hold(posture),
        lowest=float(soles.min()),
        planted=planted,
        rise=float(soles.max()) - planted,
        tilt=float(posture.tilts.max()),
        stature=float(stature / max(stands.pelvis[0, 2] - stands.soles[0], 1e-6)),
        tear=max(tear_of(profile, standing, motion), _overreach(stands, posture)),
    )


def _swing(posture: Posture) -> float:
    feet = posture.shape[:, : posture.balls.shape[1], :2]
    offsets = (feet - feet.mean(axis=0)).reshape(-1, 2)
    x, y = np.linalg.eigh(offsets.T @ offsets)[1][:, -1].tolist()
    return heading_of((x, y))


def _hold(posture: Posture) -> float:
    moving = np.flatnonzero(~posture.is_frozen)
    return 1.0 - (moving[-1] + 1 - moving[0]) / len(posture.is_frozen) if len(moving) else 0.0


def tear_of(profile: RigProfile, standing: SampledClip, motion: SampledClip) -> float:
    if not profile.links:
        return 0.0

    def lengths(clip: SampledClip) -> Floats:
        ends = clip.positions([node for link in profile.links for node in link])
        return np.linalg.norm(ends[:, ::2] - ends[:, 1::2], axis=2) / profile.height

    return float(np.abs(lengths(motion) - lengths(standing)[0]).max())


def _overreach(stands: Posture, moves: Posture) -> float:
    """How far its joints go beyond where any limb could reach."""
    usual, reach = (np.linalg.norm(each.shape, axis=2).max() for each in (stands, moves))
    return max(float(reach - max(1.5 * usual, usual + 0.5)), 0.0)
