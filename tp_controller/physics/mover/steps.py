"""Tells a step, which may be stood on and climbed, from a wall or a steep slope."""

import math

from ..collision.query import DOWN
from .capsule import Capsule, Contact

_MIN_TREAD_RADII = 0.25  # a narrower ledge is part of a wall
_EDGE_NORMAL_Z = math.cos(math.radians(30))  # a probe always sees an edge a little from the side


def find_step_top(capsule: Capsule, contact: Contact, base: float) -> Contact | None:
    """The top of a steep obstacle, if it is walkable and at most a step above `base`."""
    highest = base + capsule.step_height + 10 * capsule.epsilon
    if contact.z > highest:
        return None
    radius = capsule.radius
    tread = _MIN_TREAD_RADII * radius
    x, y = contact.x + contact.nx * 0.1 * tread, contact.y + contact.ny * 0.1 * tread
    # Look down from just above the contact (a sharp edge), then from above the highest step
    # (a riser taller than the radius), then from higher still (a bank or a rounded kerb).
    for z in (contact.z + tread, highest + tread, highest + radius):
        hit = capsule.query.nearest(x, y, z, z - contact.z + tread)
        if hit is None:
            continue
        top = Contact(hit, x, y, z)
        least = capsule.min_normal_z if top.on_face else min(capsule.min_normal_z, _EDGE_NORMAL_Z)
        if top.nz >= least and contact.z - 0.2 * tread <= top.z <= highest:
            return top
    return None


def tread_below(capsule: Capsule, x: float, y: float, z: float, contact: Contact) -> float | None:
    """The height of walkable ground under the axis, if near enough to make `contact` a stair.

    On steep stairs the axis is over the second tread below the edge that carries the capsule.
    """
    centre = z + capsule.radius
    depth = centre - contact.z + 1.5 * capsule.step_height
    if depth <= 0:
        return None
    # One ray may fall through a crack between boards, so two more go beside it.
    for away, across in ((0.0, 0.0), (0.3, 0.2), (0.15, -0.35)):
        dx, dy = contact.nx * away - contact.ny * across, contact.ny * away + contact.nx * across
        start = (x + dx * capsule.radius, y + dy * capsule.radius, centre)
        hit = capsule.query.ray(start, DOWN, depth)
        if hit is not None:
            return hit[3] if abs(hit[4][2]) >= capsule.min_normal_z else None
    return None


def height_over(capsule: Capsule, x: float, y: float, point: Contact) -> float:
    """Where the lowest point is when the bottom sphere lies on `point`; -inf if it misses."""
    radius, dx, dy = capsule.radius, x - point.x, y - point.y
    square = radius * radius - dx * dx - dy * dy
    return point.z + math.sqrt(square) - radius if square > 0 else -math.inf
