"""Clips, their blending and the pose pipeline. No bpy."""
