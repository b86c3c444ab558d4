"""The three-ring orbit camera."""

from .camera import OrbitCamera

__all__ = ["OrbitCamera"]
