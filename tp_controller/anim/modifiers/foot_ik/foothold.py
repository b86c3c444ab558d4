"""Chooses where a lifted foot comes down: on one tread, clear of risers, and not over a side."""

import math
from itertools import pairwise

from ....maths.vectors import clamp, direction_of, dot
from ....physics.ground import Edge, GroundPoint, GroundProbe
from ...profile import Sole
from .settings import FootSettings
from .stride import BodyMotion


def ground_for(
    probe: GroundProbe, table: FootSettings, body: BodyMotion, position: complex
) -> GroundPoint:
    """The ground for a foot at `position`, or nearer the body's path if that is over a side."""
    is_moving = abs(body.velocity) > table.still_speed
    left = 1j * direction_of(body.velocity) if is_moving else body.rotation
    beside = left * dot(body.origin - position, left)
    # On stairs, one foot is often a tread lower than the other.
    deepest = 2 * probe.min_ledge if is_moving and not body.stair_step else table.max_side_drop
    aside = _carrying_side(probe, body, left * table.stance_width, deepest)
    path = probe.trace(GroundPoint(body.origin + aside, body.height), position + beside + aside)
    found = probe.under(position, path.height)
    if found is not None and found.height > path.height_at(position) - 2 * probe.min_ledge:
        return found
    for share in (0.5, 1.0, 1.5) if is_moving else (0.5, 1.0):
        inside = position + beside * share
        if probe.is_on_plane(path, inside - direction_of(beside) * table.clearance):
            return path.at(inside)
    is_tread = found is not None and path.height_at(position) - found.height < table.max_side_drop
    return found if found and is_tread else path.at(position + beside / 2)


def _carrying_side(probe: GroundProbe, body: BodyMotion, left: complex, deepest: float) -> complex:
    """The capsule may hang on a ledge by its rim, with its axis over the drop."""
    sides = (0j, left, -left)
    found = (probe.under(body.origin + side, body.height) for side in sides)
    heights = [each.height - abs(each.slope * left) if each else -math.inf for each in found]
    return sides[heights.index(max(heights))] if max(heights) > heights[0] + deepest else 0j


def foothold(
    probe: GroundProbe,
    table: FootSettings,
    ball: GroundPoint,
    facing: complex,
    sole: Sole,
    favoured: complex,
    is_striding: bool,
) -> GroundPoint:
    """Near `ball`. Of the treads there, it is on the one that is nearest to `favoured`."""
    gap = table.riser_gap if is_striding else table.clearance
    back, front = sole.back + gap, sole.front + gap
    # In passing, a heel may hang over a nose by half of the foot, and toes by all of themselves.
    heel, toes = (0.4 * sole.back, table.ball_inset) if is_striding else (back, front)
    ends = ball.position - facing * back, ball.position + facing * front
    if all(probe.is_on_plane(ball, end) for end in ends):
        return ball
    if not probe.is_on_plane(ball, ball.position):
        return ball
    reach = 2.2 * sole.length
    behind = [Edge(-e.distance, e.after, e.before) for e in probe.scan(ball, -facing, reach)]
    edges = [*reversed(behind), *probe.scan(ball, facing, reach)]
    creases = [
        e for e in edges if dot(e.after.slope - e.before.slope, facing) > table.min_crease_gradient
    ]
    if not (ledges := [e for e in edges if abs(e.rise) > probe.min_ledge or e in creases]):
        return _lying_across(probe, ball, facing, sole)
    wanted, choices = dot(favoured - ball.position, facing), []
    for first, second in pairwise([None, *ledges, None]):
        low, high = first.distance if first else -math.inf, second.distance if second else math.inf
        least = low + (back if first and (first.rise < 0.0 or first in creases) else heel)
        most = high - (front if second and (second.rise > 0.0 or second in creases) else toes)
        along = clamp(0.0, least, most) if least <= most else (least + most) / 2
        inset = min(table.ball_inset / 2, (high - low) / 2)
        along = clamp(along, low + inset, high - inset)
        plane = first.after if first else ledges[0].before
        choices.append((abs(along - wanted), plane.at(ball.position + facing * along)))
    chosen = min(choices, key=lambda choice: choice[0])[1]
    return probe.under(chosen.position, chosen.height) or chosen


def _lying_across(
    probe: GroundProbe, ball: GroundPoint, facing: complex, sole: Sole
) -> GroundPoint:
    heel = probe.under(ball.position - facing * sole.back, ball.height)
    tip = probe.under(ball.position + facing * sole.front, ball.height)
    if heel is None or tip is None:
        return ball
    rise = (tip.height - heel.height) / (sole.back + sole.front)
    slope = ball.slope + facing * (rise - dot(ball.slope, facing))
    return GroundPoint(
        ball.position, max(heel.height + rise * sole.back, ball.height), slope, ball.body
    )
