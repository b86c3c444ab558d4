"""Where the player has turned and zoomed the view to. It knows no obstacles."""

import math

from ....maths.springs import damp_alpha
from ....maths.vectors import Vec2, clamp, wrap_angle
from ....settings.camera import ZOOM_LIMITS, CameraTuning
from .rings import OrbitPath

_ZOOM_SECONDS = 0.25
_RECENTER_RAMP_SECONDS = 0.4


class OrbitAngles:
    def __init__(self) -> None:
        self.heading = 0.0
        self.pitch = 0.0
        self._tuning = CameraTuning()
        self._path = OrbitPath(self._tuning)
        # These are logarithms, so that a notch out undoes a notch in.
        self._wheel = self._smooth_wheel = 0.0
        self._idle_seconds = 0.0

    def reset(self, tuning: CameraTuning, heading: float) -> None:
        """Behind the character, on the middle ring. The wheel's zoom is kept."""
        self.heading = wrap_angle(heading)
        self.pitch = self._path_for(tuning).rest_pitch
        self._smooth_wheel = self._wheel
        self._idle_seconds = 0.0

    def turn(self, tuning: CameraTuning, look: Vec2, notches: float) -> None:
        path = self._path_for(tuning)
        self.heading = wrap_angle(self.heading - look[0])
        lowest = min(-tuning.tilt_limit, path.lowest)
        self.pitch = clamp(self.pitch + look[1], lowest, max(tuning.tilt_limit, path.highest))
        if look[0] or look[1]:
            self._idle_seconds = 0.0
        widest = math.log(ZOOM_LIMITS[0] / tuning.zoom)
        closest = math.log(ZOOM_LIMITS[1] / tuning.zoom)
        self._wheel = clamp(self._wheel + notches * math.log1p(tuning.zoom_step), widest, closest)

    def advance(self, tuning: CameraTuning, facing: float, moving: bool, dt: float) -> None:
        self._smooth_wheel += (self._wheel - self._smooth_wheel) * damp_alpha(_ZOOM_SECONDS, dt)
        self._idle_seconds = self._idle_seconds + dt if moving else 0.0
        overdue = self._idle_seconds - tuning.recenter_wait
        if tuning.recenter and overdue > 0:
            alpha = damp_alpha(tuning.recenter_time, dt) * min(
                overdue / _RECENTER_RAMP_SECONDS, 1.0
            )
            gap = wrap_angle(facing - self.heading)
            # Movement follows the view, so chasing a character that runs at it would spin both.
            ahead = clamp(1 + math.sqrt(2) * math.cos(gap), 0.0, 1.0)
            self.heading = wrap_angle(self.heading + gap * alpha * ahead)
            self.pitch += (self._path_for(tuning).rest_pitch - self.pitch) * alpha

    def pitch_and_distance(self, tuning: CameraTuning) -> tuple[float, float]:
        """The pitch and distance at which the camera would sit in an empty scene."""
        pitch, distance = self._path_for(tuning).pitch_and_distance(self.pitch)
        return pitch, distance / (tuning.zoom * math.exp(self._smooth_wheel))

    def _path_for(self, tuning: CameraTuning) -> OrbitPath:
        if tuning is not self._tuning and not self._path.fits(tuning):
            # Editing a ring moves the camera with it, instead of leaving the angle as it was.
            rest = self._path.rest_pitch
            self._path = OrbitPath(tuning)
            self.pitch = clamp(self.pitch + self._path.rest_pitch - rest, -1.55, 1.55)
        self._tuning = tuning
        return self._path
