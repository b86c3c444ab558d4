"""The camera modes. Importing a mode's module here puts it into play."""

from typing import Any

from . import orbit
from .mode import CameraMode, CameraSubject

CAMERA_MODES = tuple(sorted(CameraMode.__subclasses__(), key=lambda each: -each.priority))


class Camera:
    """The orbit camera with plain arguments, for the benchmarks."""

    def __init__(self, world: Any) -> None:
        self._mode = orbit.OrbitCamera(world)
        self.turn, self.between = self._mode.turn, self._mode.between

    @property
    def heading(self) -> float:
        return self._mode.heading

    def reset(self, tuning: Any, feet: Any, heading: float) -> Any:
        return self._mode.reset(CameraSubject(tuning, feet, heading, tuning.height))

    def follow(self, tuning: Any, feet: Any, heading: float, moving: bool, dt: float) -> Any:
        return self._mode.follow(CameraSubject(tuning, feet, heading, tuning.height, moving), dt)
