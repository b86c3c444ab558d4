"""Warnings in the sidebar: one short line each, with a button that mends it and one to dismiss."""

from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

from ...blender.properties import stored_on
from ...errors import by_summary
from ...rig.set_up_warnings import Fix, SetUpWarning, open_warnings
from .. import wording
from ..state import ui_state
from .base import region_width, text_width

_MAX_LINES = 4
_MARGINS = 116
"""The pixels of a line that go to the tabs, the panel's edges, the icon and the X."""
_BUTTON_PADDING = 16
_UNIT_PIXELS = 20


class Mend(NamedTuple):
    operator: str
    label: str
    icon: str
    """For a sidebar that has no room for the label."""
    role: str = ""


_MENDS = {
    Fix.BORROW: Mend("tp_controller.borrow_role", "Borrow", "ARMATURE_DATA"),
    Fix.REPLACE: Mend("tp_controller.borrow_role", "Borrow", "ARMATURE_DATA"),
    Fix.CHOOSE: Mend("tp_controller.choose_clip", "Choose", "ACTION"),
    Fix.CHECK_CLIPS: Mend("tp_controller.check_clips", "Check", "VIEWZOOM"),
    Fix.BONE_MAP: Mend("tp_controller.edit_bone_map", "Bones", "BONE_DATA"),
}


def set_up_mends(rig: Any) -> dict[str, Mend | None]:
    """By the text of each open warning. Those that leave the character without a clip are first."""
    warnings = sorted(open_warnings(stored_on(rig)), key=lambda each: each.fix is not Fix.BORROW)
    return {each.text: _mend_of(each, rig) for each in warnings}


def _mend_of(warning: SetUpWarning, rig: Any) -> Mend | None:
    if warning.fix is Fix.NONE or (warning.fix is Fix.BONE_MAP and rig.type != "ARMATURE"):
        return None
    return _MENDS[warning.fix]._replace(role=warning.role)


def draw_warnings(
    layout: Any,
    context: Any,
    warnings: Iterable[str],
    mends: Mapping[str, Mend | None] | None = None,
    can_dismiss: bool = True,
) -> None:
    groups = list(by_summary(e for e in warnings if e not in ui_state().dismissed).items())
    if not groups:
        return
    column = layout.box().column(align=True)
    shown = len(groups) if len(groups) <= _MAX_LINES else _MAX_LINES - 1
    for summary, texts in groups[:shown]:
        row = column.row(align=True)
        line = summary if len(texts) == 1 else f"{summary} ({len(texts)})"
        _draw_line(row, line, [wording.one_for_all(texts)], "ERROR")
        row = row.row(align=True)
        row.alignment = "RIGHT"
        if mend := (mends or {}).get(texts[0]):
            _draw_mend(row, context, mend, text_width(context, line))
        if can_dismiss:
            button = row.operator("tp_controller.dismiss_warning", text="", icon="X", emboss=False)
            button.warning = wording.TEXT_SEPARATOR.join(texts)
    if rest := groups[shown:]:
        texts = [wording.one_for_all(each) for _, each in rest]
        _draw_line(column.row(align=True), f"{len(rest)} more", texts, "BLANK1")


def _draw_line(row: Any, line: str, texts: list[str], icon: str) -> None:
    left = row.row(align=True)
    left.alignment = "LEFT"
    look = {"text": line, "icon": icon, "emboss": False, "translate": False}
    left.operator("tp_controller.show_warning", **look).warning = "\n".join(texts)


def _draw_mend(row: Any, context: Any, mend: Mend, line_width: float) -> None:
    width, cell = text_width(context, mend.label) + _BUTTON_PADDING, row.row(align=True)
    if line_width + width + _MARGINS <= region_width(context):
        cell.ui_units_x = width / _UNIT_PIXELS
        button = cell.operator(mend.operator, text=mend.label)
    else:
        button = cell.operator(mend.operator, text="", icon=mend.icon)
    if mend.role:
        button.role = mend.role
