"""The player's character, its camera and its starting points, a tick at a time."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from types import MappingProxyType

from .camera import Camera, CameraPose
from .character import Character
from .clip import Clip, sample
from .collision import World
from .command import TICK, Command
from .errors import Error
from .machine import State
from .snapshot import Playhead, Presentation, Snapshot
from .tuning import Tuning
from .vectors import Vec3, lerp3, lerp_angle, rotate

Start = tuple[Vec3, float]

OUT_OF_WORLD = 6.0
"""Character heights below the lowest geometry at which a fall ends in a respawn."""


class Game:
    def __init__(
        self,
        world: World,
        tuning: Tuning,
        clips: Mapping[str, Clip],
        states: Iterable[type[State]],
        starts: Sequence[Start],
    ) -> None:
        self._world = world
        self._starts = starts
        self._start_index = 0
        self.player = Character(world, tuning, clips, states)
        self.camera = Camera(world)
        self.latest = self.previous = self._spawn()

    def step(self, command: Command) -> Snapshot:
        player = self.player
        self.previous = self.latest
        if "respawn" in command.pressed:
            self._start_index = (self._start_index + 1) % len(self._starts)
            return self._respawn()
        if player.mover.position[2] < self._world.lowest - OUT_OF_WORLD * player.tuning.height:
            return self._respawn()
        self.camera.turn(player.tuning, command.look, command.zoom)
        player.step(command, self.camera.heading)
        playheads = player.mixer.playheads()
        is_moving = player.wanted_level > 0.0
        pose = self.camera.follow(
            player.tuning, player.feet, player.heading, is_moving, TICK, self._aim(playheads)
        )
        self.latest = self._snapshot(playheads, pose)
        return self.latest

    def look(self, command: Command) -> CameraPose:
        """Turn the camera and nothing else."""
        player = self.player
        self.camera.turn(player.tuning, command.look, command.zoom)
        aim = self._aim(self.latest._presentation.playheads)
        return self.camera.follow(player.tuning, player.feet, player.heading, False, TICK, aim)

    def between(self, share: float) -> Snapshot:
        """The moment `share` of the way from the previous tick to the latest."""
        before, after = self.previous, self.latest
        a, b = before._presentation, after._presentation
        if share >= 1.0 or b.cut:
            return after
        presentation = replace(
            b,
            feet=lerp3(a.feet, b.feet, share),
            playheads=playheads_between(a.playheads, b.playheads, share),
            camera=self.camera.between(a.camera, b.camera, share),
        )
        return replace(
            after,
            position=lerp3(before.position, after.position, share),
            heading=lerp_angle(before.heading, after.heading, share),
            _presentation=presentation,
        )

    def _respawn(self) -> Snapshot:
        self.latest = self._spawn("respawn")
        return self.latest

    def _spawn(self, event: str | None = None) -> Snapshot:
        player = self.player
        position, heading = self._starts[self._start_index]
        self._world.warm(position)
        if not player.place(position, heading):
            x, y, z = position
            raise Error(
                f"The character starts inside something solid, at ({x:.2f}, {y:.2f}, {z:.2f}), "
                "and cannot get out. Move it into the open, or set that object's Collision to "
                "Ignore."
            )
        player.events = []
        if event:
            player.emit(event)
        pose = self.camera.reset(player.tuning, player.feet, player.heading)
        return self._snapshot(player.mixer.playheads(), pose, cut=True)

    def _aim(self, playheads: Sequence[Playhead]) -> Vec3 | None:
        """Where the bone that the camera looks at is now, if there is one."""
        if not all(head.clip.aim for head in playheads):
            return None
        points = [(sample(h.clip.aim, h.clip.share_at(h.time)), h.weight) for h in playheads]
        x, y, z = (sum(point[axis] * weight for point, weight in points) for axis in range(3))
        x, y = rotate((x, y), self.player.heading)
        feet = self.player.feet
        return (feet[0] + x, feet[1] + y, feet[2] + z)

    def _snapshot(
        self, playheads: tuple[Playhead, ...], pose: CameraPose, cut: bool = False
    ) -> Snapshot:
        player, mover = self.player, self.player.mover
        weights: dict[str, float] = {}
        for head in playheads:
            weights[head.role] = weights.get(head.role, 0.0) + head.weight
        return Snapshot(
            position=mover.position,
            velocity=mover.velocity,
            heading=player.heading,
            grounded=mover.grounded,
            state=player.machine.state.name,
            weights=MappingProxyType(weights),
            events=tuple(player.events),
            health=100.0,
            _presentation=Presentation(
                player.feet, playheads, pose, mover.ground_normal, mover.contacts, cut
            ),
        )


def playheads_between(
    before: Sequence[Playhead], after: Sequence[Playhead], share: float
) -> tuple[Playhead, ...]:
    earlier = {(head.voice, head.role): head for head in before}
    blended = []
    for head in after:
        was = earlier.pop((head.voice, head.role), None)
        time = head.time if was is None else was.time + (head.time - was.time) * share
        weight = head.weight * share + (0.0 if was is None else was.weight * (1.0 - share))
        blended.append(head._replace(time=time, weight=weight))
    blended += [head._replace(weight=head.weight * (1.0 - share)) for head in earlier.values()]
    return tuple(head for head in blended if head.weight > 0.0)
