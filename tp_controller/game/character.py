"""One character: what its states can ask and do, and the order of a tick.

The members that docs/states.md lists are promised to users' states. The others may change.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from ..anim.clip import Clip
from ..anim.nodes import ClipPlayer
from ..anim.roles import BASE, UPPER
from ..maths.springs import smooth_damp
from ..maths.vectors import Vec2, Vec3, clamp, forward_of, heading_of, rotate, wrap_angle
from ..physics.collision import World
from ..physics.mover import Mover
from ..settings.tuning import Tuning
from ..tick import TICK
from . import crowd
from .command import Command
from .health import Health
from .locomotion import Locomotion
from .pace import Pace
from .snapshot import Event
from .state_machine import Layer, State

GLIDE_TIME = 0.06
"""How softly the model and the camera take a step. Longer would sink the feet into stairs."""
RELAXED = "relaxed"
"""The upper layer's state while it leaves the body to the base layer."""

_NO_CLIP = Clip()
_NO_COMMAND = Command()


class Character:
    def __init__(
        self,
        name: str,
        world: World,
        tuning: Tuning,
        clips: Mapping[str, Clip],
        states: Sequence[type[State]],
    ) -> None:
        self.name = name
        self.tuning = tuning
        self.clips = clips
        self.world = world
        self.mover = Mover(world, (0.0, 0.0, 0.0))
        self.base = Layer([each for each in states if each.layer == BASE], "idle")
        self.upper = Layer([each for each in states if each.layer == UPPER], RELAXED)
        self._layer = self.base
        self.health = Health(tuning.max_health)
        self.health.observe(self._on_damage)
        self.foes: Sequence[Character] = ()
        self.neighbours: Sequence[Character | crowd.Bystander] = ()
        self.events: list[Event] = []
        self._forget_motion(0.0)

    def _forget_motion(self, heading: float) -> None:
        self.heading = self.view_heading = wrap_angle(heading)
        self.command = _NO_COMMAND
        self.pace = Pace()
        self.locomotion = Locomotion(self)
        self.wish: Vec2 = (0.0, 0.0)
        """The move input in world space, of length 1 at most."""
        self.momentum: Vec2 = (0.0, 0.0)
        """The velocity asked of the mover on the last tick, whether or not a wall stopped it."""
        self.air_time = 0.0
        self.was_hit = False
        self.is_low = False
        """The capsule is crouched, by choice or for want of headroom."""
        self.target: Character | None = None
        self.cooldowns: dict[str, float] = {}
        self._press_ages: dict[str, float] = {}
        self._turn_speed = 0.0
        self._glide = (0.0, 0.0)
        self._clear_intent()

    def _clear_intent(self) -> None:
        self._velocity: Vec2 = (0.0, 0.0)
        self._follows_root = True
        self._root_heading: float | None = None
        self._facing: float | None = None
        self._jump_speed: float | None = None
        self._tuning_now = self.tuning
        self._crouches = False
        self.invulnerable = False

    def _layers(self) -> Iterator[Layer]:
        """Each in turn, as the one that `play` and `state_time` refer to."""
        yield self.base
        self._layer = self.upper
        try:
            yield self.upper
        finally:
            self._layer = self.base

    def place(self, position: Vec3, heading: float) -> bool:
        """Start afresh, standing at `position`. False if that is inside something."""
        self.finish()
        self._forget_motion(heading)
        self.health.refill()
        is_free = self.mover.place(self.tuning, position)
        for layer in self._layers():
            layer.start(self)
        if self.base.mixer.current is None:
            self.play_gaits()
        return is_free

    def add_states(self, states: Sequence[type[State]]) -> None:
        self.base.add(each for each in states if each.layer == BASE)
        self.upper.add(each for each in states if each.layer == UPPER)

    def change_clips(self, clips: Mapping[str, Clip]) -> None:
        self.clips = clips
        for layer in self._layers():
            node = layer.mixer.current
            layer.mixer.silence()
            if isinstance(node, ClipPlayer):
                node.clip = self._clip(node.role)
                layer.mixer.play(node, 0.0)
            elif node is not None and self.state == "crouch":
                self.locomotion.play_crouching()
            elif node is not None:
                self.play_gaits()

    def finish(self) -> None:
        for layer in self._layers():
            layer.stop(self)

    # What a state may ask.

    @property
    def state(self) -> str:
        """The base layer's state."""
        return self.base.state.name

    @property
    def state_time(self) -> float:
        return self._layer.elapsed

    @property
    def position(self) -> Vec3:
        return self.mover.position

    @property
    def velocity(self) -> Vec3:
        return self.mover.velocity

    @property
    def grounded(self) -> bool:
        return self.mover.grounded

    @property
    def forward(self) -> Vec2:
        return forward_of(self.heading)

    @property
    def is_alive(self) -> bool:
        return self.health.value > 0.0

    @property
    def feet(self) -> Vec3:
        x, y, z = self.mover.position
        return (x, y, z + self._glide[0])

    @property
    def radius(self) -> float:
        return self.tuning.radius

    @property
    def height(self) -> float:
        tuning = self.tuning
        return min(tuning.crouch_height, tuning.height) if self.is_low else tuning.height

    @property
    def can_stand(self) -> bool:
        return not self.is_low or self.mover.has_headroom(self.tuning, self.tuning.height)

    @property
    def is_strafing(self) -> bool:
        return "strafe" in self.command.held

    @property
    def stays_low(self) -> bool:
        return self._crouches or not self.can_stand

    def is_held(self, button: str) -> bool:
        return button in self.command.held

    def take_press(self, button: str) -> bool:
        """Whether `button` was pressed within the press buffer. A press is given out once."""
        return self._press_ages.pop(button, None) is not None

    def clip_length(self, role: str) -> float:
        """Seconds that the role's clip takes at its rate; 0 where it has none of its own."""
        clip = self.clips.get(role, _NO_CLIP)
        return 0.0 if clip.posture else clip.duration / clip.rate

    def foes_within(self, reach: float) -> list[Character]:
        """The living foes in front whose capsules are within `reach` of this one's axis."""
        return [foe for foe in self.foes if crowd.is_in_reach(self, foe, reach)]

    # What a state may do.

    def play(self, role: str, seconds: float | None = None, loop: bool | None = None) -> None:
        """Crossfade to the role's clip from its start, stretched to `seconds` if given."""
        clip = self._clip(role)
        if loop is not None and loop != clip.loop:
            clip = replace(clip, loop=loop)
        rate = clip.duration / clip.rate / _finite(seconds) if seconds else 1.0
        self._layer.mixer.play(ClipPlayer(role, clip, rate), clip.fade)

    def _clip(self, role: str) -> Clip:
        if self._layer is self.upper:
            return self.clips.get(f"{UPPER}:{role}", _NO_CLIP)
        return self.clips.get(role) or self.clips.get("", _NO_CLIP)

    def play_gaits(self) -> None:
        """Play the blend of idle, walk, run and sprint for the pace, and go where it goes."""
        self.locomotion.play_gaits()

    def steer(self) -> None:
        """Bring the pace closer to the input, and turn the way that walking would."""
        self.locomotion.steer()

    def steer_in_air(self) -> None:
        """Keep the momentum, bent towards the input by the air control."""
        self.locomotion.steer_in_air()

    @property
    def aim(self) -> Vec2:
        """Towards the locked target, or else the way that the camera looks."""
        if self.target is None:
            return forward_of(self.view_heading)
        return crowd.offset_to(self, self.target)

    def move(self, velocity: Vec2, with_root_motion: bool = False) -> None:
        """Go at this horizontal velocity on this tick, in place of the clip's root motion."""
        x, y = velocity
        self._velocity, self._follows_root = (_finite(x), _finite(y)), with_root_motion

    def follow_root(self, heading: float) -> None:
        """Lay this tick's root motion along `heading` in place of the character's own."""
        self._root_heading = _finite(heading)

    def face(self, direction: Vec2) -> None:
        """Turn towards `direction` on this tick. A zero vector does nothing."""
        if direction[0] or direction[1]:
            self._facing = _finite(heading_of(direction))

    def jump(self, speed: float) -> None:
        """Leave at this upward speed, also in mid-air."""
        self._jump_speed = _finite(speed)
        self.air_time = math.inf

    def limit_fall(self, speed: float) -> None:
        """Fall no faster than this on this tick."""
        self._tuning_now = replace(self.tuning, terminal_speed=max(_finite(speed), 0.0))

    def crouch(self) -> None:
        """Keep the capsule low on this tick."""
        self._crouches = self.is_low = True

    def damage(self, amount: float) -> None:
        self.health.damage(amount)

    def emit(self, name: str, strength: float = 0.0) -> None:
        self.events.append(Event(name, self.mover.position, strength, self.name, self.state))

    # One tick.

    def step(self, command: Command, view_heading: float) -> None:
        self.events = []
        self.was_hit = False
        self.health.settle(self.tuning.max_health, self.invulnerable)
        # The action map of the dead is empty: looking and respawning are not theirs to do.
        self._take(command if self.is_alive else _NO_COMMAND, view_heading)
        self._clear_intent()
        for layer in self._layers():
            if layer.tick(self, TICK) and layer is self.base:
                self.emit("state")
        (x, y, yaw), crossed = self.base.mixer.advance(TICK)
        crossed = crossed + self.upper.mixer.advance(TICK)[1]
        self._move(x / TICK, y / TICK)
        self._turn(yaw + self.mover.turned)
        self._glide_over_steps()
        for name in crossed:
            if self.mover.grounded or name != "footstep":
                self.emit(name)
        if self.mover.crushed:
            self.emit("crush")

    def redraw(self) -> None:
        for layer in self._layers():
            layer.redraw(self)

    def _on_damage(self, amount: float) -> None:
        self.was_hit = True
        self.emit("hit", amount)

    def _take(self, command: Command, view_heading: float) -> None:
        self.command, self.view_heading = command, view_heading
        self.wish = rotate((-command.move[0], -command.move[1]), view_heading)
        self.target = crowd.locked_target(self) if self.is_strafing else None
        self._press_ages = {
            button: age + TICK
            for button, age in self._press_ages.items()
            if age + TICK <= self.tuning.press_buffer + 1e-6
        }
        self._press_ages.update(dict.fromkeys(command.pressed, 0.0))
        self.cooldowns = {
            k: left - TICK for k, left in self.cooldowns.items() if left > TICK * 1.001
        }

    def _move(self, root_x: float, root_y: float) -> None:
        x, y = self._velocity
        if self._follows_root:
            along = self.heading if self._root_heading is None else self._root_heading
            root_x, root_y = rotate((root_x, root_y), along)
            x, y = x + root_x, y + root_y
        self.momentum = (x, y)
        self.is_low = self.stays_low
        velocity = crowd.steered_clear(self, (x, y)) if self.neighbours else (x, y)
        height = self.height if self.is_low else None
        self.mover.move(self._tuning_now, velocity, TICK, self._jump_speed, height)
        self.air_time = 0.0 if self.mover.grounded else self.air_time + TICK

    def _turn(self, yaw: float) -> None:
        heading = self.heading + yaw
        if self._facing is None:
            self._turn_speed = 0.0
        else:
            gap, self._turn_speed = smooth_damp(
                wrap_angle(heading - self._facing), self._turn_speed, self.tuning.turn_time, TICK
            )
            heading = self._facing + gap
        self.heading = wrap_angle(heading)

    def _glide_over_steps(self) -> None:
        limit = self.tuning.step_height * 1.5
        lag = clamp(self._glide[0] - self.mover.stepped, -limit, limit)
        self._glide = smooth_damp(lag, self._glide[1], GLIDE_TIME, TICK)


def _finite(number: float) -> float:
    """Checked as it is given, while the state that gave it can still be named."""
    if not math.isfinite(number):
        raise ValueError(f"{number} is not a finite number")
    return float(number)
