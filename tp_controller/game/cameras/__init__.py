"""The three-ring orbit camera."""

from .camera import Camera
from .pose import CameraPose
from .rings import orbit_lines, spline_point

__all__ = ["Camera", "CameraPose", "orbit_lines", "spline_point"]
