"""Adds the stored properties to Blender, and takes them away again."""

import bpy

from . import guards, properties, scenery


def register() -> None:
    properties.register()
    scenery.register()


def unregister() -> None:
    guards.stop_all()
    scenery.unregister()
    properties.unregister()


def is_registered() -> bool:
    return hasattr(bpy.types.Object, "tp_controller")
