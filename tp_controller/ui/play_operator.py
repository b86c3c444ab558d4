"""The modal operator behind Play: hands Blender's events to the running game."""

import traceback
from typing import TYPE_CHECKING, Any

import bpy

from . import preferences, running
from .cursor import Grab
from .events import PopupWatch, native_pixel_size, without_emulation
from .last_session import LastSession
from .reporting import describe
from .untyped import props

if TYPE_CHECKING:
    from .live import LivePlay

_PIXELS_A_NOTCH = 40.0
_MOVES = ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE")


class Playing:
    """A mix-in for operators that run the game."""

    bl_options: Any = {"UNDO"}  # noqa: RUF012

    _live: Any
    _last_session: LastSession
    _popups: PopupWatch
    _timer_rate: int

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        from ..rig.identify import why_not_playable

        reason = "Already playing" if running.live else why_not_playable(context.active_object)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def _player(self, context: Any) -> bpy.types.Object:
        from ..rig.identify import find_character

        return find_character(context.active_object)

    def _new_live(self, context: Any, area: Any) -> "LivePlay":
        from .live import LivePlay

        return LivePlay(context.window, area, self._player(context))

    def _finish(self, live: "LivePlay") -> set[Any]:
        # Finishing pushes an undo step and marks the file as changed; cancelling does neither.
        return {"FINISHED" if live.needs_undo_step else "CANCELLED"}

    def execute(self: Any, context: Any) -> set[Any]:
        from .viewport import choose_area

        self._failure, self._last_session, self._popups = "", LastSession(), PopupWatch()
        try:
            area = choose_area(context)
            running.end_preview()
            self._live = self._new_live(context, area)
        except Exception as error:
            self.report({"ERROR"}, describe(error))
            return {"CANCELLED"}
        running.last_player = self._live.rig
        self._follow_frame_cap(context)
        context.window_manager.modal_handler_add(self)
        self._follow_capture(context)
        return {"RUNNING_MODAL"}

    def modal(self: Any, context: Any, event: Any) -> set[Any]:
        live, is_ours = self._live, False
        try:
            if not live.has_ended:
                self._follow_frame_cap(context)
                _give_way(live, event, self._popups)
                is_ours = _handle(live, event)
            self._follow_capture(context)
        except Exception as error:
            self._fail(error)
        if not live.has_ended or Grab.is_held:
            return {"RUNNING_MODAL" if is_ours else "PASS_THROUGH"}
        self._live = None  # Blender keeps finished operators, and with them the whole game.
        running.release(live)
        if self._failure:
            self.report({"ERROR"}, self._failure)
        return self._finish(live)

    def cancel(self, context: Any) -> None:
        live, Grab.is_wanted = self._live, False
        # Loading has ended the run by now, and a window that is being closed is no longer listed.
        is_quitting = not live.has_ended and live.viewport.window is not None
        running.release(live)
        if is_quitting:
            self._last_session.write_again()

    def _fail(self, error: Exception) -> None:
        self._failure = describe(error)
        Grab.is_wanted = False
        try:
            self._live.end()
        except Exception:
            traceback.print_exc()

    def _follow_frame_cap(self, context: Any) -> None:
        """Drawing may not set the pace: with Vulkan it does not wait for the screen."""
        manager, cap = context.window_manager, preferences.current().frame_cap
        if timer := running.timers.get(self._live):
            if cap == self._timer_rate:
                return
            manager.event_timer_remove(timer)
        self._timer_rate = cap
        running.timers[self._live] = manager.event_timer_add(1 / cap, window=context.window)

    def _follow_capture(self, context: Any) -> None:
        live = self._live
        if not live.is_captured:
            Grab.is_wanted = False
            Grab.put_back(context.window)
        elif (
            not Grab.is_held and len(running.timers) == 1
        ):  # An operator that finishes drops any grab.
            Grab.take(context.window, live.viewport.area)


class TP_CONTROLLER_OT_play(Playing, bpy.types.Operator):
    """Walk the selected character through the scene. Esc stops and puts everything back"""

    bl_idname = "tp_controller.play"
    bl_label = "Play"


class TP_CONTROLLER_OT_play_again(Playing, bpy.types.Operator):
    """Play the character that was played last, whatever is selected now"""

    bl_idname = "tp_controller.play_again"
    bl_label = "Play Again"
    bl_options: Any = {"UNDO", "INTERNAL"}  # noqa: RUF012

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        return not running.live and running.last_player_in(context) is not None

    def _player(self, context: Any) -> Any:
        return running.last_player_in(context)


def _give_way(live: "LivePlay", event: Any, popups: PopupWatch) -> None:
    """To a popup or another window, which will get the releases of the keys that are down."""
    if popups.is_open(event) or event.type == "WINDOW_DEACTIVATE":
        live.controls.release_keys()
        live.is_captured, Grab.came_from = False, None
        live.was_clicked_outside = True  # Clicks there never come here.
    elif popups.was_closed(event):
        live.controls.release_keys()


def _handle(live: "LivePlay", event: Any) -> bool:
    """Returns whether the event is used up, so that Blender must not act on it."""
    kind, controls = event.type, live.controls
    if kind.startswith("TIMER"):
        if live.is_frame_due():
            live.advance()
        return False
    if not live.can_go_on():
        live.end()
        return False
    if kind == "WINDOW_DEACTIVATE":
        return False
    is_pointer = "MOUSE" in kind or kind.startswith("TRACKPAD")
    if is_pointer and not live.is_captured:
        return _handle_free_pointer(live, event)
    if kind in _MOVES:
        if Grab.is_held:
            controls.mouse(*Grab.movement(event, live.viewport.window))
    elif kind == "TRACKPADPAN":
        pixels = (event.mouse_y - event.mouse_prev_y) / native_pixel_size(live.viewport.window)
        controls.scroll(pixels / _PIXELS_A_NOTCH)
    elif kind == "ESC" and event.value == "PRESS":
        if not event.is_repeat:  # A held Esc may have been meant for a text field.
            live.end()
    elif event.value in ("PRESS", "RELEASE"):
        key = kind if controls.is_bound(kind) else without_emulation(kind)
        controls.key(key, event.value == "PRESS", event.is_repeat)
        live.obey_requests()
    return kind != "NONE"


def _handle_free_pointer(live: "LivePlay", event: Any) -> bool:
    if event.type in _MOVES:
        return False
    if event.value == "RELEASE":
        live.controls.key(event.type, is_down=False)
        return False
    if live.viewport.is_under(event.mouse_x, event.mouse_y):
        live.is_captured = event.type == "LEFTMOUSE" and event.value == "PRESS"
        return True
    if not event.type.startswith(("WHEEL", "TRACKPAD")):
        # A slider or a menu takes all events while it is in use, key releases too.
        live.controls.release_keys()
        live.was_clicked_outside = True
    return False


class TP_CONTROLLER_OT_steer(bpy.types.Operator):
    bl_idname = "tp_controller.steer"
    bl_label = "Steer Play"
    bl_options: Any = {"INTERNAL"}  # noqa: RUF012
    __annotations__ = {
        "request": props.EnumProperty(
            items=[
                ("stop", "Stop", "Stop and put everything back. Settings you changed are kept"),
                ("pause", "Pause", "Freeze the game, or let it go on. You can still look around"),
                ("step", "Single Step", "Pause, then advance by one tick of 1/60 second"),
                ("slow_motion", "Slow Motion", "Run the game slowly, or at full speed again"),
            ]
        )
    }

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        return properties.bl_rna.properties["request"].enum_items[properties.request].description

    @classmethod
    def poll(cls, context: Any) -> bool:
        return running.live is not None

    def execute(self: Any, context: Any) -> set[Any]:
        if running.live:
            running.live.obey(self.request)
        return {"FINISHED"}


CLASSES = (TP_CONTROLLER_OT_play, TP_CONTROLLER_OT_play_again, TP_CONTROLLER_OT_steer)
