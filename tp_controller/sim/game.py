"""The player, the opponents, the hazards and the camera, a tick at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from .appearance import Appearance, Playhead
from .brain import Brain
from .camera import Camera, CameraPose
from .character import Character
from .clip import Clip, sample
from .collision import World
from .command import TICK, Command
from .crowd import Bystander
from .damping import damp_share
from .machine import State
from .snapshot import Event, Presentation, Snapshot, Standing
from .spawning import spawn
from .states.attack import swing_of
from .tuning import Tuning
from .vectors import Vec3, heading_of, lerp3, lerp_angle, rotate, wrap_angle
from .zone import Zone

Start = tuple[Vec3, float]
Footing = Callable[[Character, Appearance], Any]
"""Given how a character looks on this tick, the corrections that put its feet on the ground."""

OUT_OF_WORLD = 6.0
"""Character heights below the lowest geometry at which a fall ends in a respawn."""
TEST_DAMAGE = 0.1
"""The share of full health that the `hurt` button takes."""
LOCK_ON_TIME = 0.8


@dataclass(frozen=True)
class Entrant:
    name: str
    tuning: Tuning
    clips: Mapping[str, Clip]
    states: Sequence[type[State]]
    starts: Sequence[Start]
    footing: Footing | None = None


class Game:
    def __init__(
        self,
        world: World,
        entrants: Sequence[Entrant],
        seed: int = 0,
        bystanders: Sequence[Bystander] = (),
    ) -> None:
        """The first entrant is the player."""
        self._world = world
        self._entrants = entrants
        self._start_index = 0
        self.zones: list[Zone] = []
        self.characters = [Character(e.name, world, e.tuning, e.clips, e.states) for e in entrants]
        self.player, *self._opponents = self.characters
        self._brains = [Brain(Random(f"{seed} {e.name}"), e.starts[0]) for e in entrants[1:]]
        self.camera = Camera(world)
        self._placed: set[Character] = set()
        everyone: list[Character | Bystander] = [*self.characters, *bystanders]
        for each in self.characters:
            each.neighbours = [other for other in everyone if other is not each]
            each.foes = self._opponents if each is self.player else [self.player]
            self._spawn(each)
        self.latest = self.previous = self._snapshot()

    @property
    def events(self) -> list[Event]:
        """Every character's events of the latest tick."""
        return [event for each in self.characters for event in each.events]

    def step(
        self, command: Command, view_heading: float | None = None, steering: Command | None = None
    ) -> Snapshot:
        """A replay gives the `view_heading` that `move` is relative to, in place of the camera's.

        `steering` turns the camera in place of the command's own look.
        """
        player = self.player
        if "respawn" in command.pressed or self._is_lost(player):
            # The dead start again where they last did; the living go on to the next place.
            self._start_index += "respawn" in command.pressed and player.is_alive
            self._respawn(player)
        else:
            if "hurt" in command.pressed:
                player.damage(TEST_DAMAGE * player.health.maximum)
            look = steering.look if steering else self.look_of(command, self.camera.heading)
            self.camera.turn(player.tuning, look, (steering or command).zoom)
            player.step(command, self.camera.heading if view_heading is None else view_heading)
        for opponent, brain in zip(self._opponents, self._brains, strict=True):
            has_lain = (
                opponent.state == "death" and opponent.state_time >= opponent.tuning.revive_time > 0
            )
            if has_lain or self._is_lost(opponent):
                self._respawn(opponent)
            else:
                opponent.step(*brain.think(opponent, player))
        for zone in self.zones:
            for each in self.characters:
                zone.tick(each)
        self.previous, self.latest = self.latest, self._snapshot()
        return self.latest

    def look(self, command: Command) -> CameraPose:
        """Turn the camera and nothing else, as while paused."""
        self.camera.turn(self.player.tuning, command.look, command.zoom)
        pose = self._follow(self.latest._presentation.player)
        self.previous, self.latest = (
            replace(each, _presentation=each._presentation._replace(camera=pose))
            for each in (self.previous, self.latest)
        )
        return pose

    def between(self, share: float) -> Snapshot:
        """The moment `share` of the way from the previous tick to the latest."""
        before, after = self.previous, self.latest
        if share >= 1.0:
            return after
        a, b = before._presentation, after._presentation
        actors = tuple(was.towards(now, share) for was, now in zip(a.actors, b.actors, strict=True))
        if b.cut:
            return replace(after, _presentation=b._replace(actors=actors))
        camera = self.camera.between(a.camera, b.camera, share)
        return replace(
            after,
            position=lerp3(before.position, after.position, share),
            heading=lerp_angle(before.heading, after.heading, share),
            _presentation=b._replace(actors=actors, camera=camera),
        )

    def finish(self) -> None:
        for each in self.characters:
            each.finish()

    def look_of(self, command: Command, view_heading: float) -> tuple[float, float]:
        """While locked on, the view swings round to keep the target ahead."""
        if self.player.target is None:
            return command.look
        gap = wrap_angle(view_heading - heading_of(self.player.aim))
        return (command.look[0] + gap * damp_share(LOCK_ON_TIME, TICK), command.look[1])

    @property
    def is_walking_freely(self) -> bool:
        """The player moves and does not strafe, which is when the view may recentre."""
        return self.player.locomotion.wanted_level > 0.0 and not self.player.is_strafing

    def _is_lost(self, character: Character) -> bool:
        floor = self._world.lowest - OUT_OF_WORLD * character.tuning.height
        return character.position[2] < floor and math.isfinite(floor)

    def _respawn(self, character: Character) -> None:
        before = character.state
        self._spawn(character)
        character.emit("respawn")
        if character.state != before:
            character.emit("state")

    def _spawn(self, character: Character) -> None:
        starts = self._entrants[self.characters.index(character)].starts
        position, heading = starts[self._start_index % len(starts)]
        self._world.warm(position)
        character.events = []
        spawn(character, position, heading)
        self._placed.add(character)

    def _follow(self, looks: Appearance) -> CameraPose:
        player, is_moving = self.player, self.is_walking_freely
        return self.camera.follow(
            player.tuning, looks.feet, looks.heading, is_moving, TICK, _aim(looks), player.height
        )

    def _appearance(self, character: Character, entrant: Entrant) -> Appearance:
        looks = Appearance(
            character.feet,
            character.heading,
            character.base.mixer.playheads(),
            character.upper.mixer.playheads(),
            cut=character in self._placed,
        )
        if entrant.footing is None:
            return looks
        return looks._replace(legs=entrant.footing(character, looks))

    def _snapshot(self) -> Snapshot:
        player, mover = self.player, self.player.mover
        actors = tuple(map(self._appearance, self.characters, self._entrants))
        self._placed.clear()
        looks = actors[0]
        if looks.cut:
            pose = self.camera.reset(player.tuning, looks.feet, looks.heading)
        else:
            pose = self._follow(looks)
        return Snapshot(
            position=mover.position,
            velocity=mover.velocity,
            heading=player.heading,
            grounded=mover.grounded,
            state=player.state,
            weights=_weights(looks.playheads),
            events=tuple(player.events),
            health=player.health.value,
            opponents={
                each.name: Standing(each.position, each.heading, each.state, each.health.value)
                for each in self._opponents
            },
            _presentation=Presentation(
                actors=actors,
                camera=pose,
                ground_normal=mover.ground_normal,
                contacts=mover.contacts,
                height=player.height,
                cooldown=player.cooldowns.get("dodge", 0.0),
                swing=swing_of(player),
                target=player.target.name if player.target else None,
            ),
        )


def _weights(playheads: Sequence[Playhead]) -> dict[str, float]:
    weights: dict[str, float] = {}
    for head in playheads:
        weights[head.role] = weights.get(head.role, 0.0) + head.weight
    return weights


def _aim(looks: Appearance) -> Vec3 | None:
    """Where the bone that the camera looks at is now, if there is one."""
    if not all(head.clip.aim for head in looks.playheads):
        return None
    points = [(sample(h.clip.aim, h.clip.share_at(h.time)), h.weight) for h in looks.playheads]
    x, y, z = (sum(point[axis] * weight for point, weight in points) for axis in range(3))
    x, y = rotate((x, y), looks.heading)
    return (looks.feet[0] + x, looks.feet[1] + y, looks.feet[2] + z)
