"""Poses the real skin in a stride, to see whether it follows the bones and stays in one piece."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from ..anim.animation_set import SampledClip
from ..anim.profile import RigProfile
from ..blender import data_paths
from ..errors import WarningText
from ..maths.arrays import Floats
from ..maths.transforms import inverse, transform_points
from .body_parts import LEG
from .clips.posture import Posture
from .clips.strides import stepping_feet
from .hierarchy import RigHierarchy
from .identify import is_skin, moves_a_mesh
from .profile.rest_pose import read_rest_pose
from .profile.skin import read_skin
from .sampler import PoseSampler
from .set_up_warnings import Fix, SetUpWarning

_MIN_BODY_HEIGHTS = 0.6
"""A smaller mesh, such as an eye, may well sit still."""
_TORN_EDGE_RATIO = 2.0
_MIN_TORN_GAIN_HEIGHTS = 0.02
_MAX_TORN_FRACTION = 0.15
"""The length that badly stretched edges gain, as a fraction of all the edges'."""
_MAX_BONE_GAP_SPANS = 0.15


def skin_warnings(
    profile: RigProfile, sampler: PoseSampler, gait: SampledClip, action: str
) -> Iterator[SetUpWarning]:
    rig = sampler.hierarchy.root
    if rig.type != "ARMATURE" or not moves_a_mesh(sampler.hierarchy.objects):
        return
    if not _legs_move_skin(profile, sampler):
        yield SetUpWarning(
            WarningText(
                f'The legs of "{rig.name}" move no mesh. Check how it is bound.',
                "Legs move no mesh",
            )
        )
        return
    torn, unmoved = _in_stride(profile, sampler, gait)
    for name in unmoved:
        yield SetUpWarning(
            WarningText(
                f'"{name}" does not follow the bones. Check its modifiers and weights.',
                "Mesh is not bound",
            )
        )
    if torn > _MAX_TORN_FRACTION and _is_beside_its_skin(sampler.hierarchy):
        yield SetUpWarning(
            WarningText(
                f'The bones of "{rig.name}" rest outside its skin, so every clip tears it. '
                "Line the mesh up with them, or import it again: Blender 4.5 and later have two "
                "FBX importers.",
                "Bones outside the skin",
            )
        )
    elif torn > _MAX_TORN_FRACTION:
        text = WarningText(
            f'"{action}" tears the skin: its edges grow by {torn:.0%} in all.', "Skin tears"
        )
        yield SetUpWarning(text, Fix.BONE_MAP if profile.parts else Fix.CHECK_CLIPS)


def _is_beside_its_skin(hierarchy: RigHierarchy) -> bool:
    """Importers leave some meshes at another size or angle than their bones."""
    if not (skin := read_skin(hierarchy, hierarchy.root, np.eye(4))):
        return False
    joints = read_rest_pose(hierarchy, hierarchy.root, np.eye(4)).joints
    gaps = [np.linalg.norm(skin.on(e) - joints[e], axis=1).min() for e in skin.influences]
    return bool(np.median(gaps) > _MAX_BONE_GAP_SPANS * np.ptp(skin.points, axis=0).max())


def _legs_move_skin(profile: RigProfile, sampler: PoseSampler) -> bool:
    hierarchy = sampler.hierarchy
    legs = {node for part, node in profile.parts.items() if part.endswith(LEG)}
    if not legs or sum(each.type == "ARMATURE" for each in hierarchy.objects) > 1:
        return True
    # A leg that a control rig poses through constraints has weights on other bones.
    skeleton = hierarchy.with_constraints(hierarchy.skeleton)
    skins = [each for each in hierarchy.objects if is_skin(each) or each.parent_type == "ARMATURE"]
    weighted = {group.name for each in skins for group in each.vertex_groups}
    weighted.update(each.parent_bone for each in hierarchy.objects if each.parent_type == "BONE")
    bones = (node for node in skeleton.bones if skeleton.nodes[node].name in weighted)
    return not weighted or any(not legs.isdisjoint(skeleton.influences(node)) for node in bones)


def _in_stride(
    profile: RigProfile, sampler: PoseSampler, gait: SampledClip
) -> tuple[float, list[str]]:
    """Compares the gait's longest stride with the rest pose."""
    balls = Posture(profile, gait).balls
    widest = int(np.ptp(balls, axis=1).max(axis=1)[:-1].argmax())
    found = _meshes(sampler, sampler.still(sampler.base(gait.keyed)), profile.height)
    striding = _meshes(sampler, gait.between(widest, widest + 1), profile.height)
    gained, whole, unmoved = 0.0, 1e-9, []
    steps = bool(stepping_feet(profile, gait)) or bool(profile.parts)
    for name, (points, edges) in found.items():
        if name not in striding or len(moved := striding[name][0]) != len(points):
            continue
        before, after = (
            np.linalg.norm(e[edges[:, 0]] - e[edges[:, 1]], axis=1) for e in (points, moved)
        )
        # A clip may scale the whole body.
        before = before * (np.median(after) / max(float(np.median(before)), 1e-12))
        is_torn = after > np.maximum(_TORN_EDGE_RATIO * before, before + _MIN_TORN_GAIN_HEIGHTS)
        gained, whole = gained + (after - before)[is_torn].sum(), whole + before.sum()
        is_body = steps and np.ptp(points[:, 2]) > _MIN_BODY_HEIGHTS
        if is_body and np.abs(moved - points).max() < 1e-5:
            unmoved.append(name)
    return float(gained / whole), unmoved


def _meshes(
    sampler: PoseSampler, pose: SampledClip, height: float
) -> dict[str, tuple[Floats, Any]]:
    """The points, in heights, and the edges of each visible skin."""
    root, meshes = sampler.hierarchy.root, {}
    depsgraph: Any
    with sampler.with_skins(pose) as depsgraph:
        to_home = sampler.home @ inverse(np.array(root.matrix_world))
        for part in sampler.hierarchy.objects:
            if part.type != "MESH" or not is_skin(part) or not part.visible_get():
                continue
            evaluated: Any = part.evaluated_get(depsgraph)
            edges = np.empty((len(evaluated.data.edges), 2), dtype=np.int32)
            if len(edges):
                evaluated.data.edges.foreach_get("vertices", edges.ravel())
                points = data_paths.read_rows(evaluated.data.vertices, "co", 3)
                matrix = to_home @ np.array(evaluated.matrix_world)
                meshes[part.name] = transform_points(matrix, points) / height, edges
    return meshes
