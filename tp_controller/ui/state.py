"""All that the interface remembers, in one object that lasts while the add-on is enabled.

None of it is Blender data. So it is never an edit to the file, and no reopened file believes that
it is still playing.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Protocol

import bpy

from ..blender.handles import Handle
from ..input.bindings import Bindings
from ..takes.properties import takes_of
from .untyped import current_context

if TYPE_CHECKING:
    from ..input.labels import PadFamily
    from ..takes.protocols import StoredTake
    from ..takes.take import Recording
    from .clip_checks import ClipChecks
    from .cursor import Grab
    from .events import InputListener
    from .view import WindowStatus

    class ModalRun(Protocol):
        """A play, a camera pass or a clip preview, which a modal operator keeps going."""

        def end(self) -> None: ...
        def close(self) -> None: ...

    class ReachOverlay(Protocol):
        def close(self) -> None: ...

    class PlayRun(ModalRun, Protocol):
        @property
        def view(self) -> WindowStatus | None: ...
        def obey(self, request: str) -> None: ...


_HOME: Any = bpy.types.WindowManager


@dataclass
class UIState:
    grab: Grab
    live: PlayRun | None = None
    """For operators. Panels read `view`."""
    preview: ModalRun | None = None
    timers: dict[ModalRun, bpy.types.Timer] = field(default_factory=dict)
    """A timer outlasts its run by an event or two, until the run's operator finishes."""
    player: Handle | None = None
    """Who is being played, or was played last."""
    last_selected: Handle | None = None
    """The character that was selected or played last."""
    last_recording: Recording | None = None
    """What Keep Last Play bakes."""
    clip_checks: ClipChecks | None = None
    reach: ReachOverlay | None = None
    play_warnings: list[str] = field(default_factory=list)
    """Those of the present or the last play, without Set Up's, which the character stores."""
    bake_warnings: tuple[int, list[str]] = (0, [])
    """Those of the last Bake Directions, after the session id of its scene."""
    dismissed: set[str] = field(default_factory=set)

    switches: set[str] = field(default_factory=lambda: {"help", "status", "directions"})
    """The names of the overlays that are on."""
    draw_handlers: list[object] = field(default_factory=list)
    """Those that draw overlays outside play."""

    listener: InputListener | None = None
    pad_family: PadFamily = "xbox"
    """The kind of pad that was last used for rebinding, which names the pad's buttons."""
    bindings: Bindings = field(default_factory=Bindings)
    bindings_source: object = None
    unsaved_preferences: object = None

    @property
    def view(self) -> WindowStatus | None:
        """None outside play."""
        return self.live.view if self.live else None

    def release(self, run: ModalRun) -> None:
        """End a run, and remove the timer that let its operator notice."""
        if timer := self.timers.pop(run, None):
            current_context().window_manager.event_timer_remove(timer)
        run.close()

    def end_preview(self) -> None:
        if self.preview:
            self.preview.end()

    def hide_reach(self) -> None:
        if self.reach:
            self.reach.close()
        self.reach = None

    def stop_listening(self) -> None:
        if self.listener:
            self.listener.close()
        self.listener = None

    def remove_draw_handlers(self) -> None:
        while self.draw_handlers:
            bpy.types.SpaceView3D.draw_handler_remove(self.draw_handlers.pop(), "WINDOW")


def ui_state() -> UIState:
    return _HOME.tp_controller_ui


def create(grab: Grab) -> None:
    _HOME.tp_controller_ui = UIState(grab)


def drop() -> None:
    """Ends all that runs, because Blender does not cancel an operator that is unregistered."""
    state = ui_state()
    for run in list(state.timers):
        state.release(run)
    state.end_preview()
    state.stop_listening()
    state.hide_reach()
    state.remove_draw_handlers()
    del _HOME.tp_controller_ui


def filmed_object(context: Any) -> bpy.types.Object | None:
    """The active object or its character. With nothing to film there, the selected take's."""
    from ..rig.identify import find_character

    active = context.active_object
    if active is not None and active.type not in ("CAMERA", "LIGHT"):
        return find_character(active)
    take = selected_take(context.scene)
    rig = take.performers[0].rig if take and take.performers else None
    return rig if rig and rig.name in context.view_layer.objects else None


def checks_of(rig: bpy.types.Object | None) -> ClipChecks | None:
    """The last results of Check Clips, if they are this character's."""
    checks = ui_state().clip_checks
    if checks is None or rig is None or rig.session_uid != checks.rig_uid:
        return None
    listed = current_context().window_manager.tp_controller.checks
    return checks if len(listed) == len(checks.rows) else None


def selected_take(scene: bpy.types.Scene) -> StoredTake | None:
    takes = takes_of(scene)
    return takes.all[takes.selected] if takes.selected < len(takes.all) else None
