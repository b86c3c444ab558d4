"""Getting about: from the move input to a pace, a facing and a blend of gait clips."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

from ..anim import gaits
from ..anim.clip import Clip
from ..anim.nodes import ClipPlayer, GaitBlend, WeightedGait
from ..anim.roles import GAITS
from ..maths.springs import damp_alpha
from ..maths.vectors import Vec2, heading_of, rotate
from ..tick import TICK
from .pace import speed_at, weights_at

if TYPE_CHECKING:
    from .character import Character

FULL_CONTROL_TIME = 0.3
"""With an air control of 1, a change of course is complete after this long."""

_NO_CLIP = Clip()


class Locomotion:
    def __init__(self, character: Character) -> None:
        self._character = character
        self._blends: dict[str, GaitBlend] = {}

    @property
    def speeds(self) -> tuple[float, float, float]:
        tuning = self._character.tuning
        return (tuning.walk_speed, tuning.run_speed, tuning.sprint_speed)

    @property
    def top_level(self) -> int:
        """The gait that full input asks for with the buttons now held."""
        character = self._character
        held = character.command.held
        if character.stays_low:
            return 1
        if character.tuning.walk_by_default:
            return 2 if "sprint" in held else 1
        if "sprint" in held:
            return 2 if character.is_strafing else 3
        return 1 if "walk" in held else 2

    @property
    def wanted_level(self) -> float:
        return math.hypot(*self._character.wish) * self.top_level

    @property
    def wanted_velocity(self) -> Vec2:
        x, y = self._character.wish
        push = math.hypot(x, y)
        scale = speed_at(self.wanted_level, self.speeds) / push if push > 0.0 else 0.0
        return (x * scale, y * scale)

    def velocity(self, share: float = 1.0) -> Vec2:
        """What the pace comes to over the ground, for a state that plays no gait."""
        character = self._character
        x, y = character.pace.direction or (0.0, 0.0)
        speed = speed_at(character.pace.level, self.speeds)
        if character.is_low:
            speed = min(character.pace.level, 1.0) * character.tuning.crouch_speed
        return (x * speed * share, y * speed * share)

    def steer(self) -> None:
        character, top = self._character, self.top_level
        x, y = character.wish
        character.pace.steer(character.tuning, (x * top, y * top), TICK)
        self._face()

    def steer_in_air(self) -> None:
        character = self._character
        control = character.tuning.air_control
        share = damp_alpha(FULL_CONTROL_TIME / control**2, TICK) if control > 1e-3 else 0.0
        (x, y), (wanted_x, wanted_y) = character.momentum, self.wanted_velocity
        character.move((x + (wanted_x - x) * share, y + (wanted_y - y) * share))
        self._face()

    def _face(self) -> None:
        character = self._character
        # There is only a forward crouched walk, and sideways it would skate.
        creeps = character.is_low and any(character.wish)
        character.face(character.aim if character.is_strafing and not creeps else character.wish)

    def play_gaits(self) -> None:
        character = self._character
        clips, direction = character.clips, character.pace.direction
        is_strafing = character.is_strafing
        speeds = dict(zip(GAITS, self.speeds, strict=True))
        sideways = rotate(direction, -character.heading) if direction and is_strafing else None
        shares: dict[str, WeightedGait] = {}
        for gait, weight in weights_at(character.pace.level).items():
            if sideways is None:
                shares |= gaits.ahead(clips, gait, weight, speeds[gait])
            else:
                shares |= gaits.towards(clips, gait, weight, speeds[gait], sideways)
        self._blend("idle", "strafe" if is_strafing else "idle", shares)
        if direction is not None and sideways is not None:
            speed = sum(share.weight * share.speed for share in shares.values())
            character.move((direction[0] * speed, direction[1] * speed))

    def play_crouching(self) -> None:
        character = self._character
        weight, speed = min(character.pace.level, 1.0), character.tuning.crouch_speed
        shares = gaits.ahead(character.clips, "crouch_walk", weight, speed) if weight else {}
        self._blend("crouch", "crouch", shares)

    def _blend(self, standing: str, kind: str, shares: Mapping[str, WeightedGait]) -> None:
        character = self._character
        mixer, clip = character.base.mixer, character.clips.get(standing, _NO_CLIP)
        if (blend := self._blends.get(kind)) is None:
            blend = self._blends[kind] = GaitBlend(ClipPlayer(standing, clip))
        # Going over from another blend in mid-stride keeps the legs where they are.
        if isinstance(current := mixer.current, GaitBlend):
            blend.phase = current.phase
        blend.standing.clip, blend.gaits = clip, shares
        mixer.play(blend, character.clips.get(character.state, clip).fade)
        if (direction := character.pace.direction) is not None:
            character.follow_root(heading_of(direction))
