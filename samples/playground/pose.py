"""An animator's controls, and the solver that turns them into plain bone rotations.

A pose maps controls to numbers. Places are (left, forward, up) in metres and angles are degrees;
a turn is (pitch forward, lean left, yaw left). Limbs have `.L` and `.R` controls.

root    left, forward: the travel so far
heading yaw left of the root, in clips that turn. It carries no other control round with it
hips    place, from the root
pelvis  turn; like the next two it is absolute, so a steady head is simply a constant
chest   turn
head    turn
arm     swing forward, spread, twist inward, elbow bend; from the chest, zero hangs down
hand    palm-down roll, wrist bend, fist (0 to 1), shrug
foot    place of the ball on the ground (not from the root), heel raise, yaw left
leg     how free it is (0 follows `foot`, 1 the rest), swing, spread, knee bend, toe point
toe     how much of its bend it keeps after leaving the ground (0 to 1)
"""

from collections.abc import Callable
from dataclasses import dataclass
from math import acos, radians

import numpy as np
from mathutils import Euler, Matrix, Quaternion, Vector

from .curves import Array, smoothstep
from .skeleton import ANKLE, BALL, BONES, HEEL_BEHIND_ANKLE, HIP, KNEE, SIDES

Pose = dict[str, Array]

THIGH = (Vector(KNEE) - Vector(HIP)).length
SHIN = (Vector(ANKLE) - Vector(KNEE)).length
STRAIGHTEST_KNEE = 6.0
_MOST_TOE_BEND = 76.0
_X, _Z = Vector((1, 0, 0)), Vector((0, 0, 1))


@dataclass(frozen=True)
class Clip:
    name: str
    seconds: float
    pose_at: Callable[[float], Pose]


@dataclass
class Solved:
    """Each bone's head, and its rotation from rest, in the space of the ground."""

    places: dict[str, Vector]
    turns: dict[str, Quaternion]

    def attach(self, bone: str, turn: Quaternion) -> None:
        self.places[bone] = self.head_of(bone)
        self.turns[bone] = turn

    def bend(self, bone: str, turn: Quaternion) -> None:
        """Attach a bone turned from its parent rather than from rest."""
        self.attach(bone, self.turns[str(BONES[bone].parent)] @ turn)

    def head_of(self, bone: str) -> Vector:
        parent = str(BONES[bone].parent)
        offset = Vector(BONES[bone].head) - Vector(BONES[parent].head)
        return self.places[parent] + self.turns[parent] @ offset


def place(left: float, forward: float, up: float = 0.0) -> Vector:
    return Vector((left, -forward, up))


def turn(pitch: float = 0.0, lean: float = 0.0, yaw: float = 0.0) -> Quaternion:
    return Euler((radians(pitch), radians(lean), radians(yaw))).to_quaternion()


def turned(offset: Array, yaw: float) -> Array:
    """A (left, forward) offset, once whoever it belongs to has turned left by `yaw`."""
    cos, sin = np.cos(radians(yaw)), np.sin(radians(yaw))
    return np.array([cos * offset[0] + sin * offset[1], cos * offset[1] - sin * offset[0]])


def leg_length(knee: float) -> float:
    """From hip to ankle, with the knee bent by this many degrees."""
    return float(np.sqrt(THIGH**2 + SHIN**2 + 2 * THIGH * SHIN * np.cos(radians(knee))))


def knee_bend(length: float) -> float:
    return float(np.degrees(acos(min(1.0, (length**2 - THIGH**2 - SHIN**2) / (2 * THIGH * SHIN)))))


def ankle_from_ball(pitch: float, yaw: float) -> Vector:
    """The foot rocks back on its heel and forward on its ball, so that neither slips."""
    ankle = Vector((0, -BALL[1], ANKLE[2]))
    pivot = Vector((0, 0, BALL[2]) if pitch > 0 else (0, HEEL_BEHIND_ANKLE - BALL[1], 0))
    return turn(yaw=yaw) @ (pivot + turn(pitch) @ (ankle - pivot))


def solve_trunk(pose: Pose) -> Solved:
    root = place(*pose["root"])
    pelvis, chest, head = (turn(*pose[control]) for control in ("pelvis", "chest", "head"))
    heading = turn(yaw=pose["heading"][0]) if "heading" in pose else Quaternion()
    solved = Solved(
        {"root": root, "hips": root + place(*pose["hips"])}, {"root": heading, "hips": pelvis}
    )
    solved.attach("spine", pelvis.slerp(chest, 0.35))
    solved.attach("chest", pelvis.slerp(chest, 0.72))
    solved.attach("upper_chest", chest)
    solved.attach("neck", chest.slerp(head, 0.45))
    solved.attach("head", head)
    return solved


def _solve_arm(solved: Solved, pose: Pose, side: str) -> None:
    swing, spread, twist, elbow = pose[f"arm.{side}"]
    roll, wrist, fist, shrug = pose[f"hand.{side}"]
    # The collarbone follows the arm, as it does in a body.
    raised = 14 * smoothstep(max(swing, spread), 35, 150)
    collar = turn(0, 3 - shrug - raised, -12 * np.sin(radians(swing)))
    upper = turn(-swing) @ turn(0, -spread) @ turn(yaw=-twist) @ turn(0, 90)
    bends = {
        "shoulder": collar,
        "upper_arm": collar.inverted() @ upper,
        "forearm": turn(yaw=-elbow) @ turn(roll),
        "hand": turn(0, wrist),
        "fingers": turn(0, 92 * fist),
        "fingertips": turn(0, 105 * fist),
        "thumb": turn(15 + 50 * fist) @ turn(yaw=10 + 12 * fist),
    }
    sign = SIDES[side]
    for bone, q in bends.items():
        solved.bend(f"{bone}.{side}", Quaternion((q.w, q.x, q.y * sign, q.z * sign)))


def _aim(bone: str, direction: Vector, hinge: Vector) -> Quaternion:
    def frame(along: Vector, across: Vector) -> Quaternion:
        along = along.normalized()
        return Matrix((across[:], along[:], across.cross(along)[:])).transposed().to_quaternion()

    rest = Vector(BONES[bone].tail) - Vector(BONES[bone].head)
    return frame(direction, hinge) @ frame(rest, _X).inverted()


def _solve_leg(solved: Solved, pose: Pose, side: str) -> None:
    left, forward, lift, pitch, yaw = pose[f"foot.{side}"]
    free, swing, spread, knee, point = pose[f"leg.{side}"]
    hip, pelvis = solved.head_of(f"thigh.{side}"), solved.turns["hips"]

    free_thigh = pelvis @ turn(-swing) @ turn(0, -spread * SIDES[side])
    free_shin = free_thigh @ turn(knee)
    free_ankle = hip - free_thigh @ _Z * THIGH - free_shin @ _Z * SHIN
    ankle = (place(left, forward, lift) + ankle_from_ball(pitch, yaw)).lerp(free_ankle, free)
    foot = turn(pitch, 0, yaw).slerp(free_shin @ turn(point), free)
    hinge = (turn(yaw=yaw) @ _X).lerp(pelvis @ _X, 0.25).lerp(free_thigh @ _X, free)

    length = (ankle - hip).length
    if length > leg_length(STRAIGHTEST_KNEE):
        raise ValueError(f"foot.{side} is {length:.3f} m from the hip: lower the hips")
    down = (ankle - hip).normalized()
    hinge = (hinge - hinge.project(down)).normalized()
    at_hip = acos((THIGH**2 + length**2 - SHIN**2) / (2 * THIGH * length))
    thigh = Quaternion(hinge, -at_hip) @ down * THIGH
    solved.attach(f"thigh.{side}", _aim(f"thigh.{side}", thigh, hinge))
    solved.attach(f"shin.{side}", _aim(f"shin.{side}", ankle - hip - thigh, hinge))
    solved.attach(f"foot.{side}", foot)
    # Toes lie flat while they bear weight, and straighten as they leave the ground.
    pressed = max(1 - smoothstep(lift, 0, 0.16), *pose[f"toe.{side}"]) * (1 - free)
    solved.bend(f"toe.{side}", turn(-min(max(pitch, 0), _MOST_TOE_BEND) * pressed))


def solve(pose: Pose) -> Solved:
    solved = solve_trunk(pose)
    for side in SIDES:
        _solve_arm(solved, pose, side)
        _solve_leg(solved, pose, side)
    return solved
