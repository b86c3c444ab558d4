"""The colours of Show Reach, as tiles on the ground with a legend."""

from functools import cached_property
from typing import Any

import bpy
import numpy as np

from ...maths.vectors import Vec3
from ...physics.navigation.reach import Access, Reach
from ..untyped import current_context
from . import paint

LEGEND: dict[Access, tuple[str, paint.Colour]] = {
    "walk": ("Walking", paint.GREEN),
    "jump_or_crouch": ("By a jump or a crouch", paint.BLUE),
    "no_return": ("No way back", paint.AMBER),
    "none": ("Out of reach", paint.RED),
}
_OPACITY = 0.6
# These two are fractions of a tile's width.
_HALF_WIDTH = 0.45
_LIFT = 0.08
_CORNERS = np.array([(-1, -1), (1, -1), (1, 1), (-1, -1), (1, 1), (-1, 1)]) * _HALF_WIDTH


class ReachTiles:
    """It draws until it is closed, in the scene that it was made for."""

    def __init__(self, reach: Reach, scene_uid: int) -> None:
        self.reach, self._scene_uid = reach, scene_uid
        add = bpy.types.SpaceView3D.draw_handler_add
        self._handlers = [
            add(self._draw, (), "WINDOW", "POST_VIEW"),
            add(self._label, (), "WINDOW", "POST_PIXEL"),
        ]

    def close(self) -> None:
        while self._handlers:
            bpy.types.SpaceView3D.draw_handler_remove(self._handlers.pop(), "WINDOW")

    @cached_property
    def _surfaces(self) -> dict[Access, paint.Triangles]:
        return {
            access: paint.Triangles(_triangles(tiles, self.reach.spacing))
            for access, tiles in self.reach.tiles.items()
            if tiles
        }

    def _is_shown(self) -> bool:
        context = current_context()
        is_own_scene = context.scene.session_uid == self._scene_uid
        return is_own_scene and bool(context.space_data.overlay.show_overlays)

    def _draw(self) -> None:
        for access, surface in self._surfaces.items() if self._is_shown() else ():
            surface.draw(paint.faded(LEGEND[access][1], _OPACITY))

    def _label(self) -> None:
        if not self._is_shown():
            return
        gap = 16 * paint.scale()
        widths = [paint.width_of(words) + gap for words, _ in LEGEND.values()]
        left = (current_context().region.width - sum(widths)) / 2
        for (words, colour), width in zip(LEGEND.values(), widths, strict=True):
            paint.tag(words, left + width / 2, gap, colour)
            left += width


def _triangles(tiles: list[tuple[Vec3, Vec3]], spacing: float) -> Any:
    middles, normals = np.array(tiles).transpose(1, 0, 2)
    # A tile on the bevel of a stair would otherwise stand on end.
    slopes = -normals[:, :2] / np.maximum(normals[:, 2:], 0.5)
    offsets = np.empty((len(tiles), len(_CORNERS), 3))
    offsets[..., :2], offsets[..., 2] = _CORNERS, slopes @ _CORNERS.T + _LIFT
    return (middles[:, None] + offsets * spacing).reshape(-1, 3).astype(np.float32)
