"""Adds the stored properties to Blender, and takes them away again."""

import bpy

from . import guards, overrides, properties, scenery
from .retarget import properties as bone_map
from .takes import properties as takes


def register() -> None:
    properties.register()
    scenery.register()
    bone_map.register()
    takes.register()
    overrides.register()


def unregister() -> None:
    guards.stop_all()
    overrides.unregister()
    takes.unregister()
    bone_map.unregister()
    scenery.unregister()
    properties.unregister()


def is_registered() -> bool:
    return hasattr(bpy.types.Object, "tp_controller")
