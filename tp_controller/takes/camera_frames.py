"""The camera's pose on every tick of a recording, and what smoothing it will need to know."""

from array import array
from collections.abc import Sequence
from typing import NamedTuple

from ..game.cameras.director import CameraDirector
from ..game.cameras.pose import CameraPose, SceneLens
from ..maths.arrays import Floats
from ..maths.vectors import Vec3, lerp3
from ..physics.collision import KinematicBody, Mask, World
from ..settings.tuning import Tuning
from .recorded_frames import Moment, moment_of

_WIDTH = 12
_REACH_HEIGHTS = 2.0
"""Moving colliders are noted this much further from the pivot than the camera is."""


class Shot(NamedTuple):
    """The ticks from one cut to the next."""

    first_tick: int
    mode: str


class CameraFrames:
    tuning: Tuning
    """The latest, whose focus and smoothing hold for the whole recording."""

    def __init__(self) -> None:
        self.shots: list[Shot] = []
        self.is_by_hand = False
        self.world: World | None = None
        """It is kept only if the camera is to be smoothed."""
        self._numbers = array("d")
        self._off_path_poses: dict[Moment, CameraPose] = {}
        self._scene_views: dict[int, tuple[float, SceneLens]] = {}
        self._bodies: dict[int, Sequence[tuple[KinematicBody, Floats]]] = {}
        self._shot: int | None = None
        self._next_frame = 0

    def add(self, pose: CameraPose, director: CameraDirector, rate: float) -> None:
        """The next tick's pose. `rate` is the scene's frames a second."""
        tick, subject = len(self._numbers) // _WIDTH, director.subject
        self._numbers.extend((*pose.pivot, *pose[1:7], *subject.aim_point))
        self.tuning = subject.tuning
        if director.shot != self._shot:
            self._shot = director.shot
            self.shots.append(Shot(tick, director.mode.name))
        if pose.source is not None:
            self._scene_views[tick] = pose.roll, pose.source
        if self.world is not None and self.world.bodies:
            reach = abs(pose.distance) + _REACH_HEIGHTS * subject.tuning.height
            if near := self.world.bodies_near(pose.pivot, reach, Mask.CAMERA):
                self._bodies[tick] = [(body, body.pose.matrix) for body in near]
        # Between two ticks the camera may dodge something, which only the director knows.
        while (moment := moment_of(self._next_frame, rate))[0] <= tick:
            self._next_frame += 1
            if moment[1] < 1.0 and tick != self.shots[-1].first_tick:
                shown = director.between(moment[1])
                if self.at(moment)[:5] != shown[:5]:
                    self._off_path_poses[moment] = shown

    def restart(self, pose: CameraPose, director: CameraDirector, rate: float) -> None:
        del self._numbers[:]
        self.shots, self._scene_views, self._bodies, self._shot = [], {}, {}, None
        self.add(pose, director, rate)

    def at(self, moment: Moment) -> CameraPose:
        tick, alpha = moment
        if alpha >= 1.0:
            return self._tick(tick)
        return self._off_path_poses.get(moment) or self._tick(tick - 1).towards(
            self._tick(tick), alpha
        )

    def aim_point(self, moment: Moment) -> Vec3:
        """The point of the subject that is to be in focus."""
        tick, alpha = moment
        ends = (_WIDTH * max(tick - 1, 0) + _WIDTH, _WIDTH * tick + _WIDTH)
        (a, b, c), (x, y, z) = (self._numbers[end - 3 : end] for end in ends)
        return lerp3((a, b, c), (x, y, z), alpha)

    def world_at(self, tick: int) -> World:
        """With the moving colliders that were near, as they were then. Call it only after play."""
        assert self.world is not None, "it is kept for smoothing"
        placed = self._bodies.get(tick, ())
        self.world.bodies = [body for body, _ in placed]
        for body, matrix in placed:
            body.move(matrix, teleport=True)
        return self.world

    def _tick(self, tick: int) -> CameraPose:
        start = _WIDTH * tick
        x, y, z, heading, pitch, orbit_pitch, *rest = self._numbers[start : start + 9]
        pose = CameraPose((x, y, z), heading, pitch, orbit_pitch, rest[0], rest[1], rest[2])
        if view := self._scene_views.get(tick):
            return pose._replace(roll=view[0], source=view[1])
        return pose
