"""Every clip of the mannequin. The first gives the pose in which it is saved."""

from .gait import stride
from .gaits import GAITS
from .standing import FALL, IDLE, JUMP, LAND

CLIPS = (IDLE, *map(stride, GAITS), JUMP, FALL, LAND)
