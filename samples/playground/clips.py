"""Every clip of the mannequin. The first gives the pose in which it is saved."""

from .dodges import BRAKE, DODGES
from .fighting import ATTACKS, DEATH, HIT
from .gait import stride
from .gaits import GAITS
from .standing import CROUCH_IDLE, FALL, IDLE, JUMP, LAND
from .stepping import stepped
from .transitions import TRANSITIONS

CLIPS = (
    IDLE,
    CROUCH_IDLE,
    *map(stride, GAITS),
    BRAKE,
    JUMP,
    FALL,
    LAND,
    *DODGES,
    *ATTACKS,
    HIT,
    DEATH,
    *map(stepped, TRANSITIONS),
)
