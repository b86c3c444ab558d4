"""Drives an opponent: it stands, follows or fights, as its `opponent` setting says."""

import math

from ...maths.vectors import heading_of
from ...tick import TICK
from .. import crowd
from ..command import Command
from ..intent import Intent
from ..pawn import Pawn
from ..states.attack import strike_of
from ..tags import ATTACKING, DEAD
from .controller import ControlContext, Controller
from .detour import Detour, Way

_WAIT = Command()
_FACE = Command(held={"strafe"})
_ATTACK = Command(held={"strafe"}, pressed={"attack"})
_WALK = Command(move=(0, 1), held={"walk"})
_RUN = Command(move=(0, 1))
_REVIVE = Command(pressed={"respawn"})
PURSUIT_SIGHT_RANGES = 1.5
"""The player must get this far away to be forgotten."""
PATIENCE_SECONDS = 1.0
"""It pushes against something on its way home for this long, and then stays where it is."""


class OpponentController(Controller):
    priority = 0

    def __init__(self, context: ControlContext) -> None:
        super().__init__(context)
        self._is_alert = self._is_closing = False
        self._patience = self._pause = self._combo_time = 0.0
        self._detour = Detour(context)

    def intent(self, player_input: Intent) -> Intent:
        intent = Intent.of(*self._decide(self.context.pawn, self.context.player))
        self._detour.end_tick()
        return intent._replace(watches_player=True) if self._is_alert else intent

    def _decide(self, me: Pawn, player: Pawn) -> tuple[Command, float]:
        """A command, and the heading that its move is relative to."""
        tuning, random = me.tuning, self.context.random
        if me.has_tag(DEAD) and me.base.state_time >= tuning.revive_time > 0:
            return _REVIVE, me.heading
        if tuning.opponent not in ("follow", "chase") or not me.is_alive:
            self._is_alert, self._patience = False, 0.0
            return _WAIT, me.heading
        offset, distance = me.offset_to(player), math.dist(me.position, player.position)
        is_near = distance <= tuning.sight_range * (PURSUIT_SIGHT_RANGES if self._is_alert else 1.0)
        self._is_alert = player.is_alive and is_near and (self._is_alert or crowd.sees(me, player))
        fights = tuning.opponent == "chase"
        if not self._is_alert:
            self._is_closing = False
            return self._go_home(me) if fights else (_WAIT, me.heading)

        self._patience, heading = PATIENCE_SECONDS, heading_of(offset)
        touching = tuning.radius + player.tuning.radius
        reach = strike_of(me, "attack").reach + player.tuning.radius
        near = max(0.8 * reach, 1.1 * touching) if fights else touching + tuning.height * 0.7
        self._pause -= TICK if me.swing is None else 0.0
        self._combo_time -= TICK
        # Setting off takes a wider gap than stopping, or it would stutter at the edge.
        self._is_closing = distance > near * (1.0 if self._is_closing else 1.2)
        # Near is not near enough with a wall in between.
        self._is_closing = self._is_closing or not crowd.sees(me, player)
        if self._is_closing and not me.has_tag(ATTACKING):
            if (way := self._detour.towards(player.position)) is None:
                return _FACE, heading
            return _along(way, way.distance > near + tuning.height)
        if fights and self._pause <= 0.0:
            self._combo_time = random.uniform(0.0, 1.0)
            self._pause = tuning.attack_pause * random.uniform(0.7, 1.3)
            return _ATTACK, heading
        return (_ATTACK if self._combo_time > 0.0 else _FACE), heading

    def _go_home(self, me: Pawn) -> tuple[Command, float]:
        if self._patience <= 0.0:
            return _WAIT, me.heading
        home = self.context.start
        is_home = math.dist(home[:2], me.position[:2]) < me.tuning.radius
        if is_home or (way := self._detour.towards(home)) is None:
            self._patience -= TICK * (not self._detour.is_searching)
            return _FACE, self.context.start_heading
        is_slow = math.hypot(*me.mover.own_velocity) < 0.5 * me.tuning.walk_speed
        if is_slow and not (way.is_routed or self._detour.is_searching):
            self._patience -= TICK
        return _along(way, False)


def _along(way: Way, runs: bool) -> tuple[Command, float]:
    command = _RUN if runs else _WALK
    if way.held:
        command = Command(move=command.move, held={*command.held, *way.held})
    return command, way.heading
