"""Keyboard, mouse and gamepad. Each only produces Commands; none knows Blender's data."""
