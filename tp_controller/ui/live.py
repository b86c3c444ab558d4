"""One run of Play in a window: devices in, ticks by the clock, viewport and HUD out."""

import contextlib
import math
import time
from collections.abc import Callable
from typing import Any

import bpy

from .. import api
from ..blender.handles import Handle
from ..blender.properties import edit_count, is_set_up, stored_on
from ..game.cameras.pose import CameraPose
from ..game.snapshot import Snapshot
from ..input.clock import MAX_FRAME_SECONDS, FrameCap, TickClock
from ..input.controls import InputMapper
from ..input.gamepads import Gamepads
from ..input.rumble import rumble_for
from ..play.play import HostedPlay
from ..play.session import PlayOptions
from ..settings.tuning import Tuning
from . import display, hud, overlays, preferences, running
from .editing import ModeAndSelection, is_editing, no_undo_steps
from .sound import Footsteps
from .trail import Trail
from .untyped import current_context
from .viewport import Viewport


class LivePlay:
    def __init__(self, window: Any, area: Any, rig: bpy.types.Object) -> None:
        """Starts playing. If that fails, everything is back as it was."""
        self.rig = Handle(rig)
        self.has_ended = False
        self.is_captured = True
        self.is_paused = False
        self.is_slow = False
        self.needs_undo_step = not is_set_up(rig)
        self.was_clicked_outside = False
        self.frame_time = 0.0
        self.warnings: dict[str, float] = {}
        """Each with the time at which it first came."""
        if is_set_up(rig):  # The sidebar has shown these all along.
            self.warnings = dict.fromkeys(stored_on(rig).warnings.splitlines(), -math.inf)
        self.trail = Trail()
        self.controls = InputMapper(preferences.bindings(), preferences.feel())
        self._clock = TickClock()
        self._frame_cap = FrameCap()
        self._is_scene_stale = True
        self._words_shown: object = None
        self._steps_asked = 0
        self._is_data_going = False
        self._drawing_error: Exception | None = None
        self._rig_users = 0
        self._scene = window.scene.session_uid, window.view_layer.name
        self._cleanup = contextlib.ExitStack()
        self._handlers = contextlib.ExitStack()
        try:
            self._start(window, area, rig)
        except BaseException:
            self.close()
            raise

    @property
    def tuning(self) -> Tuning:
        return self.play.view.player.tuning

    def _start(self, window: Any, area: Any, rig: bpy.types.Object) -> None:
        on_end = self._cleanup.callback
        on_end(running.redraw_viewports)
        self._undo_off = self._cleanup.enter_context(contextlib.ExitStack())
        self._undo_off.enter_context(no_undo_steps())
        _stop_playback(window)
        on_end(self._restore_editing, ModeAndSelection(window.view_layer))
        self.viewport = Viewport(window, area)
        on_end(self.viewport.give_back)
        self.pads = Gamepads(preferences.current().use_gamepads)
        on_end(self.pads.close)

        manager = current_context().window_manager
        manager.progress_begin(0, 100)
        try:
            self.play = self._new_play(rig, lambda done: manager.progress_update(done * 100))
            on_end(self.play.stop)
            self.play.start()
        finally:
            manager.progress_end()
        self._edits = edit_count()
        self.footsteps = Footsteps(self.play.view.seed)
        on_end(self.footsteps.close)

        handlers = bpy.app.handlers
        self._listen(handlers.save_pre, self.end)
        self._listen(getattr(handlers, "exit_pre", []), self.end)
        for before_data_goes in (handlers.load_pre, handlers.undo_pre, handlers.redo_pre):
            self._listen(before_data_goes, self._end_for_other_data)
        self._listen(handlers.depsgraph_update_post, self._spare_undo_history)
        for after_evaluation in (handlers.depsgraph_update_post, handlers.frame_change_post):
            self._listen(after_evaluation, self._mark_scene_stale)
        self._draw_with(overlays.draw_in_play, "POST_VIEW")
        self._draw_with(overlays.label_in_play, "POST_PIXEL")
        self._draw_with(hud.draw, "POST_PIXEL")
        self._show()
        self._last_advance = self._last_draw = time.perf_counter()
        running.live, running.last_take = self, self.play.take
        running.redraw_viewports()

    def _new_play(self, rig: bpy.types.Object, progress: Callable[[float], None]) -> HostedPlay:
        return HostedPlay(rig, 0, PlayOptions(), progress)

    def end(self) -> None:
        """Put everything back. Each part is tried, even if one before it fails."""
        if running.live is self:
            running.live = None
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
        self._check()
        now = time.perf_counter()
        seconds, self._last_advance = min(now - self._last_advance, MAX_FRAME_SECONDS), now
        _stop_playback(self.viewport.window)
        self.controls.settings = preferences.feel()
        self.controls.bindings = preferences.bindings()
        self.pads.switch(preferences.current().use_gamepads)
        for reading in self.pads.poll() or [{}]:  # Pads that were switched off count as let go.
            self.controls.pad(reading)
        self.obey_requests()
        if self.has_ended:
            return None
        if self.is_paused:
            return self._advance_paused(seconds)
        pace = display.options().slow_rate if self.is_slow else 1.0
        self._tick(self._clock.advance(seconds * pace), seconds)
        return self._show()

    def obey_requests(self) -> None:
        for request in self.controls.take_requests():
            if not self.has_ended:
                self.obey(request)

    def obey(self, request: str) -> None:
        """Carry out one of the Session actions."""
        if request == "stop":
            return self.end()
        if request == "cursor":
            self.is_captured = not self.is_captured
            space = self.viewport.area.spaces.active
            if not self.is_captured and not space.show_region_ui:
                space.show_region_ui = True
        elif request == "slow_motion":
            self.is_slow = not self.is_slow
        elif request == "step" and self.is_paused:
            self._steps_asked += 1
        else:
            self.is_paused = not self.is_paused
            self._clock, self._is_scene_stale = TickClock(alpha=1.0), True
            self._last_draw = time.perf_counter()
            self.controls.forget_presses()
        return running.redraw_viewports()

    def count_frame(self) -> None:
        now = time.perf_counter()
        seconds, self._last_draw = now - self._last_draw, now
        if not self.is_paused:  # Then the time between two frames is mostly waiting.
            self.frame_time += (seconds - self.frame_time) * min(seconds / 0.5, 1.0)

    def can_go_on(self) -> bool:
        if not self.play.running or self.viewport.area is None:
            return False
        window = self.viewport.window
        is_shown = (window.scene.session_uid, window.view_layer.name) == self._scene
        return is_shown and not is_editing(window.view_layer)

    def _check(self) -> None:
        if error := self._drawing_error:
            self._drawing_error = None
            raise error
        rig = self.rig.get()
        if rig is not None and rig.users == self._rig_users:
            return
        # Delete only takes an object out of the scene if something, such as a take, refers to it.
        if rig is None or rig not in self.viewport.window.scene.objects.values():
            self.needs_undo_step = True
            raise api.Error(f'"{self.rig.name}" was deleted during play. Undo brings it back.')
        self._rig_users = rig.users

    def _advance_paused(self, seconds: float) -> None:
        steps = self._steps_asked or int(self.controls.is_waiting("respawn"))
        self._steps_asked = 0
        if steps:
            self._tick([1.0] * steps, seconds)
            return self._show()
        camera = self.play.look(self.controls.look_only(seconds, self.tuning))
        if self._is_scene_stale or camera.hides_character != self.camera.hides_character:
            self._show(camera)
        else:
            self._look_through(camera)
        words = hud.notices(self), hud.controls_help(self), self.pads.name, self.pads.names
        if words != self._words_shown:
            self._words_shown = words
            running.redraw_viewports()
        return None

    def _tick(self, tick_ends: list[float], seconds: float) -> None:
        for command in self.controls.commands(tick_ends, seconds, self.tuning):
            self._notice(self.play.step(command))

    def _notice(self, snapshot: Snapshot) -> None:
        view = self.play.view
        self.trail.add(snapshot, view.presentation.cut)
        for event in snapshot.events:
            if self.controls.last_used == "pad" and (shake := rumble_for(event, self.tuning)):
                self.pads.rumble(shake.strength * preferences.current().rumble, shake.seconds)
        for event in view.events:
            if event.name == "footstep":
                distance = math.dist(event.position, snapshot.position) / self.tuning.height
                for each in (view.player, *view.opponents):
                    if each.name == event.character and (rig := each.rig.get()):
                        self.footsteps.play(rig, distance)

    def _show(self, camera: CameraPose | None = None) -> None:
        self.shown: Snapshot = self.play.show(self._clock.alpha)
        self._is_scene_stale = False
        self._look_through(camera or self.play.view.presentation.camera)
        self.viewport.redraw()
        for warning in self.play.warnings:
            self.warnings.setdefault(warning, time.perf_counter())

    def _look_through(self, camera: CameraPose) -> None:
        self.camera = camera
        self.viewport.look_through(camera, self.tuning.height)

    def _mark_scene_stale(self) -> None:
        """An edit or a scrub while paused may have posed the characters otherwise."""
        self._is_scene_stale = True

    def _end_for_other_data(self, *_: object) -> None:
        """Undo and loading bring their own mode, and an undo step of ours would cut off redo."""
        self._is_data_going = True
        self.end()
        self.needs_undo_step = False

    def _spare_undo_history(self) -> None:
        """Entering Sculpt Mode pushes a step even with Undo Steps at 0, and drops the others."""
        if bpy.context.mode == "SCULPT":
            self._undo_off.close()

    def _restore_editing(self, editing: ModeAndSelection) -> None:
        scene_id, layer_name = self._scene
        scene = next((each for each in bpy.data.scenes if each.session_uid == scene_id), None)
        if layer := scene and scene.view_layers.get(layer_name):
            editing.restore(layer, with_mode=not self._is_data_going)

    def _listen(self, handlers: list[Any], handler: Callable[..., None]) -> None:
        # Blender walks the list by index, so taking a handler out during the walk would make it
        # skip the next one, which is somebody else's. Hence `close`.
        def guarded(*_: object) -> None:
            if not self.has_ended:
                handler()

        def remove() -> None:
            if guarded in handlers:
                handlers.remove(guarded)

        handlers.insert(0, guarded)
        self._handlers.callback(remove)

    def _draw_with(self, draw: Callable[["LivePlay"], None], stage: Any) -> None:
        def guarded() -> None:
            if self.play.running and not self._drawing_error and self.viewport.is_being_drawn():
                try:
                    draw(self)
                except Exception as error:  # Data cannot be changed while drawing.
                    self._drawing_error = error

        space = bpy.types.SpaceView3D
        handle = space.draw_handler_add(guarded, (), "WINDOW", stage)
        self._cleanup.callback(space.draw_handler_remove, handle, "WINDOW")


def _stop_playback(window: Any) -> None:
    """The game moves the timeline itself."""
    if window.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)
