"""The solid world: meshes go in, nearest points, rays and sphere sweeps come out."""

from .body import KinematicBody
from .collider import Collider
from .mask import Mask
from .mesh import Mesh
from .world import World

__all__ = ["Collider", "KinematicBody", "Mask", "Mesh", "World"]
