"""What weight does to the trunk: it trails, leans, gathers for a jump and absorbs a landing."""

import math

from ....maths.springs import Spring
from ....maths.vectors import clamp, direction_of, dot, lerp, wrap_angle
from ....settings.tuning import Tuning
from ....tick import TICK
from ..modifier import CharacterState

_SIDE_LEAN_SHARE, _MAX_SIDE_LEAN = 0.62, 0.4
_FORWARD_LEAN_SHARE, _MAX_FORWARD_LEAN = 0.5, 0.24
"""Shares of atan(a / g), and radians. People lean less than a rod would, as they also step."""
_LEAN_TIME = 0.14
_LEANING_SINK_HEIGHTS = 0.2
"""For a radian of lean. To push hard, people bend their knees."""
_LEASH_HEIGHTS = 0.1
_LEASH_TIME = 0.18
_GAME_TURN_RATE = math.radians(660)
_NATURAL_TURN_RATES = math.radians(370), math.radians(560)
"""How fast the pelvis may turn: at a walk, and at a run."""
_MAX_HELD_TURN = math.radians(45)
_SINK_TIME = 0.15
_GATHER_RATIO = 1.6
"""The pelvis starts down at this many times the speed at which the capsule starts up."""
_GATHER_HEIGHTS = 0.1
_MAX_IMPACT_HEIGHTS = 4.5
"""In heights a second. A harder landing folds the legs no further."""
_PITCH_PER_SINK = 2.5
"""Radians for a sink of the whole height."""


class Balance:
    """Horizontal vectors are in the world."""

    def __init__(self) -> None:
        self._lean, self._trail, self._sink = Spring(0j), Spring(0j), Spring(0.0)
        self._velocity: complex | None = None
        self._was_grounded = True
        self.lean = self.offset = 0j
        """The way that the trunk tilts, with the angle as its length; how far it is off centre."""
        self.sink = self.pitch = self.yaw = 0.0
        self._hips_heading: float | None = None

    def tick(self, character: CharacterState, facing: complex, leans: float) -> None:
        """`leans` is the share of the pose that has no lean of its own."""
        tuning, model = character.tuning, character.model
        change = 0j if self._velocity is None else model.velocity - self._velocity
        self._velocity = model.velocity
        change *= model.is_walking
        wanted = 0j
        if change:
            pull = change * facing.conjugate() / (TICK * Tuning.gravity * tuning.size)
            ahead = clamp(
                _FORWARD_LEAN_SHARE * math.atan(pull.real), -_MAX_FORWARD_LEAN, _MAX_FORWARD_LEAN
            )
            most = lerp(_MAX_FORWARD_LEAN, _MAX_SIDE_LEAN, model.running)
            side = clamp(_SIDE_LEAN_SHARE * math.atan(pull.imag), -most, most)
            wanted = complex(ahead, side) * facing * tuning.lean
            # Trailing in a stop would carry it past its place, and it would have to come back.
            wish = complex(*character.wish)
            if tuning.motion_style == "game" and wish:
                self._trail.speed -= change * (
                    clamp(dot(direction_of(change), direction_of(wish)), 0.0, 1.0)
                    * tuning.inertia
                    * 0.6
                )
        self.lean = self._lean.follow(wanted, _LEAN_TIME, TICK) * leans
        trail, leash = self._trail.follow(0j, _LEASH_TIME, TICK), _LEASH_HEIGHTS * tuning.height
        self.offset = trail and direction_of(trail) * leash * math.tanh(abs(trail) / leash)
        self._absorb(character)

    def hold_back_turn(self, character: CharacterState, hips_heading: float) -> None:
        """A stance that is side-on adds its own turn to the body's as it fades into a gait."""
        before, self._hips_heading = self._hips_heading, hips_heading
        tuning, model = character.tuning, character.model
        if before is None or not tuning.inertia:
            self.yaw = 0.0
            return
        turn = wrap_angle(hips_heading - before - character.mover.platform_yaw)
        fastest = (
            _GAME_TURN_RATE
            if tuning.motion_style == "game"
            else lerp(*_NATURAL_TURN_RATES, model.running)
        )
        fastest = fastest * TICK / tuning.inertia if model.is_walking else math.inf
        self.yaw += clamp(turn - 0.3 * self.yaw, -fastest, fastest) - turn
        self.yaw = clamp(self.yaw, -_MAX_HELD_TURN, _MAX_HELD_TURN)

    def _absorb(self, character: CharacterState) -> None:
        tuning, mover, sink = character.tuning, character.mover, self._sink
        strength, most = tuning.jump_absorption, _MAX_IMPACT_HEIGHTS * tuning.height
        if mover.landing_speed:
            sink.speed += min(mover.landing_speed * strength * character.model.impact_share, most)
        elif self._was_grounded and character.air_time == math.inf:
            ratio = _GATHER_RATIO if sink.value < 0.02 * tuning.height else 0.0
            sink.speed += min(max(mover.velocity[2], 0.0) * ratio * min(strength, 1.2), most)
        self._was_grounded = mover.grounded
        goal = _GATHER_HEIGHTS * tuning.height * strength * character.model.is_gathering
        self.sink = sink.follow(goal, _SINK_TIME, TICK)
        self.pitch = min(_PITCH_PER_SINK * self.sink / tuning.height, _MAX_FORWARD_LEAN)
        self.sink += (
            _LEANING_SINK_HEIGHTS
            * tuning.height
            * abs(self.lean) ** 2
            / (abs(self.lean) + _MAX_FORWARD_LEAN)
        )
