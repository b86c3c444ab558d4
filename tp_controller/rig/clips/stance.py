"""Where a character stands and which way it faces, from its clips where it has any."""

import math
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...anim.animation_set import SampledClip, SampledCurves
from ...anim.profile import RigProfile
from ...anim.roles import GAITS
from ...anim.skeleton import ROOT
from ...maths.arrays import Floats
from ...maths.transforms import make_compatible, planar, yaw_from
from ...maths.vectors import heading_of, wrap_angle
from ..sampler import PoseSampler
from .body import heading_by_sides, heading_by_toes
from .strides import pacing_of
from .travel import hip_path


def staged(sampler: PoseSampler, motions: Mapping[str, SampledClip]) -> dict[str, SampledClip]:
    """Clips that key the object's place, brought to where the user has put the object."""
    movers = {role: motion for role, motion in motions.items() if motion.moves_object}
    if not movers:
        return dict(motions)
    first = next(iter(movers.values()))
    yaw = 0.0
    # While its own action turns the object, the user cannot have turned it.
    if sampler.hierarchy.skeleton.nodes[ROOT].rotation not in sampler.playing:
        level = next((movers[role] for role in GAITS if role in movers), first)
        turns = yaw_from(sampler.home, level.placement)
        is_straight = abs(turns[-1] - turns[0]) < math.radians(15)
        yaw = _squared(-float(turns.mean() if is_straight else turns[0]), [0.0], 8)
    (x, y, z), (from_x, from_y, from_z) = sampler.home[:3, 3], first.placement[0, :3, 3]
    change = planar(x, y, z, yaw) @ planar(-from_x, -from_y, -from_z, 0.0)
    return {r: m.transformed(change) if r in movers else m for r, m in motions.items()}


def standing_motion(sampler: PoseSampler, motions: Mapping[str, SampledClip]) -> SampledClip:
    """The idle; or else a gait with its feet together; or else the figure as it was found."""
    if "idle" in motions:
        return motions["idle"]
    gait = next((motions[role] for role in GAITS if role in motions), None)
    if gait is None:
        rows = {} if motions else sampler.found
        return sampler.film(SampledCurves(b"as found", 0.0, 2, dict(rows)))
    # The average of a stride is a stand. The place is the first sample's, since it may travel.
    rows = dict(gait.curves.rows)
    for node in sampler.hierarchy.skeleton.nodes:
        if (row := rows.get(node.rotation)) is not None:
            rows[node.rotation] = make_compatible(row, node.rotation_mode, row[0])
    rows = {channel: row.mean(axis=0, keepdims=True) for channel, row in rows.items()}
    for node in sampler.hierarchy.skeleton.nodes:
        row = gait.curves.rows[node.location] if node.location in rows else None
        if row is not None:
            rows[node.location] = rows[node.location] - (row[-1:] - row[:1]) / 2
    still = sampler.film(SampledCurves(b"average" + gait.curves.digest, 0.0, 2, rows))
    return replace(still, placement=gait.placement[[0, 0]], moves_object=gait.moves_object)


def heading_of_figure(
    sampler: PoseSampler,
    body: RigProfile,
    standing: SampledClip,
    motions: Mapping[str, SampledClip],
) -> float:
    hierarchy = sampler.hierarchy
    axes = _level_axes(sampler.home)
    gait = next((motions[role] for role in GAITS if role in motions), None)
    by_sides = heading_by_sides(body, gait or standing)
    by_toes = heading_by_toes(hierarchy, body, standing)
    going = None if gait is None else _course(body, gait)
    if going is not None:
        # Names can be mirrored and toes can mislead, but together they outvote a backward walk.
        doubters = [h for h in (by_sides, by_toes) if h is not None and not _agree(h, going)]
        if len(doubters) < 2 or not _agree(*doubters):
            return _squared(going, axes, 8)
    guess = by_sides if by_sides is not None else by_toes
    return axes[0] if guess is None else _squared(guess, axes, 35)


def _course(body: RigProfile, gait: SampledClip) -> float | None:
    if (path := hip_path(body, gait, may_turn=True)) is not None:
        x, y, yaw = path[-1] - path[0]
        # On an arc, the chord is half the turn away from the way that it set out.
        return heading_of((x, y)) - yaw / 2 if math.hypot(x, y) > 0.1 * body.height else None
    pacing = pacing_of(body, gait)
    return heading_of(pacing.direction) if pacing and pacing.direction else None


def _agree(one: float, other: float) -> bool:
    return abs(wrap_angle(one - other)) < math.radians(50)


def _level_axes(matrix: Floats) -> list[float]:
    """The headings of the object's own axes; the first is its front, by Blender's custom."""
    side = matrix[:2, 0] * (1.0 if np.linalg.det(matrix[:3, :3]) >= 0.0 else -1.0)
    is_level = math.hypot(*side) > abs(matrix[2, 0])
    front = math.atan2(side[1], side[0]) if is_level else heading_of(tuple(-matrix[:2, 1]))
    return [wrap_angle(front + quarter * math.pi / 2) for quarter in range(4)]


def _squared(heading: float, axes: list[float], degrees: float) -> float:
    """Characters are built along an axis, so a heading that is close to one means that one."""
    nearest = min(axes, key=lambda axis: abs(wrap_angle(axis - heading)))
    return nearest if abs(wrap_angle(nearest - heading)) < math.radians(degrees) else heading
