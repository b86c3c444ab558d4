"""What lies under the pointer in a viewport."""

from typing import Any

from bpy_extras.view3d_utils import region_2d_to_origin_3d, region_2d_to_vector_3d
from mathutils import Vector

from .viewport import main_region

_MAX_SKIPPED_SURFACES = 64
_MIN_UPWARDNESS = 0.5


def pointer_ray(area: Any, event: Any) -> tuple[Vector, Vector]:
    """Its origin and its unit direction."""
    region, view = main_region(area), area.spaces.active.region_3d
    spot = (event.mouse_x - region.x, event.mouse_y - region.y)
    far = area.spaces.active.clip_end
    origin = region_2d_to_origin_3d(region, view, spot, clamp=far)
    return origin, region_2d_to_vector_3d(region, view, spot)


def ground_under_pointer(context: Any, area: Any, event: Any, level: float) -> Vector | None:
    """None on a wall. Where there is no geometry, it is on the plane at the height `level`."""
    from ..rig.identify import is_skin

    origin, direction = pointer_ray(area, event)
    depsgraph, start = context.evaluated_depsgraph_get(), origin
    for _ in range(_MAX_SKIPPED_SURFACES):
        is_hit, point, normal, _, hit, _ = context.scene.ray_cast(depsgraph, start, direction)
        if not is_hit:
            break
        if not is_skin(hit) and hit.display_type not in ("WIRE", "BOUNDS"):
            return point if abs(normal.z) > _MIN_UPWARDNESS else None
        start = point + direction * 1e-4 * max(point.length, 1.0)
    distance = (level - origin.z) / direction.z if direction.z else -1.0
    return origin + direction * distance if distance > 0.0 else None
