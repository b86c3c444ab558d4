"""The view from just in front of the character's face."""

import math

from ...maths.springs import damp_alpha
from ...maths.vectors import ZERO, Vec2, Vec3, clamp, forward_of, lerp3, wrap_angle
from ...physics.collision import Mask
from ...settings.tuning import Tuning
from .mode import CameraMode, CameraSubject
from .pose import CameraPose, along, view_direction

_BOB_SECONDS = 0.5
_HEAD_HEIGHTS = 0.87  # for a subject whose head is not known
_MAX_EYE_HEIGHTS = 0.3  # above the neck
_MAX_REACH_HEIGHTS = 0.7  # Long hair that hangs from the head says nothing about the face.
_CLEARANCE_HEIGHTS = 0.03
_MAX_PITCH = math.radians(89)


class FirstPersonCamera(CameraMode):
    """A take cannot hide the head, so the camera keeps outside it and looks away from it."""

    name, priority = "first_person", 1
    _heading = _pitch = _eye_height = _reach = 0.0
    _neck = ZERO
    """From the feet, without the bob of each step."""

    def reset(self, subject: CameraSubject, previous: CameraPose | None = None) -> CameraPose:
        self._heading, self._pitch = (previous or subject).heading, 0.0
        self._neck = _neck_of(subject)
        height = subject.tuning.height
        self._eye_height = clamp(
            (subject.height - self._neck[2]) / 2, 0.0, _MAX_EYE_HEIGHTS * height
        )
        if not self._reach:
            reach = subject.surroundings.head_reach() or subject.tuning.radius
            self._reach = min(reach, _MAX_REACH_HEIGHTS * height)
        return self.follow(subject, 0.0)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> float:
        limit = min(tuning.tilt_limit, _MAX_PITCH)
        self._heading = wrap_angle(self._heading - look[0])
        self._pitch = clamp(self._pitch + look[1], -limit, limit)
        return self._heading

    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        tuning, (x, y, z), neck = subject.tuning, subject.feet, _neck_of(subject)
        self._neck = u, v, w = lerp3(self._neck, neck, damp_alpha(_BOB_SECONDS, dt))
        radius = min(_CLEARANCE_HEIGHTS * tuning.height, tuning.radius / 2)
        # The middle of the capsule is the one point that is known to be in the open.
        middle, wanted = (x, y, z + subject.height / 2), (x + u, y + v, z + w + self._eye_height)
        head = self._towards(middle, wanted, 1.5 * radius)
        ahead_x, ahead_y = forward_of(self._heading)
        lunge = max((neck[0] - u) * ahead_x + (neck[1] - v) * ahead_y, 0.0)
        ahead = max(self._reach + lunge + tuning.eye_offset, 0.0)
        eye = self._towards(head, along(head, view_direction(self._heading, 0.0), ahead), radius)
        lens = radius, tuning.field_of_view
        return CameraPose(head, self._heading, self._pitch, 0.0, -math.dist(head, eye), *lens, True)

    def _towards(self, start: Vec3, end: Vec3, radius: float) -> Vec3:
        free = self.world.sweep(start, end, radius, Mask.CAMERA)
        return lerp3(start, end, free / math.dist(start, end)) if free else start


def _neck_of(subject: CameraSubject) -> Vec3:
    usual = _HEAD_HEIGHTS * subject.height
    if subject.head is None:
        return 0.0, 0.0, usual
    x, y, z = (at - feet for at, feet in zip(subject.head(), subject.feet, strict=True))
    # A character with no crouch clip ducks only as a capsule.
    return x, y, min(z, usual) if subject.is_crouched else z
