"""An opponent's source of Commands."""

import math
from random import Random

from ...maths.vectors import Vec2, Vec3, heading_of
from ...tick import TICK
from .. import crowd
from ..character import Character
from ..command import Command
from ..states.attack import strike_of, swing_of

_WAIT = Command()
_FACE = Command(held={"strafe"})
_ATTACK = Command(held={"strafe"}, pressed={"attack"})
_WALK = Command(move=(0, 1), held={"walk"})
_RUN = Command(move=(0, 1))

LEDGE = 1.0
"""Of its height: an opponent does not walk off a deeper drop than this."""
PURSUIT = 1.5
"""Of its sight range: how far away the player must get to be forgotten."""
PATIENCE = 1.0
"""Seconds that it pushes against something on its way home, before it stays where it is."""


class OpponentController:
    def __init__(self, random: Random, home: tuple[Vec3, float]) -> None:
        self._random = random
        self._home = home
        self._is_alert = False
        self._patience = 0.0
        self._pause = 0.0
        self._combo_time = 0.0
        self._is_closing = False

    def think(self, me: Character, player: Character) -> tuple[Command, float]:
        """A command, and the heading that its move is relative to."""
        tuning = me.tuning
        offset = crowd.offset_to(me, player)
        distance = math.dist(me.position, player.position)
        if tuning.opponent not in ("follow", "chase") or not me.is_alive:
            self._is_alert, self._patience = False, 0.0
            return _WAIT, me.heading
        is_near = distance <= tuning.sight_range * (PURSUIT if self._is_alert else 1.0)
        self._is_alert = player.is_alive and is_near and (self._is_alert or crowd.sees(me, player))
        if not self._is_alert:
            self._is_closing = False
            return self._go_home(me) if tuning.opponent == "chase" else (_WAIT, me.heading)
        self._patience = PATIENCE
        heading = heading_of(offset)
        touching = tuning.radius + player.tuning.radius
        fights = tuning.opponent == "chase"
        reach = strike_of(me, "attack").reach + player.tuning.radius
        near = max(0.8 * reach, 1.1 * touching) if fights else touching + tuning.height * 0.7
        self._pause -= TICK if swing_of(me) is None else 0.0
        self._combo_time -= TICK
        # Setting off takes a wider gap than stopping, or it would stutter at the edge.
        self._is_closing = distance > near * (1.0 if self._is_closing else 1.2)
        if self._is_closing and me.state != "attack":
            if not _has_ground_ahead(me, offset):
                return _FACE, heading
            return (_RUN if distance > near + tuning.height else _WALK), heading
        if fights and self._pause <= 0.0:
            self._combo_time = self._random.uniform(0.0, 1.0)
            self._pause = tuning.attack_pause * self._random.uniform(0.7, 1.3)
            return _ATTACK, heading
        return (_ATTACK if self._combo_time > 0.0 else _FACE), heading

    def _go_home(self, me: Character) -> tuple[Command, float]:
        if self._patience <= 0.0:
            return _WAIT, me.heading
        (x, y, _), heading = self._home
        offset = (x - me.position[0], y - me.position[1])
        if math.hypot(*offset) < me.tuning.radius or not _has_ground_ahead(me, offset):
            self._patience -= TICK
            return _FACE, heading
        if math.hypot(*me.mover.own_velocity) < 0.5 * me.tuning.walk_speed:
            self._patience -= TICK
        return _WALK, heading_of(offset)


def _has_ground_ahead(me: Character, offset: Vec2) -> bool:
    x, y, z = me.position
    scale = me.tuning.height * 0.5 / max(math.hypot(*offset), 1e-9)
    ground = me.world.ground_below(
        (x + offset[0] * scale, y + offset[1] * scale, z + me.height * 0.6)
    )
    return not me.grounded or (ground is not None and z - ground < LEDGE * me.tuning.height)
