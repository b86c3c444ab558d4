"""The Blender scene as colliders: what is solid, what moves, and where play starts.

`SceneColliders` runs these steps when play starts:

1. `rules` say which objects are solid. `scatter` finds those that also scatter what is not.
2. `scan` copies out the meshes, with `proxies` for what Blender does not evaluate as it collides.
3. `motion` finds what a new frame changes, and `moving_set` chooses what to follow of that.

On each tick, `moving_colliders` evaluates that set, and `kinematic_bodies` moves the bodies.
"""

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
