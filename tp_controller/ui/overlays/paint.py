"""Lines, plates and text. Text always lies on a dark plate, so no theme or scene can hide it."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

from bpy_extras.view3d_utils import location_3d_to_region_2d
from gpu_extras.batch import batch_for_shader

from ..untyped import blf, current_context, gpu

Colour = tuple[float, float, float, float]

WHITE: Colour = (1.0, 1.0, 1.0, 1.0)
GREY: Colour = (0.76, 0.78, 0.82, 1.0)
AMBER: Colour = (1.0, 0.78, 0.25, 1.0)
GREEN: Colour = (0.35, 0.95, 0.5, 1.0)
BLUE: Colour = (0.35, 0.75, 1.0, 1.0)
RED: Colour = (1.0, 0.48, 0.45, 1.0)
PINK: Colour = (1.0, 0.5, 0.95, 1.0)
PLATE: Colour = (0.04, 0.045, 0.06, 0.92)

_FONT = 0
_POINTS, _LARGE_POINTS = 12, 56


def faded(colour: Colour, opacity: float) -> Colour:
    return (*colour[:3], colour[3] * opacity)


def scale() -> float:
    """Pixels to a unit of the interface."""
    return current_context().preferences.system.ui_scale or 1.0


class Lines:
    """Polylines on the graphics card, which can be drawn several times."""

    def __init__(self, polylines: Iterable[Sequence[Sequence[float]]]) -> None:
        self._shader = gpu.shader.from_builtin("POLYLINE_UNIFORM_COLOR")
        ends = [end for line in polylines for pair in pairwise(line) for end in pair]
        self._batch = batch_for_shader(self._shader, "LINES", {"pos": ends}) if ends else None

    def draw(self, colour: Colour, width: float, can_be_hidden: bool = False) -> None:
        if self._batch is not None:
            self._shader.uniform_float("viewportSize", gpu.state.viewport_get()[2:])
            self._shader.uniform_float("lineWidth", width * scale())
            gpu.state.depth_mask_set(False)
            gpu.state.depth_test_set("LESS_EQUAL" if can_be_hidden else "NONE")
            _draw(self._batch, self._shader, colour)
            gpu.state.depth_test_set("NONE")


class Triangles:
    """A surface on the graphics card, which the scene can hide."""

    def __init__(self, corners: Any) -> None:
        self._shader = gpu.shader.from_builtin("UNIFORM_COLOR")
        self._batch = batch_for_shader(self._shader, "TRIS", {"pos": corners})

    def draw(self, colour: Colour) -> None:
        gpu.state.depth_mask_set(False)
        gpu.state.depth_test_set("LESS_EQUAL")
        _draw(self._batch, self._shader, colour)
        gpu.state.depth_test_set("NONE")


def plate(left: float, bottom: float, width: float, height: float, colour: Colour = PLATE) -> None:
    corners = [(x, y) for x in (left, left + width) for y in (bottom, bottom + height)]
    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    _draw(batch_for_shader(shader, "TRI_STRIP", {"pos": corners}), shader, colour)


def _draw(batch: Any, shader: Any, colour: Colour) -> None:
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", colour)
    batch.draw(shader)
    gpu.state.blend_set("NONE")


def on_screen(point: Sequence[float]) -> Any:
    """Where a point of the world is in the region being drawn; None if behind the view."""
    return location_3d_to_region_2d(current_context().region, current_context().region_data, point)


def row_height() -> int:
    return round(18 * scale())


def width_of(words: str) -> float:
    blf.size(_FONT, _POINTS * scale())
    return blf.dimensions(_FONT, words)[0]


def text(words: str, left: float, row_bottom: float, colour: Colour = WHITE) -> None:
    blf.size(_FONT, _POINTS * scale())
    blf.color(_FONT, *colour)
    blf.position(_FONT, round(left), round(row_bottom + 5 * scale()), 0)
    blf.draw(_FONT, words)


def large_text(words: str, centre_x: float, centre_y: float) -> None:
    blf.size(_FONT, _LARGE_POINTS * scale())
    width, height = blf.dimensions(_FONT, words)
    blf.color(_FONT, *WHITE)
    blf.position(_FONT, round(centre_x - width / 2), round(centre_y - height / 2), 0)
    blf.draw(_FONT, words)


def tag(words: str, centre: float, bottom: float, colour: Colour = WHITE) -> None:
    """One row of text on a plate of its own."""
    width, margin = width_of(words), 6 * scale()
    plate(centre - width / 2 - margin, bottom, width + 2 * margin, row_height())
    text(words, centre - width / 2, bottom, colour)
