"""Drops and jumps from a node, each tried with the capsule."""

import math

from ...maths.vectors import Vec3, direction_of, flat
from .grid import SIDES, Grid, Node
from .links import Link, Links
from .walker import STAND_WORK, SUBSTEP_WORK
from .work import Steps

MAX_DROP_HEIGHTS = 2.5
DROP_SPEED = 2.0
"""A character 1.8 m tall walks off a ledge at this speed or less."""
LEAP_COST_HEIGHTS = 1.5
"""Walking is preferred, unless it is longer by this much. A jump costs twice that."""
_USABLE_APEX_FRACTION = 0.9
MAX_JUMP_CELLS = 16
_RUN_UP_SECONDS = 0.55  # at the take-off speed; enough for the natural style to reach it


class Leaps:
    def __init__(self, grid: Grid, links: Links) -> None:
        self._grid, self._links, self._walker = grid, links, grid.walker
        self._agent = grid.walker.agent
        self._landings: dict[Node, list[tuple[Node, bool]]] = {}
        self._known: dict[tuple[Node, Node, bool], Link | None] = {}

    def landings(self, node: Node) -> Steps[list[tuple[Node, bool]]]:
        """Nodes beyond what stops a walk, each with whether it takes a jump. Only rays are used."""
        if node not in self._landings:
            found = []
            for di, dj in () if node.is_low else SIDES:
                cell = (node.cell[0] + di, node.cell[1] + dj)
                ahead = next((each for each, _ in node.neighbours if each.cell == cell), None)
                link = ahead and (yield from self._links.between(node, ahead))
                # Beside a wall the next node is pushed back, and is no way forward.
                gain = self._along(node, link.end, di, dj) if link else 0.0
                if gain < self._grid.spacing / 2:
                    found += self._landings_towards(node, di, dj)
                    yield 6 + self._grid.take_work()
            self._landings[node] = found
        return self._landings[node]

    def _along(self, start: Node, end: Node, di: int, dj: int) -> float:
        a, b = start.position, end.position
        return (b[0] - a[0]) * di + (b[1] - a[1]) * dj

    def _landings_towards(self, node: Node, di: int, dj: int) -> list[tuple[Node, bool]]:
        grid, agent = self._grid, self._agent
        (i, j), (x, y, z) = node.cell, node.position
        highest = z + _USABLE_APEX_FRACTION * agent.apex
        lowest = z - MAX_DROP_HEIGHTS * agent.height
        longest = agent.take_off_speed * agent.flight_time(-agent.height)
        longest = max(longest, 3 * grid.spacing)
        wall = self._walker.query.ray((x, y, highest + agent.radius), (di, dj, 0.0), longest)
        count = int(((wall[0] - agent.radius) if wall else longest) / grid.spacing)
        found: list[tuple[Node, bool]] = []
        floor = last = None
        for k in range(1, min(count, MAX_JUMP_CELLS) + 1):
            other = grid.node_in(i + di * k, j + dj * k, lowest, highest)
            if other is None or other.normal[2] < self._walker.upright.min_normal_z:
                last = None
                continue
            level = other.ground[2]
            # The second cell of a surface is aimed at, so that a short jump still lands.
            if last is not None and abs(level - last) < grid.max_rise / 2:
                if floor is None and k <= 4 and level < z - agent.step_height:
                    found.append((other, False))
                    floor = level
                elif floor is None or level > floor + grid.max_rise:
                    return [*found, (other, True)] if level > z - agent.height else found
            last = level
        return found

    def to(self, start: Node, end: Node, is_jump: bool) -> Steps[Link | None]:
        """A drop ends where the capsule lands, which may be beyond `end`."""
        key = (start, end, is_jump)
        if key not in self._known:
            yield from self._grid.settle(end)
            link = None
            if end.fits and not end.is_low:
                link = yield from (self._jump if is_jump else self._drop)(start, end)
            self._known[key] = link
        return self._known[key]

    def _drop(self, start: Node, end: Node) -> Steps[Link | None]:
        walker, agent, way = self._walker, self._agent, _direction(start, end)
        yield STAND_WORK
        footing = walker.stand(walker.upright, start.position)
        step = way * walker.upright.max_substep
        for _ in range(math.ceil(3 * self._grid.spacing / walker.upright.max_substep)):
            if footing is None:
                return None
            position, support, touched = walker.step(walker.upright, footing, step.real, step.imag)
            yield 3 * SUBSTEP_WORK
            if support is None:
                break
            footing = None if touched else (position, support)
        else:
            return None
        speed, lowest = way * DROP_SPEED * agent.size, end.position[2] - agent.height / 2
        path = yield from walker.fly(position, speed.real, speed.imag, 0.0, lowest)
        if path is None or (landing := (yield from self._landed(path[-1], end))) is None:
            return None
        # A faster and a slower walk must both get to the same place.
        if not (yield from self._links.shortcut(end, landing, "walk")):
            return None
        for other, _ in sorted(landing.neighbours, key=lambda each: each[1])[:2]:
            link = yield from self._links.between(landing, other)
            if link is not None and link.move == "walk":
                return Link(other, "drop", LEAP_COST_HEIGHTS * agent.height, tuple(path))
        return None

    def _jump(self, start: Node, end: Node) -> Steps[Link | None]:
        """The take-off is moved back until the rise clears the obstacle."""
        agent, walker, way = self._agent, self._walker, _direction(start, end)
        for back in (0.0, 1.0, 2.0):
            take_off = yield from self._behind(start, way * back * self._grid.spacing)
            if take_off is None:
                return None
            speed = agent.speed_to_jump(take_off.position, end.position)
            if speed > agent.take_off_speed:
                return None
            path: list[Vec3] | None = None
            # It must also hold for a take-off that is a little too slow or too fast.
            for error in (1.1, 0.9):
                velocity, lowest = way * speed * error, end.position[2] - agent.height / 4
                path = yield from walker.fly(
                    take_off.position, velocity.real, velocity.imag, agent.jump_speed, lowest
                )
                if path is None or not (yield from self._landed(path[-1], end)):
                    break
            else:
                length = max(_RUN_UP_SECONDS * speed, 2 * agent.radius)
                run_up = yield from self._behind(take_off, way * length)
                if run_up is None or path is None:
                    return None
                back_off = yield from self._links.shortcut(start, run_up, "walk")
                if not (back_off and (yield from self._links.confirm(start, run_up, "walk"))):
                    return None
                penalty = 2 * LEAP_COST_HEIGHTS * agent.height
                return Link(end, "jump", penalty, (run_up.position, *path), (run_up, take_off))
        return None

    def _landed(self, point: Vec3, end: Node) -> Steps[Node | None]:
        """A node where the capsule came down, if it can walk straight on to `end`."""
        landing = self._grid.node_at(point)
        yield 2 * STAND_WORK + self._grid.take_work()
        is_good = landing.fits and (yield from self._links.shortcut(landing, end, "walk"))
        return landing if is_good else None

    def _behind(self, node: Node, offset: complex) -> Steps[Node | None]:
        """A node that far back, with a straight walk from it to `node`."""
        if not offset:
            return node
        x, y, z = node.position
        x, y, reach = x - offset.real, y - offset.imag, self._grid.max_rise
        hit = self._walker.query.ray((x, y, z + reach), (0.0, 0.0, -1.0), 2 * reach)
        if hit is None:
            return None
        behind = self._grid.node_at((x, y, hit[3]))
        yield 2 * STAND_WORK + self._grid.take_work()
        if not behind.fits or behind.is_low:
            return None
        return behind if (yield from self._links.shortcut(behind, node, "walk")) else None


def _direction(start: Node, end: Node) -> complex:
    return direction_of(flat(end.position) - flat(start.position))
