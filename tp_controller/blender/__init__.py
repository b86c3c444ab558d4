"""Plumbing for Blender's data. It knows nothing of rigs, and needs no UI context."""
