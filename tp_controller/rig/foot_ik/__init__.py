"""Foot placement on a real rig: finds the legs, and turns the feet's places into bone values."""

from .solver import FootIK, foot_ik_for

__all__ = ["FootIK", "foot_ik_for"]
