"""Where feet should be: locked while planted, and on the ground as it really is."""

from .feet import Feet, Fit, Trunk
from .knee import bend_leg
from .stride import LegDimensions, Pivot, Stride

__all__ = ["Feet", "Fit", "LegDimensions", "Pivot", "Stride", "Trunk", "bend_leg"]
