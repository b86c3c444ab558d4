"""Smooth, closed, skinned shapes lofted through cross-sections."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from .curves import Array, Curve, smoothstep
from .skeleton import SIDES, sided

Weights = dict[str, float]
Skin = Callable[[Array], Weights]
# Position along the axis, then the centre and the radius on each of the two other axes.
Section = tuple[float, float, float, float, float]
X, Y, Z = 0, 1, 2


@dataclass
class Surface:
    points: list[Array] = field(default_factory=list)
    weights: list[Weights] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)
    colours: list[str] = field(default_factory=list)

    def add(self, part: "Surface", side: str = "L") -> None:
        """Add a part that was modelled on the left, mirrored if `side` is the right."""
        first, sign = len(self.points), SIDES[side]
        self.points += [point * (sign, 1, 1) for point in part.points]
        self.weights += [{sided(b, side): w for b, w in each.items()} for each in part.weights]
        self.faces += [[first + i for i in face[::sign]] for face in part.faces]
        self.colours += part.colours


def chain(axis: int, first: str, *joints: tuple[float, float, str]) -> Skin:
    """Weights that pass from bone to bone, each joint over its (start, end) along the axis."""

    def skin(point: Array) -> Weights:
        weights = {first: 1.0}
        for start, end, bone in joints:
            share = smoothstep(point[axis], start, end)
            weights = {name: w * (1 - share) for name, w in weights.items()} | {bone: share}
        return {name: w for name, w in weights.items() if w > 0}

    return skin


def rigid(bone: str) -> Skin:
    return chain(X, bone)


def loft(
    axis: int,
    sections: Sequence[Section],
    skin: Skin,
    colour: str,
    *,
    bands: Mapping[float, str] | None = None,
    around: int = 16,
    between: int = 2,
    square: float = 2.0,
) -> Surface:
    """A tube through `sections`, in rising order, closed at both ends.

    `bands` changes the colour from the given positions on. `square` above 2 squares the section.
    """
    profile = Curve(dict(enumerate(np.array(sections))))
    rings = [profile(i / between) for i in range((len(sections) - 1) * between + 1)]
    angles = np.arange(around) * 2 * np.pi / around
    circle = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    outline = circle / (abs(circle) ** square).sum(axis=1, keepdims=True) ** (1 / square)
    part = Surface()
    for ring in rings:
        part.points += [np.insert(ring[1:3] + ring[3:] * at, axis, ring[0]) for at in outline]
    part.weights = [skin(point) for point in part.points]
    part.faces.append(list(range(around))[::-1])
    for row in range(len(rings) - 1):
        loop = [row * around + i % around for i in range(around + 1)]
        part.faces += [[a, b, b + around, a + around] for a, b in pairwise(loop)]
    part.faces.append(list(range(len(part.points) - around, len(part.points))))
    if axis == Y:  # X, Z, Y is a left-handed order
        part.faces = [face[::-1] for face in part.faces]
    for face in part.faces:
        middle = np.mean([part.points[i][axis] for i in face])
        passed = [band for start, band in (bands or {}).items() if middle > start]
        part.colours.append(passed[-1] if passed else colour)
    return part


def ball(
    centre: Sequence[float],
    radii: Sequence[float] | float,
    skin: Skin,
    colour: str,
    *,
    around: int = 14,
    square: float = 2.0,
) -> Surface:
    x, y, z = centre
    wide, deep, tall = np.broadcast_to(radii, 3)
    angles = np.linspace(0.12, np.pi - 0.12, around // 2 + 2)
    arc = np.stack([-np.cos(angles), np.sin(angles)], axis=1)
    arc /= (abs(arc) ** square).sum(axis=1, keepdims=True) ** (1 / square)
    sections = [(z + tall * up, x, y, wide * out, deep * out) for up, out in arc]
    return loft(Z, sections, skin, colour, around=around, between=1, square=square)
