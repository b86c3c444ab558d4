"""One character: what its states can ask and do, and the order of a tick."""

import math
from collections.abc import Iterable, Mapping

from .clip import Clip
from .collision import World
from .command import TICK, Command
from .damping import smooth_damp
from .machine import Machine, State
from .mixer import Mixer
from .mover import Mover
from .pace import GAITS, Pace, speed_at, weights_at
from .snapshot import Event
from .tuning import Tuning
from .vectors import Vec2, Vec3, clamp, heading_of, rotate, wrap_angle
from .voices import GaitBlend, GaitShare, Solo

GLIDE_TIME = 0.06
"""How softly the model and the camera take a step. Longer would sink the feet into stairs."""

_NO_CLIP = Clip()
_NO_GAIT = Clip(duration=1.0, loop=True, speed=1.0)


class Character:
    def __init__(
        self, world: World, tuning: Tuning, clips: Mapping[str, Clip], states: Iterable[type[State]]
    ) -> None:
        self.tuning = tuning
        self.clips = clips
        self.mover = Mover(world, (0.0, 0.0, 0.0))
        self.mixer = Mixer()
        self.machine = Machine(states, "idle")
        self.command = Command()
        self.events: list[Event] = []
        self._is_started = False
        self._forget_motion(0.0)

    def _forget_motion(self, heading: float) -> None:
        self.heading = wrap_angle(heading)
        self.pace = Pace()
        self.wish: Vec2 = (0.0, 0.0)
        """The move input in world space, of length 1 at most."""
        self.momentum: Vec2 = (0.0, 0.0)
        """The velocity asked of the mover on the last tick, whether or not a wall stopped it."""
        self.air_time = 0.0
        self._press_ages: dict[str, float] = {}
        self._turn_speed = 0.0
        self._glide = (0.0, 0.0)
        self._gaits: GaitBlend | None = None
        self._clear_intent()

    def _clear_intent(self) -> None:
        self._velocity: Vec2 | None = None
        self._root_heading: float | None = None
        self._facing: float | None = None
        self._jump_speed: float | None = None

    def place(self, position: Vec3, heading: float) -> bool:
        """Start afresh, standing at `position`. False if that is inside something."""
        self.finish()
        self._forget_motion(heading)
        is_free = self.mover.place(self.tuning, position)
        self.mixer.silence()
        self._is_started = True
        self.machine.start(self)
        self.play_gaits()
        return is_free

    def change_clips(self, clips: Mapping[str, Clip]) -> None:
        self.clips = clips
        voice = self.mixer.current
        self.mixer.silence()
        if isinstance(voice, Solo):
            voice.clip = clips.get(voice.role, _NO_CLIP)
            self.mixer.play(voice, 0.0)
        else:
            self.play_gaits()

    def finish(self) -> None:
        if self._is_started:
            self._is_started = False
            self.machine.stop(self)

    # What a state may ask.

    @property
    def grounded(self) -> bool:
        return self.mover.grounded

    @property
    def velocity(self) -> Vec3:
        return self.mover.velocity

    @property
    def state_time(self) -> float:
        return self.machine.elapsed

    @property
    def feet(self) -> Vec3:
        x, y, z = self.mover.position
        return (x, y, z + self._glide[0])

    @property
    def gait_speeds(self) -> tuple[float, float, float]:
        return (self.tuning.walk_speed, self.tuning.run_speed, self.tuning.sprint_speed)

    @property
    def top_level(self) -> int:
        """The gait that full input asks for with the buttons now held."""
        if self.tuning.walk_by_default:
            return 2 if "sprint" in self.command.held else 1
        return 3 if "sprint" in self.command.held else 1 if "walk" in self.command.held else 2

    @property
    def wanted_level(self) -> float:
        return math.hypot(*self.wish) * self.top_level

    @property
    def wanted_velocity(self) -> Vec2:
        push = math.hypot(*self.wish)
        scale = speed_at(self.wanted_level, self.gait_speeds) / push if push > 0.0 else 0.0
        return (self.wish[0] * scale, self.wish[1] * scale)

    def take_press(self, button: str) -> bool:
        """Whether `button` was pressed within the press buffer. A press is given out once."""
        return self._press_ages.pop(button, None) is not None

    def clip_length(self, role: str) -> float:
        """Seconds that the role's clip takes at its rate; 0 where there is none."""
        clip = self.clips.get(role, _NO_CLIP)
        return clip.duration / clip.rate

    # What a state may do.

    def play(self, role: str) -> None:
        """Crossfade to the role's clip, from its start."""
        clip = self.clips.get(role, _NO_CLIP)
        self.mixer.play(Solo(role, clip), clip.fade)

    def play_gaits(self) -> None:
        """Play the blend of idle, walk, run and sprint for the pace, and go where it goes."""
        idle = self.clips.get("idle", _NO_CLIP)
        if self._gaits is None:
            self._gaits = GaitBlend(Solo("idle", idle))
        self._gaits.standing.clip = idle
        speeds = dict(zip(GAITS, self.gait_speeds, strict=True))
        self._gaits.gaits = {
            role: GaitShare(self.clips.get(role, _NO_GAIT), weight, speeds[role])
            for role, weight in weights_at(self.pace.level).items()
        }
        self.mixer.play(self._gaits, self.clips.get(self.machine.state.name, idle).fade)
        if (direction := self.pace.direction) is not None:
            self._root_heading = heading_of(direction)

    def steer_pace(self) -> None:
        top = self.top_level
        self.pace.steer(self.tuning, (self.wish[0] * top, self.wish[1] * top), TICK)

    def move(self, velocity: Vec2) -> None:
        """Go at this horizontal velocity on this tick, in place of the clip's root motion."""
        self._velocity = velocity

    def face(self, direction: Vec2) -> None:
        """Turn towards `direction` on this tick. A zero vector does nothing."""
        if direction[0] or direction[1]:
            self._facing = heading_of(direction)

    def jump(self, speed: float) -> None:
        self._jump_speed = speed
        self.air_time = math.inf

    def emit(self, name: str, strength: float = 0.0) -> None:
        self.events.append(Event(name, self.mover.position, strength))

    # One tick.

    def step(self, command: Command, view_heading: float) -> None:
        self.command = command
        self.events = []
        self.wish = rotate((-command.move[0], -command.move[1]), view_heading)
        self._age_presses(command)
        self._clear_intent()
        self.machine.tick(self, TICK)
        (x, y, yaw), crossed = self.mixer.advance(TICK)
        if self._velocity is None:
            along = self.heading if self._root_heading is None else self._root_heading
            self._velocity = rotate((x / TICK, y / TICK), along)
        self.momentum = self._velocity
        self.mover.move(self.tuning, self._velocity, TICK, self._jump_speed)
        self.air_time = 0.0 if self.mover.grounded else self.air_time + TICK
        self._turn(yaw + self.mover.turned)
        self._glide_over_steps()
        for name in crossed:
            if self.mover.grounded or name != "footstep":
                self.emit(name)
        if self.mover.crushed:
            self.emit("crush")

    def _age_presses(self, command: Command) -> None:
        self._press_ages = {
            button: age + TICK
            for button, age in self._press_ages.items()
            if age + TICK <= self.tuning.press_buffer + 1e-6
        }
        self._press_ages.update(dict.fromkeys(command.pressed, 0.0))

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
