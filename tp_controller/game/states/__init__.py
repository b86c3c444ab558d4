"""The built-in states. They use nothing that a user's state cannot."""

from ..state_machine import State
from .air import Fall, Jump
from .attack import Attack, Relaxed, UpperAttack
from .brake import Brake
from .crouch import Crouch
from .dodge import Dodge
from .ground import Idle, Run, Sprint, Walk
from .hurt import Death, Hit
from .land import Land

BUILT_IN: tuple[type[State], ...] = (
    *(Idle, Walk, Run, Sprint, Brake, Crouch, Jump, Fall, Land),
    *(Dodge, Attack, Hit, Death, Relaxed, UpperAttack),
)
BUTTONS = ("walk", "sprint", "crouch", "strafe", "jump", "dodge", "attack", "respawn", "hurt")
