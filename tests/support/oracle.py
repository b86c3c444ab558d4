"""Exact float64 distances to triangles, by brute force. Shares no code with the product."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[Any]


def _dot(a: Array, b: Array) -> Array:
    return np.einsum("...k,...k->...", a, b)


def _to_segment(point: Array, a: Array, b: Array) -> Array:
    along = b - a
    share = np.clip(_dot(point - a, along) / np.maximum(_dot(along, along), 1e-300), 0, 1)
    return np.linalg.norm(point - a - along * share[:, None], axis=1)


def _between_lines(p: Array, q: Array, a: Array, b: Array) -> Array:
    """The distance from the point of pq that is nearest to the line ab, to the segment ab."""
    normal = np.cross(q - p, b - a)
    share = _dot(np.cross(a - p, b - a), normal) / np.maximum(_dot(normal, normal), 1e-300)
    return _to_segment(p + (q - p) * np.clip(share, 0, 1)[:, None], a, b)


def segment_distances(p: Array, q: Array, triangles: Array) -> Array:
    """From each segment pq to the triangle in the same row."""
    a, b, c = triangles[:, 0], triangles[:, 1], triangles[:, 2]
    sides = ((a, b), (b, c), (c, a))
    normal = np.cross(b - a, c - a)
    area = np.linalg.norm(normal, axis=1)
    normal /= np.maximum(area, 1e-300)[:, None]

    def over_face(point: Array) -> Array:
        inside = [_dot(np.cross(v - u, point - u), normal) >= 0 for u, v in sides]
        return np.logical_and.reduce([area > 1e-14, *inside])

    found = []
    for u, v in sides:
        found += [_between_lines(p, q, u, v), _to_segment(u, p, q)]
        found += [_to_segment(p, u, v), _to_segment(q, u, v)]
    above_p, above_q = _dot(p - a, normal), _dot(q - a, normal)
    found.append(np.where(over_face(p), abs(above_p), np.inf))
    found.append(np.where(over_face(q), abs(above_q), np.inf))
    crosses = above_p * above_q < 0
    through = p + (q - p) * (above_p / np.where(crosses, above_p - above_q, 1))[:, None]
    found.append(np.where(crosses & over_face(through), 0, np.inf))
    return np.min(found, axis=0)


class Oracle:
    def __init__(self, triangles: Array) -> None:
        self.triangles = np.asarray(triangles, float)
        self._low, self._high = self.triangles.min(axis=1), self.triangles.max(axis=1)

    def _pairs(self, low: Array, high: Array) -> Iterator[tuple[Array, Array]]:
        """Which of the boxes meet which triangles' boxes, a batch at a time."""
        for at in range(0, len(low), 128):
            lows, highs = low[at : at + 128, None], high[at : at + 128, None]
            near = (self._low <= highs.max(axis=0)) & (self._high >= lows.min(axis=0))
            near = np.flatnonzero(near.all(axis=1))
            meet = (self._low[near] <= highs) & (self._high[near] >= lows)
            rows, columns = np.nonzero(meet.all(axis=2))
            yield rows + at, near[columns]

    def segments(self, starts: ArrayLike, ends: ArrayLike, limit: float) -> Array:
        """Each segment's distance to the nearest triangle, at most `limit`."""
        p, q = np.array(starts, float).reshape(-1, 3), np.array(ends, float).reshape(-1, 3)
        result = np.full(len(p), float(limit))
        for rows, near in self._pairs(np.minimum(p, q) - limit, np.maximum(p, q) + limit):
            np.minimum.at(result, rows, segment_distances(p[rows], q[rows], self.triangles[near]))
        return result

    def points(self, points: ArrayLike, limit: float) -> Array:
        return self.segments(points, points, limit)

    def gaps(self, feet: ArrayLike, radius: float = 0.3, height: float = 1.8) -> Array:
        """The room around capsules with these lowest points; negative where one penetrates."""
        lowest, up = np.array(feet, float), np.array([0.0, 0.0, 1.0])
        bottoms, tops = lowest + up * radius, lowest + up * (height - radius)
        return self.segments(bottoms, tops, 1.2 * radius) - radius
