"""Films the scene as it is animated. Nothing is simulated, and the only result is a new camera."""

import math
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer
from mathutils import Matrix

from ..blender import guards
from ..blender.colliders.scene_colliders import SceneColliders
from ..blender.frames import rate_of, time_scale_of
from ..blender.handles import ViewLayerHandle
from ..blender.properties import edit_count, is_set_up
from ..blender.stored_settings import as_typed, metre_in
from ..blender.timeline import Timeline
from ..blender.unkeyed import unkeyed_edits_kept
from ..blender.zones import Zones
from ..errors import Error
from ..game.cameras.director import CameraDirector
from ..game.cameras.free_flight import FreeFlightCamera
from ..game.cameras.mode import CameraSubject
from ..game.cameras.pose import CameraPose
from ..game.cameras.requests import ViewChoice
from ..game.cameras.surroundings import Figure, Surroundings
from ..game.command import Command
from ..rig.hierarchy import RigHierarchy
from ..rig.identify import is_visible
from ..settings.tuning import STANDARD_HEIGHT
from ..takes.camera import add_camera
from ..takes.camera_frames import CameraFrames
from ..takes.film_options import LENS_SETTINGS, film_options
from ..takes.inputs import MAX_MINUTES
from ..takes.properties import is_assigned, takes_of
from ..takes.recorded_frames import moment_of
from ..tick import TICK_RATE
from .camera_choices import choice_after
from .scene_cameras import aspect_of
from .subject_tracks import SubjectTracks, tuning_for

_SPEED_BUTTONS = {"sprint": 3.0, "walk": 0.3}


def pass_range(scene: Scene) -> tuple[int, int]:
    """From the playhead to the end of playback, or all of that if the playhead is outside it."""
    first, last = scene.frame_start, scene.frame_end
    if scene.use_preview_range:
        first, last = scene.frame_preview_start, scene.frame_preview_end
    first = scene.frame_current if first <= scene.frame_current < last else first
    return first, min(last, first + math.floor(MAX_MINUTES * 60 * rate_of(scene)))


def free_name() -> str:
    taken = {*bpy.data.objects.keys(), *bpy.data.cameras.keys(), *bpy.data.actions.keys()}
    names = (f"Camera Pass {number}" for number in range(1, len(taken) + 2))
    return next(each for each in names if each not in taken)


class CameraPass(Surroundings):
    """It starts when it is made. `close` gives the file back, and `bake` comes after that."""

    def __init__(
        self,
        view_layer: ViewLayer,
        subject: Object | None,
        view: Matrix | None = None,
        progress: Callable[[float], None] | None = None,
    ) -> None:
        """With no subject it aims at the 3D cursor. `view` is the viewport's camera matrix."""
        guards.require_stopped("film")
        self._layer = ViewLayerHandle(view_layer)
        scene = self._layer.scene
        self.first, self.last = pass_range(scene)
        if self.last <= self.first:
            raise Error("The scene's range is a single frame. Set a later End, then film.")
        self.name, self.ticks, self.is_running = free_name(), 0, True
        self._rate, self._frames, self._has_subject = rate_of(scene), CameraFrames(), bool(subject)
        with ExitStack() as self._cleanup:
            self._cleanup.callback(setattr, self, "is_running", False)
            self._read_scene(view_layer, subject, progress)
            self._start_camera(view)
            guards.watch(self.close)
            self._cleanup.callback(guards.unwatch, self.close)
            self._cleanup = self._cleanup.pop_all()

    def _read_scene(
        self, view_layer: Any, subject: Object | None, progress: Callable[[float], None] | None
    ) -> None:
        scene, on_close = view_layer.id_data, self._cleanup.callback
        view_layer.update()
        self._cleanup.enter_context(unkeyed_edits_kept(view_layer))
        timeline = Timeline(scene, view_layer)
        on_close(timeline.put_back)
        timeline.evaluate(self.first)
        characters = [e for e in view_layer.objects if is_set_up(e) and is_visible(e, view_layer)]
        subjects = [*([subject] if subject else []), *(e for e in characters if e != subject)]
        left_out = {part for each in subjects for part in RigHierarchy(each).objects}
        left_out.update(filter(is_assigned, view_layer.objects))
        self._tracks = SubjectTracks(timeline, subjects)
        on_close(self._tracks.close)
        height = STANDARD_HEIGHT * metre_in(scene)
        self._own_tuning = self._tracks.tunings[0] if subject else tuning_for(height)
        x, y, z = scene.cursor.location
        self._cursor = Figure((x, y, z), self._own_tuning.radius, height)
        with ExitStack() as while_starting:  # The colliders read this once, as they start.
            if not scene.tp_controller_run_timeline:
                while_starting.callback(setattr, scene, "tp_controller_run_timeline", False)
                scene.tp_controller_run_timeline = True
            size, passable = self._own_tuning.size, Zones(view_layer).passable
            self._colliders = SceneColliders(scene, view_layer, left_out, size, progress, passable)
        on_close(self._colliders.close)
        self._timeline = timeline

    def _start_camera(self, view: Matrix | None) -> None:
        self._director = CameraDirector(self._colliders.world)
        self._choice = ViewChoice(film_options(self._layer.scene).mode)
        self._read_options()
        self._place_figures()
        self._colliders.world.warm(self._figures[0].feet)
        tuning = self.tuning
        seen: CameraPose | None = None
        if view is not None:
            seen = CameraPose.of_matrix(view, tuning.radius / 2, tuning.field_of_view)
            seen = seen._replace(heading=seen.ground_heading, roll=0.0)
        self.pose = self._director.start(self._subject(seen.heading if seen else 0.0), seen)
        self._frames.add(self.pose, self._director, self._rate)

    def _read_options(self) -> None:
        options, self._edits = film_options(self._layer.scene), edit_count()
        own = {name: as_typed(getattr(options, name)) for name in LENS_SETTINGS}
        self.tuning = replace(self._own_tuning, **own)
        self._frames.world = self._colliders.world if self.tuning.camera_smoothing else None

    @property
    def frame(self) -> float:
        return self.first + self.ticks * self._rate / TICK_RATE

    @property
    def is_complete(self) -> bool:
        return self.frame + 1e-6 >= self.last

    @property
    def mode(self) -> str:
        return self._choice.mode

    @property
    def warnings(self) -> list[str]:
        return self._colliders.warnings

    def aspect(self) -> float:
        return aspect_of(self._layer.scene)

    def others(self) -> Sequence[Figure]:
        return self._figures[1:]

    def _place_figures(self) -> None:
        found = self._tracks.figures(self.frame)
        self._figures = found if self._has_subject else [self._cursor, *found]

    def _subject(self, heading: float) -> CameraSubject:
        feet, _, height = self._figures[0]
        return CameraSubject(
            self.tuning, feet, heading, height, choice=self._choice, surroundings=self
        )

    def step(self, command: Command) -> None:
        """Go on by a tick of 1/60 s."""
        earlier = self.frame
        self._colliders.advance()
        self.ticks += 1
        is_followed = self._has_subject and self.mode != "fly"
        is_cut = is_followed and self._tracks.has_jumped(earlier, self.frame)
        self._place_figures()
        self._steer(command, is_cut)
        self._frames.add(self.pose, self._director, self._rate)

    def look(self, command: Command) -> None:
        """Steer for a tick while the timeline stands, as in the countdown or a pause."""
        before = self.pose
        self._steer(command, is_cut=False)
        self._director.hold()
        if not self.ticks:
            self._frames.restart(self.pose, self._director, self._rate)
        elif any(command.move) or any(command.look) or command.zoom:
            self._director.shot += self.pose != before  # On film no time passes, so it is a cut.

    def next_mode(self) -> None:
        modes = ["orbit", "fly", "tripod", *(["group"] if self.others() else [])]
        self._choice = choice_after(self._choice, [ViewChoice(each) for each in modes])
        self.look(Command())

    def _steer(self, command: Command, is_cut: bool) -> None:
        if self._edits != edit_count():
            self._read_options()
        director, held = self._director, command.held
        director.turn(self.tuning, command.look, command.zoom)
        if isinstance(director.mode, FreeFlightCamera):
            speed = film_options(self._layer.scene).flight_speed * self.tuning.size
            speed *= math.prod(factor for name, factor in _SPEED_BUTTONS.items() if name in held)
            (right, ahead), up = command.move, ("jump" in held) - ("crouch" in held)
            director.mode.thrust = right * speed, ahead * speed, up * speed
        self.pose = director.follow(self._subject(self.pose.heading), is_cut)

    def show(self, alpha: float) -> CameraPose:
        """Evaluates the scene `alpha` of the way from the previous tick to the latest."""
        if not self._colliders.show(alpha):
            self._timeline.evaluate(self.first)
        return self._director.between(alpha)

    def close(self) -> None:
        """Further calls do nothing."""
        self._cleanup.close()

    @property
    def last_filmed(self) -> int:
        return min(math.floor(self.frame + 1e-6), self.last)

    def bake(self) -> Object | None:
        """None if not a whole frame was filmed. A failure leaves nothing behind."""
        if (count := self.last_filmed - self.first + 1) < 2:
            return None
        scene, made = self._layer.scene, list[Any]()
        moments = [min(moment_of(each, self._rate), (self.ticks, 1.0)) for each in range(count)]
        times = (self.first + np.arange(count)) * time_scale_of(scene)
        tolerance, name = takes_of(scene).tolerance, free_name()
        try:
            camera: Object = add_camera(
                self._frames, moments, self._rate, times, (), tolerance, made
            )
            for block in made:
                # The camera is the user's from here on, and its keys go when it is deleted.
                is_second = isinstance(block, bpy.types.Action) and name in bpy.data.actions
                block.name, block.use_fake_user = f"{name} Lens" if is_second else name, False
            scene.collection.objects.link(camera)
        except BaseException:
            bpy.data.batch_remove(made)
            raise
        if scene.camera is None or takes_of(scene).replace_camera:
            scene.camera = camera
        self._layer.view_layer.update()
        return camera
