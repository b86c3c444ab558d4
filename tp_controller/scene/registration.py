"""Adds the stored properties to Blender, and takes them away again."""

from . import properties


def register() -> None:
    properties.register()


def unregister() -> None:
    properties.unregister()


def is_registered() -> bool:
    return bool(properties.TP_CONTROLLER_PG_character.is_registered)
