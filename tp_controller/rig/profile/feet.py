"""Finds what a character stands on, from the lowest points of its skin."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from ...anim.profile import FootShape, NodePoint, RigProfile
from ...anim.skeleton import ROOT, Skeleton
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, planar, transform_point, transform_points, yaw_of
from ..body_parts import ARM, LEG, SIDES
from ..bone_names import is_appendage
from .skin import heaviest

_MAX_TOE_HEIGHTS = 0.25
_MAX_SOLE_POINTS = 400
_MAX_POINTS_FOR_PINNED_FEET = 8000
"""Whatever misled the guess, such as a long skirt, has points among them too."""

_PointsByNode = dict[int, list[Floats]]


class Surface(NamedTuple):
    points: Floats
    node: int
    skin: Any = None
    """The evaluated object, where vertex groups say which bone moves each point."""


def points_under(
    level: float, skeleton: Skeleton, surfaces: list[Surface], limit: int = _MAX_SOLE_POINTS
) -> _PointsByNode:
    """By the node that moves each the most. A surface gives up to `limit` of them."""
    found: _PointsByNode = {}
    bones = {skeleton.nodes[index].name: index for index in skeleton.bones}
    for points, own_node, skin in surfaces:
        low = np.flatnonzero(points[:, 2] < level)
        groups = [bones.get(group.name, ROOT) for group in skin.vertex_groups] if skin else []
        for vertex in low[:: len(low) // limit + 1].tolist():
            node = heaviest(skin.data.vertices[vertex], groups) if skin else ROOT
            found.setdefault(node or own_node, []).append(points[vertex])
    # A stray vertex with no weight stays behind with its mesh's object, and is no foot.
    strays = {each.node for each in surfaces if each.skin is not None}
    return {node: each for node, each in found.items() if node not in strays} or found


def soles_among(
    skeleton: Skeleton, points: _PointsByNode, positions: Floats
) -> list[_PointsByNode]:
    """A foot and its toes are one foot. A node above two limbs is a belly or a hem.

    `positions` are the nodes', measured in heights.
    """
    lineages = skeleton.lineages
    below = Counter(above for node in points for above in lineages[node][:-1])
    limbs = Counter(
        above
        for tip in points.keys() - below.keys()
        for above in lineages[tip][:-1]
        if length(positions[tip] - positions[above]) > _MAX_TOE_HEIGHTS
    )
    ankles = {e for e in points if (len(lineages[e]) > 2 or below[e] < 2) and limbs[e] < 2}
    soles: dict[int, _PointsByNode] = {}
    for node in points:
        if (ankle := next((each for each in lineages[node] if each in ankles), None)) is not None:
            soles.setdefault(ankle, {})[node] = points[node]
    # A tail that sweeps the floor would pass for the foot that steps furthest.
    feet = [sole for ankle, sole in soles.items() if not is_appendage(skeleton.nodes[ankle].name)]
    return feet if len(feet) > 1 else list(soles.values())


def one_a_leg(
    profile: RigProfile, skeleton: Skeleton, soles: list[_PointsByNode]
) -> list[_PointsByNode]:
    """A humanoid's foot may hang on the root, while its heel is weighted to the shin."""
    sides = {
        node: part.partition("_")[0] for part, node in profile.parts.items() if part.endswith(LEG)
    }
    merged: dict[object, _PointsByNode] = {}
    for sole in soles:
        above = (sides[each] for node in sole for each in skeleton.lineages[node] if each in sides)
        merged.setdefault(next(above, min(sole)), {}).update(sole)
    if not merged.keys() >= set(SIDES):
        return list(merged.values())
    # Long arms may hang as low as the feet, and they swing further.
    arms = {node for part, node in profile.parts.items() if part.endswith(ARM)}
    return [sole for sole in merged.values() if arms.isdisjoint(skeleton.lineages[min(sole)])]


def sole_of(
    foot: int, skeleton: Skeleton, surfaces: list[Surface], positions: Floats, band: float
) -> _PointsByNode:
    """The underside of what a pinned foot moves, or the joint itself if it moves nothing."""
    low = points_under(positions[foot, 2] + band, skeleton, surfaces, _MAX_POINTS_FOR_PINNED_FEET)
    own = {node: points for node, points in low.items() if foot in skeleton.influences(node)}
    own = own or {foot: [positions[foot]]}
    level = lowest_of(own) + band
    return {n: kept for n, each in own.items() if (kept := [p for p in each if p[2] < level])}


def soles_over(
    level: float,
    profile: RigProfile,
    skeleton: Skeleton,
    surfaces: list[Surface],
    positions: Floats,
    band: float,
) -> list[_PointsByNode]:
    """A humanoid's, if no part of a leg is under `level`: what hangs there is a sword or a tail."""
    legs = {node for part, node in profile.parts.items() if part.endswith(LEG)}
    feet = [node for part, node in profile.parts.items() if part.endswith("foot")]
    under = points_under(level, skeleton, surfaces)
    if len(feet) < 2 or any(not legs.isdisjoint(skeleton.influences(node)) for node in under):
        return []
    return [sole_of(foot, skeleton, surfaces, positions, band) for foot in feet]


def lowest_of(sole: _PointsByNode) -> float:
    return min(point[2] for points in sole.values() for point in points)


def foot_of(sole: _PointsByNode, pose: Floats, top_of_sole: float) -> FootShape:
    # Leaning the axes downwards picks the corners of the sole, and not of the upper.
    leans = np.array([(1, 0.01, -2), (-1, -0.01, -2), (-0.01, 1, -2), (0.01, -1, -2)])
    # They turn with the object, so that the outline is the same whichever way it has been put.
    leans = transform_points(planar(0.0, 0.0, 0.0, yaw_of(pose[ROOT])), leans)
    outline = tuple(
        point_on(node, pose, points[corner])
        for node, points in sole.items()
        for corner in (np.array(points) @ leans.T).argmax(axis=0)
    )
    joint = min(sole, key=lambda node: pose[node, 2, 3])
    if pose[joint, 2, 3] < top_of_sole:
        return FootShape(NodePoint(joint, np.zeros(3)), outline)
    joint = max(sole, key=lambda node: len(sole[node]))
    middle = np.mean(sole[joint], axis=0)
    middle[2] = min(point[2] for point in sole[joint])
    return FootShape(point_on(joint, pose, middle), outline)


def point_on(node: int, pose: Floats, position: Floats) -> NodePoint:
    return NodePoint(node, transform_point(inverse(pose[node]), position))


def ankle_of(foot: FootShape, skeleton: Skeleton) -> int:
    return min((point.node for point in foot.outline), key=lambda n: len(skeleton.lineages[n]))
