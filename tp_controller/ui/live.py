"""One run of Play in a window: devices in, ticks by the clock, viewport and HUD out."""

import math
import time
from functools import partial
from typing import Any

import bpy

from ..blender.handles import Handle
from ..blender.properties import edit_count, is_set_up, stored_on
from ..errors import Error
from ..game.cameras.pose import CameraPose
from ..game.cameras.requests import BY_HAND
from ..game.command import Command
from ..game.snapshot import Snapshot
from ..input.rumble import rumble_for
from ..maths.vectors import Vec3
from ..play.camera_choices import choice_after, choice_of_view, choices_in_play
from ..play.play import HostedPlay
from ..play.session import PlayOptions
from ..rig import progress
from ..rig.set_up_warnings import open_warnings
from ..settings.tuning import Tuning
from .editing import progress_cursor
from .live_recording import LiveRecording
from .live_window import LiveWindow
from .overlays import directions, hud, scene
from .sound import FootstepPlayer
from .view import Trail, WindowView
from .viewport import redraw_viewports, viewed_camera


class LivePlay(LiveWindow):
    def __init__(
        self, window: Any, area: Any, rig: bpy.types.Object, recording: LiveRecording | None = None
    ) -> None:
        """Starts playing. If that fails, everything is back as it was."""
        super().__init__(window)
        self.rig, self.recording = Handle(rig), recording
        self.needs_undo_step = progress.kept("is new", lambda: not is_set_up(rig))
        # The sidebar has long shown the warnings of Set Up.
        known = stored_on(rig).warnings.splitlines() if is_set_up(rig) else []
        self._warnings = dict.fromkeys(known, -math.inf)
        self._log_problem = ""
        self._trail, self._frame_time, self._rig_users = Trail(), 0.0, 0
        self._camera_switched_at = -math.inf
        self._text_shown: object = None
        try:
            self._start(window, area, rig)
        except BaseException:
            self.close()
            raise

    @property
    def tuning(self) -> Tuning:
        return self.play.view.player.tuning

    @property
    def view(self) -> WindowView | None:
        """None once the play has stopped."""
        if not self.play.running:
            return None
        return WindowView(
            **self._status(self.play.simulation.camera.mode.name),
            recording=self.recording.view if self.recording else None,
            is_pointing=self._can_send,
            play=self.play.view,
            trail=self._trail,
            frame_time=self._frame_time,
            seconds_in_view=time.perf_counter() - self._camera_switched_at,
        )

    def _start(self, window: Any, area: Any, rig: bpy.types.Object) -> None:
        self._borrow(window, area)  # That stops Watch, whose camera is not the user's choice.
        on_end, viewed = self._cleanup.callback, viewed_camera(area, window.scene)
        with progress_cursor() as show:
            if self.recording:
                self.play = self.recording.new_play(rig, show)
            else:
                self.play = HostedPlay(rig, 0, PlayOptions(), show)
            on_end(self.play.stop)
            self.play.start()
        self._edits = edit_count()
        self._of_set_up = {each.text for each in open_warnings(stored_on(rig))}
        self.controls.set_toggles(self.play.resumed_buttons)
        self._footsteps = FootstepPlayer(self.play.view.seed)
        on_end(self._footsteps.close)
        if self.recording:
            self.recording.start(self.play, rig, self._cleanup)
        keeps_view = self.recording and not self.recording.is_replay
        choice = choice_of_view(viewed, rig, window.view_layer) if keeps_view else None
        self.play.look(Command(pressed=[BY_HAND, *([choice.request] if choice else [])]))

        self._watch_blender()
        self._draw_with(partial(scene.draw_in_play, floor=scene.FloorGrid()), "POST_VIEW")
        self._draw_with(directions.draw_in_play, "POST_VIEW")
        self._draw_with(self._draw_text, "POST_PIXEL")
        self._show()
        self._last_advance = self._last_draw = time.perf_counter()
        self._state.live = self
        self._state.player = self._state.last_selected = self.rig
        self._state.last_recording = self.play.recording
        redraw_viewports()

    def end(self) -> None:
        if self._state.live is self:
            self.needs_undo_step |= self._edits != edit_count()
        super().end()

    def advance(self) -> None:
        if not self.can_go_on():
            return self.end()
        self._raise_problems()
        seconds = self._read_devices()
        if self.has_ended:
            return None
        speed = self._speed
        if self.is_paused:
            self._advance_paused(seconds)
        else:
            self._tick(self._clock.advance(seconds * speed), seconds)
            self._show()
        if self.recording and not self.has_ended:
            if self.recording.is_complete:
                self.end()
            else:
                self._log_problem = self.recording.after_frame(0.0 if self.is_paused else speed)
        return None

    def _next_camera(self) -> None:
        simulation, layer = self.play.simulation, self.viewport.window.view_layer
        has_others = bool(simulation.camera.subject.surroundings.others())
        choices = choices_in_play(layer, self.rig.get(), has_others)
        choice = choice_after(simulation.camera.choice(self.tuning), choices)
        self.play.look(Command(pressed=[choice.request]))
        self._camera_switched_at, self._is_scene_stale = time.perf_counter(), True

    @property
    def _can_send(self) -> bool:
        return self.is_pointing and not (self.recording and self.recording.is_replay)

    def click(self, origin: Vec3, direction: Vec3) -> None:
        """A click in the view with the cursor free. Unless it sends the player, it captures."""
        if not (self._can_send and self.play.send_along(origin, direction)):
            super().click(origin, direction)

    def can_go_on(self) -> bool:
        return self.play.running and super().can_go_on()

    def _raise_problems(self) -> None:
        self._raise_drawing_error()
        rig = self.rig.get()
        if rig is not None and rig.users == self._rig_users:
            return
        # Delete only takes an object out of the scene if something, such as a take, refers to it.
        if rig is None or rig not in self.viewport.window.scene.objects.values():
            self.needs_undo_step = True
            raise Error(f'"{self.rig.name}" was deleted during play. Undo brings it back.')
        self._rig_users = rig.users

    def _advance_paused(self, seconds: float) -> None:
        steps = self._steps_asked or int(self.controls.is_waiting("respawn"))
        self._steps_asked = 0
        if steps:
            self._tick([1.0] * steps, seconds)
            return self._show()
        camera = self.play.look(self.controls.look_only(seconds, self.tuning))
        if self._is_scene_stale or camera.hides_character != self._camera.hides_character:
            self._show(camera)
        else:
            self._look_through(camera)
        if view := self.view:
            text = hud.notices(view), hud.controls_help(view), view.pads
            if text != self._text_shown:
                self._text_shown = text
                redraw_viewports()
        return None

    def _tick(self, tick_ends: list[float], seconds: float) -> None:
        recording = self.recording
        look = partial(self.controls.look_only, seconds, self.tuning)
        if recording and recording.waits(seconds, look):
            self.controls.keep_only_toggles()
            return
        for command in self.controls.commands(tick_ends, seconds, self.tuning):
            if snapshot := (recording or self.play).step(command):
                self._after_tick(snapshot)

    def _after_tick(self, snapshot: Snapshot) -> None:
        view = self.play.view
        self._trail = self._trail.after(snapshot, view.presentation.cut)
        for event in snapshot.events:
            if self.controls.last_used == "pad" and (rumble := rumble_for(event, self.tuning)):
                self.pads.rumble(rumble.strength * self.controls.settings.rumble, rumble.seconds)
        for event in view.events:
            if event.name == "footstep":
                distance = math.dist(event.position, snapshot.position) / self.tuning.height
                for each in (view.player, *view.opponents):
                    if each.name == event.character and (rig := each.rig.get()):
                        self._footsteps.play(rig, distance)

    def _show(self, camera: CameraPose | None = None) -> None:
        self.play.show(self._clock.alpha)
        self._is_scene_stale = False
        self._look_through(camera or self.play.view.presentation.camera)
        self.viewport.redraw()
        problems = [self._log_problem] if self._log_problem else []
        self._note_warnings([*self.play.warnings, *problems], self._of_set_up)

    def _look_through(self, camera: CameraPose) -> None:
        self._show_view(camera, self.tuning.height, self.recording is not None)

    def _draw_text(self, view: WindowView) -> None:
        now = time.perf_counter()
        seconds, self._last_draw = now - self._last_draw, now
        if not self.is_paused:  # Then the time between two frames is mostly waiting.
            self._frame_time += (seconds - self._frame_time) * min(seconds / 0.5, 1.0)
        scene.label_in_play(view)
        hud.draw(view)
