"""The player, the opponents and the hazards, a tick at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from ..anim.clip import Clip
from ..maths.vectors import Start, Vec3
from ..physics.collision import World
from ..physics.navigation import Navigators
from ..settings.tuning import Tuning
from .controllers import CONTROLLERS
from .controllers.controller import ControlContext
from .controllers.directed import DirectionsController
from .crowd import NeighbourGrid
from .directions import Direction, Place, Travel
from .intent import Intent
from .looking import Interests
from .motor import Motor
from .pawn import Bystander, Pawn
from .snapshot import Event
from .spawning import spawn
from .state_machine import State
from .states.perform import Perform
from .zone import Zone

OUT_OF_WORLD_HEIGHTS = 6.0
"""A fall ends in a respawn this many character heights below the lowest geometry."""
HURT_BUTTON_FRACTION = 0.1
"""The `hurt` button takes this much of full health."""


@dataclass(frozen=True)
class CharacterSpec:
    name: str
    tuning: Tuning
    clips: Mapping[str, Clip]
    states: Sequence[type[State]]
    starts: Sequence[Start]
    places_feet: bool = False
    directions: Sequence[Direction] = ()


class _Participant:
    def __init__(
        self, spec: CharacterSpec, pawn: Pawn, player: Pawn, seed: int | str, navigators: Navigators
    ) -> None:
        pawn.places_feet = spec.places_feet
        self.motor = Motor(pawn, [Perform, *spec.states] if spec.directions else spec.states)
        self.starts, self.start_index = spec.starts, 0
        random = Random(f"{seed} {spec.name}")
        context = ControlContext(pawn, player, *spec.starts[0], random, navigators, spec.directions)
        self.controllers = [each(context) for each in CONTROLLERS]
        self.directed = next(e for e in self.controllers if isinstance(e, DirectionsController))

    def intent(self, player_input: Intent) -> Intent:
        for controller in self.controllers:
            if (intent := controller.intent(player_input)) is not None:
                return intent
        return Intent(aim_heading=self.motor.pawn.heading)

    def spawn(self) -> None:
        spawn(self.motor, *self.starts[self.start_index % len(self.starts)])


class Game:
    def __init__(
        self,
        world: World,
        specs: Sequence[CharacterSpec],
        seed: int | str = 0,
        bystanders: Sequence[Bystander] = (),
        zones: Sequence[Zone] = (),
    ) -> None:
        """The first spec is the player's."""
        self.world, self._zones = world, zones
        self.pawns = [Pawn(each.name, world, each.tuning, each.clips) for each in specs]
        self.player, *self.opponents = self.pawns
        self.navigators = Navigators(world, zones, len(specs))
        self._participants = [
            _Participant(spec, pawn, self.player, seed, self.navigators)
            for spec, pawn in zip(specs, self.pawns, strict=True)
        ]
        self.motors = [each.motor for each in self._participants]
        self._directed = [e.directed for e in self._participants if e.directed.context.directions]
        self._travels = tuple(e for spec in specs for e in spec.directions if isinstance(e, Travel))
        self.last_directed_tick = 0
        """The latest on which a direction that has an end was under way."""
        everyone: list[Pawn | Bystander] = [*self.pawns, *bystanders]
        # An open square holds too many for each to test all the others on every tick.
        self._grid = NeighbourGrid(self.pawns, everyone) if self._directed else None
        fighters = [
            motor
            for motor, spec in zip(self.motors[1:], specs[1:], strict=True)
            if not spec.directions or spec.tuning.opponent != "none"
        ]
        for index, (pawn, each) in enumerate(zip(self.pawns, self._participants, strict=True)):
            foes = self.motors[:1] if index else fighters
            pawn.neighbours = [other for other in everyone if other is not pawn]
            pawn.foes = [foe.pawn for foe in foes]
            each.motor.character._foes = [foe.character for foe in foes]
            each.spawn()
        for directed in self._directed:
            directed.prepare()

    @property
    def events(self) -> list[Event]:
        """Every character's events of the latest tick."""
        return [event for each in self.pawns for event in each.events]

    @property
    def interests(self) -> Interests:
        """What directions have the characters look at."""
        places = (each.directed.look_at for each in self._participants if self._directed)
        return {i: e.point if e.pawn is None else e.pawn for i, e in enumerate(places) if e}

    @property
    def travels(self) -> tuple[Travel, ...]:
        sent = self._participants[0].directed.sent
        return (*self._travels, sent) if sent else self._travels

    def send_player(self, destination: Vec3) -> None:
        gait = 1 if self.player.tuning.walk_by_default else 2
        self._participants[0].directed.send(Travel(Place.at(destination), gait))

    def take_reports(self) -> list[tuple[str, str]]:
        """What directions have to tell the user, as in `Schedule.reports`."""
        reports: list[tuple[str, str]] = []
        for each in self._participants:
            reports += each.directed.schedule.reports
            each.directed.schedule.reports.clear()
        return reports

    def step(self, player_input: Intent) -> None:
        self.navigators.tick()
        if self._grid is not None:
            self._grid.tick()
        if any(each.is_busy for each in self._directed):
            self.last_directed_tick = self._directed[0].schedule.tick + 1
        for each in self._participants:
            pawn = each.motor.pawn
            is_lost = self.is_out_of_world(pawn)
            intent = Intent() if is_lost and pawn is not self.player else each.intent(player_input)
            if "respawn" in intent.pressed or is_lost:
                # The dead start again where they last did; the living go on to the next place.
                each.start_index += "respawn" in intent.pressed and pawn.is_alive
                before = pawn.base.state
                each.spawn()
                pawn.emit("respawn")
                if pawn.base.state != before:
                    pawn.emit("state")
            else:
                if "hurt" in intent.pressed:
                    pawn.health.damage(HURT_BUTTON_FRACTION * pawn.health.maximum)
                each.motor.step(intent)
                if intent.event:
                    pawn.emit(intent.event)
        for zone in self._zones:
            for pawn in self.pawns:
                zone.tick(pawn)

    def stop(self) -> None:
        for motor in self.motors:
            motor.stop()

    def is_out_of_world(self, pawn: Pawn) -> bool:
        floor = self.world.lowest - OUT_OF_WORLD_HEIGHTS * pawn.tuning.height
        return pawn.mover.position[2] < floor and math.isfinite(floor)
