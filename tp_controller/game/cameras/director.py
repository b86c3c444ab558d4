"""Chooses the camera mode that is shown, and feeds it."""

import math
from collections.abc import Set

from ...maths.vectors import Vec2
from ...physics.collision import World
from ...settings.tuning import Tuning
from ...tick import TICK
from . import CAMERA_MODES
from .mode import CameraMode, CameraSubject
from .pose import CameraPose
from .requests import BY_HAND, ViewChoice

_RELEASED = 0.1
"""A move that is shorter than this counts as let go."""


class CameraDirector:
    """`start`, or `follow` with a cut, must be called first."""

    subject: CameraSubject
    _pose: CameraPose
    _earlier: CameraPose

    def __init__(self, world: World) -> None:
        self._modes = [each(world) for each in CAMERA_MODES]
        self.mode: CameraMode = self._modes[-1]
        self.shot = 0
        """It counts the cuts."""
        self.is_by_hand = False
        self._tuning: Tuning | None = None
        self._choice = self._setting = ViewChoice("")
        self._course: float | None = None
        """The heading that the last move was relative to. None if there was no move."""
        self._offset = 0.0
        self._has_cut = False

    def choice(self, tuning: Tuning) -> ViewChoice:
        """The later of the setting and a request. A request never changes the setting."""
        if tuning is not self._tuning:
            self._tuning = tuning
            camera = tuning.scene_camera if tuning.camera_mode == "scene" else ""
            if (setting := ViewChoice(tuning.camera_mode, camera)) != self._setting:
                self._choice = self._setting = setting
        return self._choice

    def obey(self, requests: Set[str]) -> None:
        self.is_by_hand |= BY_HAND in requests
        for request in sorted(requests):
            self._choice = ViewChoice.of_request(request) or self._choice

    def look_with_lock_on(self, look: Vec2) -> Vec2:
        return self.subject.look_with_lock_on(look, self._pose.heading)

    def turn(self, tuning: Tuning, look: Vec2, zoom: float) -> float:
        """Returns the heading of the view."""
        heading = self.mode.turn(tuning, look, zoom)
        return self._pose.ground_heading if heading is None else heading

    def steady(self, heading: float, move: Vec2) -> float:
        """What `move` is relative to. After a cut it keeps its course until it is let go."""
        if math.hypot(*move) < _RELEASED:
            self._course, self._offset, self._has_cut = None, 0.0, False
            return heading
        if self._course is not None and (self._has_cut or self.mode.keeps_course):
            self._offset = self._course - heading
        self._course, self._has_cut = heading + self._offset, False
        return self._course

    def start(self, subject: CameraSubject, view: CameraPose | None) -> CameraPose:
        """The first pose, as if another mode had shown `view`."""
        self.follow(subject, is_cut=True)
        self._earlier = self._pose = self.mode.reset(subject, view)
        return self._pose

    def follow(self, subject: CameraSubject, is_cut: bool) -> CameraPose:
        for mode in self._modes:
            if mode.is_wanted(subject):
                break
        if is_cut:
            pose, self._course, self._offset = mode.reset(subject, None), None, 0.0
        elif mode is not self.mode:
            pose, is_cut = mode.reset(subject, self._handed_over()), True
        else:
            pose = mode.follow(subject, TICK)
            is_cut = mode.has_cut
        self._earlier, self._pose = pose if is_cut else self._pose, pose
        self.mode, self.subject = mode, subject
        if is_cut:
            self.shot += 1
            self._has_cut = True
        return pose

    def _handed_over(self) -> CameraPose:
        """The last pose, and with it the heading for a mode that carries on looking that way."""
        pose = self._pose
        heading = pose.ground_heading if self._course is None else self._course
        return pose._replace(pivot=pose.position, distance=0.0, heading=heading)

    def hold(self) -> None:
        """Show the latest pose between ticks too, as no tick leads up to it."""
        self._earlier = self._pose

    def between(self, alpha: float) -> CameraPose:
        if alpha >= 1.0 or self._earlier == self._pose:
            return self._pose
        return self.mode.between(self._earlier, self._pose, alpha)
