"""A camera pass in a window: devices in, the timeline by the clock, viewport and HUD out."""

import time
from typing import Any

from bpy.types import Object

from ..blender.frames import rate_of
from ..input.bindings import Bindings
from ..play.camera_pass import CameraPass
from ..takes.properties import takes_of
from ..tick import TICK
from .editing import progress_cursor
from .live_window import LiveWindow
from .overlays import hud
from .timeline_sound import TimelineSound
from .view import RecordingView, WindowStatus
from .viewport import redraw_viewports


class LivePass(LiveWindow):
    def __init__(self, window: Any, area: Any, subject: Object | None) -> None:
        """Starts filming. If that fails, everything is back as it was."""
        self._own_bindings: tuple[Bindings, Bindings] | None = None
        super().__init__(window)
        self.countdown = float(takes_of(window.scene).countdown)
        self._rate, self._shown = rate_of(window.scene), 0
        try:
            self._start(window, area, subject)
        except BaseException:
            self.close()
            raise

    def _start(self, window: Any, area: Any, subject: Object | None) -> None:
        seen = area.spaces.active.region_3d.view_matrix.inverted_safe()
        self._borrow(window, area)
        with progress_cursor() as show:
            self.filming = CameraPass(window.view_layer, subject, seen, show)
        self._cleanup.callback(self.filming.close)
        self._sound = TimelineSound(window.scene, ())
        self._cleanup.callback(self._sound.close)
        self._watch_blender()
        self._draw_with(hud.draw, "POST_PIXEL")
        self._show()
        self._last_advance = time.perf_counter()
        self._state.live = self
        redraw_viewports()

    def _bindings(self) -> Bindings:
        """Crouch flies down, which must end with the press even where crouching is a toggle."""
        users = super()._bindings()
        if self._own_bindings is None or self._own_bindings[0] is not users:
            self._own_bindings = users, users.changed("crouch", "mode", "hold")
        return self._own_bindings[1]

    @property
    def view(self) -> WindowStatus | None:
        filming = self.filming
        if not filming.is_running:
            return None
        progress = self.countdown, filming.ticks * TICK, filming.frame
        recording = RecordingView("Filming", *progress, filming.name, True, filming.last)
        return WindowStatus(**self._status(filming.mode), recording=recording, is_pointing=False)

    def can_go_on(self) -> bool:
        return self.filming.is_running and super().can_go_on()

    def advance(self) -> None:
        if not self.can_go_on():
            return self.end()
        self._raise_drawing_error()
        seconds, filming = self._read_devices(), self.filming
        if self.has_ended:
            return None
        is_waiting = self.is_paused or self.countdown > 0.0
        speed = 1.0 if is_waiting else self._speed
        ticks = self._clock.advance(seconds * speed)
        for command in self.controls.commands(ticks, seconds, filming.tuning):
            if filming.is_complete:
                break
            is_stepped = self._steps_asked > 0 and not self.countdown
            self._steps_asked -= is_stepped
            (filming.look if is_waiting and not is_stepped else filming.step)(command)
        if not self.is_paused:
            self.countdown = max(self.countdown - seconds, 0.0)
        self._show(is_waiting)
        self._sound.follow(filming.frame / self._rate, 0.0 if is_waiting else speed)
        return self.end() if filming.is_complete else None

    def _next_camera(self) -> None:
        self.filming.next_mode()

    def _show(self, is_waiting: bool = True) -> None:
        filming = self.filming
        is_evaluated = is_waiting and not self._is_scene_stale and self._shown == filming.ticks
        pose = (
            filming.pose if is_evaluated else filming.show(1.0 if is_waiting else self._clock.alpha)
        )
        self._is_scene_stale, self._shown = False, filming.ticks
        self._show_view(pose, filming.tuning.height, is_framed=True)
        if not self.is_paused:
            self.viewport.redraw()
        self._note_warnings(filming.warnings)
