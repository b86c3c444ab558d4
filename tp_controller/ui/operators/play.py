"""The modal operator behind Play: hands Blender's events to the running game."""

import traceback
from typing import TYPE_CHECKING, Any

from .. import preferences
from ..characters import active_character, selected_character
from ..editing import LastSession
from ..events import PopupWatch, native_pixel_size, without_emulation
from ..picking import pointer_ray
from ..state import ui_state
from ..untyped import props
from ..viewport import choose_area
from .base import INTERNAL, UNDO, BaseOperator, describe
from .long_work import SlicedWork

if TYPE_CHECKING:
    from ..live_window import LiveWindow

_PIXELS_PER_NOTCH = 40.0
_MOVES = ("MOUSEMOVE", "INBETWEEN_MOUSEMOVE")


class PlayOperator(BaseOperator):
    """Runs the game."""

    works_in_play = True  # In play it is refused by `why_not`, in other words.

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        from ...rig.identify import why_not_playable

        rig = active_character(context) or selected_character(context)
        return "Already playing" if ui_state().live else why_not_playable(rig)

    def player(self, context: Any) -> Any:
        return active_character(context) or selected_character(context)

    def new_live(self, context: Any, area: Any) -> "LiveWindow":
        from ..live import LivePlay

        return LivePlay(context.window, area, self.player(context))

    def finish(self, live: Any) -> set[Any]:
        # Finishing pushes an undo step and marks the file as changed; cancelling does neither.
        return {"FINISHED" if live.needs_undo_step else "CANCELLED"}

    def execute(self, context: Any) -> set[Any]:
        self._failure, self._last_session, self._popups = "", LastSession(), PopupWatch()
        self._timer_rate = 0
        self._early_keys: dict[str, bool] = {}
        """Whether each key that was touched during the start is still down."""
        ui_state().end_preview()
        self._work = SlicedWork(self)
        if "CANCELLED" in self._work.advance(lambda: self._start(context)):
            return {"CANCELLED"}
        context.window_manager.modal_handler_add(self)
        self._follow_start(context)
        return {"RUNNING_MODAL"}

    def _start(self, context: Any) -> set[Any]:
        try:
            self._live = self.new_live(context, choose_area(context))
        except Exception as error:
            self.report({"ERROR"}, describe(error))
            return {"CANCELLED"}
        return {"RUNNING_MODAL"}

    def _follow_start(self, context: Any) -> None:
        if not self._work.is_paused:
            for key in filter(self._early_keys.get, self._early_keys):
                self._live.controls.key(key, is_down=True)
            self._follow_frame_cap(context)
            self._follow_capture(context)

    def modal(self, context: Any, event: Any) -> set[Any]:
        if self._work.is_paused:
            if event.value in ("PRESS", "RELEASE"):
                self._early_keys[event.type] = event.value == "PRESS"
            elif event.type == "WINDOW_DEACTIVATE":
                self._early_keys.clear()
            result = self._work.handle(event, lambda: self._start(context))
            if "CANCELLED" not in result:
                self._follow_start(context)
            return result
        live, is_ours = self._live, False
        try:
            if not live.has_ended:
                self._follow_frame_cap(context)
                _yield_input(live, event, self._popups)
                is_ours = _handle(live, event)
            self._follow_capture(context)
        except Exception as error:
            self._fail(error)
        if not live.has_ended or ui_state().grab.is_held:
            return {"RUNNING_MODAL" if is_ours else "PASS_THROUGH"}
        del self._live  # Blender keeps finished operators, and with them the whole game.
        ui_state().release(live)
        if self._failure:
            self.report({"ERROR"}, self._failure)
        return self.finish(live)

    def cancel(self, context: Any) -> None:
        if self._work.is_paused:
            return ui_state().release(self._work)
        live, ui_state().grab.is_wanted = self._live, False
        # Loading has ended the run by now, and a window that is being closed is no longer listed.
        is_quitting = not live.has_ended and live.viewport.window is not None
        ui_state().release(live)
        if is_quitting:
            self._last_session.write_again()

    def _fail(self, error: Exception) -> None:
        self._failure, ui_state().grab.is_wanted = describe(error), False
        try:
            self._live.end()
        except Exception:
            traceback.print_exc()

    def _follow_frame_cap(self, context: Any) -> None:
        """Drawing may not set the pace: with Vulkan it does not wait for the screen."""
        manager, timers = context.window_manager, ui_state().timers
        if (cap := preferences.current().frame_cap) != self._timer_rate:
            if self._live in timers:
                manager.event_timer_remove(timers[self._live])
            self._timer_rate = cap
            timers[self._live] = manager.event_timer_add(1 / cap, window=context.window)

    def _follow_capture(self, context: Any) -> None:
        grab = ui_state().grab
        if not self._live.is_captured:
            grab.is_wanted = False
            grab.put_back(context.window)
        # An operator that finishes drops any grab, so that of an ended preview is waited for.
        elif not grab.is_held and len(ui_state().timers) == 1:
            grab.take(context.window, self._live.viewport.area)


class TP_CONTROLLER_OT_play(PlayOperator):
    """Walk the selected character through the scene. Esc stops and puts everything back"""

    bl_idname = "tp_controller.play"
    bl_label = "Play"


class TP_CONTROLLER_OT_play_selected(PlayOperator):
    """Make a character of the selected object, although it has no rig, and play it"""

    bl_idname = "tp_controller.play_selected"
    bl_label = "Play Selected"
    bl_options = UNDO | INTERNAL

    def player(self, context: Any) -> Any:
        return selected_character(context) or active_character(context)


def _yield_input(live: "LiveWindow", event: Any, popups: PopupWatch) -> None:
    """A popup or another window takes the input, and the releases of the keys that are down."""
    if popups.is_open(event) or event.type == "WINDOW_DEACTIVATE":
        live.controls.release_keys()
        live.is_captured, ui_state().grab.came_from = False, None
        live.is_pointing &= event.type != "WINDOW_DEACTIVATE"
        live.was_clicked_outside = True  # Clicks there never come here.
    elif popups.was_closed(event):
        live.controls.release_keys()


def _handle(live: "LiveWindow", event: Any) -> bool:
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
        if (grab := ui_state().grab).is_held:
            controls.mouse(*grab.movement(event, live.viewport.window))
    elif kind == "TRACKPADPAN":
        pixels = (event.mouse_y - event.mouse_prev_y) / native_pixel_size(live.viewport.window)
        controls.scroll(pixels / _PIXELS_PER_NOTCH)
    elif kind == "ESC" and event.value == "PRESS":
        if not event.is_repeat:  # A held Esc may have been meant for a text field.
            live.end()
    elif event.value in ("PRESS", "RELEASE"):
        key = kind if controls.is_bound(kind) else without_emulation(kind)
        controls.key(key, event.value == "PRESS", event.is_repeat)
        live.obey_requests()
    return kind != "NONE"


def _handle_free_pointer(live: "LiveWindow", event: Any) -> bool:
    if event.type in _MOVES:
        return False
    if event.value == "RELEASE":
        live.controls.key(event.type, is_down=False)
        return False
    if live.viewport.is_under(event.mouse_x, event.mouse_y):
        if event.type == "LEFTMOUSE" and event.value == "PRESS":
            origin, direction = pointer_ray(live.viewport.area, event)
            live.click((origin.x, origin.y, origin.z), (direction.x, direction.y, direction.z))
        return True
    if not event.type.startswith(("WHEEL", "TRACKPAD")):
        # A slider or a menu takes all events while it is in use, key releases too.
        live.controls.release_keys()
        live.was_clicked_outside = True
    return False


class TP_CONTROLLER_OT_steer(BaseOperator):
    bl_idname = "tp_controller.steer"
    bl_label = "Steer Play"
    bl_options = INTERNAL
    works_in_play = True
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
    def why_not(cls, context: Any) -> str | None:
        return None if ui_state().live else "Play first"

    def run(self, context: Any) -> None:
        if live := ui_state().live:
            live.obey(self.request)
