"""What a play and a camera pass share: the viewport, the devices, the clock and the handlers."""

import contextlib
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable
from typing import Any, TypeVar

import bpy

from ..game.cameras.pose import CameraPose
from ..input.bindings import Bindings
from ..input.clock import MAX_FRAME_SECONDS, FrameCap, TickClock
from ..input.controls import InputMapper
from ..input.gamepads import Gamepads
from ..maths.vectors import Vec3
from ..play.scene_cameras import aspect_of
from . import display, preferences
from .editing import ModeAndSelection, is_editing, no_undo_steps
from .state import ui_state
from .view import CameraView, PadsView, WindowStatus
from .viewport import Viewport, redraw_viewports

_View = TypeVar("_View", bound=WindowStatus)


class LiveWindow(ABC):
    _camera: CameraPose
    _last_advance: float

    def __init__(self, window: Any) -> None:
        self.has_ended = self.is_paused = self.was_clicked_outside = False
        self.needs_undo_step = False
        self.is_captured = True
        self.is_pointing = False
        """The user has freed the cursor, and not lost it to another window."""
        self.controls = InputMapper(self._bindings(), preferences.input_settings())
        self._state = ui_state()
        self._warnings: dict[str, float] = {}
        """Each has the time at which it came."""
        self._clock, self._frame_cap = TickClock(), FrameCap()
        self._is_slow, self._is_scene_stale = False, True
        self._steps_asked = 0
        self._last_draw = time.perf_counter()
        self._aspect: float | None = None
        self._drawing_error: Exception | None = None
        self._scene = window.scene.session_uid, window.view_layer.name
        self._cleanup, self._handlers = contextlib.ExitStack(), contextlib.ExitStack()

    @property
    @abstractmethod
    def view(self) -> WindowStatus | None:
        """None once it has stopped."""

    @abstractmethod
    def advance(self) -> None:
        """Catch up with real time and show the result."""

    @abstractmethod
    def _next_camera(self) -> None: ...

    def _bindings(self) -> Bindings:
        return preferences.bindings()

    def _status(self, mode: str) -> dict[str, Any]:
        """The fields of a `WindowStatus`, but for `recording` and `is_pointing`."""
        pads, grab, now = self.pads, self._state.grab, time.perf_counter()
        ages = ((warning, now - since) for warning, since in self._warnings.items())
        pad = pads.name if self.controls.last_used == "pad" else ""
        return {
            "camera": self._camera,
            "camera_view": CameraView(mode, self._aspect),
            "bindings": self.controls.bindings,
            "pads": PadsView(tuple(pads.names), pads.problem, pad, pads.family if pad else None),
            "switches": frozenset(self._state.switches),
            "warnings": tuple(e for e in ages if e[0] not in self._state.dismissed),
            "slow_rate": display.options().slow_rate if self._is_slow else None,
            "is_paused": self.is_paused,
            "is_captured": self.is_captured,
            "can_pointer_leave": grab.is_held and not grab.is_confined,
        }

    def _note_warnings(self, warnings: Iterable[str], of_set_up: Container[str] = ()) -> None:
        now = time.perf_counter()
        self._warnings = {each: self._warnings.get(each, now) for each in warnings}
        self._state.play_warnings = [each for each in self._warnings if each not in of_set_up]

    def _borrow(self, window: Any, area: Any) -> None:
        """Takes the viewport and the pads, and keeps the user's mode and undo history safe."""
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

    def _watch_blender(self) -> None:
        handlers = bpy.app.handlers
        self._listen(self.end, handlers.save_pre, getattr(handlers, "exit_pre", []))
        self._listen(self._abandon, handlers.load_pre, handlers.undo_pre, handlers.redo_pre)
        self._listen(self._spare_undo_history, handlers.depsgraph_update_post)
        self._listen(self._mark_stale, handlers.depsgraph_update_post, handlers.frame_change_post)

    def end(self) -> None:
        """Put everything back. Each part is tried, even if one before it fails."""
        if self._state.live is self:
            self._state.live = None
            self.needs_undo_step |= self.was_clicked_outside and bpy.data.is_dirty
        self.has_ended, self.is_captured = True, False
        self._cleanup.close()

    def close(self) -> None:
        """End, and stop listening too. Never call it from inside a handler."""
        with self._handlers:
            self.end()

    def is_frame_due(self) -> bool:
        return self._frame_cap.allows(time.perf_counter(), preferences.current().frame_cap)

    def _read_devices(self) -> float:
        """Returns the real seconds since the last call. A request may have ended the run."""
        now = time.perf_counter()
        seconds, self._last_advance = min(now - self._last_advance, MAX_FRAME_SECONDS), now
        _stop_playback(self.viewport.window)
        self.controls.settings = preferences.input_settings()
        self.controls.bindings = self._bindings()
        self.pads.switch(preferences.current().use_gamepads)
        for reading in self.pads.poll() or [{}]:  # Pads that were switched off count as let go.
            self.controls.pad(reading)
        self.obey_requests()
        return seconds

    @property
    def _speed(self) -> float:
        return float(display.options().slow_rate) if self._is_slow else 1.0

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
        elif request == "camera":
            self._next_camera()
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

    def click(self, origin: Vec3, direction: Vec3) -> None:
        """A click in the view with the cursor free."""
        self.is_captured, self.is_pointing = True, False

    def can_go_on(self) -> bool:
        if self.viewport.area is None:
            return False
        window = self.viewport.window
        is_shown = (window.scene.session_uid, window.view_layer.name) == self._scene
        return is_shown and not is_editing(window.view_layer)

    def _raise_drawing_error(self) -> None:
        if error := self._drawing_error:
            self._drawing_error = None
            raise error

    def _show_view(self, camera: CameraPose, height: float, is_framed: bool) -> None:
        """With `is_framed`, all of the render's frame is in the viewport."""
        self._camera = camera
        self._aspect = aspect_of(self.viewport.window.scene) if is_framed else None
        self.viewport.look_through(camera, height, self._aspect)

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

    def _draw_with(self, draw: Callable[[_View], None], draw_type: Any) -> None:
        def guarded() -> None:
            if not self._drawing_error and self.viewport.is_being_drawn():
                try:
                    view: Any = self.view
                    if view:
                        draw(view)
                except Exception as error:  # Data cannot be changed while drawing.
                    self._drawing_error = error

        space = bpy.types.SpaceView3D
        handle = space.draw_handler_add(guarded, (), "WINDOW", draw_type)
        self._cleanup.callback(space.draw_handler_remove, handle, "WINDOW")


def _stop_playback(window: Any) -> None:
    """The run moves the timeline itself."""
    if window.screen.is_animation_playing:
        bpy.ops.screen.animation_cancel(restore_frame=False)
