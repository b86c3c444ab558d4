"""The solid world: meshes go in, and nearest points, ray casts and sphere casts come out."""

from .body import KinematicBody
from .mesh import Mask, Mesh
from .world import World

__all__ = ["KinematicBody", "Mask", "Mesh", "World"]
