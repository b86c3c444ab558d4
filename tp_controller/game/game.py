"""The player, the opponents, the hazards and the camera, a tick at a time."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from random import Random
from typing import Any

from ..anim.clip import Clip, sample
from ..anim.frame import AnimationFrame, Playhead
from ..maths.springs import damp_alpha
from ..maths.vectors import Vec3, heading_of, lerp3, lerp_angle, rotate, wrap_angle
from ..physics.collision import World
from ..settings.tuning import Tuning
from ..tick import TICK
from .cameras import Camera, CameraPose
from .character import Character
from .command import Command
from .controllers.opponent import OpponentController
from .crowd import Bystander
from .snapshot import Event, Presentation, Snapshot, Standing
from .spawning import spawn
from .state_machine import State
from .states.attack import swing_of
from .zone import Zone

Start = tuple[Vec3, float]
Footing = Callable[[Character, AnimationFrame], Any]
"""Given how a character looks on this tick, the corrections that put its feet on the ground."""

OUT_OF_WORLD = 6.0
"""Character heights below the lowest geometry at which a fall ends in a respawn."""
TEST_DAMAGE = 0.1
"""The share of full health that the `hurt` button takes."""
LOCK_ON_TIME = 0.8


@dataclass(frozen=True)
class CharacterSpec:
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
        specs: Sequence[CharacterSpec],
        seed: int = 0,
        bystanders: Sequence[Bystander] = (),
    ) -> None:
        """The first entrant is the player."""
        self._world = world
        self._specs = specs
        self._start_index = 0
        self.zones: list[Zone] = []
        self.characters = [Character(e.name, world, e.tuning, e.clips, e.states) for e in specs]
        self.player, *self._opponents = self.characters
        self._brains = [
            OpponentController(Random(f"{seed} {e.name}"), e.starts[0]) for e in specs[1:]
        ]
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
        return (command.look[0] + gap * damp_alpha(LOCK_ON_TIME, TICK), command.look[1])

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
        starts = self._specs[self.characters.index(character)].starts
        position, heading = starts[self._start_index % len(starts)]
        self._world.warm(position)
        character.events = []
        spawn(character, position, heading)
        self._placed.add(character)

    def _follow(self, anim_frame: AnimationFrame) -> CameraPose:
        player, is_moving = self.player, self.is_walking_freely
        return self.camera.follow(
            player.tuning,
            anim_frame.feet,
            anim_frame.heading,
            is_moving,
            TICK,
            _aim(anim_frame),
            player.height,
        )

    def _appearance(self, character: Character, spec: CharacterSpec) -> AnimationFrame:
        anim_frame = AnimationFrame(
            character.feet,
            character.heading,
            character.base.mixer.playheads(),
            character.upper.mixer.playheads(),
            cut=character in self._placed,
        )
        if spec.footing is None:
            return anim_frame
        return anim_frame._replace(legs=spec.footing(character, anim_frame))

    def _snapshot(self) -> Snapshot:
        player, mover = self.player, self.player.mover
        actors = tuple(map(self._appearance, self.characters, self._specs))
        self._placed.clear()
        anim_frame = actors[0]
        if anim_frame.cut:
            pose = self.camera.reset(player.tuning, anim_frame.feet, anim_frame.heading)
        else:
            pose = self._follow(anim_frame)
        return Snapshot(
            position=mover.position,
            velocity=mover.velocity,
            heading=player.heading,
            grounded=mover.grounded,
            state=player.state,
            weights=_weights(anim_frame.playheads),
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


def _aim(anim_frame: AnimationFrame) -> Vec3 | None:
    """Where the bone that the camera looks at is now, if there is one."""
    if not all(head.clip.aim for head in anim_frame.playheads):
        return None
    points = [(sample(h.clip.aim, h.clip.share_at(h.time)), h.weight) for h in anim_frame.playheads]
    x, y, z = (sum(point[axis] * weight for point, weight in points) for axis in range(3))
    x, y = rotate((x, y), anim_frame.heading)
    return (anim_frame.feet[0] + x, anim_frame.feet[1] + y, anim_frame.feet[2] + z)
