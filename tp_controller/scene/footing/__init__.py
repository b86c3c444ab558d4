"""Foot placement on a real rig: finds the legs, and turns the feet's places into bone values."""

from .placer import Placer, placer_for

__all__ = ["Placer", "placer_for"]
