"""The objects and bones of a character, and the channels that move them."""

from dataclasses import dataclass, field

Channel = tuple[int, str]
"""(index of the owner, data path)."""

TRANSFORMS = {
    "location": (0.0, 0.0, 0.0),
    "rotation_quaternion": (1.0, 0.0, 0.0, 0.0),
    "rotation_euler": (0.0, 0.0, 0.0),
    "rotation_axis_angle": (0.0, 0.0, 1.0, 0.0),
    "scale": (1.0, 1.0, 1.0),
}
"""The transform properties of objects and pose bones, at rest."""

ROOT = 0
"""The character's own object is the first owner and the first node."""


def rotation_property(mode: str) -> str:
    names = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
    return names.get(mode, "rotation_euler")


@dataclass(frozen=True)
class Node:
    """An object or a bone."""

    name: str = field(repr=False)
    owner: int
    bone: int | None
    """Index among the owner's pose bones."""
    parent: int | None
    prefix: str
    rotation_mode: str

    @property
    def rotation_property(self) -> str:
        return rotation_property(self.rotation_mode)

    def channel(self, name: str) -> Channel:
        return (self.owner, self.prefix + name)

    @property
    def location(self) -> Channel:
        return self.channel("location")

    @property
    def rotation(self) -> Channel:
        return self.channel(self.rotation_property)
