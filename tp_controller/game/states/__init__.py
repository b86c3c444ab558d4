"""The built-in states. They may use the character's pawn, which users' states are not promised."""

from ..state_machine import State
from .air import Fall, Jump, Land
from .attack import Attack, Relaxed, UpperAttack
from .dodge import Dodge
from .ground import Brake, Crouch, Idle, Run, Sprint, Walk
from .hurt import Death, Hit

BUILT_IN: tuple[type[State], ...] = (
    *(Idle, Walk, Run, Sprint, Brake, Crouch, Jump, Fall, Land),
    *(Dodge, Attack, Hit, Death, Relaxed, UpperAttack),
)
BUTTONS = ("walk", "sprint", "crouch", "strafe", "jump", "dodge", "attack", "respawn", "hurt")
