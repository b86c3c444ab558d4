"""The states on the ground. Idle, walk, run and sprint are stretches of one blend."""

from ...anim.nodes import ClipPlayer
from ...anim.roles import GAITS
from ...anim.transition_player import FADE_TIME
from ...tick import TICK
from ..character import Character, pawn_of
from ..locomotion import play_crouching, wanted_level
from ..skid import Skid
from ..state_machine import State
from ..tags import INTERRUPTIBLE

FALL_DELAY_SECONDS = 0.15
"""A shorter time off the ground is a bump, and does not show the fall clip."""
BRAKE_DELAY_SECONDS = 0.045
"""Input must be gone for this long before braking: one tick's lapse is not letting go."""
NATURAL_BRAKE_DELAY_SECONDS = 0.16
"""A person eases off before digging in."""
BRAKE_LEVEL = 1.6


def gait_for(character: Character) -> str:
    if character.is_held("crouch") or not pawn_of(character).can_stand:
        return "crouch"
    level = wanted_level(pawn_of(character))
    return GAITS[max(round(level), 1) - 1] if level > 0.0 else "idle"


def after_action(character: Character) -> str:
    """Where to go when a dodge, an attack or the like is over."""
    return "fall" if character.air_time > FALL_DELAY_SECONDS else gait_for(character)


def leaves_ground(character: Character) -> str | None:
    if wants_jump(character):
        return "jump"
    return "fall" if character.air_time > FALL_DELAY_SECONDS else None


def wants_jump(character: Character) -> bool:
    is_supported = character.air_time <= character.tuning.coyote_time + 1e-6
    return is_supported and pawn_of(character).can_stand and character.take_press("jump")


class OnFoot(State):
    _state_tags = frozenset({INTERRUPTIBLE})

    def input(self, character: Character) -> str | None:
        successor = leaves_ground(character) or gait_for(character)
        if successor == "idle" and self.name != "idle" and _should_brake(character):
            pawn = pawn_of(character)
            delay = NATURAL_BRAKE_DELAY_SECONDS if pawn.is_natural else BRAKE_DELAY_SECONDS
            return "brake" if pawn.pace.seconds_without_input >= delay else None
        return None if successor == self.name else successor

    def tick(self, character: Character) -> None:
        character.steer()
        character.play_gaits()


def _should_brake(character: Character) -> bool:
    if pawn_of(character).model.matched is not None:
        return False
    is_fast = (
        pawn_of(character).pace.recent_level > BRAKE_LEVEL and not pawn_of(character).is_strafing
    )
    is_blocked = abs(character.velocity[0]) + abs(character.velocity[1]) < character.tuning.size / 2
    return is_fast and not is_blocked and character.clip_length("brake") > 0.0


class Idle(OnFoot):
    name = "idle"


class Walk(OnFoot):
    name = "walk"


class Run(OnFoot):
    name = "run"


class Sprint(OnFoot):
    name = "sprint"


class Crouch(OnFoot):
    name = "crouch"

    def tick(self, character: Character) -> None:
        character.crouch()
        character.steer()
        play_crouching(pawn_of(character))


class Brake(State):
    """Skids to a halt, where the character has a clip for that."""

    name = "brake"
    _state_tags = frozenset({INTERRUPTIBLE})

    def enter(self, character: Character) -> None:
        pawn = pawn_of(character)
        self._skid, clip = Skid(pawn), pawn.clips["brake"]
        # The run may be in any phase, and the legs need time to get from there.
        fade = max(clip.fade, FADE_TIME * pawn.places_feet * pawn.tuning.inertia)
        rate = character.clip_length("brake") / self._skid.clip_seconds
        pawn.base.mixer.play(ClipPlayer("brake", clip, rate), fade)
        # The next start does not depend on how long this one took to fade.
        pawn.gait_blends.pop("idle", None)

    def input(self, character: Character) -> str | None:
        gait = gait_for(character)
        is_over = gait != "idle" or character.state_time >= 0.95 * self._skid.clip_seconds
        return leaves_ground(character) or (gait if is_over else None)

    def tick(self, character: Character) -> None:
        pawn, velocity = pawn_of(character), self._skid.velocity_at(character.state_time)
        pawn.pace.adopt(velocity, pawn.tuning)
        pawn.model.level.follow(pawn.pace.level, 0.0, TICK)
        character.move(velocity)
