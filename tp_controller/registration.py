"""Adds the stored properties to Blender, and takes them away again."""

import bpy

from .blender import directions, guards, overrides, properties, scene_cache
from .blender.colliders import properties as colliders
from .rig import bone_map
from .takes import film_options
from .takes import properties as takes


def register() -> None:
    properties.register()
    directions.register()
    colliders.register()
    bone_map.register()
    takes.register()
    film_options.register()
    overrides.register()


def unregister() -> None:
    guards.stop_all()
    scene_cache.unregister()
    overrides.unregister()
    film_options.unregister()
    takes.unregister()
    bone_map.unregister()
    colliders.unregister()
    directions.unregister()
    properties.unregister()


def is_registered() -> bool:
    return hasattr(bpy.types.Object, "tp_controller")
