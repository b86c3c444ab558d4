"""Blender data to simulation values and back. Needs no UI context."""
