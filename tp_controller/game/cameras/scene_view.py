"""The view through one of the scene's own cameras, which is only read."""

import math

from ...maths.vectors import wrap_angle
from .mode import CameraMode, CameraSubject
from .pose import CameraPose

# An animated camera that does more than this in one tick has a cut in its keys.
_CUT_RADIANS = math.radians(12)
_CUT_HEIGHTS = 1.0


class SceneViewCamera(CameraMode):
    name, priority = "scene", 1
    _view: CameraPose
    _shown: CameraPose | None = None

    def is_wanted(self, subject: CameraSubject) -> bool:
        """Without such a camera the orbit is shown."""
        if subject.choice.mode != self.name:
            return False
        view = subject.surroundings.scene_view(subject.choice.camera, subject.frames)
        if view is not None:
            self._view = view
        return view is not None

    def follow(self, subject: CameraSubject, dt: float) -> CameraPose:
        before, self._shown = self._shown or self._view, self._view
        self.has_cut = _is_cut(before, self._view, subject.tuning.height)
        return self._view


def _is_cut(before: CameraPose, after: CameraPose, height: float) -> bool:
    return (
        before.source_name != after.source_name
        or abs(wrap_angle(after.ground_heading - before.ground_heading)) > _CUT_RADIANS
        or math.dist(before.position, after.position) > _CUT_HEIGHTS * height
    )
