"""Small vector and angle helpers on Python floats, which stay exact far from the origin."""

import math

Vec2 = tuple[float, float]
Vec3 = tuple[float, float, float]
Start = tuple[Vec3, float]
"""Where a character begins: a position and a heading."""

ZERO: Vec3 = (0.0, 0.0, 0.0)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def lerp(a: float, b: float, alpha: float) -> float:
    return a + (b - a) * alpha


def lerp3(a: Vec3, b: Vec3, alpha: float) -> Vec3:
    return (
        a[0] + (b[0] - a[0]) * alpha,
        a[1] + (b[1] - a[1]) * alpha,
        a[2] + (b[2] - a[2]) * alpha,
    )


def wrap_angle(angle: float) -> float:
    """The same direction, between -pi and pi."""
    return math.remainder(angle, math.tau)


def lerp_angle(a: float, b: float, alpha: float) -> float:
    return wrap_angle(a + wrap_angle(b - a) * alpha)


def rotate(vector: Vec2, angle: float) -> Vec2:
    """Turn anticlockwise, seen from above."""
    cos, sin = math.cos(angle), math.sin(angle)
    return (vector[0] * cos - vector[1] * sin, vector[0] * sin + vector[1] * cos)


def forward_of(heading: float) -> Vec2:
    """A heading is a rotation about Z; 0 faces -Y, as Blender's characters do."""
    return (math.sin(heading), -math.cos(heading))


def heading_of(direction: Vec2) -> float:
    return math.atan2(direction[0], -direction[1])


def dot(a: complex, b: complex) -> float:
    """Here and below, a horizontal vector is a complex number, so that rotating is multiplying."""
    return a.real * b.real + a.imag * b.imag


def flat(point: Vec3) -> complex:
    return complex(point[0], point[1])


def direction_of(way: complex) -> complex:
    return way / abs(way) if way else -1j


def limited(way: complex, length: float) -> complex:
    return way if abs(way) <= length else way * (length / abs(way))


def ease(alpha: float) -> float:
    """From 0 to 1 as `alpha` goes from 0 to 1, and level at both ends."""
    return 0.0 if alpha <= 0.0 else 1.0 if alpha >= 1.0 else alpha * alpha * (3.0 - 2.0 * alpha)
