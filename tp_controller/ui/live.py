"""One run of Play in a window: devices in, ticks by the clock, viewport and HUD out."""

import contextlib
import math
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import bpy

from ..blender.handles import Handle
from ..blender.properties import edit_count, is_set_up, stored_on
from ..errors import Error
from ..game.cameras.pose import CameraPose
from ..game.snapshot import Snapshot
from ..input.clock import MAX_FRAME_SECONDS, FrameCap, TickClock
from ..input.controls import InputMapper
from ..input.gamepads import Gamepads
from ..input.rumble import rumble_for
from ..maths.vectors import Vec3
from ..play.play import HostedPlay
from ..play.session import PlayOptions
from ..rig import progress
from ..settings.tuning import Tuning
from . import display, preferences
from .editing import ModeAndSelection, is_editing, no_undo_steps, progress_cursor
from .live_recording import LiveRecording
from .overlays import directions, hud, scene
from .sound import FootstepPlayer
from .state import ui_state
from .view import PadsView, Trail, WindowView
from .viewport import Viewport, redraw_viewports


class LivePlay:
    def __init__(
        self, window: Any, area: Any, rig: bpy.types.Object, recording: LiveRecording | None = None
    ) -> None:
        """Starts playing. If that fails, everything is back as it was."""
        self.rig, self.recording = Handle(rig), recording
        self.has_ended = self.is_paused = self.was_clicked_outside = False
        self.is_captured = True
        self.is_pointing = False
        """The user has freed the cursor, and not lost it to another window."""
        self.needs_undo_step = progress.kept("is new", lambda: not is_set_up(rig))
        self.controls = InputMapper(preferences.bindings(), preferences.input_settings())
        self._state = ui_state()
        # Each warning has the time at which it came. The sidebar has long shown those of Set Up.
        known = stored_on(rig).warnings.splitlines() if is_set_up(rig) else []
        self._warnings = dict.fromkeys(known, -math.inf)
        self._clock, self._frame_cap, self._trail = TickClock(), FrameCap(), Trail()
        self._is_slow, self._is_scene_stale = False, True
        self._frame_time = 0.0
        self._steps_asked = self._rig_users = 0
        self._text_shown: object = None
        self._drawing_error: Exception | None = None
        self._scene = window.scene.session_uid, window.view_layer.name
        self._cleanup, self._handlers = contextlib.ExitStack(), contextlib.ExitStack()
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
        pads, grab, now = self.pads, self._state.grab, time.perf_counter()
        pad = pads.name if self.controls.last_used == "pad" else ""
        return WindowView(
            play=self.play.view,
            camera=self._camera,
            trail=self._trail,
            bindings=self.controls.bindings,
            pads=PadsView(tuple(pads.names), pads.problem, pad, pads.family if pad else None),
            recording=self.recording.view if self.recording else None,
            switches=frozenset(self._state.switches),
            warnings=tuple((warning, now - since) for warning, since in self._warnings.items()),
            frame_time=self._frame_time,
            slow_rate=display.options().slow_rate if self._is_slow else None,
            is_paused=self.is_paused,
            is_captured=self.is_captured,
            is_pointing=self._can_send,
            can_pointer_leave=grab.is_held and not grab.is_confined,
        )

    def _start(self, window: Any, area: Any, rig: bpy.types.Object) -> None:
        on_end = self._cleanup.callback
        on_end(redraw_viewports)
        self._undo_off = self._cleanup.enter_context(contextlib.ExitStack())
        self._undo_off.enter_context(no_undo_steps())
        _stop_playback(window)
        self._editing = ModeAndSelection(window.view_layer)
        on_end(self._editing.restore)
        self.viewport = Viewport(window, area)
        on_end(self.viewport.restore)
        self.pads = Gamepads(preferences.current().use_gamepads)
        on_end(self.pads.close)
        with progress_cursor() as show:
            if self.recording:
                self.play = self.recording.new_play(rig, show)
            else:
                self.play = HostedPlay(rig, 0, PlayOptions(), show)
            on_end(self.play.stop)
            self.play.start()
        self._edits = edit_count()
        self._footsteps = FootstepPlayer(self.play.view.seed)
        on_end(self._footsteps.close)
        if self.recording:
            self.recording.start(self.play, rig, self._cleanup)

        handlers = bpy.app.handlers
        self._listen(self.end, handlers.save_pre, getattr(handlers, "exit_pre", []))
        self._listen(self._abandon, handlers.load_pre, handlers.undo_pre, handlers.redo_pre)
        self._listen(self._spare_undo_history, handlers.depsgraph_update_post)
        self._listen(self._mark_stale, handlers.depsgraph_update_post, handlers.frame_change_post)
        self._draw_with(partial(scene.draw_in_play, floor=scene.FloorGrid()), "POST_VIEW")
        self._draw_with(directions.draw_in_play, "POST_VIEW")
        self._draw_with(self._draw_text, "POST_PIXEL")
        self._show()
        self._last_advance = self._last_draw = time.perf_counter()
        self._state.live, self._state.player = self, self.rig
        self._state.last_recording = self.play.recording
        redraw_viewports()

    def end(self) -> None:
        """Put everything back. Each part is tried, even if one before it fails."""
        if self._state.live is self:
            self._state.live = None
            self.needs_undo_step |= self._edits != edit_count()
            self.needs_undo_step |= self.was_clicked_outside and bpy.data.is_dirty
        self.has_ended, self.is_captured = True, False
        self._cleanup.close()

    def close(self) -> None:
        """End, and stop listening too. Never call it from inside a handler."""
        with self._handlers:
            self.end()

    def is_frame_due(self) -> bool:
        return self._frame_cap.allows(time.perf_counter(), preferences.current().frame_cap)

    def advance(self) -> None:
        """Catch up with real time and show the result."""
        if not self.can_go_on():
            return self.end()
        self._raise_problems()
        now = time.perf_counter()
        seconds, self._last_advance = min(now - self._last_advance, MAX_FRAME_SECONDS), now
        _stop_playback(self.viewport.window)
        self.controls.settings = preferences.input_settings()
        self.controls.bindings = preferences.bindings()
        self.pads.switch(preferences.current().use_gamepads)
        for reading in self.pads.poll() or [{}]:  # Pads that were switched off count as let go.
            self.controls.pad(reading)
        self.obey_requests()
        if self.has_ended:
            return None
        speed = display.options().slow_rate if self._is_slow else 1.0
        if self.is_paused:
            self._advance_paused(seconds)
        else:
            self._tick(self._clock.advance(seconds * speed), seconds)
            self._show()
        if self.recording and not self.has_ended:
            if self.recording.is_complete:
                self.end()
            elif problem := self.recording.after_frame(0.0 if self.is_paused else speed):
                self._warnings.setdefault(problem, now)
        return None

    def obey_requests(self) -> None:
        for request in self.controls.take_requests():
            if not self.has_ended:
                self.obey(request)

    def obey(self, request: str) -> None:
        """Carry out one of the Session actions."""
        if request == "stop":
            return self.end()
        if request == "cursor":
            self.is_pointing, self.is_captured = self.is_captured, not self.is_captured
            space = self.viewport.area.spaces.active
            if not self.is_captured and not space.show_region_ui:
                space.show_region_ui = True
        elif request == "slow_motion":
            self._is_slow = not self._is_slow
        elif request == "step" and self.is_paused:
            self._steps_asked += 1
        else:
            self.is_paused = not self.is_paused
            self._clock, self._is_scene_stale = TickClock(alpha=1.0), True
            self._last_draw = time.perf_counter()
            self.controls.forget_presses()
        return redraw_viewports()

    @property
    def _can_send(self) -> bool:
        return self.is_pointing and not (self.recording and self.recording.is_replay)

    def click(self, origin: Vec3, direction: Vec3) -> None:
        """A click in the view with the cursor free. Unless it sends the player, it captures."""
        if not (self._can_send and self.play.send_along(origin, direction)):
            self.is_captured, self.is_pointing = True, False

    def can_go_on(self) -> bool:
        if not self.play.running or self.viewport.area is None:
            return False
        window = self.viewport.window
        is_shown = (window.scene.session_uid, window.view_layer.name) == self._scene
        return is_shown and not is_editing(window.view_layer)

    def _raise_problems(self) -> None:
        if error := self._drawing_error:
            self._drawing_error = None
            raise error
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
        if recording and recording.countdown:
            recording.countdown = max(recording.countdown - seconds, 0.0)
            self.play.look(self.controls.look_only(seconds, self.tuning))
            self.controls.forget_presses()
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
        for warning in self.play.warnings:
            self._warnings.setdefault(warning, time.perf_counter())

    def _look_through(self, camera: CameraPose) -> None:
        self._camera = camera
        self.viewport.look_through(camera, self.tuning.height)

    def _mark_stale(self) -> None:
        """An edit or a scrub while paused may have posed the characters otherwise."""
        self._is_scene_stale = True

    def _abandon(self) -> None:
        """Undo and loading bring their own mode, and an undo step of ours would cut off redo."""
        self._editing.restores_mode = False
        self.end()
        self.needs_undo_step = False

    def _spare_undo_history(self) -> None:
        """Entering Sculpt Mode pushes a step even with Undo Steps at 0, and drops the others."""
        if bpy.context.mode == "SCULPT":
            self._undo_off.close()

    def _listen(self, handler: Callable[[], None], *lists: list[Any]) -> None:
        # Blender walks a list by index, so taking a handler out during the walk would make it
        # skip the next one, which is somebody else's. So only `close` removes them.
        def guarded(*_: object) -> None:
            if not self.has_ended:
                handler()

        def remove(handlers: list[Any]) -> None:
            if guarded in handlers:
                handlers.remove(guarded)

        for handlers in lists:
            handlers.insert(0, guarded)
            self._handlers.callback(remove, handlers)

    def _draw_text(self, view: WindowView) -> None:
        now = time.perf_counter()
        seconds, self._last_draw = now - self._last_draw, now
        if not self.is_paused:  # Then the time between two frames is mostly waiting.
            self._frame_time += (seconds - self._frame_time) * min(seconds / 0.5, 1.0)
        scene.label_in_play(view)
        hud.draw(view)

    def _draw_with(self, draw: Callable[[WindowView], None], draw_type: Any) -> None:
        def guarded() -> None:
            if not self._drawing_error and self.viewport.is_being_drawn():
                try:
                    if view := self.view:
                        draw(view)
                except Exception as error:  # Data cannot be changed while drawing.
                    self._drawing_error = error

        space = bpy.types.SpaceView3D
        handle = space.draw_handler_add(guarded, (), "WINDOW", draw_type)
        self._cleanup.callback(space.draw_handler_remove, handle, "WINDOW")


def _stop_playback(window: Any) -> None:
    """The game moves the timeline itself."""
    if window.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)
