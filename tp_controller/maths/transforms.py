"""Matrices to and from the location and rotation rows of a node."""

from typing import Any

import numpy as np
from mathutils import Euler, Matrix, Quaternion

from .arrays import Floats


def quaternion_of(numbers: Floats, mode: str) -> Quaternion:
    row = numbers.tolist()
    if mode == "QUATERNION":
        return Quaternion(row).normalized() if any(row) else Quaternion()
    if mode == "AXIS_ANGLE":
        return Quaternion(row[1:], row[0])
    return Euler(row, mode).to_quaternion()


def rotation_rows(turns: list[Any], mode: str, near: Floats) -> Floats:
    """The rotations in the node's own mode, without jumps, starting close to `near`."""
    rows = []
    if mode in ("QUATERNION", "AXIS_ANGLE"):
        last: Any = quaternion_of(near, mode)
        for turn in turns:
            last = turn if turn.dot(last) >= 0.0 else -turn
            if mode == "QUATERNION":
                rows.append(tuple(last))
                continue
            axis, angle = last.to_axis_angle()
            along = np.dot(axis, rows[-1][1:] if rows else near[1:]) >= 0.0
            rows.append((angle, *axis) if along else (-angle, *-axis))
    else:
        euler: Any = Euler(near.tolist(), mode)
        for turn in turns:
            euler = turn.to_euler(mode, euler)
            rows.append(tuple(euler))
    return np.array(rows, dtype=np.float32)


def as_matrix(numbers: Floats) -> Matrix:
    return Matrix(numbers.tolist())


def planar(x: Floats | float, y: Floats | float, z: Floats | float, yaw: Floats | float) -> Floats:
    """Matrices that turn about Z and then move. Arrays give a stack of them."""
    matrices = np.zeros((*np.broadcast(x, y, z, yaw).shape, 4, 4))
    matrices[..., 0, 0] = matrices[..., 1, 1] = np.cos(yaw)
    matrices[..., 1, 0] = np.sin(yaw)
    matrices[..., 0, 1] = -matrices[..., 1, 0]
    matrices[..., 2, 2] = matrices[..., 3, 3] = 1.0
    matrices[..., 0, 3], matrices[..., 1, 3], matrices[..., 2, 3] = x, y, z
    return matrices


def yaw_from(reference: Floats, matrices: Floats) -> Floats:
    """How far each matrix is twisted about Z from `reference`, counting whole turns."""
    turn = matrices[:, :3, :3] @ np.linalg.pinv(reference[:3, :3])
    yaw: Floats = np.unwrap(
        np.arctan2(turn[:, 1, 0] - turn[:, 0, 1], turn[:, 0, 0] + turn[:, 1, 1])
    )
    return yaw


def apply(matrices: Floats, point: Floats) -> Floats:
    """One point through a matrix or a stack of them."""
    moved: Floats = matrices[..., :3, :3] @ point + matrices[..., :3, 3]
    return moved
