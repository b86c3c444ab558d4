"""A capsule that walks, slides, steps, falls and rides through a collision world."""

from .mover import Mover

__all__ = ["Mover"]
