"""Adds the stored properties to Blender, and takes them away again."""

from . import properties


def register() -> None:
    properties.register()


def unregister() -> None:
    properties.unregister()
