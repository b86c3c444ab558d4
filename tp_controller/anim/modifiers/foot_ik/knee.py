"""Two-bone inverse kinematics about a fixed hinge, so that a knee cannot flip."""

import math

from mathutils import Quaternion, Vector

from ....maths.vectors import clamp


def bend_leg(
    thigh: Vector, shin: Vector, hinge: Vector, wanted: Vector, twist: float
) -> tuple[Quaternion, Quaternion]:
    """The rotation of the whole leg and, before it, of the shin, that make the leg span `wanted`.

    `hinge` is the unit axis about which the knee bends further. `twist` turns the knee
    anticlockwise, seen from above. Both rotations are nil where the leg spans `wanted` already.
    """
    thigh_along, shin_along = thigh.dot(hinge), shin.dot(hinge)
    along = thigh_along * shin_along
    across = (thigh.length_squared - thigh_along**2) * (shin.length_squared - shin_along**2)
    bend = Quaternion()
    if across > 0.0:
        across = math.sqrt(across)
        posed = math.acos(clamp((thigh.dot(shin) - along) / across, -1.0, 1.0))
        product = (wanted.length_squared - thigh.length_squared - shin.length_squared) / 2
        change = math.acos(clamp((product - along) / across, -1.0, 1.0)) - posed
        if change > 0.0 and thigh.cross(shin).dot(hinge) < 0.0:
            # A knee that the clip bends backwards has to come through straight first.
            change += min(2.0 * posed, 2.0 * change)
        bend = Quaternion(hinge, change)
    swing = (thigh + bend @ shin).rotation_difference(wanted)
    return (Quaternion(wanted, -twist) @ swing if twist else swing), bend
