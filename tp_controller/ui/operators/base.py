"""What the operators share: a reason for being greyed out, and errors as messages."""

import traceback
from typing import TYPE_CHECKING, Any

import bpy

from ...errors import Error
from .. import wording
from ..characters import active_character
from ..state import ui_state

UNDO: Any = {"UNDO"}
INTERNAL: Any = {"INTERNAL"}


def describe(error: Exception) -> str:
    """A line for the status bar. What is not the user's mistake is also printed in full."""
    if isinstance(error, Error):
        if error.__cause__:  # Such as a line of the user's own script.
            traceback.print_exception(error.__cause__)
        return str(error)
    traceback.print_exception(error)
    return f"Play stopped: {type(error).__name__}: {error}. The console has the details."


class BaseOperator(bpy.types.Operator):
    """Write `run`. An Error that it raises is shown to the user."""

    bl_options = UNDO
    layout: Any
    works_in_play = False
    """An operator that does not work in play also ends a clip preview."""

    if TYPE_CHECKING:  # Blender adds the declared properties at run time.

        def __getattr__(self, name: str) -> Any: ...
        def __setattr__(self, name: str, value: object) -> None: ...

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        """Why the operator cannot be used now, if it cannot."""
        return None

    @classmethod
    def poll(cls, context: Any) -> bool:
        is_busy = ui_state().live and not cls.works_in_play
        if reason := "Stop playing first" if is_busy else cls.why_not(context):
            cls.poll_message_set(reason)
        return not reason

    def run(self, context: Any) -> None:
        raise NotImplementedError

    def execute(self, context: Any) -> set[Any]:
        if not self.works_in_play:
            ui_state().end_preview()
        try:
            self.run(context)
        except Error as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return {"FINISHED"}

    def warn(self, *warnings: str) -> None:
        for warning in wording.without_repeats(warnings):
            self.report({"WARNING"}, warning)


class CharacterOperator(BaseOperator):
    """Works on the sidebar's character."""

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        from ...rig.identify import why_not_playable

        return why_not_playable(active_character(context))

    def rig(self, context: Any) -> bpy.types.Object:
        rig = active_character(context)
        assert rig is not None, "`poll` has checked it"
        return rig
