"""The table of bindings in the preferences."""

from typing import Any

from ..errors import WarningText
from ..input.bindings import INPUT_SLOTS, LAYOUTS, Bindings, Slot
from ..input.labels import input_label
from .state import ui_state

FROM_NEWER = "Your bindings are from a newer version of this add-on. Update it, or use Reset All."


def draw_layouts(layout: Any) -> None:
    for name, each in LAYOUTS.items():
        layout.operator("tp_controller.use_layout", text=each.label).layout_name = name


def problem_lines(bindings: Bindings) -> list[str]:
    if bindings.is_from_newer:
        return [WarningText(FROM_NEWER, "From a newer version")]
    family = ui_state().pad_family
    return [
        WarningText(
            f"{input_label(name, family)}{'' if name.isupper() else ' on the pad'} is bound "
            f"to {' and '.join(bindings.actions[action].label for action in actions)}",
            "An input is bound twice",
        )
        for name, actions in bindings.conflicts.items()
    ]


def draw_bindings(layout: Any, bindings: Bindings) -> None:
    row = layout.row()
    draw_layouts(row.row(align=True))
    row.operator("tp_controller.use_layout", text="Reset All").layout_name = "RESET"
    for line in problem_lines(bindings):
        layout.label(text=line, icon="ERROR")
    table = layout.column(align=True)
    for cell, title in zip(_cells(table), ("", "Key or Mouse", "Or", "Gamepad"), strict=False):
        cell.label(text=title)
    group = "Move"
    for name, action in bindings.actions.items():
        if action.group != group:
            group = action.group
            table.separator()
        _draw_row(table, bindings, name)


def _cells(table: Any) -> list[Any]:
    row = table.row(align=True)
    split = row.split(factor=0.88, align=True)
    inputs = split.split(align=True)
    return [*(inputs.row(align=True) for _ in range(4)), split.row(align=True)]


def _draw_row(table: Any, bindings: Bindings, action: str) -> None:
    title, *cells, mode = _cells(table)
    title.label(text=bindings.actions[action].label)
    for cell, slot in zip(cells, INPUT_SLOTS, strict=True):
        draw_slot(cell, bindings, action, slot)
    if bindings.actions[action].toggles is None:
        mode.label()
    else:
        text = "Toggle" if bindings.toggles(action) else "Hold"
        mode.operator("tp_controller.switch_mode", text=text).action = action


def draw_slot(layout: Any, bindings: Bindings, action: str, slot: Slot) -> None:
    name, listener = bindings.get(action, slot), ui_state().listener
    is_listening = listener is not None and (listener.action, listener.slot) == (action, slot)
    cell = layout.row(align=True)
    cell.alert = name in bindings.conflicts
    text = "Press it…" if is_listening else input_label(name, ui_state().pad_family) or " "
    button = cell.operator("tp_controller.rebind", text=text, depress=is_listening)
    button.action, button.slot = action, slot
