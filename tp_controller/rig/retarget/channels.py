"""Turns a posed skeleton into the numbers that its controls are keyed with."""

from collections.abc import Container, Mapping

import numpy as np
from mathutils import Quaternion

from ...anim.skeleton import TRANSFORMS, Channel, lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import (
    affine,
    cross,
    inverse,
    make_compatible,
    quaternions_of,
    rotation_of,
    rotation_rows,
    swing,
    unit,
)
from ..hierarchy import RigHierarchy
from .controls import Controls
from .skeleton import RestPose

Rows = dict[str, tuple[str, Floats]]
"""For each data path, its bone's name and (samples or 1, components) numbers."""
Basis = tuple[Floats, Floats, Floats]
"""A control's location, quaternion and scale at each sample."""


def bases_of(
    hierarchy: RigHierarchy, skeleton: RestPose, controls: Controls, posed: Floats
) -> dict[int, Basis]:
    rest, size = skeleton.rest, skeleton.sizes[0]
    lineages = lineages_of(controls.parents)
    needed = {node for control in controls.riders for node in lineages[control][1:]}
    bases = {}
    actual: dict[int | None, Floats] = {}
    for index in sorted(needed, key=lambda each: (len(lineages[each]), each)):
        bone, parent = hierarchy.target(index).bone, controls.parents[index]
        mount = np.tile(rest[index], (len(posed), 1, 1))
        if parent is not None and parent in actual:
            mount = actual[parent] @ (skeleton.unrest[parent] @ rest[index])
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
            actual[index] = posed[:, index] if index in controls.driven else mount
            continue
        carrier = posed[:, ridden]
        if index in controls.hinges:
            carrier = _hinged(skeleton, posed, ridden, *controls.hinges[index])
        wanted = carrier @ (skeleton.unrest[ridden] @ rest[index])
        local = inverse(mount[:, :3, :3]) @ wanted[:, :3, :3]
        turn, scale = rotation_of(local), np.linalg.norm(local, axis=1)
        gap = (wanted[:, :3, 3] - mount[:, :3, 3]) * (not bone.use_connect)
        location = (inverse(slide) @ gap[..., None])[..., 0] / size
        linear = mount[:, :3, :3] @ (turn * scale[:, None])
        actual[index] = affine(linear, mount[:, :3, 3] + gap)
        bases[index] = (location, quaternions_of(turn), scale)
    return bases


def _hinged(skeleton: RestPose, posed: Floats, top: int, middle: int, end: int) -> Floats:
    """The upper bone, twisted so that the limb's hinge lies across the way that it is bent."""

    def normal(joints: Floats) -> Floats:
        upper = joints[..., middle, :] - joints[..., top, :]
        return cross(unit(upper), unit(joints[..., end, :] - joints[..., middle, :]))

    turn = posed[:, top, :3, :3]
    hinge = turn @ unit(normal(skeleton.joints) @ skeleton.rest[top, :3, :3])
    bend = normal(posed[..., :3, 3])
    # A straight limb has no bend to go by, and an overstretched one must not turn round.
    bend = bend * np.sign((bend * hinge).sum(axis=1, keepdims=True)) + 0.02 * hinge
    twist = swing(hinge, bend) if hinge.any() else np.eye(3)
    return affine(twist @ turn, posed[:, top, :3, 3])


def rows_of(
    hierarchy: RigHierarchy,
    controls: Controls,
    bases: Mapping[int, Basis],
    clip: slice,
    disturbed: Container[Channel],
    span: float,
) -> Rows:
    """A place or a size that stays at rest is only keyed if it is among the `disturbed`."""
    rows: Rows = {}
    for index, basis in bases.items():
        node = hierarchy.skeleton.nodes[index]
        location, turns, scale = (each[clip] for each in basis)
        if np.abs(location).max() > 1e-5 * span or node.location in disturbed:
            rows[node.location[1]] = (node.name, _steadied(location, 1e-5 * span))
        rows[node.rotation[1]] = (node.name, _rotation(turns, node.rotation_mode))
        if np.abs(scale - 1.0).max() > 1e-3 or node.scale in disturbed:
            rows[node.scale[1]] = (node.name, _steadied(scale, 1e-5))
    for index in sorted(controls.resting):
        node = hierarchy.skeleton.nodes[index]
        for name in ("location", node.rotation_property, "scale"):
            if name == node.rotation_property or node.channel(name) in disturbed:
                rows[node.channel(name)[1]] = (node.name, np.array([TRANSFORMS[name]]))
    return rows | {path: ("", np.array([[value]])) for path, value in controls.switches.items()}


def _rotation(turns: Floats, mode: str) -> Floats:
    rows = _steadied(make_compatible(turns, "QUATERNION", np.eye(4)[0]), 1e-6)
    if mode == "QUATERNION":
        return rows
    near = np.array(TRANSFORMS["rotation_axis_angle" if mode == "AXIS_ANGLE" else "rotation_euler"])
    return rotation_rows([Quaternion(row) for row in rows.tolist()], mode, near)


def _steadied(rows: Floats, noise: float) -> Floats:
    """Rounding errors would make every channel look animated."""
    rows = np.where(np.abs(rows).max(axis=0) < noise, 0.0, rows)
    return rows if np.ptp(rows, axis=0).max() > noise else rows[:1]
