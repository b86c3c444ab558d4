"""A character as its states see it. docs/states.md promises these members to users' scripts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any

from ..anim.clip import NO_CLIP, Clip
from ..anim.nodes import ClipPlayer
from ..anim.roles import UPPER
from ..maths.vectors import Vec2, Vec3, forward_of, heading_of
from ..settings.tuning import Tuning
from . import crowd, locomotion
from .health import Health
from .pawn import Layer, Pawn


def _delegated(path: str, is_writable: bool = False) -> Any:
    """A property for the attribute at a dotted path."""
    owner, _, name = path.rpartition(".")

    def write(character: "Character", value: object) -> None:
        setattr(attrgetter(owner)(character), name, value)

    return property(attrgetter(path), write if is_writable else None)


class Character:
    """Users' states may keep attributes of their own on it, so ours begin with an underscore."""

    name: str = _delegated("_pawn.name", is_writable=True)
    tuning: Tuning = _delegated("_pawn.tuning", is_writable=True)
    state: str = _delegated("_pawn.base.state")
    state_time: float = _delegated("_layer.state_time")
    position: Vec3 = _delegated("_pawn.mover.position")
    velocity: Vec3 = _delegated("_pawn.mover.velocity")
    grounded: bool = _delegated("_pawn.mover.grounded")
    heading: float = _delegated("_pawn.heading", is_writable=True)
    air_time: float = _delegated("_pawn.air_time", is_writable=True)
    health: Health = _delegated("_pawn.health", is_writable=True)
    cooldowns: dict[str, float] = _delegated("_pawn.cooldowns", is_writable=True)
    invulnerable: bool = _delegated("_pawn.request.invulnerable", is_writable=True)

    def __init__(self, pawn: Pawn) -> None:
        self._pawn = pawn
        self._layer = pawn.base
        """The layer whose hook is running, which `play` and `state_time` refer to."""
        self._foes: Sequence[Character] = ()

    @property
    def forward(self) -> Vec2:
        return forward_of(self._pawn.heading)

    @property
    def wish(self) -> Vec2:
        return self._pawn.intent.move

    @wish.setter
    def wish(self, move: Vec2) -> None:
        self._pawn.intent = self._pawn.intent._replace(move=move)

    def is_held(self, button: str) -> bool:
        return button in self._pawn.intent.held

    def take_press(self, button: str) -> bool:
        """Whether `button` was pressed within the press buffer. A press is given out once."""
        return self._pawn.press_ages.pop(button, None) is not None

    def clip_length(self, role: str) -> float:
        """Seconds that the role's clip or its stand-in takes at its rate; 0 for a held pose."""
        clip = self._pawn.clips.get(role, NO_CLIP)
        return 0.0 if clip.posture else clip.duration / clip.rate

    def foes_within(self, reach: float) -> list["Character"]:
        """The living foes in front whose capsules are within `reach` of this one's axis."""
        return [foe for foe in self._foes if crowd.is_in_reach(self._pawn, foe._pawn, reach)]

    def play(self, role: str, seconds: float | None = None, loop: bool | None = None) -> None:
        """Crossfade to the role's clip from its start, stretched to `seconds` if given."""
        clip = clip_for(self._pawn, self._layer, role)
        if loop is not None and loop != clip.loop:
            clip = replace(clip, loop=loop)
        rate = clip.duration / clip.rate / _finite(seconds) if seconds else 1.0
        self._layer.mixer.play(ClipPlayer(role, clip, rate), clip.fade)

    def play_gaits(self) -> None:
        """Play the blend of idle, walk, run and sprint for the pace, and go where it goes."""
        locomotion.play_gaits(self._pawn)

    def steer(self) -> None:
        """Bring the pace closer to the input, and turn the way that walking would."""
        locomotion.steer(self._pawn)

    def steer_in_air(self) -> None:
        """Keep the momentum, bent towards the input by the air control."""
        locomotion.steer_in_air(self._pawn)

    def move(self, velocity: Vec2, with_root_motion: bool = False) -> None:
        """Go at this horizontal velocity on this tick, in place of the clip's root motion."""
        (x, y), request = velocity, self._pawn.request
        request.velocity, request.uses_root_motion = (_finite(x), _finite(y)), with_root_motion

    def face(self, direction: Vec2) -> None:
        """Turn towards `direction` on this tick. A zero vector does nothing."""
        if direction[0] or direction[1]:
            request = self._pawn.request
            request.facing, request.turn_rate = _finite(heading_of(direction)), math.inf

    def jump(self, speed: float) -> None:
        """Leave at this upward speed, also in mid-air."""
        self._pawn.request.jump_speed, self._pawn.air_time = _finite(speed), math.inf

    def limit_fall(self, speed: float) -> None:
        """Fall no faster than this on this tick."""
        self._pawn.request.tuning = replace(self.tuning, terminal_speed=max(_finite(speed), 0.0))

    def crouch(self) -> None:
        """Keep the capsule low on this tick."""
        self._pawn.request.crouches = self._pawn.is_low = True

    def damage(self, amount: float) -> None:
        self._pawn.health.damage(amount)

    def emit(self, name: str, strength: float = 0.0) -> None:
        self._pawn.emit(name, strength)


def pawn_of(character: Character) -> Pawn:
    """The built-in states may use it, but it is not promised to users' states."""
    return character._pawn


def clip_for(pawn: Pawn, layer: Layer, role: str) -> Clip:
    if layer is pawn.upper:
        return pawn.clips.get(f"{UPPER}:{role}", NO_CLIP)
    return pawn.clips.get(role) or pawn.clips.get("", NO_CLIP)


def _finite(number: float) -> float:
    """A number is checked as it is given, while the state that gave it can still be named."""
    if not math.isfinite(number):
        raise ValueError(f"{number} is not a finite number")
    return float(number)
