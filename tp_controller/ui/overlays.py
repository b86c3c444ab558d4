"""Helpers drawn into the scene, while playing and, for some, while editing."""

import functools
import math
from typing import TYPE_CHECKING, Any, NamedTuple

import bpy

from .. import api
from ..blender.properties import is_set_up
from ..game.cameras.orbit.rings import orbit_lines
from ..maths.vectors import Vec3
from ..rig.set_up import standing_place
from ..settings.tuning import Tuning
from . import paint, running, shapes, wording
from .display import switched_on
from .untyped import gpu

if TYPE_CHECKING:
    from .live import LivePlay

_FLOOR_CELLS = 16


class Figure(NamedTuple):
    tuning: Tuning
    feet: Vec3
    heading: float


def draw_idle() -> None:
    if figure := _idle_figure():
        if "capsule" in switched_on:
            _draw_capsule(figure, figure.tuning.height)
        if "rings" in switched_on:
            spline = _draw_rings(figure)
            x, y, z = figure.feet
            _stroke([[(x, y, z + figure.tuning.look_height), spline[len(spline) // 2]]], paint.BLUE)
        if "arc" in switched_on:
            _draw_arcs(figure)


def label_idle() -> None:
    if "arc" in switched_on and (figure := _idle_figure()):
        _label_arcs(figure)


def draw_in_play(live: "LivePlay") -> None:
    snapshot, view, tuning = live.shown, live.play.view, live.tuning
    figure = Figure(tuning, snapshot.position, snapshot.heading)
    if view.virtual_floor is not None:
        _draw_floor(figure, view.virtual_floor)
    if "capsule" in switched_on or not view.player.has_model:
        _draw_capsule(figure, view.presentation.height)
    for _, _, other, has_model, frame in view.opponents:
        if "capsule" in switched_on or not has_model:
            _stroke(shapes.capsule(other, other.height, frame.feet, frame.heading), paint.RED)
    if "rings" in switched_on:
        camera = live.camera
        _draw_rings(Figure(tuning, view.presentation.feet, camera.heading))
        # Seen from the camera, its arm is a point. So it is drawn to just below the lens.
        x, y, z = camera.position
        _stroke([[camera.pivot, (x, y, z - 0.1 * camera.distance)]], paint.BLUE)
    if "arc" in switched_on:
        _draw_arcs(_jumper(live))
    if "trail" in switched_on:
        path = [*list(live.trail.path)[:-1], snapshot.position]
        _stroke([[(x, y, z + 0.02 * tuning.size) for x, y, z in path]], paint.PINK)
        prints = [shapes.footprint(*each, tuning.size) for each in live.trail.footprints]
        _stroke(prints, paint.WHITE)
    if "contacts" in switched_on:
        for point, normal in view.presentation.contacts:
            _draw_normal(point, normal, 0.4 * tuning.size, paint.RED)
        if snapshot.grounded:
            normal = view.presentation.ground_normal
            _draw_normal(snapshot.position, normal, 0.8 * tuning.size, paint.AMBER)


def label_in_play(live: "LivePlay") -> None:
    if "arc" in switched_on:
        _label_arcs(_jumper(live))
    if "contacts" in switched_on and live.shown.grounded:
        slope = math.acos(min(live.play.view.presentation.ground_normal[2], 1.0))
        _label(f"Slope {math.degrees(slope):.0f}°", live.shown.position, paint.AMBER, rows_up=-1.8)


def _idle_figure() -> Figure | None:
    space: Any = bpy.context.space_data
    if running.live or not space.overlay.show_overlays:
        return None
    rig = running.character(bpy.context)
    if rig is None or not is_set_up(rig):
        return None
    try:
        return Figure(api.settings(rig), *standing_place(rig))
    except api.Error:  # Play will say what is wrong; a redraw cannot.
        return None


def _jumper(live: "LivePlay") -> Figure:
    """In the air the arc stays where the jump began, so that the two can be compared."""
    place = (live.shown.position, live.shown.heading)
    return Figure(live.tuning, *(place if live.shown.grounded else live.trail.take_off or place))


def _stroke(lines: list[shapes.Line], colour: paint.Colour) -> None:
    """With a dark edge, to show on any ground, and faint where something hides it."""
    drawn = paint.Lines(lines)
    drawn.draw(paint.faded(colour, 0.2), 1.0)
    drawn.draw(paint.faded(paint.PLATE, 0.6), 3.5, can_be_hidden=True)
    drawn.draw(colour, 1.5, can_be_hidden=True)


def _draw_capsule(figure: Figure, height: float) -> None:
    tuning, feet, heading = figure
    _stroke(shapes.capsule(tuning, height, feet, heading), paint.GREEN)
    step = shapes.circle(1.15 * tuning.radius, tuning.step_height)
    _stroke([shapes.placed(step, feet, heading)], paint.AMBER)


def _draw_rings(figure: Figure) -> shapes.Line:
    lines = orbit_lines(*figure)
    _stroke(lines, paint.BLUE)
    return lines[-1]


def _arcs(figure: Figure) -> list[tuple[str, shapes.Line, paint.Colour]]:
    tuning, feet, heading = figure
    gaits = [("Run", tuning.run_speed, paint.AMBER), ("Sprint", tuning.sprint_speed, paint.RED)]
    if tuning.walk_by_default:
        gaits = [("Walk", tuning.walk_speed, paint.AMBER), ("Run", tuning.run_speed, paint.RED)]
    return [
        (name, shapes.jump_arc(tuning, speed, feet, heading), colour)
        for name, speed, colour in gaits
    ]


def _draw_arcs(figure: Figure) -> None:
    target = shapes.circle(figure.tuning.radius, 0.01 * figure.tuning.size)
    for _, arc, colour in _arcs(figure):
        _stroke([arc, shapes.placed(target, arc[-1], 0.0)], colour)


def _label_arcs(figure: Figure) -> None:
    arcs = _arcs(figure)
    apex = arcs[0][1][len(arcs[0][1]) // 2]
    labels = [(f"Height {wording.length(apex[2] - figure.feet[2])}", apex, paint.WHITE)]
    labels += [
        (f"{name} {wording.length(math.dist(arc[0], arc[-1]))}", arc[-1], colour)
        for name, arc, colour in arcs
    ]
    taken: list[tuple[float, float]] = []
    for words, point, colour in labels:
        # From behind, all three lie over the character, so they stand to its side.
        if spot := paint.on_screen(point):
            x, y = spot[0] + paint.width_of(words) / 2 + 40 * paint.scale(), spot[1]
            while any(
                abs(x - other_x) < 110 * paint.scale() and abs(y - other_y) < paint.row_height()
                for other_x, other_y in taken
            ):
                y -= 2
            taken.append((x, y))
            middle = y + paint.row_height() / 2
            paint.Lines([[(*spot, 0.0), (x, middle, 0.0)]]).draw(paint.faded(colour, 0.7), 1.0)
            paint.tag(words, x, y, colour)


def _label(words: str, point: Vec3, colour: paint.Colour, rows_up: float) -> None:
    if spot := paint.on_screen(point):
        paint.tag(words, spot[0], spot[1] + rows_up * paint.row_height(), colour)


def _draw_normal(point: Vec3, normal: Vec3, length: float, colour: paint.Colour) -> None:
    pin = paint.Lines(shapes.pin(point, normal, length))
    pin.draw(paint.PLATE, 4.0)
    pin.draw(colour, 2.0)


def _draw_floor(figure: Figure, level: float) -> None:
    """A patch of grid that follows the character in whole cells, so that it seems to lie still."""
    cell = figure.tuning.size
    x, y = (round(figure.feet[axis] / cell) * cell for axis in (0, 1))
    with gpu.matrix.push_pop():
        gpu.matrix.translate((x, y, level))
        gpu.matrix.scale_uniform(cell)
        for ring, lines in enumerate(_floor_rings()):
            opacity = 0.5 * (1.0 - ring / _FLOOR_CELLS) ** 2
            lines.draw(paint.faded(paint.BLUE, opacity), 1.0, can_be_hidden=True)


@functools.cache
def _floor_rings() -> list[paint.Lines]:
    return [paint.Lines(shapes.grid_ring(ring + 1)) for ring in range(_FLOOR_CELLS)]
