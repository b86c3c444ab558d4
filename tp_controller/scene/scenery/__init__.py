"""The Blender scene as colliders: what is solid, what moves, and where play starts."""

from typing import TYPE_CHECKING, Any

from .properties import register, unregister
from .stage import remove_leftovers

if TYPE_CHECKING:
    from .scenery import Scenery

__all__ = ["Scenery", "register", "remove_leftovers", "unregister"]


def __getattr__(name: str) -> Any:
    # Blender starts faster if registering does not import numpy.
    if name == "Scenery":
        from .scenery import Scenery

        return Scenery
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
