"""Helpers drawn into the scene, while playing and, for some, while editing."""

import functools
import math
from typing import Any, NamedTuple

import bpy

from ... import api
from ...blender.properties import is_set_up
from ...game.cameras.orbit.rings import orbit_lines
from ...maths.vectors import Vec3
from ...rig.set_up import standing_position
from ...settings.tuning import Tuning
from .. import wording
from ..characters import active_character
from ..state import ui_state
from ..untyped import gpu
from ..view import WindowView
from . import paint, shapes

_FLOOR_CELLS = 16


class _Anchor(NamedTuple):
    """The character that a helper is drawn around."""

    tuning: Tuning
    feet: Vec3
    heading: float


class FloorGrid:
    """A patch of grid that follows the character in whole cells, so that it seems to lie still."""

    @functools.cached_property
    def _rings(self) -> list[paint.Lines]:
        return [paint.Lines(shapes.grid_ring(ring + 1)) for ring in range(_FLOOR_CELLS)]

    def draw(self, feet: Vec3, level: float, cell: float) -> None:
        x, y = (round(feet[axis] / cell) * cell for axis in (0, 1))
        with gpu.matrix.push_pop():
            gpu.matrix.translate((x, y, level))
            gpu.matrix.scale_uniform(cell)
            for ring, lines in enumerate(self._rings):
                opacity = 0.5 * (1.0 - ring / _FLOOR_CELLS) ** 2
                lines.draw(paint.faded(paint.BLUE, opacity), 1.0, can_be_hidden=True)


def draw_idle() -> None:
    switches = ui_state().switches
    if anchor := _idle_anchor():
        if "capsule" in switches:
            _draw_capsule(anchor, anchor.tuning.height)
        if "rings" in switches:
            spline = _draw_rings(anchor)
            x, y, z = anchor.feet
            stroke([[(x, y, z + anchor.tuning.look_height), spline[len(spline) // 2]]], paint.BLUE)
        if "arc" in switches:
            _draw_arcs(anchor)


def label_idle() -> None:
    if "arc" in ui_state().switches and (anchor := _idle_anchor()):
        _label_arcs(anchor)


def draw_in_play(view: WindowView, floor: FloorGrid) -> None:
    play, switches = view.play, view.switches
    snapshot, tuning = play.snapshot, play.player.tuning
    anchor = _Anchor(tuning, snapshot.position, snapshot.heading)
    if play.virtual_floor is not None:
        floor.draw(snapshot.position, play.virtual_floor, tuning.size)
    if "capsule" in switches or not play.player.has_model:
        _draw_capsule(anchor, play.presentation.height)
    for _, _, other, has_model, frame in play.opponents:
        if "capsule" in switches or not has_model:
            stroke(shapes.capsule(other, other.height, frame.feet, frame.heading), paint.RED)
    if "rings" in switches:
        camera = view.camera
        _draw_rings(_Anchor(tuning, play.presentation.feet, camera.heading))
        # Seen from the camera, its arm is a point. So it is drawn to just below the lens.
        x, y, z = camera.position
        stroke([[camera.pivot, (x, y, z - 0.1 * camera.distance)]], paint.BLUE)
    if "arc" in switches:
        _draw_arcs(_jump_anchor(view))
    if "trail" in switches:
        path = [*view.trail.path[:-1], snapshot.position]
        stroke([[(x, y, z + 0.02 * tuning.size) for x, y, z in path]], paint.PINK)
        prints = [shapes.footprint(*each, tuning.size) for each in view.trail.footprints]
        stroke(prints, paint.WHITE)
    if "matching" in switches:
        for ahead, colour, lift in zip(
            play.paths, (paint.GREEN, paint.AMBER), (0.02, 0.07), strict=False
        ):
            stroke(shapes.path_ahead(ahead, play.player.frame, tuning.size, lift), colour)
    if "contacts" in switches:
        for point, normal in play.presentation.contacts:
            _draw_normal(point, normal, 0.4 * tuning.size, paint.RED)
        if snapshot.grounded:
            normal = play.presentation.ground_normal
            _draw_normal(snapshot.position, normal, 0.8 * tuning.size, paint.AMBER)


def label_in_play(view: WindowView) -> None:
    snapshot = view.play.snapshot
    if "arc" in view.switches:
        _label_arcs(_jump_anchor(view))
    if "contacts" in view.switches and snapshot.grounded:
        slope = math.degrees(math.acos(min(view.play.presentation.ground_normal[2], 1.0)))
        if spot := paint.on_screen(snapshot.position):
            bottom = spot[1] - 1.8 * paint.row_height()
            paint.tag(f"Slope {slope:.0f}°", spot[0], bottom, paint.AMBER)


def _idle_anchor() -> _Anchor | None:
    space: Any = bpy.context.space_data
    if ui_state().live or not space.overlay.show_overlays:
        return None
    rig = active_character(bpy.context)
    if rig is None or not is_set_up(rig):
        return None
    try:
        return _Anchor(api.settings(rig), *standing_position(rig))
    except api.Error:  # Play will say what is wrong; a redraw cannot.
        return None


def _jump_anchor(view: WindowView) -> _Anchor:
    """In the air the arc stays where the jump began, so that the two can be compared."""
    snapshot = view.play.snapshot
    take_off = None if snapshot.grounded else view.trail.take_off
    return _Anchor(view.play.player.tuning, *(take_off or (snapshot.position, snapshot.heading)))


def stroke(lines: list[shapes.Line], colour: paint.Colour) -> None:
    """Draws with a dark edge, to show on any ground, and faint where something hides it."""
    drawn = paint.Lines(lines)
    drawn.draw(paint.faded(colour, 0.2), 1.0)
    drawn.draw(paint.faded(paint.PLATE, 0.6), 3.5, can_be_hidden=True)
    drawn.draw(colour, 1.5, can_be_hidden=True)


def _draw_capsule(anchor: _Anchor, height: float) -> None:
    tuning, feet, heading = anchor
    stroke(shapes.capsule(tuning, height, feet, heading), paint.GREEN)
    step = shapes.circle(1.15 * tuning.radius, tuning.step_height)
    stroke([shapes.to_world(step, feet, heading)], paint.AMBER)


def _draw_rings(anchor: _Anchor) -> shapes.Line:
    lines = orbit_lines(*anchor)
    stroke(lines, paint.BLUE)
    return lines[-1]


def _arcs(anchor: _Anchor) -> list[tuple[str, shapes.Line, paint.Colour]]:
    tuning, feet, heading = anchor
    gaits = [("Run", tuning.run_speed, paint.AMBER), ("Sprint", tuning.sprint_speed, paint.RED)]
    if tuning.walk_by_default:
        gaits = [("Walk", tuning.walk_speed, paint.AMBER), ("Run", tuning.run_speed, paint.RED)]
    return [
        (name, shapes.jump_arc(tuning, speed, feet, heading), colour)
        for name, speed, colour in gaits
    ]


def _draw_arcs(anchor: _Anchor) -> None:
    target = shapes.circle(anchor.tuning.radius, 0.01 * anchor.tuning.size)
    for _, arc, colour in _arcs(anchor):
        stroke([arc, shapes.to_world(target, arc[-1], 0.0)], colour)


def _label_arcs(anchor: _Anchor) -> None:
    arcs = _arcs(anchor)
    apex = arcs[0][1][len(arcs[0][1]) // 2]
    labels = [(f"Height {wording.length(apex[2] - anchor.feet[2])}", apex, paint.WHITE)]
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


def _draw_normal(point: Vec3, normal: Vec3, length: float, colour: paint.Colour) -> None:
    pin = paint.Lines(shapes.pin(point, normal, length))
    pin.draw(paint.PLATE, 4.0)
    pin.draw(colour, 2.0)
