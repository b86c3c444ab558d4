"""Adds the stored properties to Blender, and takes them away again."""

from . import guards, properties, scenery


def register() -> None:
    properties.register()
    scenery.register()


def unregister() -> None:
    guards.stop_all()
    scenery.unregister()
    properties.unregister()


def is_registered() -> bool:
    return bool(properties.TP_CONTROLLER_PG_character.is_registered)
