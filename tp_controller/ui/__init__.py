"""Operators, panels and drawing.

What is imported here must stay light, so that enabling the extension is quick: `api`, numpy and
SDL are imported where they are first used.
"""

import bpy

from ..input import gamepads
from . import (
    borrow_operator,
    clip_operators,
    clip_panel,
    cursor,
    display,
    import_operator,
    operators,
    panels,
    play_operator,
    preferences,
    preset_menu,
    rebind,
    running,
    session_panels,
    setting_panels,
    take_operators,
    take_panel,
)

_CLASSES = (
    *preferences.CLASSES,
    *rebind.CLASSES,
    *operators.CLASSES,
    *import_operator.CLASSES,
    *clip_operators.CLASSES,
    *play_operator.CLASSES,
    *take_operators.CLASSES,
    *preset_menu.CLASSES,
    # Panels appear in this order.
    *panels.CLASSES,
    *take_panel.CLASSES,
    *setting_panels.CHARACTER,
    *clip_panel.CLASSES,
    *borrow_operator.CLASSES,
    *setting_panels.FEEL,
    *session_panels.CLASSES,
)


def register() -> None:
    for each in _CLASSES:
        bpy.utils.register_class(each)
    cursor.register()
    display.register()


def unregister() -> None:
    running.release_all()
    gamepads.shut_down()
    cursor.unregister()
    display.unregister()
    for each in reversed(_CLASSES):
        bpy.utils.unregister_class(each)
