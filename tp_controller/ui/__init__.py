"""Operators, panels and drawing.

What is imported here must stay light, so that enabling the extension is quick: `api`, numpy and
SDL are imported where they are first used.
"""

from types import ModuleType

import bpy

from ..blender.rna import registration_of
from ..input import gamepads
from . import cursor, display, preferences, state
from .operators import (
    bindings,
    character,
    check_clips,
    clip_sources,
    clips,
    crowd,
    directions,
    film,
    motion_library,
    play,
    presets,
    reach,
    takes,
    warnings,
)
from .panels import bone_map, general, main, settings
from .panels import check_clips as check_panels
from .panels import clips as clip_panels
from .panels import directions as direction_panels
from .panels import film as film_panels
from .panels import motion_library as library_panels
from .panels import takes as take_panels
from .untyped import props


def _classes_in(*modules: ModuleType) -> list[type]:
    """The classes for Blender that these modules define, in that order."""
    return [
        value
        for module in modules
        for name, value in vars(module).items()
        if name.startswith("TP_CONTROLLER_") and value.__module__ == module.__name__
    ]


CLASSES = (
    *_classes_in(preferences, display),
    *_classes_in(bindings, character, clip_sources, clips, play, presets, takes),
    *_classes_in(check_clips, crowd, directions, film, motion_library, reach, warnings),
    *settings.PRESET_MENUS,
    # Panels appear in this order.
    *_classes_in(main, check_panels, direction_panels, take_panels, film_panels),
    settings.TP_CONTROLLER_PT_tune,
    *_classes_in(clip_panels),
    *settings.PANELS,
    *_classes_in(general, bone_map, library_panels),
)
_register_classes, _unregister_classes = registration_of(
    CLASSES,
    {
        (bpy.types.WindowManager, "tp_controller"): props.PointerProperty(
            type=display.TP_CONTROLLER_PG_display
        )
    },
)


def register() -> None:
    state.create(cursor.register())
    _register_classes()
    display.update_draw_handlers()


def unregister() -> None:
    state.drop()
    gamepads.shut_down()
    cursor.unregister()
    _unregister_classes()
