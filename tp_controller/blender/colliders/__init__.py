"""The Blender scene as colliders: what is solid, what moves, and where play starts."""

from typing import TYPE_CHECKING, Any

from ..temp_scene import remove_leftovers
from .properties import register, unregister

if TYPE_CHECKING:
    from .scene_colliders import SceneColliders

__all__ = ["SceneColliders", "register", "remove_leftovers", "unregister"]


def __getattr__(name: str) -> Any:
    # Blender starts faster if registering does not import numpy.
    if name == "SceneColliders":
        from .scene_colliders import SceneColliders

        return SceneColliders
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
