"""Whole motions, made of the solver's short moves: on the ground, in the air, a fall and a push.

Each takes a move only if it gains ground in the wanted direction. So under a steady input the
capsule can never return to where it was, and cannot jitter.
"""

import math

from ...maths.vectors import Vec3
from ..collision.query import UP
from .capsule import Capsule, Contact
from .solver import MoveResult, slide, solve_move

_FRACTIONS = (1.0, 0.5, 0.2, 0.05)  # of a move, tried in turn where the whole is refused
_FLAT = (0.0, 0.0)
_WEDGE_PROBE_RADII = 0.02


class Support:
    """What the capsule stands on after a move, which must have ended on ground or wedged."""

    __slots__ = ("base", "contact", "normal", "on_edge", "slope")

    def __init__(self, capsule: Capsule, move: MoveResult, base: float | None) -> None:
        self.contact = ground = move.ground
        self.on_edge = ground is not None and not ground.on_face
        self.base = move.position[2]  # the last walkable height, from which steps are measured
        self.slope = _FLAT  # the rise to expect for each unit of x and y
        self.normal = UP  # of the surface itself, so it is upright on the edge of a stair
        if ground is None:
            self.contact = move.walls[-1] if move.walls else None
            return
        if ground.face[2] >= capsule.min_normal_z:
            self.normal = ground.face
        if ground.nz >= capsule.min_normal_z:
            self.base, self.slope = ground.z, (-ground.nx / ground.nz, -ground.ny / ground.nz)
        elif base is not None:
            self.base = min(base, ground.z)


def support_after(capsule: Capsule, move: MoveResult, base: float | None) -> Support | None:
    return Support(capsule, move, base) if move.ground is not None or move.wedged else None


def _gains(capsule: Capsule, start: Vec3, move: MoveResult, wanted: Vec3) -> bool:
    dx, dy, _ = wanted
    length = math.hypot(dx, dy)
    gain = (move.position[0] - start[0]) * dx + (move.position[1] - start[1]) * dy
    return gain >= length * min(2 * capsule.epsilon, length / 2)


def ground_move(
    capsule: Capsule, start: Vec3, support: Support, dx: float, dy: float
) -> tuple[MoveResult | None, list[Contact]]:
    """Walks one substep at most. Returns the move, or None if it is blocked, and the walls."""
    edge = support.contact if support.on_edge else None
    move = solve_move(capsule, start, (dx, dy, 0.0), support.base, support.slope, True, edge)
    if move is not None and move.ground is not None and not move.walls:
        return move, move.walls  # as nearly always
    whole, retried = move, False
    walls: list[Contact] = []
    for fraction in _FRACTIONS:
        if retried and fraction == _FRACTIONS[1]:
            continue
        wanted = (dx * fraction, dy * fraction, 0.0)
        for may_climb in (True, False):
            if fraction == 1 and may_climb:
                move = whole
            else:
                move = solve_move(capsule, start, wanted, support.base, support.slope, may_climb)
            if move is None:
                continue
            walls, climbed = move.walls, move.climbed
            if move.ground is None:
                move = _snapped(capsule, start, move, support, wanted)
            supported = move.ground is not None or move.wedged
            if (supported or not climbed) and _gains(capsule, start, move, wanted):
                return move, walls
            if not climbed:
                # Only round an edge might a shorter move get further, and one try tells.
                squarely = math.dist(move.position, start) < 4 * capsule.epsilon
                if retried or squarely or all(wall.on_face for wall in move.walls):
                    return None, walls
                retried = True
                break
    return None, walls


def _snapped(
    capsule: Capsule, start: Vec3, move: MoveResult, support: Support, wanted: Vec3
) -> MoveResult:
    """The move followed down to ground within a step, or as it is if there is none."""
    length = math.hypot(*wanted)
    depth = max(capsule.step_height, length * capsule.max_gradient) + 2 * capsule.slop
    below = fall(capsule, move.position, depth + max(move.position[2] - start[2], 0), support.base)
    if below.ground is None and not below.wedged:
        return move
    # Sliding down something steep takes time, unless it only leads back to the start.
    slid = math.dist(below.position[:2], start[:2]) > length + 4 * capsule.slop
    if slid and (not length or _gains(capsule, start, below, wanted)):
        return move
    below.walls = move.walls + below.walls
    return below


def air_move(capsule: Capsule, start: Vec3, dx: float, dy: float) -> MoveResult:
    """Moves sideways through the air, at most `capsule.max_substep`. Steep slopes give no lift."""
    for fraction in _FRACTIONS:
        wanted = (dx * fraction, dy * fraction, 0.0)
        if move := solve_move(capsule, start, wanted, None, _FLAT):
            gains = _gains(capsule, start, move, wanted)
            return move if gains else MoveResult(start, None, move.walls)
    return MoveResult(start, None, [])


def fall(capsule: Capsule, start: Vec3, depth: float, base: float | None = None) -> MoveResult:
    """Falls, sliding off what is steep, until `depth` is used up or something holds it."""
    probe = _WEDGE_PROBE_RADII * capsule.radius
    # The fraction of a fall that is left on the steepest walkable slope; less means a wedge.
    sliding = min(0.9 * (1 - capsule.min_normal_z**2), 0.45)
    position, longest = start, capsule.max_substep
    walls: list[Contact] = []
    while depth > 0:
        length = min(depth, longest)
        move = solve_move(capsule, position, (0.0, 0.0, -length), base, None)
        if move is None or (move.climbed and move.ground is None):
            move = solve_move(capsule, position, (0.0, 0.0, -length), base, None, False)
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
            return MoveResult(position, None, walls, wedged=True)
        longest = max(length / 4, probe)
        depth = min(depth, 16 * longest)  # creeping through a gap must not take the whole tick
    return MoveResult(position, None, walls)


def push(capsule: Capsule, start: Vec3, shift: Vec3) -> MoveResult:
    """Slides any distance in any direction."""
    length = math.hypot(*shift)
    count = math.ceil(length / capsule.max_substep)
    position = start
    walls: list[Contact] = []
    for _ in range(count):
        for fraction in _FRACTIONS:
            part = fraction / count
            wanted = (shift[0] * part, shift[1] * part, shift[2] * part)
            move = slide(capsule, position, wanted, length * part + 2 * capsule.slop)
            if move is not None:
                break
        if move is None:
            break
        walls = move.walls or walls
        if sum((move.position[k] - position[k]) * shift[k] for k in range(3)) <= 0:
            break
        position = move.position
    return MoveResult(position, None, walls)


def depenetrate(capsule: Capsule, start: Vec3) -> MoveResult | None:
    """The nearest clear position, if the overlap is shallow enough to be sure of the way out."""
    return slide(capsule, start, (0.0, 0.0, 0.0), 0.95 * capsule.radius)
