"""The combo, with the whole body or on the upper-body layer."""

from ...anim.clip import Strike
from ...anim.roles import UPPER, attack_role
from ..character import Character, pawn_of
from ..locomotion import pace_velocity
from ..pawn import Pawn
from ..snapshot import Swing
from ..state_machine import RELAXED, State
from ..tags import AIRBORNE, ATTACKING, HURT, INTERRUPTIBLE
from .ground import after_action

LUNGE_STOP_REACHES = 0.6
"""A lunge goes no nearer to a foe than this, or the two models would end up in each other."""


def strike_of(pawn: Pawn, role: str) -> Strike:
    clip = pawn.clips.get(role)
    return clip.strike if clip and clip.strike else Strike(reach=Strike.reach * pawn.tuning.size)


def _has_arms_free(character: Character) -> bool:
    return pawn_of(character).has_tag(INTERRUPTIBLE, AIRBORNE)


class Combo(State):
    """Each swing counts its own time, so that its end is never read from the one before."""

    name = "attack"
    priority = 50
    _state_tags = frozenset({ATTACKING})

    def enter(self, character: Character) -> None:
        self._begin(character, 1)

    def exit(self, character: Character) -> None:
        pawn_of(character).swing = None

    def _begin(self, character: Character, stage: int) -> None:
        self._stage, self._role = stage, attack_role(stage)
        self._strike = strike_of(pawn_of(character), self._role)
        self._length = max(character.clip_length(self._role) or character.tuning.attack_time, 0.01)
        self._began, self._progress = character.state_time, 0.0
        self._is_chained = self._has_struck = False
        self._struck: list[Character] = []
        character.play(self._role, self._length)
        character.emit("attack")

    def _is_over(self, character: Character) -> bool:
        """Also takes presses and chains the next swing, which is no change of state."""
        strike = self._strike
        self._progress = (character.state_time - self._began) / self._length + 1e-9
        # A press in the last swing is used up too, or it would start the combo again.
        if self._progress >= strike.combo_start and character.take_press("attack"):
            self._is_chained = self._stage < character.tuning.combo_length
        if self._is_chained and self._progress >= strike.chain_at:
            self._begin(character, self._stage + 1)
        return not self._is_chained and self._progress >= character.tuning.attack_end

    def tick(self, character: Character) -> None:
        strike = self._strike
        pawn_of(character).swing = Swing(self._role, self._progress, strike, self._is_chained)
        # A window narrower than a tick still gets one.
        is_open = self._progress <= strike.hit_end or not self._has_struck
        if self._progress >= strike.hit_start and is_open:
            self._has_struck = True
            for foe in character.foes_within(strike.reach):
                if foe not in self._struck:
                    self._struck.append(foe)
                    foe.damage(strike.damage)


class Attack(Combo):
    def interrupts(self, character: Character) -> bool:
        is_free = (
            pawn_of(character).has_tag(INTERRUPTIBLE) and not character.tuning.upper_body_attacks
        )
        return is_free and pawn_of(character).can_stand and character.take_press("attack")

    def input(self, character: Character) -> str | None:
        return after_action(character) if self._is_over(character) else None

    def tick(self, character: Character) -> None:
        character.steer()
        velocity = pace_velocity(pawn_of(character), character.tuning.attack_movement)
        is_close = bool(character.foes_within(LUNGE_STOP_REACHES * self._strike.reach))
        character.move(velocity, with_root_motion=not is_close)
        super().tick(character)


class UpperAttack(Combo):
    layer = UPPER

    def interrupts(self, character: Character) -> bool:
        is_free = pawn_of(character).upper.state == RELAXED and _has_arms_free(character)
        return is_free and character.tuning.upper_body_attacks and character.take_press("attack")

    def input(self, character: Character) -> str | None:
        return RELAXED if not _has_arms_free(character) or self._is_over(character) else None


class Relaxed(State):
    name = RELAXED
    layer = UPPER
    priority = 300

    def interrupts(self, character: Character) -> bool:
        return pawn_of(character).has_tag(HURT)

    def enter(self, character: Character) -> None:
        character.play(RELAXED)
