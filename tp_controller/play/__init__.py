"""A running game in a Blender scene."""
