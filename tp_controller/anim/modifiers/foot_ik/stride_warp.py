"""Stretches and turns the gaits' stride into one that suits the body's velocity."""

from ....maths.springs import Spring
from ....maths.vectors import clamp, direction_of, dot, limited
from ....tick import TICK
from .footwork import Footwork
from .settings import FootSettings


class StrideWarp:
    """All is in the character's own space."""

    def __init__(self, table: FootSettings) -> None:
        self._table = table
        self.ratio = Spring(1.0 + 0j)
        """The body's velocity over the gaits'. Its imaginary part turns the stride aside."""
        self._way, self._stretch, self._shift, self._evening = -1j, 0j, 0j, 0j

    def tick(self, footwork: Footwork, velocity: complex, shift: complex, strength: float) -> None:
        """The whole stride is moved by `shift`."""
        table, own = self._table, footwork.velocity
        # Clips that hardly travel have no stride to stretch.
        scale = own.conjugate() / (abs(own) ** 2 + table.still_speed**2 / 4)
        wanted, aside = (
            limited(1.0 + (velocity - own) * scale, table.max_stride_ratio),
            table.max_side_stride,
        )
        wanted = complex(max(wanted.real, -aside / 2), clamp(wanted.imag, -aside, aside))
        ratio = self.ratio.follow(1.0 + (wanted - 1.0) * strength, table.warp_time, TICK)
        self._way, self._shift = direction_of(own), shift * footwork.gait_weight
        self._stretch, weight = self._way * (ratio - 1.0), footwork.gait_weight
        self._evening = self._way * min(2.0 * weight, 4.0 * (1.0 - weight), 1.0) * strength

    def of(self, place: complex, centre: complex, stagger: complex) -> complex:
        """`stagger` leads to this foot's centre from the middle of a pair's.

        A stance with one foot forward would make a limp of any gait that it is blended with.
        """
        place += dot(place - centre, self._way) * self._stretch
        return place - dot(stagger, self._way) * self._evening + self._shift
