"""Whole motions, made of the solver's short moves: a stride, a drift, a drop and a push.

Each takes a move only if it gains ground in the wanted direction. So under a steady input the
capsule can never return to where it was, and cannot jitter.
"""

import math

from ...maths.vectors import Vec3
from .capsule import UP, Capsule, Contact
from .solver import Move, slide, travel

_SHARES = (1.0, 0.5, 0.2, 0.05)  # of a move, tried in turn where the whole is refused
_LEVEL = (0.0, 0.0)
_WEDGE_PROBE = 0.02  # radii


class Support:
    """What the capsule stands on after a move, which must have ended on ground or wedged."""

    __slots__ = ("base", "contact", "normal", "on_edge", "slope")

    def __init__(self, capsule: Capsule, move: Move, base: float | None) -> None:
        self.contact = ground = move.ground
        self.on_edge = ground is not None and not ground.on_face
        self.base = move.position[2]  # the last walkable height, from which steps are measured
        self.slope = _LEVEL  # the rise to expect for each unit of x and y
        self.normal = UP  # of the surface itself, so it is upright on the edge of a stair
        if ground is None:
            self.contact = move.walls[-1] if move.walls else None
            return
        if ground.face[2] >= capsule.walkable:
            self.normal = ground.face
        if ground.nz >= capsule.walkable:
            self.base, self.slope = ground.z, (-ground.nx / ground.nz, -ground.ny / ground.nz)
        elif base is not None:
            self.base = min(base, ground.z)


def footing_after(capsule: Capsule, move: Move, base: float | None) -> Support | None:
    return Support(capsule, move, base) if move.ground is not None or move.wedged else None


def _gains(capsule: Capsule, start: Vec3, move: Move, dx: float, dy: float) -> bool:
    length = math.hypot(dx, dy)
    gain = (move.position[0] - start[0]) * dx + (move.position[1] - start[1]) * dy
    return gain >= length * min(2 * capsule.touch, length / 2)


def stride(
    capsule: Capsule, start: Vec3, footing: Support, dx: float, dy: float
) -> tuple[Move | None, list[Contact]]:
    """Walks at most `capsule.stride`. Returns the move, None if it is blocked, and the walls."""
    edge = footing.contact if footing.on_edge else None
    move = travel(capsule, start, (dx, dy, 0.0), footing.base, footing.slope, True, edge)
    if move is not None and move.ground is not None and not move.walls:
        return move, move.walls  # nearly always
    whole = move
    walls: list[Contact] = []
    retried = False
    for share in _SHARES:
        if retried and share == _SHARES[1]:
            continue
        wanted = (dx * share, dy * share, 0.0)
        for may_climb in (True, False):
            if share == 1 and may_climb:
                move = whole
            else:
                move = travel(capsule, start, wanted, footing.base, footing.slope, may_climb)
            if move is None:
                continue
            walls = move.walls
            climbed = move.climbed
            if move.ground is None:
                move = _snapped(capsule, start, move, footing, wanted)
            supported = move.ground is not None or move.wedged
            if (supported or not climbed) and _gains(capsule, start, move, dx * share, dy * share):
                return move, walls
            if not climbed:
                # Only round an edge might a shorter move get further, and one try tells.
                squarely = math.dist(move.position, start) < 4 * capsule.touch
                if retried or squarely or all(wall.on_face for wall in move.walls):
                    return None, walls
                retried = True
                break
    return None, walls


def _snapped(capsule: Capsule, start: Vec3, move: Move, footing: Support, wanted: Vec3) -> Move:
    """The move followed down to ground within a step, or as it is if there is none."""
    length = math.hypot(*wanted)
    depth = max(capsule.step_height, length * capsule.steepest) + 2 * capsule.slack
    below = drop(capsule, move.position, depth + max(move.position[2] - start[2], 0), footing.base)
    if below.ground is None and not below.wedged:
        return move
    # Sliding down something steep takes time, unless it only leads back to the start.
    slid = math.dist(below.position[:2], start[:2]) > length + 4 * capsule.slack
    if slid and (not length or _gains(capsule, start, below, wanted[0], wanted[1])):
        return move
    below.walls = move.walls + below.walls
    return below


def drift(capsule: Capsule, start: Vec3, dx: float, dy: float) -> Move:
    """Moves sideways through the air, at most `capsule.stride`. Steep slopes give no lift."""
    walls: list[Contact] = []
    for share in _SHARES:
        move = travel(capsule, start, (dx * share, dy * share, 0.0), None, _LEVEL)
        if move is not None:
            if _gains(capsule, start, move, dx * share, dy * share):
                return move
            walls = move.walls
            break
    return Move(start, None, walls)


def drop(capsule: Capsule, start: Vec3, depth: float, base: float | None = None) -> Move:
    """Falls, sliding off what is steep, until `depth` is used up or something holds it."""
    probe = _WEDGE_PROBE * capsule.radius
    # The share of a fall that is left on the steepest walkable slope; less means a wedge.
    sliding = min(0.9 * (1 - capsule.walkable**2), 0.45)
    position, longest = start, capsule.stride
    walls: list[Contact] = []
    while depth > 0:
        length = min(depth, longest)
        move = travel(capsule, position, (0.0, 0.0, -length), base, None)
        if move is None or (move.climbed and move.ground is None):
            move = travel(capsule, position, (0.0, 0.0, -length), base, None, False)
        if move is not None and move.ground is not None:
            return move
        fallen = position[2] - move.position[2] if move else 0.0
        if move is not None:
            walls = move.walls or walls
            if fallen >= sliding * length:
                position, depth = move.position, depth - length
                continue
            if fallen > probe:
                position = move.position
        if length <= probe:
            stuck = Move(position, None, walls)
            stuck.wedged = True
            return stuck
        longest = max(length / 4, probe)
        depth = min(depth, 16 * longest)  # creeping through a gap must not take the whole tick
    return Move(position, None, walls)


def push(capsule: Capsule, start: Vec3, shift: Vec3) -> Move:
    """Slides any distance in any direction."""
    length = math.hypot(*shift)
    count = math.ceil(length / capsule.stride)
    position = start
    walls: list[Contact] = []
    for _ in range(count):
        for share in _SHARES:
            part = share / count
            wanted = (shift[0] * part, shift[1] * part, shift[2] * part)
            move = slide(capsule, position, wanted, length * part + 2 * capsule.slack)
            if move is not None:
                break
        if move is None:
            break
        walls = move.walls or walls
        if sum((move.position[k] - position[k]) * shift[k] for k in range(3)) <= 0:
            break
        position = move.position
    return Move(position, None, walls)


def free(capsule: Capsule, start: Vec3) -> Move | None:
    """The nearest clear position, if the overlap is shallow enough to be sure of the way out."""
    return slide(capsule, start, (0.0, 0.0, 0.0), 0.95 * capsule.radius)
