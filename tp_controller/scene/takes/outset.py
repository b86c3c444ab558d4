"""Where a take has brought a character, worked out from the object or bone that has its path."""

import json
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...sim.game import Start
from ...sim.vectors import Vec3, wrap_angle
from ..clips.transforms import yaw_from
from ..figure import Floats
from .assignment import notes_on, plays_its_take
from .root_bones import main_root_bone


@dataclass(frozen=True)
class Outset:
    """A character at the first frame of its take."""

    start: Start
    feet: Vec3
    bone: str
    """The bone that has the path. Empty where the object has."""
    matrix: list[list[float]]
    """That bone's or object's, in the world."""

    @classmethod
    def of(cls, rig: Object) -> "Outset | None":
        """None unless it is a character that plays a take."""
        text = notes_on(rig)["outset"] if plays_its_take(rig) else ""
        return cls(**json.loads(text)) if text else None

    def as_text(self) -> str:
        return json.dumps(asdict(self))

    def carrier_of(self, rig: Any) -> Any:
        """The pose bone with the path, or None. If it was renamed, it is the main root bone."""
        return (rig.pose.bones.get(self.bone) or main_root_bone(rig)) if self.bone else None

    def carrier_matrix(self, rig: Any) -> Floats:
        bone = self.carrier_of(rig)
        return np.array(rig.matrix_world @ bone.matrix if bone else rig.matrix_world)

    def places(self, carriers: Floats) -> tuple[Floats, Floats]:
        """The capsule's position and its turn since the start, for each matrix of the carrier."""
        was = np.array(self.matrix)
        yaws = yaw_from(was, carriers)
        x, y, z = np.array(self.feet) - was[:3, 3]
        cos, sin = np.cos(yaws), np.sin(yaws)
        offsets = np.column_stack([x * cos - y * sin, x * sin + y * cos, np.full(len(yaws), z)])
        return carriers[:, :3, 3] + offsets, yaws


def shown_at(rig: Object) -> Start | None:
    """A place for the capsule of an evaluated character, if it plays a take."""
    if (outset := Outset.of(rig)) is None:
        return None
    (x, y, z), heading = outset.start
    was, now = np.array(outset.matrix), outset.carrier_matrix(rig)
    if np.allclose(was, now, rtol=1e-5, atol=1e-5 * np.abs(was).max()):
        return (x, y, z), heading
    places, yaws = outset.places(now[None])
    x, y, z = places[0].tolist()
    return (x, y, z), wrap_angle(heading + float(yaws[0]))
