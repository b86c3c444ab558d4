"""The Check Clips panel's buttons."""

from typing import Any

from bpy.types import Action, Object

from ...anim.roles import PREVIEW
from ...blender.properties import stored_on
from ...errors import Error
from .. import display
from ..characters import active_character
from ..clip_checks import ClipChecks
from ..state import checks_of, ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, BaseOperator, CharacterOperator
from .clips import PreviewOperator
from .long_work import LongOperator


def _run_checks(rig: Object, chosen: tuple[str, str | None] | None = None) -> ClipChecks:
    """`chosen` is the action and the role of the row to select."""
    from ... import api

    checks = ui_state().clip_checks = ClipChecks(rig, api.check_clips(rig))
    # Blender's list widget needs a collection. The window manager's is never saved or undone.
    options = display.options()
    options.checks.clear()
    for _ in checks.rows:
        options.checks.add()
    keys = [(row.check.action, row.check.role) for row in checks.rows]
    options.active_check = keys.index(chosen) if chosen and chosen in keys else 0
    return checks


def _chosen_action(rig: Object | None) -> Action | None:
    checks = checks_of(rig)
    return checks.chosen.action if checks and checks.chosen else None


def _why_not_chosen(context: Any) -> str | None:
    is_chosen = _chosen_action(active_character(context)) is not None
    return None if is_chosen else "Choose an action in the Check Clips panel"


class TP_CONTROLLER_OT_check_clips(LongOperator, CharacterOperator):
    """Measure every action that fits this character, and list the doubtful ones first"""

    bl_idname = "tp_controller.check_clips"
    bl_label = "Check Clips"

    def run(self, context: Any) -> None:
        rows = _run_checks(self.rig(context)).rows
        count = sum(bool(row.check.warnings) for row in rows)
        self.report({"INFO"}, f"{count} of {len(rows)} doubtful")
        redraw_viewports()


class TP_CONTROLLER_OT_preview_check(PreviewOperator):
    """Loop the chosen action on the spot. Pick other rows while it runs"""

    bl_idname = "tp_controller.preview_check"
    bl_label = "Preview"
    bl_options = UNDO | INTERNAL

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if ui_state().preview else _why_not_chosen(context)

    @staticmethod
    def shown(rig: Object) -> tuple[str, Action | None]:
        checks, action = checks_of(rig), _chosen_action(rig)
        if checks is None or checks.chosen is None or action is None:
            return "idle", None
        row = stored_on(rig).clips.get(checks.chosen.check.role or "")
        return (row.name, None) if row and row.action == action else (PREVIEW, action)


class TP_CONTROLLER_OT_give_role(CharacterOperator):
    """Use the chosen action for this role"""

    bl_idname = "tp_controller.give_role"
    bl_label = "Give Role"
    bl_options = UNDO | INTERNAL
    __annotations__ = {"role": props.StringProperty(options={"HIDDEN", "SKIP_SAVE"})}

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return _why_not_chosen(context)

    def run(self, context: Any) -> None:
        from ... import api

        rig = self.rig(context)
        if (action := _chosen_action(rig)) is None:
            raise Error("That action has been deleted. Press Check Again.")
        stored = stored_on(rig)
        if (row := stored.clips.get(self.role)) and row.action != action:
            row.slot, row.use_range = "", False
        api.configure_clip(rig, self.role, action=action)
        stored.active_clip = stored.clips.find(self.role)
        _run_checks(rig, (action.name, self.role))
        redraw_viewports()


class TP_CONTROLLER_OT_close_checks(BaseOperator):
    """Close these results"""

    bl_idname = "tp_controller.close_checks"
    bl_label = "Close"
    bl_options = INTERNAL

    def run(self, context: Any) -> None:
        ui_state().clip_checks = None
        redraw_viewports()
