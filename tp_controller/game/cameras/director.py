"""Chooses the camera mode that is shown, and feeds it."""

from ...maths.vectors import Vec2
from ...physics.collision import World
from ...settings.tuning import Tuning
from ...tick import TICK
from . import CAMERA_MODES
from .mode import CameraMode, CameraSubject
from .pose import CameraPose


class CameraDirector:
    """`follow` must be called first, with a cut."""

    subject: CameraSubject
    _pose: CameraPose
    _earlier: CameraPose

    def __init__(self, world: World) -> None:
        self._modes = [each(world) for each in CAMERA_MODES]
        self._mode: CameraMode = self._modes[-1]

    def look_with_lock_on(self, look: Vec2) -> Vec2:
        return self.subject.look_with_lock_on(look, self._pose.heading)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> float:
        """Returns the heading of the view."""
        heading = self._mode.turn(tuning, look, zoom)
        return self._pose.heading if heading is None else heading

    def follow(self, subject: CameraSubject, is_cut: bool) -> CameraPose:
        mode = next(each for each in self._modes if each.is_wanted(subject))
        if is_cut or mode is not self._mode:
            self._earlier = self._pose = mode.reset(subject, None if is_cut else self._pose)
        else:
            self._earlier, self._pose = self._pose, mode.follow(subject, TICK)
        self._mode, self.subject = mode, subject
        return self._pose

    def hold(self) -> None:
        """Show the latest pose between ticks too, as no tick leads up to it."""
        self._earlier = self._pose

    def between(self, alpha: float) -> CameraPose:
        if alpha >= 1.0 or self._earlier == self._pose:
            return self._pose
        return self._mode.between(self._earlier, self._pose, alpha)
