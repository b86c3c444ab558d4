"""The mannequin's bones in their T-pose: 1.8 m tall, facing -Y, its left on +X."""

from typing import NamedTuple

Point = tuple[float, float, float]


class Bone(NamedTuple):
    parent: str | None
    head: Point
    tail: Point


SIDES = {"L": 1, "R": -1}

HIP = (0.092, 0.0, 0.94)
KNEE = (0.092, -0.012, 0.51)
ANKLE = (0.092, 0.0, 0.085)
BALL = (0.092, -0.135, 0.025)
HEEL_BEHIND_ANKLE = 0.052
SHOULDER = (0.2, 0.012, 1.425)
ELBOW = (0.48, 0.02, 1.425)
WRIST = (0.735, 0.012, 1.425)
KNUCKLE = (0.83, 0.012, 1.425)
MID_FINGER = (0.875, 0.012, 1.425)

_MIDDLE = {
    "root": Bone(None, (0, 0, 0), (0, 0.25, 0)),
    "hips": Bone("root", (0, 0, 0.97), (0, 0, 1.06)),
    "spine": Bone("hips", (0, 0, 1.06), (0, 0, 1.17)),
    "chest": Bone("spine", (0, 0, 1.17), (0, 0.005, 1.3)),
    "upper_chest": Bone("chest", (0, 0.005, 1.3), (0, 0.015, 1.5)),
    "neck": Bone("upper_chest", (0, 0.015, 1.5), (0, 0, 1.6)),
    "head": Bone("neck", (0, 0, 1.6), (0, 0, 1.79)),
}
_LEFT = {
    "shoulder": Bone("upper_chest", (0.03, 0, 1.45), SHOULDER),
    "upper_arm": Bone("shoulder", SHOULDER, ELBOW),
    "forearm": Bone("upper_arm", ELBOW, WRIST),
    "hand": Bone("forearm", WRIST, KNUCKLE),
    "fingers": Bone("hand", KNUCKLE, MID_FINGER),
    "fingertips": Bone("fingers", MID_FINGER, (0.918, 0.012, 1.425)),
    "thumb": Bone("hand", (0.765, -0.015, 1.417), (0.835, -0.06, 1.405)),
    "thigh": Bone("hips", HIP, KNEE),
    "shin": Bone("thigh", KNEE, ANKLE),
    "foot": Bone("shin", ANKLE, BALL),
    "toe": Bone("foot", BALL, (0.092, -0.205, 0.025)),
}


def sided(name: str, side: str) -> str:
    """The name of a limb's bone on one side; bones of the trunk have no side."""
    return f"{name}.{side}" if name in _LEFT else name


def _on_side(bone: Bone, side: str) -> Bone:
    head, tail = ((x * SIDES[side], y, z) for x, y, z in (bone.head, bone.tail))
    return Bone(bone.parent and sided(bone.parent, side), head, tail)


# Parents come before their children.
BONES = _MIDDLE | {
    sided(name, side): _on_side(bone, side) for side in SIDES for name, bone in _LEFT.items()
}
