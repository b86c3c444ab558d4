"""Commands in, snapshots out: the game, with the poses and the camera that observe it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

from ..anim.frame import AnimationFrame
from ..anim.pipeline import PipelineBatch, PosePipeline
from ..maths.vectors import Vec3, heading_of, lerp3, lerp_angle
from .cameras.director import CameraDirector
from .cameras.mode import CameraSubject
from .cameras.pose import CameraPose
from .cameras.surroundings import Surroundings
from .command import Command
from .game import Game
from .intent import Intent
from .locomotion import wanted_level
from .looking import Interests, choose_look_targets
from .pawn import Pawn
from .snapshot import Presentation, Snapshot, Standing


class TickInput(NamedTuple):
    command: Command
    view_heading: float | None = None
    """What the command's move is relative to. A replay gives it, and otherwise the camera does."""
    steering: Command | None = None
    """Turns the camera in place of the command's own look."""
    destination: Vec3 | None = None
    """Where a click sends the player."""


class Simulation:
    def __init__(
        self,
        game: Game,
        pipelines: Sequence[PosePipeline] = (),
        interests: Interests | None = None,
        surroundings: Surroundings | None = None,
    ) -> None:
        self._surroundings = surroundings or Surroundings()
        self.game, self.pipelines, self.interests = game, PipelineBatch(pipelines), interests or {}
        self.camera = CameraDirector(game.world)
        self.latest = self.previous = self._snapshot(None)

    def step(self, tick: TickInput) -> TickInput:
        """Returns the input with its view heading filled in, as a replay needs it."""
        command, view_heading, steering, destination = tick
        turning = steering or command
        look = turning.look if steering else self.camera.look_with_lock_on(command.look)
        respawns = "respawn" in command.pressed or self.game.is_out_of_world(self.game.player)
        heading = self.camera.turn(self.game.player.tuning, look, 0.0 if respawns else turning.zoom)
        heading = self.camera.steady(heading, command.move)
        heading = heading if view_heading is None else view_heading
        if destination is not None:
            self.game.send_player(destination)
        self.game.step(Intent.of(command, heading))
        self.previous, self.latest = self.latest, self._snapshot(self.latest._presentation.camera)
        return TickInput(command, heading, steering, destination)

    def look(self, command: Command) -> CameraPose:
        """Turn the camera and nothing else, as while paused. Its presses are requests."""
        self.camera.obey(command.pressed)
        self.camera.turn(self.game.player.tuning, command.look, command.zoom)
        pose = self.camera.follow(self._subject(self.latest._presentation.frames), is_cut=False)
        self.camera.hold()
        self.previous, self.latest = (
            replace(each, _presentation=each._presentation._replace(camera=pose))
            for each in (self.previous, self.latest)
        )
        return pose

    def between(self, alpha: float) -> Snapshot:
        """The moment `alpha` of the way from the previous tick to the latest."""
        before, after = self.previous, self.latest
        if alpha >= 1.0:
            return after
        a, b = before._presentation, after._presentation
        frames = tuple(was.towards(now, alpha) for was, now in zip(a.frames, b.frames, strict=True))
        if b.cut:
            return replace(after, _presentation=b._replace(frames=frames))
        return replace(
            after,
            position=lerp3(before.position, after.position, alpha),
            heading=lerp_angle(before.heading, after.heading, alpha),
            _presentation=b._replace(frames=frames, camera=self.camera.between(alpha)),
        )

    def _subject(self, frames: Sequence[AnimationFrame]) -> CameraSubject:
        pawn, frame = self.game.player, frames[0]
        is_moving = wanted_level(pawn) > 0.0 and not pawn.is_strafing
        lock_on = heading_of(pawn.aim) if pawn.target else None
        body = pawn.tuning, frame.feet, pawn.heading, pawn.height, is_moving, pawn.is_low
        choice = self.camera.choice(pawn.tuning)
        head = partial(self.pipelines.head_position, self.game.pawns, frames, 0)
        scene = choice, self._surroundings, head, frames
        return CameraSubject(*body, frame.look_at, lock_on, *scene)

    def _snapshot(self, view: CameraPose | None) -> Snapshot:
        player, mover = self.game.player, self.game.player.mover
        frames = [_frame_of(pawn) for pawn in self.game.pawns]
        head_of = partial(self.pipelines.head_position, self.game.pawns, frames)
        interests = {**self.interests, **self.game.interests}
        choose_look_targets(self.game.pawns, interests, head_of, view)
        self.pipelines.run(self.game.pawns, frames)
        weights: dict[str, float] = {}
        for playhead in frames[0].playheads:
            weights[playhead.role] = weights.get(playhead.role, 0.0) + playhead.weight
        return Snapshot(
            position=mover.position,
            velocity=mover.velocity,
            heading=player.heading,
            grounded=mover.grounded,
            state=player.base.state,
            weights=weights,
            events=tuple(player.events),
            health=player.health.value,
            opponents={
                each.name: Standing(each.position, each.heading, each.base.state, each.health.value)
                for each in self.game.opponents
            },
            _presentation=Presentation(
                frames=tuple(frames),
                camera=self.camera.follow(self._subject(frames), frames[0].cut),
                ground_normal=mover.ground_normal,
                contacts=mover.contacts,
                height=player.height,
                cooldown=player.cooldowns.get("dodge", 0.0),
                swing=player.swing,
                target=player.target.name if player.target else None,
            ),
        )


def _frame_of(pawn: Pawn) -> AnimationFrame:
    base, upper = pawn.base.mixer.playheads(), pawn.upper.mixer.playheads()
    return AnimationFrame(pawn.feet, pawn.model_heading, base, upper, pawn.was_teleported)
