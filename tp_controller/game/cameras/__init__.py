"""The camera modes. Importing a mode's module here puts it into play."""

from . import first_person, free_flight, group, orbit, scene_view, tripod  # noqa: F401
from .mode import CameraMode

CAMERA_MODES = tuple(sorted(CameraMode.__subclasses__(), key=lambda each: -each.priority))
