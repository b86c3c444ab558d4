"""The combo, with the whole body or on the upper-body layer."""

from ...anim.clip import Strike
from ...anim.roles import UPPER, attack_role
from ..character import RELAXED, Character
from ..snapshot import Swing
from ..state_machine import State
from .ground import AT_EASE, after_action

_ARMS_FREE = AT_EASE | {"jump", "fall"}
LUNGE_STOP = 0.6
"""Of the reach: a lunge goes no nearer to a foe, or the two models would end up in each other."""


def strike_of(character: Character, role: str) -> Strike:
    clip = character.clips.get(role)
    return (
        clip.strike if clip and clip.strike else Strike(reach=Strike.reach * character.tuning.size)
    )


def swing_of(character: Character) -> Swing | None:
    for layer in (character.base, character.upper):
        if isinstance(layer.state, Combo):
            return layer.state.swing
    return None


class Combo(State):
    """Each swing counts its own time, so that its end is never read from the one before."""

    name = "attack"
    priority = 50

    @property
    def swing(self) -> Swing:
        return Swing(self._role, self._progress, self._strike, self._is_chained)

    def enter(self, character: Character) -> None:
        self._begin(character, 1)

    def _begin(self, character: Character, stage: int) -> None:
        self._stage, self._role = stage, attack_role(stage)
        self._strike = strike_of(character, self._role)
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
        is_free = character.state in AT_EASE and not character.tuning.upper_body_attacks
        return is_free and character.can_stand and character.take_press("attack")

    def input(self, character: Character) -> str | None:
        return after_action(character) if self._is_over(character) else None

    def tick(self, character: Character) -> None:
        character.steer()
        velocity = character.locomotion.velocity(character.tuning.attack_movement)
        is_close = bool(character.foes_within(LUNGE_STOP * self._strike.reach))
        character.move(velocity, with_root_motion=not is_close)
        super().tick(character)


class UpperAttack(Combo):
    layer = UPPER

    def interrupts(self, character: Character) -> bool:
        is_free = character.upper.state.name == RELAXED and character.state in _ARMS_FREE
        return is_free and character.tuning.upper_body_attacks and character.take_press("attack")

    def input(self, character: Character) -> str | None:
        return RELAXED if character.state not in _ARMS_FREE or self._is_over(character) else None


class Relaxed(State):
    name = RELAXED
    layer = UPPER
    priority = 300

    def interrupts(self, character: Character) -> bool:
        return character.state in ("hit", "death")

    def enter(self, character: Character) -> None:
        character.play(RELAXED)
