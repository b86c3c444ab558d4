"""The ground between a lifted foot and its landing, felt a little way ahead as the foot goes."""

from typing import NamedTuple

from .ground import EVEN, SPACING, Ground, Patch
from .stride import dot, unit

_HORIZON = 0.7
"""Times the size. Aiming further would carry a running foot far above a hollow."""


class _Hurdle(NamedTuple):
    place: complex
    """Within half a spacing of the edge."""
    level: float


class Route:
    def __init__(self, ground: Ground) -> None:
        self._ground = ground
        self._last: Patch | None = None
        self._hurdles: list[_Hurdle] = []

    def forget(self) -> None:
        self._last, self._hurdles = None, []

    def aim(self, place: complex, level: float, end: complex) -> Patch | None:
        """The ground to make for on the way to `end`, or None once that is in sight."""
        ground, last = self._ground, self._last
        spacing, horizon = SPACING * ground.size, _HORIZON * ground.size
        way, left = unit(end - place), abs(end - place)
        if last is None or abs(last.place - place) + abs(end - last.place) > left + 4 * spacing:
            last, self._hurdles = ground.under(place, level) or Patch(place, level), []
        while abs(last.place - place) < horizon and dot(end - last.place, way) > spacing / 2:
            ahead = last.place + unit(end - last.place) * spacing
            patch = ground.under(ahead, last.level) or Patch(ahead, last.level)
            misfit = max(
                abs(patch.level - last.level_at(ahead)),
                abs(last.level - patch.level_at(last.place)),
            )
            if misfit > 2 * EVEN * ground.size:
                top = max(patch.level, last.level)
                self._hurdles.append(_Hurdle((last.place + ahead) / 2, top))
            last = patch
        self._last = last
        return last if left > horizon else None

    def least_rise(
        self, place: complex, way: complex, pace: float, sole: float, front: float, back: float
    ) -> float:
        """What a sole at that level must rise on this tick to clear every edge on a straight line.

        `front` and `back` are how far the foot extends along `way`, and against it.
        """
        doubt, least = SPACING * self._ground.size / 2, -float("inf")
        for where, top in self._hurdles:
            distance = dot(where - place, way)
            if (passed := distance + back + doubt) > 0.0:
                # It must be up before its front gets there, and not down until its back is past.
                room = distance - front - doubt if top > sole else passed
                least = max(least, (top - sole) * (pace / (pace + room) if room > 0.0 else 1.0))
        return least
