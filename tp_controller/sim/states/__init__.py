"""The built-in states."""

from ..machine import State
from .air import Fall, Jump
from .ground import Idle, Run, Sprint, Walk
from .land import Land

BUILT_IN: tuple[type[State], ...] = (Idle, Walk, Run, Sprint, Jump, Fall, Land)
