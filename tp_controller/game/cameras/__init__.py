"""The camera modes. Importing a mode's module here puts it into play."""

from . import orbit  # noqa: F401
from .mode import CameraMode

CAMERA_MODES = tuple(sorted(CameraMode.__subclasses__(), key=lambda each: -each.priority))
