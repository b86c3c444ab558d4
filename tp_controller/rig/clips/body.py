"""A character's build, measured in a standing pose: size, ground level, feet, hips and sides."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import FootShape, NodePoint, RigProfile
from ...anim.skeleton import ROOT
from ...blender import data_paths
from ...maths.arrays import Floats
from ...maths.transforms import transform_point
from ...maths.vectors import heading_of
from ..hierarchy import RigHierarchy
from ..identify import is_skin
from .words import side_of, words_of

SOLE_BAND = 0.04
"""Of the height: what is this close to the lowest point belongs to a foot."""
_MOST_SOLE_POINTS = 400
_HIP_WORDS = {"hips", "hip", "pelvis", "cog", "骨盆", "下半身"}


def measure_body(hierarchy: RigHierarchy, standing: SampledClip, depsgraph: Any) -> RigProfile:
    """The figure must be held in the first sample of `standing`, and evaluated."""
    nodes = standing.first_pose
    to_standing = standing.placement[0] @ np.linalg.pinv(np.array(hierarchy.root.matrix_world))
    surfaces = _surfaces(hierarchy, depsgraph, to_standing)
    has_surface = bool(surfaces)
    surfaces = surfaces or _skeleton(hierarchy, nodes)
    points = np.concatenate([surface.points for surface in surfaces])
    low, high = points.min(axis=0), points.max(axis=0)
    height = max(high[2] - low[2], 0.1 * float((high - low).max()))
    own = nodes[ROOT, :3, 3]
    # The maker's floor is the object's origin, when the feet agree. Bones end above the soles.
    is_on_floor = -0.025 * height < low[2] - own[2] < (0.01 if has_surface else 0.08) * height
    ground = own[2] if is_on_floor else low[2]
    feet = _feet(hierarchy, surfaces, nodes, max(low[2], ground), height)
    hips = _hips(hierarchy, feet, nodes[:, 2, 3] - ground, height)
    middle = nodes[hips, :2, 3] if hips != ROOT else (low[:2] + high[:2]) / 2
    reach = max(0.15 * height, 0.3 * float((high - low)[:2].max()) if len(feet) > 2 else 0.0)
    centre = own[:2] if np.linalg.norm(own[:2] - middle) < reach else middle
    return RigProfile(
        height=_full_height(surfaces, float(height + low[2] - ground)),
        origin=np.array([*centre, ground]),
        pelvis=hips,
        pelvis_height=float(nodes[hips, 2, 3] - ground),
        feet=feet,
        sides=_sides(hierarchy),
        thickness=float((high - low)[:2].min()) * 0.7,
    )


def _sides(hierarchy: RigHierarchy) -> Floats:
    """1 or -1 for the first two joints of a limb, and half that beyond them."""
    sides = np.array([side_of(node.name) for node in hierarchy.skeleton.nodes], dtype=np.float64)
    depths = [
        np.count_nonzero(sides[list(hierarchy.skeleton.lineages[i])]) for i in range(len(sides))
    ]
    return np.where(np.array(depths) <= 2, sides, sides / 2)


def heading_by_sides(body: RigProfile, motion: SampledClip) -> float | None:
    """Which way the clip faces on average, if the bones' names tell left from right."""
    if not (body.sides == 1).any() or not (body.sides == -1).any():
        return None
    every = max(len(motion.placement) // 24, 1)
    places = (motion.placement[::every, None] @ motion.poses[::every])[..., :2, 3].mean(axis=0)
    left, trunk = (
        np.median(places[body.sides > least], 0) - np.median(places[body.sides < -least], 0)
        for least in (0.0, 0.5)
    )
    # Fingers outnumber the other bones, and folded arms swap their sides.
    if left @ trunk < 0.5 * math.hypot(*left) * math.hypot(*trunk):
        left = trunk
    return heading_of((left[1], -left[0])) if math.hypot(*left) > 0.02 * body.height else None


def heading_by_toes(hierarchy: RigHierarchy, body: RigProfile, motion: SampledClip) -> float | None:
    """Soles reach further in front of the ankles than behind them."""
    if len(body.feet) < 2:
        return None
    reach = np.zeros(2)
    for foot in body.feet:
        ankle = min(
            (spot.node for spot in foot.outline), key=lambda n: len(hierarchy.skeleton.lineages[n])
        )
        outline = np.array([motion.path(spot)[0] for spot in foot.outline])
        middle = (outline.min(axis=0) + outline.max(axis=0)) / 2
        reach += (middle - motion.position(ankle)[0])[:2] / len(body.feet)
    return heading_of((reach[0], reach[1])) if math.hypot(*reach) > 0.015 * body.height else None


@dataclass(frozen=True)
class _Surface:
    points: Floats
    node: int
    skin: Any = None
    """The evaluated object, where vertex groups say which bone moves each point."""


def _surfaces(hierarchy: RigHierarchy, depsgraph: Any, to_standing: Floats) -> list[_Surface]:
    shapes = {bone.custom_shape for e in hierarchy.objects if e.pose for bone in e.pose.bones}
    found: list[_Surface] = []
    for index, node in enumerate(hierarchy.skeleton.nodes):
        part = hierarchy.objects[node.owner]
        if node.bone is not None or part in shapes or (index != ROOT and not part.visible_get()):
            continue
        evaluated: Any = part.evaluated_get(depsgraph)
        if part.type == "MESH":
            points = data_paths.read_rows(evaluated.data.vertices, "co", 3)
        elif part.type in ("CURVE", "SURFACE", "FONT", "META"):
            points = np.array(evaluated.bound_box)
        else:
            continue
        matrix = to_standing @ np.array(evaluated.matrix_world)
        if len(points) and np.isfinite(points).all():
            skin = evaluated if part.type == "MESH" and is_skin(part) else None
            found.append(_Surface(points @ matrix[:3, :3].T + matrix[:3, 3], index, skin))
    return _without_props(found)


def _without_props(surfaces: list[_Surface]) -> list[_Surface]:
    """A skinned body is measured without what it carries, unless it is only a small part."""
    skins = [surface for surface in surfaces if surface.skin is not None]
    if not skins:
        return surfaces
    low = min(skin.points[:, 2].min() for skin in skins)
    high = max(skin.points[:, 2].max() for skin in skins)
    everything = np.concatenate([surface.points[:, 2] for surface in surfaces])
    return surfaces if high - low < 0.5 * np.ptp(everything) else skins


def _full_height(surfaces: list[_Surface], standing: float) -> float:
    """An idle slouches. The skin as it was modelled gives the height, if it stands up straight."""
    if any(surface.skin is None for surface in surfaces):
        return standing
    levels = []
    for surface in surfaces:
        part = surface.skin.original
        up = np.array(part.matrix_world)[2]
        levels.append(data_paths.read_rows(part.data.vertices, "co", 3) @ up[:3] + up[3])
    modelled = float(np.ptp(np.concatenate(levels)))
    return modelled if 0.97 * standing < modelled < 1.2 * standing else standing


def _skeleton(hierarchy: RigHierarchy, nodes: Floats) -> list[_Surface]:
    """Joints in place of a surface. Tails count only upwards: importers make them up."""
    bones = [index for index, node in enumerate(hierarchy.skeleton.nodes) if node.bone is not None]
    bones = [index for index in bones if hierarchy.target(index).bone.use_deform] or bones
    parents = {hierarchy.skeleton.nodes[index].parent for index in bones}
    # A root on the floor is no foot, unless there is nothing else.
    limbs = [
        i
        for i in bones
        if hierarchy.skeleton.nodes[hierarchy.skeleton.nodes[i].parent or ROOT].bone is not None
    ]
    surfaces = []
    for index in limbs if len(limbs) > 3 else bones:
        head = nodes[index, :3, 3]
        tail = transform_point(
            nodes[index], np.array([0.0, hierarchy.target(index).bone.length, 0.0])
        )
        is_shin = (
            index not in parents and head[2] - tail[2] > 0.3 * (head[2] - nodes[ROOT, 2, 3]) > 0
        )
        ends = [head, tail] if tail[2] > head[2] or is_shin or len(bones) < 4 else [head]
        surfaces.append(_Surface(np.array(ends), index))
    return surfaces or [_Surface(nodes[:, :3, 3], ROOT)]


def _feet(
    hierarchy: RigHierarchy, surfaces: list[_Surface], nodes: Floats, lowest: float, height: float
) -> tuple[FootShape, ...]:
    soles: dict[int, list[Floats]] = {}
    bones = {
        node.name: index
        for index, node in enumerate(hierarchy.skeleton.nodes)
        if node.bone is not None
    }
    for surface in surfaces:
        low = np.flatnonzero(surface.points[:, 2] < lowest + SOLE_BAND * height)
        groups = [bones.get(g.name) for g in surface.skin.vertex_groups] if surface.skin else []
        for vertex in low[:: len(low) // _MOST_SOLE_POINTS + 1].tolist():
            node = surface.node
            if surface.skin is not None:
                members = surface.skin.data.vertices[vertex].groups
                weights = [(m.weight, groups[m.group]) for m in members if m.group < len(groups)]
                node = max(((w, n) for w, n in weights if n is not None), default=(0.0, node))[1]
            soles.setdefault(node, []).append(surface.points[vertex])

    # A foot and its toes are one foot. A node above two separate limbs is the body, not a foot.
    lineages = {node: hierarchy.skeleton.lineages[node] for node in soles}
    limbs: dict[int, list[int]] = {}
    for node in soles:
        ankles = [n for n in lineages[node] if n in soles and not _spans_legs(n, soles, lineages)]
        if ankles:
            limbs.setdefault(ankles[0], []).append(node)
    return tuple(_foot(limb, soles, nodes, lowest, height) for limb in limbs.values())


def _spans_legs(node: int, soles: dict[int, list[Floats]], lineages: dict[int, list[int]]) -> bool:
    below = [other for other in soles if node in lineages[other][:-1]]
    return len(lineages[node]) <= 2 and len(below) > 1


def _foot(
    limb: list[int], soles: dict[int, list[Floats]], nodes: Floats, lowest: float, height: float
) -> FootShape:
    def spot(node: int, point: Floats) -> NodePoint:
        return NodePoint(node, transform_point(np.linalg.pinv(nodes[node]), point))

    outline = []
    for node in limb:
        points = np.array(soles[node])
        # Leaning the axes downwards picks the corners of the sole, not of the upper.
        for lean in ((1, 0.01, -2), (-1, -0.01, -2), (-0.01, 1, -2), (0.01, -1, -2)):
            outline.append(spot(node, points[np.argmax(points @ lean)]))
    joint = min(limb, key=lambda node: nodes[node, 2, 3])
    if nodes[joint, 2, 3] - lowest < SOLE_BAND * height:
        return FootShape(NodePoint(joint, np.zeros(3)), tuple(outline))
    joint = max(limb, key=lambda node: len(soles[node]))
    middle = np.mean(soles[joint], axis=0)
    middle[2] = min(point[2] for point in soles[joint])
    return FootShape(spot(joint, middle), tuple(outline))


def _hips(
    hierarchy: RigHierarchy, feet: tuple[FootShape, ...], heights: Floats, height: float
) -> int:
    """Where the legs meet; failing that, the raised node that carries the most others."""
    raised = [
        index for index in range(len(hierarchy.skeleton.nodes)) if heights[index] > 0.12 * height
    ]
    if len(feet) > 1:
        shared = set.intersection(
            *(set(hierarchy.skeleton.lineages[foot.ball.node]) for foot in feet)
        )
        meeting = max(shared, key=lambda index: len(hierarchy.skeleton.lineages[index]))
        if meeting in raised:
            return meeting
    carried = np.zeros(len(hierarchy.skeleton.nodes))
    for index in range(len(hierarchy.skeleton.nodes)):
        carried[hierarchy.skeleton.lineages[index]] += 1
    named = [
        i for i in raised if _HIP_WORDS.intersection(words_of(hierarchy.skeleton.nodes[i].name))
    ]
    bones = [index for index, node in enumerate(hierarchy.skeleton.nodes) if node.bone is not None]
    fallback = max(bones, key=lambda index: (heights[index], -index), default=ROOT)
    return max(named or raised, key=lambda index: carried[index], default=fallback)
