"""The course, around a mannequin that stands at the origin and faces -Y.

Green can be walked, amber needs a jump, red is out of reach, blue moves and violet is tight.
docs/playground.md lists these coordinates, and the tour is steered by them.
"""

from collections.abc import Iterator
from itertools import pairwise, product
from math import radians, tan, tau
from typing import cast

import bpy

from .blocks import Piece, circle

DECK = 1.8
TOWER = 3.6
PERIOD = 250  # frames: Blender's default range, so that the platforms loop with the timeline


def _ground() -> Iterator[Piece]:
    floor = Piece("Floor")
    for x, y in product(range(-18, 18, 2), range(-46, 10, 2)):
        colour = "Lane" if -2 <= x < 2 and -22 <= y < 2 else "Floor"
        if (-18 <= x < -4 and y < -32) or (-4 <= x < 2 and -36 <= y < -32):
            colour = "Arena"
        corners = [(x, y, 0.0), (x + 2, y, 0.0), (x + 2, y + 2, 0.0), (x, y + 2, 0.0)]
        floor.face(corners, f"{colour} Dark" if (x + y) % 4 else colour)
    yield floor
    wall = Piece("Boundary")
    for side in ((-18.4, -18), (18, 18.4)):
        wall.box(side, (-46.4, 10.4), (-0.4, 0.8), "Lane", "Stone")
    for end in ((-46.4, -46), (10, 10.4)):
        wall.box((-18, 18), end, (-0.4, 0.8), "Lane", "Stone")
    yield wall


def _sign(piece: Piece, text: str, x: float, y: float, z: float, colour: str) -> None:
    """A board overhead, on a post that stands at height `z`."""
    piece.column(x, y - 0.1, 0.05, (z, z + 1.0), "Ink")
    piece.box((x - 0.8, x + 0.8), (y - 0.2, y), (z + 1.0, z + 1.7), colour)
    piece.label(text, (x, y, z + 1.35), 0.55)


def _climbs() -> Iterator[Piece]:
    stairs = Piece("Stairs")
    for step in range(10):
        front = -14 + 0.32 * (10 - step)
        top = 0.18 * (step + 1)
        stairs.box((3, 5.5), (front - 0.32, front), (0, top - 0.06), "Riser")
        stairs.box((3, 5.5), (front - 0.32, front), (top - 0.06, top), "Walk")
    yield stairs
    deck = Piece("Deck")
    deck.plinth((3, 13), (-17, -14), DECK, "Stone")
    for x, angle, colour in ((5.5, 20, "Walk"), (8, 40, "Steep"), (10.5, 50, "Blocked")):
        ramp = Piece(f"Ramp {angle}")
        ramp.ramp((x, x + 2.5), (-14, -14 + DECK / tan(radians(angle))), DECK, colour)
        _sign(deck, f"{angle}°", x + 1.25, -16.75, DECK, colour)
        yield ramp
    yield deck


def _jumps() -> Iterator[Piece]:
    ledges = ((-5, 0.3, "Walk"), (-7, 0.5, "Jump"), (-9, 1.1, "Jump"), (-11, 1.7, "Blocked"))
    for x, height, colour in ledges:
        ledge = Piece(f"Ledge {height * 100:.0f} cm")
        ledge.box((x, x + 2), (-16, -13), (0, height), colour)
        ledge.label(f"{height} m", (x + 1, -13, max(height / 2, height - 0.35)), min(height, 0.55))
        yield ledge
    edge = -17.0
    for gap, length in ((2, 5), (3.5, 6), (6, 4)):
        island = Piece(f"Gap {gap * 100:.0f} cm")
        island.plinth((3, 6), (edge - gap - length, edge - gap), DECK, "Jump")
        island.label(f"{gap} m gap", (4.5, edge - gap, 1.15), 0.6)
        edge -= gap + length
        yield island


def _tight_places() -> Iterator[Piece]:
    corridor = Piece("Corridor")
    for wall in ((-1.4, -1), (1, 1.4)):
        corridor.box(wall, (-30, -22), (0, 2.6), "Tight")
    for y in (-22, -24.5, -27, -29.5):
        corridor.box((-1.4, 1.4), (y - 0.5, y), (2.6, 3.3), "Stone")
    corridor.label("Corridor", (0, -22, 2.95), 0.6)
    yield corridor
    tunnel = Piece("Tunnel")
    for wall in ((-6.4, -6), (-4, -3.6)):
        tunnel.box(wall, (-27, -22), (0, 1.4), "Tight")
    tunnel.box((-6.4, -3.6), (-27, -22), (1.4, 2.1), "Stone")
    tunnel.label("Crouch", (-5, -22, 1.75), 0.6)
    yield tunnel
    pillars = Piece("Pillars")
    for x, (y, radius) in product((-9, -12, -15), ((-22, 0.45), (-25, 0.25), (-28, 0.08))):
        pillars.column(x, y, radius, (0, 3.6), "Stone")
        pillars.column(x, y, radius, (3.6, 4.2), "Tight")
    yield pillars


def _towers() -> Iterator[Piece]:
    for name, y in (("Lift", -26), ("Slider", -39)):
        tower = Piece(f"{name} Tower")
        tower.plinth((10, 13), (y, y + 3), TOWER, "Moving")
        tower.label(name, (11.5, y + 3, 1.2), 0.8)
        yield tower


def _arena() -> Iterator[Piece]:
    """Add Playground puts the opponents in it, and makes the plate a damage zone."""
    arena = Piece("Arena Fence")
    arena.box((-18, -10), (-32, -31.6), (0, 0.8), "Lane", "Stone")
    arena.box((-6, -3.6), (-32, -31.6), (0, 0.8), "Lane", "Stone")
    arena.box((-4, -3.6), (-46, -36), (0, 0.8), "Lane", "Stone")
    # The sign stands higher than all that is between it and the start.
    for x in (-10.2, -5.8):
        arena.column(x, -31.8, 0.15, (0.8, 4.6), "Ink")
    arena.box((-11, -5), (-32, -31.6), (4.6, 6.4), "Arena")
    arena.label("Arena", (-8, -31.6, 5.5), 1.9)
    _sign(arena, "Hot", -6.5, -45.3, 0, "Blocked")
    yield arena
    plate = Piece("Hot Plate")
    plate.box((-8, -5), (-45, -42), (0, 0.04), "Blocked")
    yield plate


def _turntable() -> Piece:
    table = Piece("Turntable")
    rim = circle(-6, -6, 2.5, 32)
    for index, (a, b) in enumerate(pairwise([*rim, rim[0]])):
        colour = "Moving" if index // 4 % 2 else "Stone"
        table.face([(-6, -6, 0.2), (*a, 0.2), (*b, 0.2)], colour)
        table.face([(*a, 0.0), (*b, 0.0), (*b, 0.2), (*a, 0.2)], "Moving")
    return table


def _animate(
    platform: bpy.types.Object, path: str, axis: int, keys: dict[float, float]
) -> bpy.types.FCurve:
    """Loop a channel through offsets keyed at fractions of the period."""
    action = bpy.data.actions.new(f"Playground {platform.name}")
    curve = action.fcurves.new(path, index=axis)
    for fraction, offset in keys.items():
        curve.keyframe_points.insert(1 + fraction * PERIOD, getattr(platform, path)[axis] + offset)
    curve.modifiers.new("CYCLES")
    platform.animation_data_create().action = action
    return curve


def _add_platforms(collection: bpy.types.Collection) -> None:
    for name, y, top, axis, way in (
        ("Lift", -23, 0.2, 2, TOWER - 0.2),
        ("Slider", -29, TOWER, 1, -7),
    ):
        platform = Piece(name)
        platform.box((10, 13), (y + 0.02, y + 2.98), (top - 0.2, top), "Moving")
        there_and_back = {0: 0, 0.16: 0, 0.5: way, 0.66: way, 1: 0}
        _animate(platform.build(collection), "location", axis, there_and_back)
    spin = _animate(_turntable().build(collection), "rotation_euler", 2, {0: 0, 1: tau})
    spin.keyframe_points[0].interpolation = "LINEAR"
    cycles = cast(bpy.types.FModifierCycles, spin.modifiers[0])
    cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"


def build_course(collection: bpy.types.Collection) -> None:
    for pieces in (_ground, _climbs, _jumps, _tight_places, _towers, _arena):
        for piece in pieces():
            piece.build(collection)
    _add_platforms(collection)
