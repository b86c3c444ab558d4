"""Objects marked as hazards, as boxes for the game."""

import math
from typing import Any

from bpy.types import Object, ViewLayer
from mathutils import Vector

from ..game.zone import Zone
from ..maths.vectors import Vec3
from .colliders.properties import collision_of
from .handles import Handle
from .parents import ancestors


class Zones:
    def __init__(self, view_layer: ViewLayer) -> None:
        # Hidden ones count too: a kill plane is usually kept out of sight.
        marked: list[Any] = [
            e for e in view_layer.objects if e.is_property_set("tp_controller_zone")
        ]
        marked = [each for each in marked if each.tp_controller_zone in ("DAMAGE", "KILL")]
        self.passable: set[Object] = {e for e in marked if collision_of(e) != "SOLID"}
        self.zones: list[Zone] = []
        self._moving: list[tuple[Handle, Zone]] = []
        for each in marked:
            is_deadly = each.tp_controller_zone == "KILL"
            zone = Zone(math.inf if is_deadly else each.tp_controller_zone_damage)
            _fit(zone, each)
            self.zones.append(zone)
            if any(e.animation_data or e.constraints for e in (each, *ancestors(each))):
                self._moving.append((Handle(each), zone))

    @property
    def any_move(self) -> bool:
        return bool(self._moving)

    def follow(self) -> None:
        """The view layer must have been evaluated at the present frame."""
        for handle, zone in self._moving:
            if (marked := handle.get()) is not None:
                _fit(zone, marked)


def _fit(zone: Zone, marked: Object) -> None:
    zone.centre, zone.axes = box_of(marked)


def box_of(marked: Any) -> tuple[Vec3, tuple[tuple[Vec3, float], ...]]:
    """The centre of an object's bounding box, and its unit axes with their half-lengths."""
    low, high = Vector(marked.bound_box[0]), Vector(marked.bound_box[6])
    if marked.type == "EMPTY":
        high = Vector((1.0, 1.0, 1.0)) * marked.empty_display_size
        low = -1.0 * high
    matrix = marked.matrix_world
    columns = matrix.to_3x3().col
    return tuple(matrix @ ((low + high) / 2)), tuple(
        (tuple(columns[axis].normalized()), columns[axis].length * (high[axis] - low[axis]) / 2)
        for axis in range(3)
    )
