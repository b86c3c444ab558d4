"""A camera that stays where it was put, and pans to follow the subject."""

import math

from ...maths.springs import damp_alpha
from ...maths.vectors import ZERO, Vec2, clamp, lerp3, wrap_angle
from ...settings.tuning import Tuning
from .mode import CameraMode, CameraSubject
from .orbit import OrbitCamera
from .pose import CameraPose
from .zoom_lens import ZoomLens

_MAX_OFFSET = 0.7
"""How far the mouse can put the subject from the picture's middle, with the edge at 1."""


class TripodCamera(CameraMode):
    name, priority = "tripod", 1
    keeps_course = True
    _stand: CameraPose | None = None
    _focus = ZERO

    def reset(self, subject: CameraSubject, previous: CameraPose | None = None) -> CameraPose:
        """It takes the place of the view before, or else the orbit's. A respawn leaves it."""
        if previous is not None and not (previous.hides_character or previous.source):
            self._stand = previous
        elif previous is not None or self._stand is None:
            self._stand = OrbitCamera(self.world).reset(subject, previous)
        self._lens, self._offset, self._heading = ZoomLens(), (0.0, 0.0), self._stand.heading
        self._focus = subject.aim_point
        return self.follow(subject, 0.0)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> None:
        self._lens.turn(tuning, zoom)
        self._offset = self._offset[0] + look[0], self._offset[1] + look[1]

    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        assert self._stand is not None, "`reset` comes first"
        tuning, stand = subject.tuning, self._stand
        self._focus = lerp3(self._focus, subject.aim_point, damp_alpha(tuning.follow_damping, dt))
        aimed = CameraPose.looking_at(stand.position, self._focus, tuning, self._heading)
        self._heading, field_of_view = aimed.heading, self._lens.advance(tuning, dt)
        across = _MAX_OFFSET * math.tan(field_of_view / 2)
        most = math.atan(across), math.atan(across / subject.surroundings.aspect())
        right, up = (clamp(a, -b, b) for a, b in zip(self._offset, most, strict=True))
        self._offset = right, up
        return aimed._replace(
            heading=wrap_angle(aimed.heading - right),
            pitch=clamp(aimed.pitch + up, -math.pi / 2, math.pi / 2),
            radius=stand.radius,
            field_of_view=field_of_view,
        )
