"""The Blender scene as colliders: what is solid, what moves, and where play starts."""

from .properties import register, unregister
from .scenery import Scenery
from .stage import remove_leftovers

__all__ = ["Scenery", "register", "remove_leftovers", "unregister"]
