"""What camera modes may know of the scene, beyond the subject and the colliders."""

from collections.abc import Sequence
from typing import NamedTuple

from ...anim.frame import AnimationFrame
from ...maths.vectors import Vec3
from .pose import CameraPose


class Figure(NamedTuple):
    """The capsule of a character that could be in the picture."""

    feet: Vec3
    radius: float
    height: float


class Surroundings:
    """This one is an empty scene. Only the mode that is shown asks, so the others cost nothing."""

    def aspect(self) -> float:
        """The render's width over its height."""
        return 16 / 9

    def scene_view(self, camera: str, frames: Sequence[AnimationFrame]) -> CameraPose | None:
        """Through the camera of that name or, for "", through the one that a render would use."""
        return None

    def head_reach(self) -> float | None:
        """The radius of a ball round the subject's neck joint that holds its head. It is slow."""
        return None

    def others(self) -> Sequence[Figure]:
        """Every character but the subject, always in the same order."""
        return ()
