"""Follows a character's directions: `controller` runs the list, and `journey` each way in it."""

from .controller import DirectionsController

__all__ = ["DirectionsController"]
