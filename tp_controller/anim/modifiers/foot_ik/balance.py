"""What weight does to the trunk: it trails, leans, gathers for a jump and absorbs a landing."""

import math
from dataclasses import dataclass

from ....maths.springs import Spring
from ....maths.vectors import clamp, direction_of, dot, lerp, wrap_angle
from ....settings.tuning import Tuning
from ....tick import TICK
from ...matching.player import MatchedPlayer
from ..modifier import CharacterState
from .settings import FootSettings


@dataclass(slots=True)
class Trunk:
    """What is asked of the pelvis apart from the ground, in the character's own space."""

    lean: complex
    """The way that it tilts, with the angle as its length."""
    offset: complex
    sink: float
    yaw: float


class Balance:
    def __init__(self, table: FootSettings) -> None:
        self._table = table
        self._lean, self._trail, self._sink = Spring(0j), Spring(0j), Spring(0.0)
        self._velocity: complex | None = None
        self._hips_heading: float | None = None
        self._was_grounded, self._yaw = True, 0.0

    def sway(self, character: CharacterState, to_own: complex) -> tuple[complex, complex]:
        """Its lean and its offset, from how the body is being accelerated."""
        table, tuning, model = self._table, character.tuning, character.model
        before, self._velocity = self._velocity, model.velocity
        wanted = 0j
        if model.is_walking and before is not None and (change := model.velocity - before):
            pull = change * to_own / (TICK * Tuning.gravity * tuning.size)
            if (library := model.matched) is not None:
                pull += (
                    self._lacking(library, model.velocity * to_own, pull, tuning) - pull
                ) * model.matched_weight
            most = lerp(table.max_forward_lean, table.max_side_lean, model.running)
            side = clamp(table.side_lean_share * math.atan(pull.real), -most, most)
            most = table.max_forward_lean
            back = clamp(table.forward_lean_share * math.atan(pull.imag), -most, most)
            wanted = complex(side, back) * tuning.lean / to_own
            # Trailing in a stop would carry it past its place, and it would have to come back.
            if not character.is_natural and (wish := complex(*character.wish)):
                along = max(dot(direction_of(change), direction_of(wish)), 0.0)
                self._trail.speed -= change * (along * table.trailing_share * tuning.inertia)
        if model.is_walking and model.uphill:
            wanted -= 1j * table.uphill_lean_share * math.atan(model.uphill) * tuning.lean / to_own
        lean = self._lean.follow(wanted, table.lean_time, TICK)
        if trail := self._trail.follow(0j, table.leash_time, TICK):
            trail = direction_of(trail) * table.leash * math.tanh(abs(trail) / table.leash)
        return lean * to_own, trail * to_own

    def _lacking(
        self, library: MatchedPlayer, velocity: complex, pull: complex, tuning: Tuning
    ) -> float:
        """Captured people lean by themselves, so only the rest of a curve's pull is left."""
        way, gravity = direction_of(velocity), Tuning.gravity * tuning.size
        curve = (
            dot(pull, way * 1j) * max(-way.imag, 0.0) * min(abs(velocity) / tuning.walk_speed, 1.0)
        )
        own = -library.velocity.imag * library.turn_rate * self._table.captured_lean_share / gravity
        return clamp(curve - own, min(curve, 0.0), max(curve, 0.0))

    def trunk(
        self,
        character: CharacterState,
        lean: complex,
        offset: complex,
        hips_heading: float,
        bend: tuple[float, float],
    ) -> Trunk:
        """`bend` is the lean and the drop of a crouch that has no clip."""
        table, sink = self._table, self._absorb(character)
        pitch = bend[0] + min(sink / character.tuning.height / 0.4, table.max_forward_lean)
        # To push hard, people bend their knees.
        sink += table.leaning_sink * abs(lean) ** 2 / (abs(lean) + table.max_forward_lean)
        yaw = self._held_back(character, hips_heading)
        # The hips go back, so that the weight stays over the feet.
        return Trunk(lean - 1j * pitch, offset + 1j * bend[1] / 3, sink + bend[1], yaw)

    def _held_back(self, character: CharacterState, hips_heading: float) -> float:
        """A stance that is side-on adds its own turn to the body's as it fades into a gait."""
        table, inertia, model = self._table, character.tuning.inertia, character.model
        before, self._hips_heading = self._hips_heading, hips_heading
        turn = (
            0.0
            if before is None
            else wrap_angle(hips_heading - before - character.mover.platform_yaw)
        )
        fastest = lerp(table.walking_turn_rate, table.running_turn_rate, model.running)
        fastest = fastest if character.is_natural else table.game_turn_rate
        fastest = fastest * TICK / inertia if inertia and model.is_walking else math.inf
        yaw = self._yaw + clamp(turn - self._yaw / 3, -fastest, fastest) - turn
        self._yaw = clamp(yaw, -table.max_twist, table.max_twist) if abs(yaw) > 1e-5 else 0.0
        return self._yaw

    def _absorb(self, character: CharacterState) -> float:
        table, mover, sink, model = self._table, character.mover, self._sink, character.model
        strength, speed = character.tuning.jump_absorption, 0.0
        if mover.landing_speed:
            speed = mover.landing_speed * strength * model.impact_share
        elif (
            self._was_grounded
            and character.air_time == math.inf
            and sink.value < table.gather_depth / 4
        ):
            # The capsule has left at once, so the pelvis gathers by being left behind.
            speed = max(mover.velocity[2], 0.0) * table.gather_ratio * min(strength, 1.0)
        sink.speed, self._was_grounded = sink.speed + min(speed, table.max_impact), mover.grounded
        return sink.follow(
            table.gather_depth * strength * model.is_gathering, table.sink_time, TICK
        )
