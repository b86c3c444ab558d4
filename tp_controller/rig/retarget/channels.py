"""Turns a posed skeleton into the numbers that its controls are keyed with."""

from collections.abc import Container, Mapping

import numpy as np
from mathutils import Quaternion

from ...anim.skeleton import TRANSFORMS, Channel, Skeleton, lineages_of, rotation_property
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
from ..profile.rest_pose import RestPose
from .controls import ControlMap

BoneRows = dict[str, tuple[str, Floats]]
"""For each data path, its bone's name and (samples or 1, components) numbers."""
Basis = tuple[Floats, Floats, Floats]
"""A control's location, quaternion and scale at each sample."""


def bases_of(
    hierarchy: RigHierarchy, rest: RestPose, controls: ControlMap, posed: Floats
) -> dict[int, Basis]:
    matrices, size = rest.matrices, rest.scales[0]
    lineages = lineages_of(controls.parents)
    needed = {node for control in controls.followers for node in lineages[control][1:]}
    bases = {}
    actual: dict[int | None, Floats] = {}
    for index in sorted(needed, key=lambda each: (len(lineages[each]), each)):
        bone, parent = hierarchy.target(index).bone, controls.parents[index]
        mount = np.tile(matrices[index], (len(posed), 1, 1))
        if parent is not None and parent in actual:
            mount = actual[parent] @ (rest.inverses[parent] @ matrices[index])
        slide = mount[:, :3, :3].copy()
        if not bone.use_local_location:
            slide = slide @ matrices[index, :3, :3].T @ matrices[0, :3, :3]
        if not bone.use_inherit_rotation:
            mount[:, :3, :3] = matrices[index, :3, :3]
        elif bone.inherit_scale in ("NONE", "NONE_LEGACY"):
            mount[:, :3, :3] = rotation_of(mount)
        if (joint := controls.trackers.get(index)) is not None:
            towards = posed[:, joint, :3, 3] - mount[:, :3, 3]
            mount[:, :3, :3] = swing(mount[:, :3, 1], towards) @ mount[:, :3, :3]
        if (followed := controls.followers.get(index)) is None:
            actual[index] = posed[:, index] if index in controls.driven else mount
            continue
        carrier = posed[:, followed]
        if index in controls.hinges:
            carrier = hinged(rest, posed, followed, *controls.hinges[index])
        wanted = carrier @ (rest.inverses[followed] @ matrices[index])
        local = inverse(mount[:, :3, :3]) @ wanted[:, :3, :3]
        rotation, scale = rotation_of(local), np.linalg.norm(local, axis=1)
        gap = (wanted[:, :3, 3] - mount[:, :3, 3]) * (not bone.use_connect)
        location = (inverse(slide) @ gap[..., None])[..., 0] / size
        linear = mount[:, :3, :3] @ (rotation * scale[:, None])
        actual[index] = affine(linear, mount[:, :3, 3] + gap)
        bases[index] = (location, quaternions_of(rotation), scale)
    return bases


def hinged(rest: RestPose, posed: Floats, top: int, middle: int, end: int) -> Floats:
    """The upper bone, twisted so that the limb's hinge lies across the way that it is bent."""

    def normal(joints: Floats) -> Floats:
        upper = joints[..., middle, :] - joints[..., top, :]
        return cross(unit(upper), unit(joints[..., end, :] - joints[..., middle, :]))

    rotation = posed[:, top, :3, :3]
    hinge = rotation @ unit(normal(rest.joints) @ rest.matrices[top, :3, :3])
    bend = normal(posed[..., :3, 3])
    # A straight limb has no bend to go by, and an overstretched one must not turn round.
    bend = bend * np.sign((bend * hinge).sum(axis=1, keepdims=True)) + 0.02 * hinge
    twist = swing(hinge, bend) if hinge.any() else np.eye(3)
    return affine(twist @ rotation, posed[:, top, :3, 3])


def rows_of(
    skeleton: Skeleton,
    controls: ControlMap,
    bases: Mapping[int, Basis],
    samples: slice,
    not_at_rest: Container[Channel],
    span: float,
) -> BoneRows:
    """A location or a scale that stays at rest is keyed only if the rig has it `not_at_rest`."""
    rows: BoneRows = {}
    for index, basis in bases.items():
        node = skeleton.nodes[index]
        location, rotations, scale = (each[samples] for each in basis)
        if np.abs(location).max() > 1e-5 * span or node.location in not_at_rest:
            rows[node.location[1]] = (node.name, _denoised(location, 1e-5 * span))
        rows[node.rotation[1]] = (node.name, _rotation(rotations, node.rotation_mode))
        if np.abs(scale - 1.0).max() > 1e-3 or node.scale in not_at_rest:
            rows[node.scale[1]] = (node.name, _denoised(scale, 1e-5))
    for index in sorted(controls.resting):
        node = skeleton.nodes[index]
        for name in ("location", node.rotation_property, "scale"):
            if name == node.rotation_property or node.channel(name) in not_at_rest:
                rows[node.channel(name)[1]] = (node.name, np.array([TRANSFORMS[name]]))
    return rows | {path: ("", np.array([[value]])) for path, value in controls.switches.items()}


def _rotation(rotations: Floats, mode: str) -> Floats:
    rows = _denoised(make_compatible(rotations, "QUATERNION", np.eye(4)[0]), 1e-6)
    if mode == "QUATERNION":
        return rows
    near = np.array(TRANSFORMS[rotation_property(mode)])
    return rotation_rows([Quaternion(row) for row in rows.tolist()], mode, near)


def _denoised(rows: Floats, noise: float) -> Floats:
    """Rounding errors would make every channel look animated."""
    rows = np.where(np.abs(rows).max(axis=0) < noise, 0.0, rows)
    return rows if np.ptp(rows, axis=0).max() > noise else rows[:1]
