"""Where a take has brought a character, worked out from the object or bone that has its path."""

import json
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..maths.vectors import Start, Vec3, rotate, wrap_angle
from .assignment import info_of, plays_its_take
from .root_bones import main_root_bone


@dataclass(frozen=True)
class TakeStart:
    """A character at the first frame of its take. The fields' names are stored, as JSON keys."""

    start: Start
    feet: Vec3
    bone: str
    """The bone that has the path. It is empty where the object has the path."""
    matrix: list[list[float]]
    """The world matrix of that bone or object."""

    @classmethod
    def of(cls, rig: Object) -> "TakeStart | None":
        """It is None unless the object is a character that plays a take."""
        text = info_of(rig)["outset"] if plays_its_take(rig) else ""
        return cls.from_text(text) if text else None

    @classmethod
    def from_text(cls, text: str) -> "TakeStart":
        return cls(**json.loads(text))

    def as_text(self) -> str:
        return json.dumps(asdict(self))

    def path_bone_of(self, rig: Any) -> Any:
        """The pose bone with the path, or None. If it was renamed, it is the main root bone."""
        return (rig.pose.bones.get(self.bone) or main_root_bone(rig)) if self.bone else None

    def path_matrix(self, rig: Any) -> Matrix:
        bone = self.path_bone_of(rig)
        return rig.matrix_world @ bone.matrix if bone else rig.matrix_world.copy()

    @cached_property
    def _inverse_rotation(self) -> Matrix:
        return Matrix(self.matrix).to_3x3().inverted_safe()

    def capsule_at(self, matrix: Matrix) -> Start:
        """The capsule's position and heading while the `path_matrix` is this."""
        change = matrix.to_3x3() @ self._inverse_rotation
        yaw = math.atan2(change[1][0] - change[0][1], change[0][0] + change[1][1])
        x, y, z = (feet - row[3] for feet, row in zip(self.feet, self.matrix, strict=False))
        (x, y), at = rotate((x, y), yaw), matrix.translation
        return (at.x + x, at.y + y, at.z + z), wrap_angle(self.start[1] + yaw)


def shown_at(rig: Object) -> Start | None:
    """Where the capsule of an evaluated character is, if it plays a take."""
    if (take_start := TakeStart.of(rig)) is None:
        return None
    (x, y, z), heading = take_start.start
    was, now = np.array(take_start.matrix), take_start.path_matrix(rig)
    if np.allclose(was, np.array(now), rtol=1e-5, atol=1e-5 * np.abs(was).max()):
        return (x, y, z), heading
    return take_start.capsule_at(now)
