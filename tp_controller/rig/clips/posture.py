"""How a body is held at each sample of a clip, wherever it is and whichever way it faces."""

from functools import cached_property

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...maths.arrays import Floats
from ...maths.transforms import inverse, unit, yaw_from


def yaws_of(profile: RigProfile, motion: SampledClip) -> Floats:
    """The pelvis's heading, counting whole turns. Add `profile.forward` for the way it faces."""
    return yaw_from(profile.pelvis_axes, motion.node(profile.pelvis))


def unturned(vectors: Floats, yaws: Floats) -> Floats:
    """Each sample's vectors, which come first in the shape, as seen by a body with that yaw."""
    shape = (-1, *[1] * (vectors.ndim - 2))
    cos, sin = np.cos(yaws).reshape(shape), np.sin(yaws).reshape(shape)
    turned = vectors.copy()
    turned[..., 0] = cos * vectors[..., 0] + sin * vectors[..., 1]
    turned[..., 1] = cos * vectors[..., 1] - sin * vectors[..., 0]
    return turned


class Posture:
    """Lengths are fractions of the character's height."""

    def __init__(self, profile: RigProfile, motion: SampledClip) -> None:
        self._profile, self._motion = profile, motion
        self.pelvis: Floats = motion.position(profile.pelvis) / profile.height
        self.yaws = yaws_of(profile, motion)

    @cached_property
    def balls(self) -> Floats:
        """(samples, feet, 3), in the world."""
        paths = [self._motion.path(foot.ball) for foot in self._profile.feet]
        return np.stack(paths, 1) / self._profile.height if paths else self.pelvis[:, None]

    @cached_property
    def soles(self) -> Floats:
        """The height of the lowest sole."""
        heights = [self._motion.height_of(foot) for foot in self._profile.feet]
        if not heights:
            return self.pelvis[:, 2] - self._profile.pelvis_height / self._profile.height
        return np.min(heights, axis=0) / self._profile.height

    @cached_property
    def shape(self) -> Floats:
        """(samples, points, 3): the feet and then the joints, as the pelvis sees them."""
        joints = self._motion.positions(self._profile.joints) / self._profile.height
        points = np.concatenate([self.balls, joints], axis=1)
        return unturned(points - self.pelvis[:, None], self.yaws)

    @cached_property
    def tilts(self) -> Floats:
        """How far the pelvis leans from how it stands, in degrees."""
        up = inverse(self._profile.pelvis_axes)[:, 2]
        ups = unit(self._motion.node(self._profile.pelvis)[:, :3, :3] @ up)
        return np.degrees(np.arccos(np.clip(ups[:, 2], -1.0, 1.0)))

    @cached_property
    def pace(self) -> Floats:
        """How far the pose changes from each sample to the next, by its fastest point."""
        return np.linalg.norm(np.diff(self.shape, axis=0), axis=2).max(axis=1)

    @cached_property
    def is_frozen(self) -> np.typing.NDArray[np.bool_]:
        """Whether the legs keep their pose, from each sample to the next."""
        feet = self.shape[:, : self.balls.shape[1]]
        pace = np.linalg.norm(np.diff(feet, axis=0), axis=2).max(axis=1)
        return pace <= 0.02 * np.percentile(pace, 95)
