"""Finds the root motion in a clip, whatever carries it, and takes it out of the pose.

Heights are above the ground: motions come in the character's own space.
"""

import math
from dataclasses import replace

import numpy as np
from mathutils import Matrix

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.skeleton import ROOT, Skeleton
from ...maths.arrays import Floats
from ...maths.transforms import as_matrix, inverse, planar, rotation_rows, unit, yaw_from
from ..hierarchy import RigHierarchy
from .curves import collapsed
from .posture import unturned

MIN_ROOT_TRAVEL_HEIGHTS = 0.02
MIN_PELVIS_TRAVEL_HEIGHTS = 0.12
"""A pelvis sways and drifts, so it must go further than a root to be believed."""
MIN_ROOT_YAW = math.radians(2)
MIN_PELVIS_YAW = math.radians(15)


def root_path(
    hierarchy: RigHierarchy, profile: RigProfile, motion: SampledClip, eager: bool = False
) -> Floats | None:
    """(x, y, yaw) a sample, of a node at ground level that carries the body, if one moves."""
    minimum = 1e-4 if eager else MIN_ROOT_TRAVEL_HEIGHTS
    pelvis = motion.position(profile.pelvis)
    for index in hierarchy.skeleton.lineages[profile.pelvis]:
        matrices = motion.node(index)
        if abs(matrices[0, 2, 3]) >= 0.1 * profile.height:
            continue
        position, yaw = matrices[:, :2, 3], yaw_from(matrices[0], matrices)
        reach = np.linalg.norm(position - position[0], axis=1) / profile.height
        # A root that only wiggles and comes back is part of the pose, unless it goes far.
        if reach[-1] > minimum or reach.max() > 8 * minimum or abs(yaw[-1]) > MIN_ROOT_YAW:
            astray = np.linalg.norm((pelvis[-1, :2] - position[-1]) - (pelvis[0, :2] - position[0]))
            if astray < 0.5 * profile.height + reach[-1] * profile.height * 0.25:
                # Likewise a twist that comes to nothing.
                return np.column_stack([position, yaw * (abs(yaw[-1]) > MIN_ROOT_YAW)])
    return None


def pelvis_path(
    profile: RigProfile, motion: SampledClip, may_turn: bool, eager: bool = False
) -> Floats | None:
    """The same from the pelvis. Going straight, its sideways sway and twist stay in the pose."""
    matrices = motion.node(profile.pelvis)
    position, yaw = matrices[:, :2, 3], yaw_from(matrices[0], matrices)
    if may_turn and abs(yaw[-1]) > MIN_PELVIS_YAW:
        return np.column_stack([position, yaw])
    chord = position[-1] - position[0]
    length = math.hypot(*chord)
    if length < (1e-4 if eager else MIN_PELVIS_TRAVEL_HEIGHTS) * profile.height:
        return None
    along = np.outer((position - position[0]) @ chord / length**2, chord)
    return np.column_stack([position[0] + along, np.zeros(len(position))])


def straightened(path: Floats, turn: float) -> tuple[Floats, Floats]:
    """The arc that a path follows while it turns evenly by `turn`, and that arc as a line."""
    yaws = np.linspace(0.0, turn, len(path))
    between = (yaws[1:] + yaws[:-1]) / 2
    steps = unturned(np.diff(path[:, :2], axis=0), between)
    course = unit(steps.sum(axis=0))
    steps = np.outer(steps @ course, course)
    arc, line = (
        path[0, :2] + np.concatenate([np.zeros((1, 2)), np.cumsum(each, axis=0)])
        for each in (unturned(steps, -between), steps)
    )
    return np.column_stack([arc, yaws]), np.column_stack([line, np.zeros(len(path))])


def moves_along(path: Floats) -> Floats:
    """The rigid moves that take the first sample of a path to each of the others."""
    moves = planar(path[:, 0], path[:, 1], 0.0, path[:, 2])
    return moves @ inverse(moves[0])


def with_root_change(
    hierarchy: RigHierarchy, profile: RigProfile, motion: SampledClip, change: Floats
) -> SampledClip:
    """The clip with `change` (a matrix a sample) applied, written into the nodes that carry it.

    The result's `placement` has the change too, since its `poses` are not sampled again.
    """
    corrected = motion.transformed(change)
    if motion.moves_object or np.abs(change - np.eye(4)).max() < 1e-7:
        return corrected
    carriers = _carriers(hierarchy.skeleton, profile, motion)
    if not carriers:
        return replace(corrected, moves_object=True)
    rows = dict(motion.curves.rows)
    inside = inverse(motion.placement[0]) @ change @ motion.placement[0]
    for index in carriers:
        node = hierarchy.skeleton.nodes[index]
        bases = _bases(hierarchy, motion, index, inside @ motion.local.node(index))
        parts = [basis.decompose() for basis in bases]
        rows[node.location] = collapsed(np.array([part[0] for part in parts], dtype=np.float32))
        if np.abs(change[:, 0, 1]).max() > 1e-7 or change[:, 0, 0].min() < 0.0:
            rotations = [part[1] for part in parts]
            rotation = rotation_rows(rotations, node.rotation_mode, rows[node.rotation][0])
            rows[node.rotation] = collapsed(rotation)
    changed = {channel for channel, row in rows.items() if row is not motion.curves.rows[channel]}
    curves = replace(motion.curves, rows=rows)
    return replace(corrected, curves=curves, keyed=motion.keyed | changed)


def _carriers(skeleton: Skeleton, profile: RigProfile, motion: SampledClip) -> list[int]:
    """The topmost keyed nodes that move: a root, or hips and IK targets side by side."""
    trunk = skeleton.lineages[profile.pelvis]
    moves = motion.local.moves
    varies = motion.curves.varies
    carriers = [
        index
        for index, node in enumerate(skeleton.nodes)
        if node.parent is not None and not moves[node.parent]
        if varies(node.location) or (index in trunk and varies(node.rotation))
    ]
    if moves[profile.pelvis] and carriers:
        # A connected bone cannot be moved, so what it hangs on carries it.
        nodes, lineages = skeleton.nodes, skeleton.lineages
        free = {[n for n in lineages[e] if not nodes[n].is_connected][-1] for e in carriers}
        return [index for index in sorted(free) if free.isdisjoint(lineages[index][:-1])]
    return [index for index in skeleton.bones if skeleton.nodes[index].parent == ROOT]


def _bases(
    hierarchy: RigHierarchy, motion: SampledClip, index: int, wanted: Floats
) -> list[Matrix]:
    """The node's local matrices that put it at `wanted`, which is relative to the character."""
    node, pose = hierarchy.skeleton.nodes[index], motion.local.at(0)
    assert node.parent is not None
    if node.bone is None:
        mount = inverse(pose[node.parent] @ hierarchy.skeleton.rest[index])
        return [as_matrix(mount @ matrix) for matrix in wanted]
    bone = hierarchy.target(index).bone
    to_armature = inverse(pose[index - node.bone - 1])
    options: dict[str, object] = {"invert": True}
    if bone.parent is not None:
        options["parent_matrix"] = as_matrix(to_armature @ pose[node.parent])
        options["parent_matrix_local"] = bone.parent.matrix_local
    return [
        bone.convert_local_to_pose(as_matrix(to_armature @ matrix), bone.matrix_local, **options)
        for matrix in wanted
    ]
