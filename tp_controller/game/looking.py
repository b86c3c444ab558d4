"""Chooses what each character looks at. Only poses read it, so it moves no capsule."""

from collections.abc import Callable, Mapping, Sequence

from ..maths.vectors import Vec3
from .cameras.pose import CameraPose, along, view_direction
from .pawn import Pawn
from .tags import ATTACKING, DODGING, HURT

Interests = Mapping[int, Vec3 | int]
"""For a pawn's index, the point that it is set to look at, or the index of another pawn."""

_CAMERA_AIM_HEIGHTS = 20.0
"""The camera's aim is taken this far ahead, so that the head faces the way that the view does."""


def choose_look_targets(
    pawns: Sequence[Pawn],
    interests: Interests,
    head_of: Callable[[int], Vec3],
    camera: CameraPose | None,
) -> None:
    """The first pawn is the player. `head_of` takes a pawn's index."""
    for index, pawn in enumerate(pawns):
        target = interests.get(index)
        if pawn.target is not None:
            target = pawns.index(pawn.target)
        elif pawn.intent.watches_player:
            target = 0
        elif target is None and index == 0 and pawn.tuning.look_with_camera:
            # After a teleport the camera is still at the old place.
            target = _aim_of(camera, pawn) if camera and not pawn.was_teleported else None
        pawn.look_target = head_of(target) if isinstance(target, int) else target
        tags = pawn.base.tags
        pawn.can_look = DODGING not in tags and HURT not in tags and pawn.is_alive
        pawn.is_attacking = ATTACKING in tags or ATTACKING in pawn.upper.tags


def _aim_of(camera: CameraPose, pawn: Pawn) -> Vec3:
    forward = view_direction(camera.heading, camera.pitch)
    return along(camera.target, forward, _CAMERA_AIM_HEIGHTS * pawn.tuning.height)
