"""The player, the opponents and the hazards, a tick at a time."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from random import Random

from ..anim.clip import Clip
from ..maths.vectors import Start
from ..physics.collision import World
from ..physics.navigation import Navigators
from ..settings.tuning import Tuning
from .controllers import CONTROLLERS
from .controllers.controller import ControlContext
from .intent import Intent
from .motor import Motor
from .pawn import Bystander, Pawn
from .snapshot import Event
from .spawning import spawn
from .state_machine import State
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


class _Participant:
    def __init__(
        self, spec: CharacterSpec, pawn: Pawn, player: Pawn, seed: int | str, navigators: Navigators
    ) -> None:
        pawn.places_feet = spec.places_feet
        self.motor = Motor(pawn, spec.states)
        self.starts, self.start_index = spec.starts, 0
        random = Random(f"{seed} {spec.name}")
        context = ControlContext(pawn, player, *spec.starts[0], random, navigators)
        self.controllers = [each(context) for each in CONTROLLERS]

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
        everyone: list[Pawn | Bystander] = [*self.pawns, *bystanders]
        for index, (pawn, each) in enumerate(zip(self.pawns, self._participants, strict=True)):
            foes = self.motors[:1] if index else self.motors[1:]
            pawn.neighbours = [other for other in everyone if other is not pawn]
            pawn.foes = [foe.pawn for foe in foes]
            each.motor.character._foes = [foe.character for foe in foes]
            each.spawn()

    @property
    def events(self) -> list[Event]:
        """Every character's events of the latest tick."""
        return [event for each in self.pawns for event in each.events]

    def step(self, player_input: Intent) -> None:
        self.navigators.tick()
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
        for zone in self._zones:
            for pawn in self.pawns:
                zone.tick(pawn)

    def stop(self) -> None:
        for motor in self.motors:
            motor.stop()

    def is_out_of_world(self, pawn: Pawn) -> bool:
        floor = self.world.lowest - OUT_OF_WORLD_HEIGHTS * pawn.tuning.height
        return pawn.mover.position[2] < floor and math.isfinite(floor)
