"""Drives a character by its directions, and the player to where a click has sent it."""

import math
from collections.abc import Iterator
from functools import partial

from ....errors import WarningText
from ....tick import TICK, TICK_RATE
from ...directions import Direction, LookAt, Place, PlayClips, Travel, Wait, Wander
from ...intent import Intent
from ...states.extra import POSE_SECONDS
from ...states.perform import Perform
from ..controller import ControlContext, Controller
from .avoidance import Avoidance
from .journey import Journey, move_for, on_ground
from .schedule import Schedule

_WANDER_PAUSE_SECONDS = (0.3, 2.5)
_AT_REST_LEVEL = 0.05


class DirectionsController(Controller):
    priority = 20

    def __init__(self, context: ControlContext) -> None:
        super().__init__(context)
        self.look_at: Place | None = None
        self.sent: Travel | None = None
        """A click's order. It comes before the list, and the player's own move cancels it."""
        self.schedule = Schedule()
        self._index = 0
        self._running: Iterator[Intent] | None = None
        self._journey: Journey | None = None
        """That of the list's present step. It remembers how far along a curve it has come."""
        self._resting = self._keep_place(math.inf)
        """After the last direction."""

    @property
    def is_busy(self) -> bool:
        """Whether a direction is under way that will come to an end."""
        steps = self.context.directions
        if self._index >= len(steps) or not self.context.pawn.is_alive:
            return False
        return not (isinstance(step := steps[self._index], Wander) and math.isinf(step.seconds))

    def prepare(self) -> None:
        """Searches the ways between the marks before play, so that in play they are soon found."""
        pawn = self.context.pawn
        navigator, here = self.context.navigators.of(pawn.tuning), pawn.position
        for step in self.context.directions:
            if isinstance(step, Travel):
                navigator.find(
                    here, on_ground(step.curve[0] if step.curve else step.place.point, pawn)
                )
                here = on_ground(step.place.point, pawn)
            elif isinstance(step, Wander) and not step.area.covers(here, pawn.tuning.height):
                navigator.find(here, there := on_ground(step.area.centre, pawn))
                here = there

    def send(self, travel: Travel) -> None:
        self.sent, self._running = travel, None

    def intent(self, player_input: Intent) -> Intent | None:
        pawn, steps = self.context.pawn, self.context.directions
        self.schedule.tick += 1
        if not steps and self.sent is None:
            return None
        is_player = pawn is self.context.player
        is_taken_over = is_player and (any(player_input.move) or "respawn" in player_input.pressed)
        if is_taken_over or not pawn.is_alive:
            self.sent = self._running = None
            return None
        if pawn.was_teleported and self.schedule.tick > 1:
            self.sent = self._running = None
        intent = self._next()
        if intent is None:
            has_other_controller = is_player or pawn.tuning.opponent != "none"
            return None if has_other_controller else next(self._resting)
        if is_player:
            held = intent.held | (player_input.held - {"strafe"})
            return intent._replace(held=held, pressed=intent.pressed | player_input.pressed)
        return intent

    def _next(self) -> Intent | None:
        steps = self.context.directions
        while self.sent is not None or self._index < len(steps):
            if self._running is None:
                self._running = self._begin(self.sent or steps[self._index])
            intent = next(self._running, None)
            if intent is None or (intent.event and self._is_travelling()):
                self._running = None
                if self.sent is None:
                    self._index, self._journey = self._index + 1, None
                self.sent = None
            if intent is not None:
                return intent
        return None

    def _is_travelling(self) -> bool:
        return isinstance(self.sent or self.context.directions[self._index], Travel)

    def _begin(self, step: Direction) -> Iterator[Intent]:
        if isinstance(step, LookAt):
            self.look_at = step.place
            return iter(())
        if isinstance(step, Wait):
            return self._keep_place(step.seconds)
        if isinstance(step, PlayClips):
            return self._play(step)
        if isinstance(step, Wander):
            return self._wander(step)
        if step is self.sent:
            return Journey(self.context, step, self.schedule).run()
        self._journey = self._journey or Journey(self.context, step, self.schedule)
        return self._journey.run()

    def _standing(self) -> Intent:
        return Intent(aim_heading=self.context.pawn.heading, gait=1)

    def _keep_place(self, seconds: float, returns: bool = True) -> Iterator[Intent]:
        """It steps aside for one who cannot get by, and then goes back."""
        pawn, schedule = self.context.pawn, self.schedule
        avoidance, end = Avoidance(self.context, math.inf), schedule.tick + seconds * TICK_RATE
        way_back: Travel | None = None
        while schedule.tick < end - 0.5 or way_back is not None:
            if (velocity := avoidance.give_way(is_idle=True)) is not None:
                if returns and way_back is None:
                    way_back = Travel(Place.at(pawn.position), face=pawn.heading)
                move = move_for(velocity, 1, pawn)
                yield self._standing()._replace(move=move, course=avoidance.course)
            elif way_back is not None:
                for intent in Journey(self.context, way_back, schedule, "return").run():
                    yield intent._replace(event="")
                way_back = None
            else:
                yield self._standing()

    def _play(self, step: PlayClips) -> Iterator[Intent]:
        pawn = self.context.pawn
        while pawn.pace.level > _AT_REST_LEVEL or pawn.base.state == Perform.name:
            yield self._standing()
        for role, seconds in step.clips:
            clip = pawn.clips.get(role)
            left = seconds or (clip and clip.duration / clip.rate) or POSE_SECONDS
            while left > TICK / 2:
                yield self._standing()._replace(clip=role)
                left -= TICK

    def _wander(self, step: Wander) -> Iterator[Intent]:
        pawn, random, schedule = self.context.pawn, self.context.random, self.schedule
        end = schedule.tick + step.seconds * TICK_RATE
        navigators, area = self.context.navigators, step.area
        while schedule.tick < end:
            inside = partial(area.covers, margin=pawn.tuning.height)
            towards = on_ground(area.random_point(random), pawn)
            search = navigators.of(pawn.tuning).random_point(random, pawn.position, inside, towards)
            while not navigators.advance(search):
                if schedule.tick >= end:
                    return
                yield self._standing()
            goal = search.result
            if goal is None:
                schedule.report(
                    WarningText(
                        f'"{pawn.name}" finds no ground to wander on in {step.label}. '
                        "Move that over ground that the character can get to, or make it larger.",
                        "No ground to wander on",
                    )
                )
                yield self._standing()._replace(event="blocked")
                return
            stroll = Journey(self.context, Travel(Place.at(goal), step.gait), schedule, "stroll")
            for intent in stroll.run():
                if schedule.tick >= end:
                    return
                yield intent._replace(event="")
            pause = min(random.uniform(*_WANDER_PAUSE_SECONDS), (end - schedule.tick) * TICK)
            yield from self._keep_place(pause, returns=False)
