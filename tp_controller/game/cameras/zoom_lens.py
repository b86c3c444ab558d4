"""The wheel as a zoom ring, for the modes in which it does not move the camera."""

import math

from ...maths.springs import Spring
from ...maths.vectors import clamp
from ...settings.camera import FIELD_OF_VIEW_LIMITS, CameraTuning

_ZOOM_SECONDS = 0.15


class ZoomLens:
    def __init__(self) -> None:
        self._wheel = 0.0  # It is a logarithm, so that a notch out undoes a notch in.
        self._smooth_wheel = Spring(0.0)

    def turn(self, tuning: CameraTuning, notches: float) -> None:
        own = math.tan(tuning.field_of_view / 2)
        longest, shortest = (math.log(own / math.tan(each / 2)) for each in FIELD_OF_VIEW_LIMITS)
        self._wheel = clamp(self._wheel + notches * math.log1p(tuning.zoom_step), shortest, longest)

    def advance(self, tuning: CameraTuning, dt: float) -> float:
        """Returns the field of view."""
        if not (wheel := self._smooth_wheel.follow(self._wheel, _ZOOM_SECONDS, dt)):
            return tuning.field_of_view
        return 2 * math.atan(math.tan(tuning.field_of_view / 2) / math.exp(wheel))
