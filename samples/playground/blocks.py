"""The course's building blocks."""

from collections.abc import Sequence
from itertools import pairwise
from math import cos, sin, tau
from typing import cast

import bpy
from mathutils import Vector

from .palette import painted_mesh
from .skeleton import Point

Span = tuple[float, float]


class Piece:
    """One object of the course, put together from flat-shaded solids."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.points: list[Point] = []
        self.faces: list[list[int]] = []
        self.colours: list[str] = []

    def face(self, corners: Sequence[Point], colour: str) -> None:
        self.faces.append(list(range(len(self.points), len(self.points) + len(corners))))
        self.points += corners
        self.colours.append(f"Course {colour}")

    def solid(self, base: Sequence[Point], cap: Sequence[Point], side: str, top: str) -> None:
        """The solid between two outlines, anticlockwise as seen from beyond `cap`."""
        self.face(base[::-1], side)
        self.face(cap, top)
        for i, j in pairwise([*range(len(base)), 0]):
            self.face([base[i], base[j], cap[j], cap[i]], side)

    def box(self, x: Span, y: Span, z: Span, side: str, top: str | None = None) -> None:
        outline = [(x[0], y[0]), (x[1], y[0]), (x[1], y[1]), (x[0], y[1])]
        base, cap = ([(a, b, height) for a, b in outline] for height in z)
        self.solid(base, cap, side, top or side)

    def plinth(self, x: Span, y: Span, height: float, colour: str) -> None:
        """A stone block with a coloured slab on top, which reads from below too."""
        self.box(x, y, (0, height - 0.18), "Stone")
        self.box(x, y, (height - 0.18, height), colour)

    def ramp(self, x: Span, y: Span, height: float, colour: str) -> None:
        """A wedge that rises towards -Y."""
        base, cap = ([(a, y[0], 0.0), (a, y[1], 0.0), (a, y[0], height)] for a in x)
        self.solid(base, cap, colour, colour)

    def column(self, x: float, y: float, radius: float, z: Span, colour: str) -> None:
        outline = circle(x, y, radius, 20)
        base, cap = ([(a, b, height) for a, b in outline] for height in z)
        self.solid(base, cap, colour, colour)

    def label(self, text: str, centre: Point, size: float) -> None:
        """Upright lettering that reads from +Y, just clear of the face behind `centre`."""
        curve = cast(bpy.types.TextCurve, bpy.data.curves.new("Label", "FONT"))
        curve.body, curve.size, curve.resolution_u = text, size, 2
        curve.align_x, curve.align_y, curve.offset = "CENTER", "CENTER", size * 0.012
        holder = bpy.data.objects.new("Label", curve)
        mesh = holder.to_mesh()
        x, y, z = centre
        for polygon in mesh.polygons:
            corners = [mesh.vertices[i].co for i in polygon.vertices]
            if polygon.area > 1e-7:
                self.face([(x - c.x, y + 0.015, z + c.y) for c in corners], "Ink")
        bpy.data.objects.remove(holder)
        bpy.data.curves.remove(curve)

    def build(self, collection: bpy.types.Collection) -> bpy.types.Object:
        """The object, with its origin in the middle of its footprint."""
        xs, ys, _ = zip(*self.points, strict=True)
        origin = Vector(((min(xs) + max(xs)) / 2, (min(ys) + max(ys)) / 2, 0))
        welded = {point: index for index, point in enumerate(dict.fromkeys(self.points))}
        faces = [[welded[self.points[i]] for i in face] for face in self.faces]
        mesh = painted_mesh(
            self.name, [(Vector(p) - origin)[:] for p in welded], faces, self.colours
        )
        mesh.shade_flat()
        made = bpy.data.objects.new(self.name, mesh)
        made.location = origin
        collection.objects.link(made)
        return made


def circle(x: float, y: float, radius: float, count: int) -> list[Span]:
    angles = [tau * i / count for i in range(count)]
    return [(x + radius * cos(angle), y + radius * sin(angle)) for angle in angles]
