"""One short move: propose the end, look at what is in the way, add its plane, propose again.

A move either ends clear of everything or is refused. Nothing is pushed out afterwards, which
is where jitter would come from.
"""

import math

from ...maths.vectors import Vec3
from .capsule import Capsule, Contact
from .planes import Plane, nearest_2d, nearest_3d
from .steps import find_crest, height_over, tread_below

_ROUNDS = 14
_SETTLE = 0.25  # radii: ground this close below is found without a separate drop


class Move:
    """Where a move ended, the `ground` that it rests on there, and the `walls` that it met."""

    __slots__ = ("climbed", "ground", "position", "walls", "wedged")

    def __init__(
        self, position: Vec3, ground: Contact | None, walls: list[Contact], climbed: bool = False
    ) -> None:
        self.position, self.ground, self.walls = position, ground, walls
        self.climbed = climbed  # took something for a step, which only `ground` confirms
        self.wedged = False  # held by steep surfaces alone


def _plane(capsule: Capsule, contact: Contact, x: float, y: float, z: float) -> Plane:
    """What keeps the capsule off a contact that it met when displaced by (x, y, z)."""
    depth = capsule.radius + capsule.touch - contact.distance
    a, b, c = contact.nx, contact.ny, contact.nz
    return a, b, c, a * x + b * y + c * z + depth


def slide(capsule: Capsule, start: Vec3, wanted: Vec3, reach: float) -> Move | None:
    """Moves with no regard for up or down, ending at most `reach` from the start."""
    planes: list[Plane] = []
    walls: list[Contact] = []
    x, y, z = wanted
    for _ in range(_ROUNDS):
        position = (start[0] + x, start[1] + y, start[2] + z)
        contact = capsule.overlap(*position)
        if contact is None:
            return Move(position, None, walls)
        walls.append(contact)
        planes.append(_plane(capsule, contact, x, y, z))
        found = nearest_3d(*wanted, planes, capsule.touch / 4)
        if found is None or math.hypot(*found) > reach:
            return None
        x, y, z = found
    return None


def travel(
    capsule: Capsule,
    start: Vec3,
    wanted: Vec3,
    base: float | None,
    slope: tuple[float, float] | None,
    may_climb: bool = True,
    edge: Contact | None = None,
) -> Move | None:
    """Moves so that ground only ever lifts the capsule, and walls turn it along the ground.

    `base` is the height from which steps are measured, or None in the air. `slope` is the rise
    for each unit of x and y to expect, or None for a fall, which slides until it finds ground.
    `edge` is the edge that the capsule rests on, if any; it predicts the height better.
    """
    radius, touch, walkable = capsule.radius, capsule.touch, capsule.walkable
    sx, sy, sz = start
    wx, wy, wz = wanted
    falling = slope is None
    sticky = falling or base is not None  # ends on the ground, not merely clear of it
    stairs = sticky and (may_climb or not falling)
    # The floor is the plane z = level + gx x + gy y, like all else here relative to the start.
    gx, gy = slope or (0.0, 0.0)
    level = 0.0
    on_floor = not falling
    x, y, z = wx, wy, wz + gx * wx + gy * wy
    planes: list[Plane] = []
    walls: list[Contact] = []
    climbed = False
    crest: Contact | None = None
    if edge is not None and (rolled := height_over(capsule, sx + x, sy + y, edge) - sz) > -radius:
        level, z = rolled - z, rolled
        climbed = edge.nz < walkable and z > 10 * touch
    for _ in range(_ROUNDS):
        px, py, pz = sx + x, sy + y, sz + z
        contact = capsule.foot(px, py, pz, _SETTLE * radius if sticky and on_floor else touch)
        ground = rest = None
        if contact is not None and contact.distance >= radius - touch:
            # Not in the way; but it may be the ground, or ground to settle on.
            below = sticky and (
                contact.on_face or math.hypot(px - contact.x, py - contact.y) < radius
            )
            if below and contact.nz >= walkable:
                ground = contact
            elif below and stairs and contact.nz > 0.01:
                crest = _stair(capsule, (px, py, pz), wanted, contact, base, crest)
                ground = crest and contact
            if ground is not None and ground.distance > radius + touch:
                rest = _rest(capsule, px, py, pz, ground)
            else:
                contact = None
        if contact is None:
            contact = capsule.overlap_above_foot(px, py, pz)
            if contact is None:
                return Move((px, py, pz), ground, walls, climbed)
        if rest is None:
            if contact.nz >= walkable and not _too_high(capsule, pz, contact, base):
                rest = _rest(capsule, px, py, pz, contact)
            elif stairs and (crest := _stair(capsule, (px, py, pz), wanted, contact, base, crest)):
                rest = max(_rest(capsule, px, py, pz, contact), height_over(capsule, px, py, crest))
                rest = min(rest, max(crest.z, pz + touch))
                rising = rest > sz + 10 * touch
                if rising and (falling or not may_climb):
                    rest = None
                elif rising or falling:
                    climbed = True
        if rest is None:
            walls.append(contact)
            planes.append(_plane(capsule, contact, x, y, z))
        else:
            steep = contact.nz < walkable
            gx, gy = (0.0, 0.0) if steep else (-contact.nx / contact.nz, -contact.ny / contact.nz)
            z = rest - sz
            level, on_floor = z - gx * x - gy * y, True
            if not planes:
                continue
        if on_floor:
            lines = [(a + c * gx, b + c * gy, d - c * level) for a, b, c, d in planes]
            flat = nearest_2d(wx, wy, lines, touch / 4)
            found = flat and (*flat, level + gx * flat[0] + gy * flat[1])
        else:
            found = nearest_3d(wx, wy, wz, planes, touch / 4)
        if not found or math.hypot(found[0], found[1]) > math.hypot(*wanted) + 2 * capsule.slack:
            return None
        x, y, z = found
    return None


def _rest(capsule: Capsule, x: float, y: float, z: float, contact: Contact) -> float:
    """The height at which the capsule just touches the contact's face, edge or corner."""
    if contact.on_face and contact.nz > 0.01:
        return z + (capsule.radius - contact.distance) / contact.nz
    return height_over(capsule, x, y, contact)


def _too_high(capsule: Capsule, z: float, contact: Contact, base: float | None) -> bool:
    """Whether this edge is a ledge that only looks walkable because the move went deep into it."""
    if base is None or contact.on_face:
        return False
    rolled_over = z + capsule.radius * (1 - capsule.walkable)
    return contact.z > max(rolled_over, max(base, z) + capsule.step_height) + 10 * capsule.touch


def _stair(
    capsule: Capsule,
    position: Vec3,
    wanted: Vec3,
    contact: Contact,
    base: float | None,
    known: Contact | None,
) -> Contact | None:
    """The crest that makes a steep contact something to stand on, if there is one."""
    towards = -(wanted[0] * contact.nx + wanted[1] * contact.ny)
    # Only somebody climbing on to an edge may hang from it; others need a stair below them.
    needs_tread = base is None or towards < 0.05 * math.hypot(wanted[0], wanted[1])
    if base is None:
        base = tread_below(capsule, *position, contact) if contact.nz > 0.01 else None
        return None if base is None else find_crest(capsule, contact, base)
    if (
        known is not None
        and math.hypot(known.x - contact.x, known.y - contact.y, known.z - contact.z)
        < capsule.slack
    ):
        return known
    crest = find_crest(capsule, contact, min(base, contact.z))
    if crest and needs_tread and tread_below(capsule, *position, contact) is None:
        return None
    return crest
