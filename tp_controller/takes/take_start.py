"""Where a take has brought a character, worked out from the object or bone that has its path."""

import json
import math
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ..game.game import Start
from ..maths.vectors import Vec3, rotate, wrap_angle
from .assignment import notes_on, plays_its_take
from .root_bones import main_root_bone


@dataclass(frozen=True)
class TakeStart:
    """A character at the first frame of its take."""

    start: Start
    feet: Vec3
    bone: str
    """The bone that has the path. Empty where the object has."""
    matrix: list[list[float]]
    """That bone's or object's, in the world."""

    @classmethod
    def of(cls, rig: Object) -> "TakeStart | None":
        """None unless it is a character that plays a take."""
        text = notes_on(rig)["outset"] if plays_its_take(rig) else ""
        return cls(**json.loads(text)) if text else None

    def as_text(self) -> str:
        return json.dumps(asdict(self))

    def carrier_of(self, rig: Any) -> Any:
        """The pose bone with the path, or None. If it was renamed, it is the main root bone."""
        return (rig.pose.bones.get(self.bone) or main_root_bone(rig)) if self.bone else None

    def carrier_matrix(self, rig: Any) -> Matrix:
        bone = self.carrier_of(rig)
        return rig.matrix_world @ bone.matrix if bone else rig.matrix_world.copy()

    @cached_property
    def _from_first_turn(self) -> Matrix:
        return Matrix(self.matrix).to_3x3().inverted_safe()

    def place(self, carrier: Matrix) -> Start:
        """The capsule's position and heading while the carrier has this matrix."""
        turn = carrier.to_3x3() @ self._from_first_turn
        yaw = math.atan2(turn[1][0] - turn[0][1], turn[0][0] + turn[1][1])
        x, y, z = (feet - row[3] for feet, row in zip(self.feet, self.matrix, strict=False))
        (x, y), at = rotate((x, y), yaw), carrier.translation
        return (at.x + x, at.y + y, at.z + z), wrap_angle(self.start[1] + yaw)


def shown_at(rig: Object) -> Start | None:
    """A place for the capsule of an evaluated character, if it plays a take."""
    if (outset := TakeStart.of(rig)) is None:
        return None
    (x, y, z), heading = outset.start
    was, now = np.array(outset.matrix), outset.carrier_matrix(rig)
    if np.allclose(was, np.array(now), rtol=1e-5, atol=1e-5 * np.abs(was).max()):
        return (x, y, z), heading
    return outset.place(now)
