"""Finds the travel in a clip, whatever carries it, and takes it out of the pose.

Heights are above the ground: motions come in the character's own space.
"""

import math
from dataclasses import replace

import numpy as np
from mathutils import Matrix

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.skeleton import ROOT
from ...maths.arrays import Floats
from ...maths.transforms import as_matrix, planar, rotation_rows, yaw_from
from ..hierarchy import RigHierarchy
from .tracks import folded

LEAST_ROOT_TRAVEL = 0.02
LEAST_HIP_TRAVEL = 0.12
"""Of the height. Hips sway and drift, so they must go further than a root to be believed."""
LEAST_ROOT_TURN = math.radians(2)
LEAST_HIP_TURN = math.radians(15)


def root_path(
    hierarchy: RigHierarchy, body: RigProfile, motion: SampledClip, eager: bool = False
) -> Floats | None:
    """(x, y, yaw) a sample, of a node at ground level that carries the body, if one moves."""
    least = 1e-4 if eager else LEAST_ROOT_TRAVEL
    hips = motion.position(body.pelvis)
    for index in hierarchy.skeleton.lineages[body.pelvis]:
        matrices = motion.node(index)
        is_low = abs(matrices[0, 2, 3]) < 0.1 * body.height
        if not is_low:
            continue
        place, yaw = matrices[:, :2, 3], yaw_from(matrices[0], matrices)
        reach = np.linalg.norm(place - place[0], axis=1) / body.height
        # A root that only wiggles and comes back is part of the pose, unless it goes far.
        if reach[-1] > least or reach.max() > 8 * least or abs(yaw[-1]) > LEAST_ROOT_TURN:
            astray = np.linalg.norm((hips[-1, :2] - place[-1]) - (hips[0, :2] - place[0]))
            if astray < 0.5 * body.height + reach[-1] * body.height * 0.25:
                # Likewise a twist that comes to nothing.
                return np.column_stack([place, yaw * (abs(yaw[-1]) > LEAST_ROOT_TURN)])
    return None


def hip_path(
    body: RigProfile, motion: SampledClip, may_turn: bool, eager: bool = False
) -> Floats | None:
    """The same from the hips. Going straight, their sideways sway and twist stay in the pose."""
    matrices = motion.node(body.pelvis)
    place, yaw = matrices[:, :2, 3], yaw_from(matrices[0], matrices)
    if may_turn and abs(yaw[-1]) > LEAST_HIP_TURN:
        return np.column_stack([place, yaw])
    chord = place[-1] - place[0]
    length = math.hypot(*chord)
    if length < (1e-4 if eager else LEAST_HIP_TRAVEL) * body.height:
        return None
    along = np.outer((place - place[0]) @ chord / length**2, chord)
    return np.column_stack([place[0] + along, np.zeros(len(place))])


def frames_of(path: Floats) -> Floats:
    """The rigid moves that take the first sample of a path to each of the others."""
    moves = planar(path[:, 0], path[:, 1], 0.0, path[:, 2])
    return moves @ np.linalg.inv(moves[0])


def with_correction(
    hierarchy: RigHierarchy, body: RigProfile, motion: SampledClip, change: Floats
) -> SampledClip:
    """The clip with `change` (a matrix a sample) applied, written into the nodes that carry it.

    Node positions in the result are right; they are not split into `inner` and `outer` the way
    that its tracks are.
    """
    corrected = motion.transformed(change)
    if motion.moves_object or np.abs(change - np.eye(4)).max() < 1e-7:
        return corrected
    carriers = _carriers(hierarchy, body, motion)
    if not carriers:
        return replace(corrected, moves_object=True)
    rows = dict(motion.curves.rows)
    inside = np.linalg.pinv(motion.placement[0]) @ change @ motion.placement[0]
    for index in carriers:
        node = hierarchy.skeleton.nodes[index]
        bases = _bases(hierarchy, motion, index, inside @ motion.poses[:, index])
        parts = [basis.decompose() for basis in bases]
        rows[node.location] = folded(np.array([part[0] for part in parts], dtype=np.float32))
        if np.abs(change[:, 0, 1]).max() > 1e-7 or change[:, 0, 0].min() < 0.0:
            turns = [part[1] for part in parts]
            rotation = rotation_rows(turns, node.rotation_mode, rows[node.rotation][0])
            rows[node.rotation] = folded(rotation)
    changed = {channel for channel, row in rows.items() if row is not motion.curves.rows[channel]}
    tracks = replace(motion.curves, rows=rows)
    return replace(corrected, curves=tracks, keyed=motion.keyed | changed)


def _carriers(hierarchy: RigHierarchy, body: RigProfile, motion: SampledClip) -> list[int]:
    """The topmost keyed nodes that move: a root, or hips and IK targets side by side."""
    spine = hierarchy.skeleton.lineages[body.pelvis]
    spread = np.ptp(motion.poses, axis=0)
    size = float(np.abs(motion.poses[0, :, :3, 3]).max()) + 1e-9
    turns = spread[:, :3, :3].max(axis=(1, 2)) > 1e-4
    moves = turns | (spread[:, :3, 3].max(axis=1) > 1e-4 * size)
    carriers = [
        index
        for index, node in enumerate(hierarchy.skeleton.nodes)
        if node.parent is not None
        and not moves[node.parent]
        and (
            motion.curves.varies(node.location)
            or (index in spine and motion.curves.varies(node.rotation))
        )
    ]
    if moves[body.pelvis] and carriers:
        return carriers
    tops = [index for index, node in enumerate(hierarchy.skeleton.nodes) if node.parent == ROOT]
    return [index for index in tops if hierarchy.skeleton.nodes[index].bone is not None]


def _bases(
    hierarchy: RigHierarchy, motion: SampledClip, index: int, wanted: Floats
) -> list[Matrix]:
    """The node's local matrices that put it at `wanted`, which is relative to the character."""
    node, target = hierarchy.skeleton.nodes[index], hierarchy.target(index)
    assert node.parent is not None
    if node.bone is None:
        mount = np.linalg.pinv(
            motion.poses[0, node.parent] @ np.array(target.matrix_parent_inverse)
        )
        return [as_matrix(mount @ matrix) for matrix in wanted]
    bone = target.bone
    to_armature = np.linalg.pinv(motion.poses[0, index - node.bone - 1])
    options: dict[str, object] = {"invert": True}
    if bone.parent is not None:
        options["parent_matrix"] = as_matrix(to_armature @ motion.poses[0, node.parent])
        options["parent_matrix_local"] = bone.parent.matrix_local
    return [
        bone.convert_local_to_pose(as_matrix(to_armature @ matrix), bone.matrix_local, **options)
        for matrix in wanted
    ]
