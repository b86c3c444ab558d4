"""What is known of each frame of a stretch, as seen from the root that follows the body."""

import math
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...maths.arrays import Floats
from ...maths.filters import low_passed
from ...maths.quaternions import about_axis, conjugate, product, rotated
from ...maths.transforms import smoothstep, unit
from .body import MIRRORED, PARENTS, PARTS, both, joints_of
from .contacts import planted_of, soles_of
from .library import RATE, Stretch

ROTATIONS = slice(4 * len(PARTS))
PELVIS = slice(ROTATIONS.stop, ROTATIONS.stop + 3)
TRAVEL = slice(PELVIS.stop, PELVIS.stop + 3)
"""A pose is each part's rotation on its parent, the pelvis, and the root's velocity and turn."""
FUTURE_FRAMES = (10, 20, 30)
PATH_FEATURES = slice(15, 27)
FEATURE_GROUPS = (6, 6, 3, 6, 6)
"""The feet's positions, their velocities, the pelvis's velocity, and the path and its facings."""
STILL_SPEED = 0.2

_ROOT_FRAMES, _HEADING_FRAMES, _GAIT_FRAMES = 6.0, 5.0, 8.0
"""Wide enough to leave the sway of each step to the body."""
_PLANTING_FRAMES, _FLAT_PITCH, _MAX_TOE_BEND = 1.2, math.radians(8), math.radians(50)
_CROUCH_HEIGHT, _MAX_CROUCH_SPEED = 0.84, 1.6
_RUNNING_CONTACT, _MAX_WALK_SPEED = 0.56, 2.4
"""A walker has each foot down for more than half of the time."""


class Gait(IntEnum):
    WALK = 0
    """Standing too."""
    RUN = 1
    CROUCH = 2
    STAND = 3
    CROUCH_STILL = 4
    """These two are for searching only: the frames of the others in which nothing goes on."""


class Frames(NamedTuple):
    """Horizontal vectors are complex numbers."""

    poses: Floats
    features: Floats
    gaits: NDArray[np.int8]
    phases: Floats
    """In strides, from where the left foot is furthest forward."""
    planted: NDArray[np.bool_]
    """(frames, feet), as are the next three."""
    waits: Floats
    """Frames until the foot next lands, or 0 if it never does."""
    landings: NDArray[np.complex64]
    """Where its ball then is."""
    facings: NDArray[np.complex64]


def mirrored(stretch: Stretch) -> Stretch:
    return Stretch(stretch.rotations[:, MIRRORED] * (1, 1, -1, -1), stretch.pelvis * (-1, 1, 1))


def frames_of(stretch: Stretch) -> Frames:
    soles, pelvis = soles_of(stretch), stretch.pelvis
    planted = planted_of(stretch, soles)
    rotations = _with_flat_feet(stretch.rotations, planted)
    joints = joints_of(rotations, pelvis)
    across = sum(np.subtract(*_flat(joints[:, both(e)]).T) for e in ("thigh", "upper_arm"))
    heading = _smoothed(np.unwrap(np.angle(across)), _HEADING_FRAMES)
    root, to_own = _smoothed(_flat(pelvis), _ROOT_FRAMES), np.exp(-1j * heading)
    velocity = np.gradient(root) * RATE * to_own
    travel = np.stack([velocity.real, velocity.imag, np.gradient(heading) * RATE], axis=1)

    local = product(conjugate(rotations[:, PARENTS]), rotations)
    local[:, 0] = product(about_axis(2, -heading), rotations[:, 0])
    # No joint turns half-way round, so this keeps every frame's numbers close to every other's.
    local *= np.where(local[..., :1] < 0.0, -1.0, 1.0)

    def placed(points: Floats) -> Floats:
        return _turned(points - np.stack([root.real, root.imag, 0 * heading], 1)[:, None], to_own)

    tracked = np.concatenate([joints[:, both("foot")], pelvis[:, None]], axis=1)
    own, moves = placed(tracked), _turned(np.gradient(tracked, axis=0) * RATE, to_own)
    poses = np.hstack([local.reshape(len(stretch), -1), own[:, 2], travel])
    body = np.hstack([own[:, :2].reshape(-1, 6), moves.reshape(-1, 9)])
    toes = _flat(rotated(rotations[:, both("foot")], np.array([0.0, -1.0, 0.0])))
    waits, following = _landings(planted)
    return Frames(
        poses.astype(np.float32),
        np.hstack([body, _futures(root, heading)]).astype(np.float32),
        _gaits(pelvis[:, 2], np.abs(velocity), np.abs(own[:, 0, 1] - own[:, 1, 1]), planted),
        _phases(own[:, 1, 1] - own[:, 0, 1]),
        planted,
        waits,
        *(
            np.take_along_axis(each, following, 0).astype(np.complex64)
            for each in (_flat(placed(soles[:, :, 0])), toes * to_own[:, None])
        ),
    )


def _with_flat_feet(rotations: Floats, planted: NDArray[np.bool_]) -> Floats:
    """Capture leaves a planted foot a few degrees off, which would stand it on an edge."""
    rotations = rotations.copy()
    for foot, toe, flags in zip(both("foot"), both("toe"), planted.T, strict=True):
        own = rotations[:, foot]
        left, back = (rotated(own, axis) for axis in np.eye(3)[:2])
        level = about_axis(2, np.angle(_flat(left)))
        pitch = np.arctan2(back[:, 2], rotated(conjugate(level), back)[:, 1])
        pitch *= smoothstep((np.abs(pitch) - _FLAT_PITCH) / (2 * _FLAT_PITCH))
        weight = _smoothed(flags.astype(float), _PLANTING_FRAMES, False)[:, None]
        # The toes stay on the floor as the heel rises.
        for part, angle in (
            (foot, pitch),
            (toe, np.clip(pitch - _MAX_TOE_BEND, np.minimum(pitch, 0.0), None)),
        ):
            old, new = rotations[:, part], product(level, about_axis(0, angle))
            new *= np.sign((old * new).sum(axis=1, keepdims=True))
            rotations[:, part] = unit(old + weight * (new - old))
    return rotations


def _flat(points: Floats) -> Floats:
    return points[..., 0] + 1j * points[..., 1]


def _turned(vectors: Floats, turns: Floats) -> Floats:
    flat = _flat(vectors) * turns[:, None]
    return np.stack([flat.real, flat.imag, vectors[..., 2]], axis=-1)


def _smoothed(values: Floats, frames: float, keeps_ends: bool = True) -> Floats:
    return low_passed(values, 1.0, frames, keeps_ends)


def _futures(root: Floats, heading: Floats) -> Floats:
    """Past its end, a stretch is taken to go straight on."""
    count, beyond = len(root), np.arange(1, FUTURE_FRAMES[-1] + 1)
    path = np.append(root, root[-1] + (root[-1] - root[-4]) / 3 * beyond)
    later = np.arange(count)[:, None] + FUTURE_FRAMES
    places = (path[later] - root[:, None]) * np.exp(-1j * heading)[:, None]
    facings = np.exp(1j * (heading[np.minimum(later, count - 1)] - heading[:, None]))
    return np.hstack([places, facings]).view(np.float64)


def _gaits(
    height: Floats, speed: Floats, gap: Floats, planted: NDArray[np.bool_]
) -> NDArray[np.int8]:
    """`gap` is how far one foot is ahead of the other."""
    bob, spread = (each - _smoothed(each, _GAIT_FRAMES / 2, False) for each in (height, gap))
    # A walker is highest as the feet pass each other, and a runner lowest.
    bounces = _smoothed(bob * spread, _GAIT_FRAMES, False) > 0.0
    contact, height, speed = (
        _smoothed(each, _GAIT_FRAMES, False) for each in (planted.mean(axis=1), height, speed)
    )
    is_running = ((contact < _RUNNING_CONTACT) & bounces) | (speed > _MAX_WALK_SPEED)
    # The arms of a runner come up before the feet leave the ground.
    is_running = _smoothed(is_running.astype(float), _GAIT_FRAMES, False) > 0.15
    is_low = (height < _CROUCH_HEIGHT) & (speed < _MAX_CROUCH_SPEED) & (contact > 0.5)
    return np.select([is_low, is_running], [Gait.CROUCH, Gait.RUN], Gait.WALK).astype(np.int8)


def _phases(lead: Floats) -> Floats:
    """`lead` is how far the left foot is ahead. A stride takes about a second."""
    change = np.gradient(lead) * RATE / math.tau
    return (np.arctan2(-change, lead) / math.tau).astype(np.float32)


def _landings(planted: NDArray[np.bool_]) -> tuple[Floats, NDArray[np.intp]]:
    """The frames until each foot next lands, and that frame. With no landing, it is this one."""
    numbers = np.arange(len(planted))[:, None]
    lands = planted & ~np.roll(planted, 1, axis=0)
    following = np.minimum.accumulate(np.where(lands, numbers, len(planted))[:0:-1])[::-1]
    following = np.vstack([following, [[len(planted)] * 2]])
    # A foot that a stretch leaves in the air is taken to come down at its end.
    never = np.where(planted, numbers, len(planted) - 1)
    following = np.where(following < len(planted), following, never)
    return (following - numbers).astype(np.float32), following
