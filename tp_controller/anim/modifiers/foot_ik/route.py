"""The ground between a lifted foot and its landing, probed a little way ahead as the foot goes."""

from typing import NamedTuple

from .ground import PLANE_TOLERANCE, SPACING, GroundPoint, GroundProbe
from .stride import direction_of, dot

_HORIZON = 0.7
"""It grows with the size. Aiming further would carry a running foot far above a hollow."""


class _Edge(NamedTuple):
    position: complex
    """It is within half a spacing of the edge."""
    height: float


class SwingPath:
    def __init__(self, ground: GroundProbe) -> None:
        self._ground = ground
        self._last: GroundPoint | None = None
        self._edges: list[_Edge] = []

    def forget(self) -> None:
        self._last, self._edges = None, []

    def aim(self, position: complex, height: float, end: complex) -> GroundPoint | None:
        """The ground to make for on the way to `end`, or None once that is in sight."""
        ground, last = self._ground, self._last
        spacing, horizon = SPACING * ground.size, _HORIZON * ground.size
        way, left = direction_of(end - position), abs(end - position)
        if (
            last is None
            or abs(last.position - position) + abs(end - last.position) > left + 4 * spacing
        ):
            last, self._edges = ground.under(position, height) or GroundPoint(position, height), []
        while (
            abs(last.position - position) < horizon and dot(end - last.position, way) > spacing / 2
        ):
            ahead = last.position + direction_of(end - last.position) * spacing
            patch = ground.under(ahead, last.height) or GroundPoint(ahead, last.height)
            misfit = max(
                abs(patch.height - last.height_at(ahead)),
                abs(last.height - patch.height_at(last.position)),
            )
            if misfit > 2 * PLANE_TOLERANCE * ground.size:
                top = max(patch.height, last.height)
                self._edges.append(_Edge((last.position + ahead) / 2, top))
            last = patch
        self._last = last
        return last if left > horizon else None

    def least_rise(
        self, position: complex, way: complex, pace: float, sole: float, front: float, back: float
    ) -> float:
        """What a sole at that height must rise on this tick to clear every edge on a straight line.

        `front` and `back` are how far the foot extends along `way`, and against it.
        """
        margin, least = SPACING * self._ground.size / 2, -float("inf")
        for where, top in self._edges:
            distance = dot(where - position, way)
            if (passed := distance + back + margin) > 0.0:
                # It must be up before its front gets there, and not down until its back is past.
                room = distance - front - margin if top > sole else passed
                least = max(least, (top - sole) * (pace / (pace + room) if room > 0.0 else 1.0))
        return least
