"""One short move: propose the end, look at what is in the way, add its plane, propose again.

A move either ends clear of everything or is refused. Nothing is pushed out afterwards, which
is where jitter would come from.
"""

import math
from dataclasses import dataclass

from ...maths.vectors import Vec3
from .capsule import Capsule, Contact
from .planes import Plane, nearest_2d, nearest_3d
from .steps import find_step_top, height_over, tread_below

_MAX_ITERATIONS = 14
_SNAP_RADII = 0.25  # ground this close below is found without a separate fall


@dataclass(slots=True)
class MoveResult:
    """Where a move ended, the `ground` that it rests on there, and the `walls` that it met."""

    position: Vec3
    ground: Contact | None
    walls: list[Contact]
    climbed: bool = False  # it took something for a step, which only `ground` confirms
    wedged: bool = False  # it is held by steep surfaces alone


def _plane(capsule: Capsule, contact: Contact, x: float, y: float, z: float) -> Plane:
    """What keeps the capsule off a contact that it met when displaced by (x, y, z)."""
    depth = capsule.radius + capsule.epsilon - contact.distance
    a, b, c = contact.nx, contact.ny, contact.nz
    return a, b, c, a * x + b * y + c * z + depth


def slide(capsule: Capsule, start: Vec3, wanted: Vec3, reach: float) -> MoveResult | None:
    """Moves with no regard for up or down, ending at most `reach` from the start."""
    planes: list[Plane] = []
    walls: list[Contact] = []
    x, y, z = wanted
    for _ in range(_MAX_ITERATIONS):
        position = (start[0] + x, start[1] + y, start[2] + z)
        contact = capsule.overlap(*position)
        if contact is None:
            return MoveResult(position, None, walls)
        walls.append(contact)
        planes.append(_plane(capsule, contact, x, y, z))
        found = nearest_3d(*wanted, planes, capsule.epsilon / 4)
        if found is None or math.hypot(*found) > reach:
            return None
        x, y, z = found
    return None


def solve_move(
    capsule: Capsule,
    start: Vec3,
    wanted: Vec3,
    base: float | None,
    slope: tuple[float, float] | None,
    may_climb: bool = True,
    edge: Contact | None = None,
) -> MoveResult | None:
    """Moves so that ground only ever lifts the capsule, and walls deflect it along the ground.

    `base` is the height from which steps are measured, or None in the air. `slope` is the rise
    for each unit of x and y to expect, or None for a fall, which slides until it finds ground.
    `edge` is the edge that the capsule rests on, if any; it predicts the height better.
    """
    radius, epsilon, min_normal_z = capsule.radius, capsule.epsilon, capsule.min_normal_z
    (sx, sy, sz), (wx, wy, wz) = start, wanted
    falling = slope is None
    sticky = falling or base is not None  # ends on the ground, not merely clear of it
    stairs = sticky and (may_climb or not falling)
    # The floor is the plane z = level + gx x + gy y, like all else here relative to the start.
    gx, gy = slope or (0.0, 0.0)
    level, on_floor = 0.0, not falling
    x, y, z = wx, wy, wz + gx * wx + gy * wy
    planes: list[Plane] = []
    walls: list[Contact] = []
    climbed = False
    top: Contact | None = None
    if edge is not None and (rolled := height_over(capsule, sx + x, sy + y, edge) - sz) > -radius:
        level, z = rolled - z, rolled
        climbed = edge.nz < min_normal_z and z > 10 * epsilon
    for _ in range(_MAX_ITERATIONS):
        px, py, pz = position = (sx + x, sy + y, sz + z)
        contact = capsule.foot(px, py, pz, _SNAP_RADII * radius if sticky and on_floor else epsilon)
        ground = rest = None
        if contact is not None and contact.distance >= radius - epsilon:
            # It is not in the way, but it may be the ground, or ground to settle on.
            below = sticky and (
                contact.on_face or math.hypot(px - contact.x, py - contact.y) < radius
            )
            if below and contact.nz >= min_normal_z:
                ground = contact
            elif below and stairs and contact.nz > 0.01:
                top = _step_top(capsule, position, wanted, contact, base, top)
                ground = top and contact
            if ground is not None and ground.distance > radius + epsilon:
                rest = _rest_height(capsule, px, py, pz, ground)
            else:
                contact = None
        if contact is None:
            contact = capsule.overlap_above_foot(px, py, pz)
            if contact is None:
                return MoveResult(position, ground, walls, climbed)
        if rest is None:
            if contact.nz >= min_normal_z and not _too_high(capsule, pz, contact, base):
                rest = _rest_height(capsule, px, py, pz, contact)
            elif stairs and (top := _step_top(capsule, position, wanted, contact, base, top)):
                rest = _rest_height(capsule, px, py, pz, contact)
                rest = min(max(rest, height_over(capsule, px, py, top)), max(top.z, pz + epsilon))
                rising = rest > sz + 10 * epsilon
                if rising and (falling or not may_climb):
                    rest = None
                elif rising or falling:
                    climbed = True
        if rest is None:
            walls.append(contact)
            planes.append(_plane(capsule, contact, x, y, z))
        else:
            steep = contact.nz < min_normal_z
            gx, gy = (0.0, 0.0) if steep else (-contact.nx / contact.nz, -contact.ny / contact.nz)
            z = rest - sz
            level, on_floor = z - gx * x - gy * y, True
            if not planes:
                continue
        if on_floor:
            lines = [(a + c * gx, b + c * gy, d - c * level) for a, b, c, d in planes]
            flat = nearest_2d(wx, wy, lines, epsilon / 4)
            found = flat and (*flat, level + gx * flat[0] + gy * flat[1])
        else:
            found = nearest_3d(wx, wy, wz, planes, epsilon / 4)
        if not found or math.hypot(found[0], found[1]) > math.hypot(*wanted) + 2 * capsule.slop:
            return None
        x, y, z = found
    return None


def _rest_height(capsule: Capsule, x: float, y: float, z: float, contact: Contact) -> float:
    """The height at which the capsule just touches the contact's face, edge or corner."""
    if contact.on_face and contact.nz > 0.01:
        return z + (capsule.radius - contact.distance) / contact.nz
    return height_over(capsule, x, y, contact)


def _too_high(capsule: Capsule, z: float, contact: Contact, base: float | None) -> bool:
    """Whether this edge is a ledge that only looks walkable because the move went deep into it."""
    if base is None or contact.on_face:
        return False
    rolled_over = z + capsule.radius * (1 - capsule.min_normal_z)
    return contact.z > max(rolled_over, max(base, z) + capsule.step_height) + 10 * capsule.epsilon


def _step_top(
    capsule: Capsule,
    position: Vec3,
    wanted: Vec3,
    contact: Contact,
    base: float | None,
    known: Contact | None,
) -> Contact | None:
    """The step's top that makes a steep contact something to stand on, if there is one."""
    towards = -(wanted[0] * contact.nx + wanted[1] * contact.ny)
    # Only somebody climbing on to an edge may hang from it; others need a stair below them.
    needs_tread = base is None or towards < 0.05 * math.hypot(wanted[0], wanted[1])
    if base is None:
        base = tread_below(capsule, *position, contact) if contact.nz > 0.01 else None
        return None if base is None else find_step_top(capsule, contact, base)
    point = (contact.x, contact.y, contact.z)
    if known is not None and math.dist((known.x, known.y, known.z), point) < capsule.slop:
        return known
    top = find_step_top(capsule, contact, min(base, contact.z))
    if top and needs_tread and tread_below(capsule, *position, contact) is None:
        return None
    return top
