"""Walks routes with the real game or the bare mover, in a world made of plain triangles."""

import json
import math
from dataclasses import dataclass, replace
from itertools import pairwise
from random import Random

from support import corpus, moves, shapes
from tp_controller import api
from tp_controller.game.controllers.controller import ControlContext
from tp_controller.game.controllers.route_follower import RouteFollower
from tp_controller.game.game import Game
from tp_controller.game.zone import Zone
from tp_controller.physics.mover import Mover


def corpus_routes(name):
    return json.loads(corpus.corpus_file("levels", "routes.json").read_text("utf-8"))[name]


def capsule_spec():
    """A character with no model, as the game is given it. It is added to the open file."""
    with api.Play(moves.capsule()) as play:
        return play._live.specs[0]


@dataclass
class Trip:
    follower: RouteFollower
    positions: list
    states: set
    routes: list

    @property
    def length(self):
        return sum(math.dist(a, b) for a, b in pairwise(self.positions))


def started(spec, world, start, navigators=None, **settings):
    """A game, and a follower for its player."""
    spec = replace(spec, tuning=replace(spec.tuning, **settings), starts=[(start, 0.0)])
    game = Game(world, [spec])
    game.navigators = navigators or game.navigators
    context = ControlContext(game.player, game.player, start, 0.0, Random(0), game.navigators)
    return game, RouteFollower(context)


def travel(game, follower, goal, held=(), seconds=120):
    trip = Trip(follower, [game.player.position], set(), [])
    for _ in range(60 * seconds):
        follower.go_to(goal)
        intent = follower.steer()
        if follower.status in ("arrived", "blocked"):
            break
        if follower.route and not any(follower.route is each for each in trip.routes):
            trip.routes.append(follower.route)
        game.step(intent if follower.is_leaping else intent._replace(held={*intent.held, *held}))
        trip.positions.append(game.player.position)
        trip.states.add(game.player.base.state)
    return trip


def walks_naively(world, tuning, points, speed=2.0):
    """Whether the mover gets to each point in turn, by steering straight at it."""
    mover = Mover(world, points[0])
    mover.place(tuning, points[0])
    for point in points[1:]:
        for _ in range(int(60 * (3 + 2 * math.dist(mover.position, point) / speed))):
            dx, dy = point[0] - mover.position[0], point[1] - mover.position[1]
            if (left := math.hypot(dx, dy)) < 0.1 * tuning.size and mover.grounded:
                break
            scale = min(speed / left, 60) if left else 0.0
            mover.move(tuning, (dx * scale, dy * scale), 1 / 60)
        # So near to the point, the capsule may still be on the step before it.
        is_level = abs(mover.position[2] - point[2]) <= tuning.step_height
        if not is_level or math.dist(mover.position[:2], point[:2]) > 0.1 * tuning.size:
            return False
    return True


def doorway(width, top=3.0, thickness=0.2, at=0.0):
    """A floor, cut in two at x = 0 by a wall with one opening."""
    x0, x1, y0, y1 = -thickness / 2, thickness / 2, at - width / 2, at + width / 2
    return shapes.join(
        shapes.floor(5),
        shapes.box((x0, -6, 0), (x1, y0, 4)),
        shapes.box((x0, y1, 0), (x1, 6, 4)),
        shapes.box((x0, y0, top), (x1, y1, 4)),
    )


def two_platforms(gap, rise=0.0):
    """The first ends at x = 0 and is at height 0."""
    return shapes.join(
        shapes.box((-6, -3, -9), (0, 3, 0)), shapes.box((gap, -3, -9), (gap + 6, 3, rise))
    )


def spiral(steps=30):
    """Floating treads round a post, from (1, 0) anticlockwise. Returns it and its top tread."""
    parts = [shapes.floor(4), shapes.box((-0.2, -0.2, 0), (0.2, 0.2, 9))]
    for index in range(steps):
        tread = shapes.box((0.1, -0.3, -0.1), (1.5, 0.3, 0))
        place = shapes.matrix((0, 0, 0.18 * (index + 1)), (0, 0, 0.35 * index))
        parts.append(shapes.moved(tread, place))
    angle = 0.35 * (steps - 1)
    return shapes.join(*parts), (math.cos(angle), math.sin(angle), 0.18 * steps)


def box_zone(centre, halves):
    return Zone(10.0, centre, tuple(zip(((1, 0, 0), (0, 1, 0), (0, 0, 1)), halves, strict=True)))
