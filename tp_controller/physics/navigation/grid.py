"""Places to stand, on a grid of several storeys that is probed only where a search goes."""

from __future__ import annotations

import math
from collections.abc import Iterator

from ...maths.vectors import Vec2, Vec3
from ..collision.query import DOWN, UP
from ..mover.motions import Support
from .walker import LEDGE_MARGIN_RADII, STAND_WORK, Walker
from .work import Steps

SIDES = ((1, 0), (0, 1), (-1, 0), (0, -1))
AROUND = (*SIDES, (1, 1), (-1, 1), (-1, -1), (1, -1))
_SPACING_RADII = 1.5  # a wider slot between two rays could hold the capsule
_MIN_SPACING_HEIGHTS = 0.1
_OFFSET = 0.013  # of a cell: rays on round numbers would run down the seams of a blockout
_SLAB_OFFSET = 0.37  # a cell is probed in slabs, and ground at height 0 needs only one
_MAX_SURFACES_IN_SLAB = 8
_COLUMN_WORK = 3


class Node:
    """A surface under the middle of a cell. All but `ground` and `normal` wait for `settle`."""

    __slots__ = (
        *("cell", "ground", "normal", "position", "support"),
        *("is_settled", "is_open", "is_low", "fits", "neighbours"),
    )

    def __init__(self, cell: tuple[int, int], ground: Vec3, normal: Vec3 = UP) -> None:
        self.cell, self.ground, self.normal = cell, ground, normal
        self.position = ground
        """Where the capsule stands, which is off the middle beside a wall or a ledge."""
        self.support: Support | None = None
        self.is_settled = self.fits = False
        self.is_open = False
        """The ground is even and nothing is near, so any line across the cell can be walked."""
        self.is_low = False
        self.neighbours: list[tuple[Node, float]] = []
        """Each with its distance. Whether it can be walked to is not known here."""

    def height_at(self, x: float, y: float) -> float:
        (gx, gy, gz), (a, b, c) = self.ground, self.normal
        return gz - (a * (x - gx) + b * (y - gy)) / c


class Grid:
    def __init__(self, walker: Walker) -> None:
        self.walker, agent = walker, walker.agent
        self.spacing = max(_SPACING_RADII * agent.radius, _MIN_SPACING_HEIGHTS * agent.height)
        self.max_rise = min(
            agent.step_height + self.spacing * walker.upright.max_gradient, 0.6 * agent.height
        )
        """Between neighbours."""
        self._slab = 2.0 * agent.height
        self._columns: dict[tuple[int, int, int], list[Node]] = {}
        self._work = 0
        rolled_over = agent.radius * (1 - walker.upright.min_normal_z)
        self._bump = max(agent.step_height, rolled_over, 0.1 * agent.radius) / 4

    def __len__(self) -> int:
        return len(self._columns)

    def cell_of(self, x: float, y: float) -> tuple[int, int]:
        return round(x / self.spacing - _OFFSET), round(y / self.spacing - _OFFSET)

    def middle_of(self, i: int, j: int) -> Vec2:
        return (i + _OFFSET) * self.spacing, (j + _OFFSET) * self.spacing

    def take_work(self) -> int:
        """What `node_in` has cost since this was last asked."""
        work, self._work = self._work, 0
        return work

    def node_in(self, i: int, j: int, low: float, high: float) -> Node | None:
        """The cell's highest surface between two heights."""
        slab = self._slab
        top, bottom = math.floor(high / slab + _SLAB_OFFSET), math.floor(low / slab + _SLAB_OFFSET)
        for k in range(top, bottom - 1, -1):
            column = self._columns.get((i, j, k))
            for node in self._probe(i, j, k) if column is None else column:
                if low <= node.ground[2] <= high:
                    return node
        return None

    def nodes_around(self, point: Vec3) -> Iterator[Node]:
        (i, j), z = self.cell_of(*point[:2]), point[2]
        for di, dj in ((0, 0), *AROUND):
            if node := self.node_in(i + di, j + dj, z - self.max_rise, z + self.max_rise):
                yield node

    def _probe(self, i: int, j: int, k: int) -> list[Node]:
        x, y = self.middle_of(i, j)
        top, bottom = (k + 1 - _SLAB_OFFSET) * self._slab, (k - _SLAB_OFFSET) * self._slab
        nodes = self._columns[i, j, k] = []
        while top > bottom and len(nodes) < _MAX_SURFACES_IN_SLAB:
            self._work += _COLUMN_WORK
            hit = self.walker.query.ray((x, y, top), DOWN, top - bottom)
            if hit is None:
                break
            a, b, c = hit[4][:]
            nodes.append(Node((i, j), (x, y, hit[3]), (a, b, c) if c > 0 else (-a, -b, -c)))
            # Nothing can stand on a surface that is closer below another.
            top = hit[3] - max(0.5 * self.walker.agent.crouch_height, self.walker.agent.radius)
        return nodes

    def settle(self, node: Node) -> Steps[None]:
        """Finds the node's neighbours, and whether and where the capsule fits."""
        if node.is_settled:
            return
        (i, j), ground = node.cell, node.ground
        is_walkable = node.normal[2] >= self.walker.upright.min_normal_z
        low, high = ground[2] - self.max_rise, ground[2] + self.max_rise
        uneven = []
        for di, dj in AROUND:
            other = self.node_in(i + di, j + dj, low, high)
            if other is not None:
                node.neighbours.append((other, math.dist(ground, other.ground)))
                x, y, z = other.ground
                if is_walkable and abs(node.height_at(x, y) - z) <= self._bump:
                    continue
            uneven.append((di, dj))
        node.is_settled = True
        work = 5
        if not uneven and self._has_room(node):
            node.is_open = node.fits = True
        else:
            work += self._fit(node, self._nudged(ground, uneven))
            work += 0 if node.fits else self._fit(node, ground)
        yield work + self.take_work()

    def node_at(self, ground: Vec3) -> Node:
        """A node that is not on the grid, for a start or a goal."""
        node = Node(self.cell_of(*ground[:2]), ground)
        self._fit(node, ground)
        node.neighbours = [(e, math.dist(ground, e.ground)) for e in self.nodes_around(ground)]
        node.is_settled = True
        return node

    def _fit(self, node: Node, point: Vec3) -> int:
        walker = self.walker
        for capsule in (walker.upright, walker.crouched):
            if footing := walker.stand(capsule, point):
                node.position, node.support = footing
                node.fits, node.is_low = True, capsule is not walker.upright
                break
        return STAND_WORK if node.fits and not node.is_low else 3 * STAND_WORK

    def _has_room(self, node: Node) -> bool:
        """Whether two empty balls hold the capsule above a step, anywhere in the cell."""
        agent, nearest = self.walker.agent, self.walker.query.nearest
        (x, y, z), (a, b, c) = node.ground, node.normal
        reach = agent.radius + self.spacing * math.sqrt(0.5)
        unseen = min(3 * self._bump, reach)  # how high the lower ball's surface is at that reach
        radius = (reach**2 + unseen**2) / (2 * unseen)
        lift = radius + self._bump / 2
        if nearest(x + a * lift, y + b * lift, z + c * lift, radius):
            return False
        covered, top = (2 * radius - unseen) * c, agent.height + reach * math.hypot(a, b) / c
        half = (top - covered) / 2
        return half <= 0 or not nearest(x, y, z + top - half, math.hypot(reach, half))

    def _nudged(self, ground: Vec3, uneven: list[tuple[int, int]]) -> Vec3:
        """The point moved away from ledges and walls, or to the middle between two walls."""
        walker, (x, y, z) = self.walker, ground
        away = LEDGE_MARGIN_RADII * walker.agent.radius
        for di, dj in SIDES:
            if (di, dj) in uneven and not walker.has_ground(
                ground[0] + di * away, ground[1] + dj * away, z
            ):
                x, y = x - di * away, y - dj * away
        last = 0j
        for _ in range(2):
            wall = walker.wall_near((x, y, z), 0.98 * walker.margin)
            if wall is None:
                break
            push = complex(wall.nx, wall.ny) * (walker.margin - wall.distance)
            push /= 2 if (push * last.conjugate()).real < -0.5 * abs(push * last) else 1
            x, y, last = x + push.real, y + push.imag, push
        if (x, y) == ground[:2]:
            return ground
        hit = walker.query.ray((x, y, z + self.max_rise / 2), DOWN, self.max_rise)
        return (x, y, hit[3]) if hit else ground
