"""Where play begins, and the spawn points."""

import math
import re
from typing import Any

from bpy.types import Object, Scene
from mathutils import Vector

from ...maths.vectors import Start, heading_of
from ...physics.collision import World
from .properties import is_spawn


def _by_name(obj: Object) -> list[Any]:
    """Sorts as the Outliner does, with "Spawn 2" before "Spawn 10"."""
    parts = re.split(r"([0-9]+)", obj.name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def spawn_points(scene: Scene, world: World, characters: set[int]) -> list[Start]:
    marked = (obj for obj in scene.objects if is_spawn(obj) and obj.session_uid not in characters)
    starts = (_start_at(obj, world) for obj in sorted(marked, key=_by_name))
    return [start for start in starts if math.isfinite(sum(start[0]) + start[1])]


def _world_matrix(obj: Any) -> Any:
    # Blender does not evaluate what is disabled, so its `matrix_world` may be stale.
    if obj.visible_get() or obj.constraints or obj.parent_type != "OBJECT":
        return obj.matrix_world
    if obj.parent is None:
        return obj.matrix_basis
    return _world_matrix(obj.parent) @ obj.matrix_parent_inverse @ obj.matrix_basis


def pose_of(marker: Object) -> Start:
    """An object's position, and the heading of its -Y axis."""
    matrix = _world_matrix(marker)
    x, y, z = matrix.translation
    forward = matrix.to_3x3() @ Vector((0, -1, 0))
    return (x, y, z), heading_of((forward.x, forward.y)) if forward.xy.length else 0.0


def _start_at(marker: Object, world: World) -> Start:
    matrix = _world_matrix(marker)
    (x, y, z), heading = pose_of(marker)
    if marker.type == "MESH" and math.isfinite(x + y + z):
        # A pad is solid like any other mesh, and its origin is usually inside it.
        top = max((matrix @ Vector(corner)).z for corner in marker.bound_box)
        ground = world.ground_below((x, y, top + 1e-3 * world.size))
        z = z if ground is None else max(z, ground)
    return (x, y, z), heading
