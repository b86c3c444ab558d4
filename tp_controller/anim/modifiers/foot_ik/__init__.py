"""Foot placement: feet are locked while planted, and fitted to the ground as it really is."""

from .modifier import FootIK

__all__ = ["FootIK"]
