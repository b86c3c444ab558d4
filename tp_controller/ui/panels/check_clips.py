"""The Check Clips panel: every action of a character, with its figures and its problems."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import bpy

from ...anim.roles import EXTRAS
from ...blender.properties import stored_on
from ...settings.declaration import as_label
from .. import display, wording
from ..characters import active_character
from ..clip_checks import CheckedClip
from ..state import checks_of, ui_state
from .base import SidebarPanel, paragraph, region_width, tuned_character

if TYPE_CHECKING:
    from ...rig.check_clips import ClipCheck

_ROWS = 5
_TABLE_PIXELS = 750
"""A sidebar that is this wide has room for every column."""
_ROLES_IN_COLUMN = 14


def _cells(check: ClipCheck) -> dict[str, str]:
    """By the keys of `display.CHECK_COLUMNS`."""
    return {
        "ROLE": as_label(check.role) if check.role else "None",
        "DURATION": f"{check.duration:.2f} s",
        "SPEED": f"{wording.length(check.speed)}/s",
        "SLIDE": f"{wording.short_length(check.foot_slide)}/s",
        "SEAM": wording.short_length(check.loop_seam),
        "FLOOR": wording.short_length(check.floor_contact),
    }


def _is_wide(context: Any) -> bool:
    return region_width(context) >= _TABLE_PIXELS


def _draw_table_row(layout: Any, name: str, icon: str, cells: Iterable[str]) -> None:
    role, *figures = cells
    row = layout.split(factor=0.24)
    row.label(text=name, icon=icon, translate=False)
    row = row.split(factor=0.22)
    row.label(text=role)
    row = row.split()
    for text in figures:
        cell = row.row()
        cell.alignment = "RIGHT"
        cell.label(text=text)


class TP_CONTROLLER_UL_checks(bpy.types.UIList):
    def draw_item(  # type: ignore[override]
        self, context: Any, layout: Any, data: Any, item: Any, icon: Any, active: Any, name: Any,
        index: int,
    ) -> None:  # fmt: skip
        checks = checks_of(rig := active_character(context))
        assert checks is not None and rig is not None, "the panel's `poll` has checked it"
        row = checks.rows[index]
        layout.active = row.action is not None
        cells, column = _cells(row.check), display.options().check_column
        text, icon = (
            wording.without_rig(row.name, rig.name),
            "ERROR" if row.check.warnings else "NONE",
        )
        if _is_wide(context):
            _draw_table_row(layout, text, icon, cells.values())
            return
        layout.label(text=text, icon=icon, translate=False)
        if row.check.role or column != "ROLE":
            cell = layout.row()
            cell.alignment = "RIGHT"
            cell.label(text=cells[column])

    def filter_items(self: Any, context: Any, data: Any, name: Any) -> Any:
        checks, wanted = checks_of(active_character(context)), self.filter_name.lower()
        if checks is None or not wanted:
            return [], []
        words = (f"{row.name} {_cells(row.check)['ROLE']}".lower() for row in checks.rows)
        return [self.bitflag_filter_item if wanted in each else 0 for each in words], []

    def draw_filter(self, context: Any, layout: Any) -> None:
        layout.prop(self, "filter_name", text="", icon="VIEWZOOM")


class TP_CONTROLLER_MT_roles(bpy.types.Menu):
    """Use the chosen action for a role, in place of the clip that it has now"""

    bl_label = "Give Role"
    layout: Any

    def draw(self, context: Any) -> None:
        from ...rig.move_set import roles_for

        rig: Any = active_character(context)
        stored, columns = stored_on(rig), self.layout.row()
        filled = {row.name for row in stored.clips if row.action}
        free_extra = [name for name in EXTRAS if name not in filled][:1]
        for index, role in enumerate([*roles_for(stored), *free_extra]):
            if index % _ROLES_IN_COLUMN == 0:
                column = columns.column()
            icon = "ACTION" if role in filled else "BLANK1"
            column.operator("tp_controller.give_role", text=as_label(role), icon=icon).role = role


class TP_CONTROLLER_PT_check_clips(SidebarPanel):
    """It comes with its results, since a warning's button makes them and cannot unfold a panel."""

    bl_label = "Check Clips"

    @classmethod
    def poll(cls, context: Any) -> bool:
        return checks_of(tuned_character(context)) is not None

    def draw_header_preset(self, context: Any) -> None:
        row = self.layout.row(align=True)
        row.operator("tp_controller.check_clips", text="", icon="FILE_REFRESH", emboss=False)
        row.operator("tp_controller.close_checks", text="", icon="X", emboss=False)

    def draw(self, context: Any) -> None:
        rig: Any = active_character(context)
        layout, checks, options = self.layout, checks_of(rig), display.options()
        assert checks is not None, "`poll` has checked it"
        if checks.is_outdated(rig):
            paragraph(layout, context, "The clip list has changed since this check.", "INFO")
        if not checks.rows:
            paragraph(layout, context, "No action fits this character.", "INFO")
            return
        summary = f"{sum(bool(row.check.warnings) for row in checks.rows)} doubtful"
        if _is_wide(context):
            header = layout.row()
            header.separator(factor=0.3)
            labels = [label for label, _ in display.CHECK_COLUMNS.values()]
            _draw_table_row(header, summary, "NONE", labels)
            if len(checks.rows) > _ROWS:  # The list has a scroll bar.
                header.label(icon="BLANK1")
        else:
            header = layout.split(factor=0.45)
            header.label(text=summary)
            header.prop(options, "check_column", text="")
        layout.template_list(
            "TP_CONTROLLER_UL_checks", "", options, "checks", options, "active_check", rows=_ROWS
        )
        if chosen := checks.chosen:
            _draw_chosen(layout, context, chosen)


def _draw_chosen(layout: Any, context: Any, chosen: CheckedClip) -> None:
    row = layout.row(align=True)
    row.operator("tp_controller.preview_check", depress=ui_state().preview is not None)
    menu = row.row(align=True)
    menu.enabled = chosen.action is not None
    menu.menu("TP_CONTROLLER_MT_roles")
    box, check = layout.box(), chosen.check
    paragraph(box, context, chosen.name, "ACTION", in_box=True)
    problems = check.warnings if chosen.action else ["It has been deleted."]
    for problem in problems:
        paragraph(box, context, problem, "ERROR", in_box=True)
    figures = {display.CHECK_COLUMNS[key][0]: text for key, text in _cells(check).items()}
    figures["Frames"] = wording.frames(check.frame_start, check.frame_end)
    column = box.column(align=True)
    column.scale_y = 0.8
    for label, text in figures.items():
        row = column.row()
        left, right = row.row(), row.row()
        left.alignment, right.alignment = "LEFT", "RIGHT"
        left.label(text=label)
        right.label(text=text, translate=False)
