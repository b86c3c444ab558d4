"""Turns a posed skeleton into the numbers that its controls are keyed with."""

import numpy as np
from mathutils import Quaternion

from ..clips.transforms import rotation_rows
from ..figure import TRANSFORMS, Figure, Floats
from .controls import Controls
from .rotations import affine, quaternions_of, rotation_of, swing
from .skeleton import Skeleton, lineages_of

Rows = dict[str, tuple[str, Floats]]
"""For each data path, its bone's name and (samples or 1, components) numbers."""


def rows_of(figure: Figure, skeleton: Skeleton, controls: Controls, posed: Floats) -> Rows:
    rest, size = skeleton.rest, skeleton.sizes[0]
    lineages = lineages_of(controls.parents)
    needed = {node for control in controls.riders for node in lineages[control][1:]}
    rows: Rows = {}
    actual: dict[int | None, Floats] = {}
    for index in sorted(needed, key=lambda each: (len(lineages[each]), each)):
        node, bone, parent = figure.nodes[index], figure.target(index).bone, controls.parents[index]
        mount = np.tile(rest[index], (len(posed), 1, 1))
        if parent in actual:
            mount = actual[parent] @ (np.linalg.inv(rest[parent]) @ rest[index])
        slide = mount[:, :3, :3].copy()
        if not bone.use_local_location:
            slide = slide @ rest[index, :3, :3].T @ rest[0, :3, :3]
        if not bone.use_inherit_rotation:
            mount[:, :3, :3] = rest[index, :3, :3]
        elif bone.inherit_scale in ("NONE", "NONE_LEGACY"):
            mount[:, :3, :3] = rotation_of(mount)
        if (joint := controls.trackers.get(index)) is not None:
            towards = posed[:, joint, :3, 3] - mount[:, :3, 3]
            mount[:, :3, :3] = swing(mount[:, :3, 1], towards) @ mount[:, :3, :3]
        if (ridden := controls.riders.get(index)) is None:
            actual[index] = mount
            continue
        wanted = posed[:, ridden] @ (np.linalg.inv(rest[ridden]) @ rest[index])
        local = _undone(mount[:, :3, :3]) @ wanted[:, :3, :3]
        turn, scale = rotation_of(local), np.linalg.norm(local, axis=1)
        gap = (wanted[:, :3, 3] - mount[:, :3, 3]) * (not bone.use_connect)
        location = (_undone(slide) @ gap[..., None])[..., 0] / size
        linear = mount[:, :3, :3] @ (turn * scale[:, None])
        actual[index] = affine(linear, mount[:, :3, 3] + gap)
        rows[node.location[1]] = (node.name, _steadied(location, 1e-6 * skeleton.span / size))
        rows[node.rotation[1]] = (node.name, _rotation(turn, node.rotation_mode))
        if np.abs(scale - 1.0).max() > 1e-3:
            rows[node.channel("scale")[1]] = (node.name, _steadied(scale, 1e-5))
    for index in sorted(controls.resting):
        node = figure.nodes[index]
        for name in ("location", node.rotation_property):
            rows[node.channel(name)[1]] = (node.name, np.array([TRANSFORMS[name]]))
    return rows | {path: ("", np.array([[value]])) for path, value in controls.switches.items()}


def _undone(linear: Floats) -> Floats:
    """The inverse, also where a clip hides a bone by scaling it to nothing."""
    is_flat = np.abs(np.linalg.det(linear)) < 1e-18
    return np.linalg.inv(np.where(is_flat[:, None, None], np.eye(3), linear))


def _rotation(turns: Floats, mode: str) -> Floats:
    rows = _steadied(quaternions_of(turns), 1e-6)
    if mode == "QUATERNION":
        return rows
    near = np.array(TRANSFORMS["rotation_axis_angle" if mode == "AXIS_ANGLE" else "rotation_euler"])
    return rotation_rows([Quaternion(row) for row in rows.tolist()], mode, near)


def _steadied(rows: Floats, noise: float) -> Floats:
    """Rounding errors would make every channel look animated."""
    rows = np.where(np.abs(rows).max(axis=0) < noise, 0.0, rows)
    return rows if np.ptp(rows, axis=0).max() > noise else rows[:1]
