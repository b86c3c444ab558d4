"""Advances one character by a tick: its states, its clips and its capsule."""

import math
from collections.abc import Mapping, Sequence

from ..anim.clip import Clip
from ..anim.nodes import ClipPlayer
from ..anim.roles import BASE, UPPER
from ..maths.springs import smooth_damp
from ..maths.vectors import Vec3, clamp, forward_of, rotate, wrap_angle
from ..tick import TICK
from . import crowd, locomotion, matching, natural
from .character import Character, clip_for
from .intent import Intent
from .pawn import MoveRequest, Pawn
from .state_machine import RELAXED, State, StateMachine
from .tags import AIRBORNE, INTERRUPTIBLE

STEP_SMOOTHING_SECONDS = 0.06
"""How softly the model and the camera take a stair. Longer would sink the feet into it."""
TWIST_SECONDS = 0.08
MAX_TURN_AHEAD = 1.25 * math.pi
"""With more than this to go, the model turns round the other way."""
MIN_LIMITED_TURN_SECONDS = 0.14


class Motor:
    def __init__(self, pawn: Pawn, states: Sequence[type[State]]) -> None:
        self.pawn, self.character = pawn, Character(pawn)
        self._base = StateMachine(self.character, pawn.base, BASE, states)
        self._upper = StateMachine(self.character, pawn.upper, UPPER, states)

    def place(self, position: Vec3, heading: float) -> bool:
        """Start afresh, standing at `position`. False if that is inside something."""
        pawn = self.pawn
        self.stop()
        pawn.reset(heading)
        pawn.health.refill()
        is_free = pawn.mover.place(pawn.tuning, position)
        self._base.start("idle")
        self._upper.start(RELAXED)
        if pawn.base.mixer.current is None:
            locomotion.play_gaits(pawn)
        matching.weigh_library(pawn)
        return is_free

    def stop(self) -> None:
        self._base.stop()
        self._upper.stop()

    def redraw(self) -> None:
        self._base.redraw()
        self._upper.redraw()

    def change_clips(self, clips: Mapping[str, Clip], states: Sequence[type[State]]) -> None:
        """What is playing carries on with the new clips."""
        pawn = self.pawn
        pawn.clips = clips
        for machine, layer in ((self._base, pawn.base), (self._upper, pawn.upper)):
            machine.add(states)
            node = layer.mixer.current
            layer.mixer.clear()
            if isinstance(node, ClipPlayer):
                node.clip = clip_for(pawn, layer, node.role)
                layer.mixer.play(node, 0.0)
            elif node is not None and node.standing.role == "crouch":
                locomotion.play_crouching(pawn)
            elif node is not None:
                locomotion.play_gaits(pawn)

    def step(self, intent: Intent) -> None:
        pawn = self.pawn
        pawn.events, pawn.was_hit, pawn.was_teleported = [], False, False
        for amount in pawn.health.take_hits(pawn.tuning.max_health, pawn.request.invulnerable):
            pawn.was_hit = True
            pawn.emit("hit", amount)
        _take_input(pawn, intent if pawn.is_alive else Intent(aim_heading=intent.aim_heading))
        pawn.request = MoveRequest(pawn.tuning)
        if self._base.tick():
            pawn.emit("state")
        self._upper.tick()
        (x, y, yaw), markers = pawn.base.mixer.advance(TICK)
        markers = markers + pawn.upper.mixer.advance(TICK)[1]
        _move(pawn, x / TICK, y / TICK)
        turn = _turn(pawn, yaw + pawn.mover.platform_yaw)
        _twist(pawn)
        _follow_capsule(pawn, turn)
        _smooth_steps(pawn)
        for name in markers:
            if pawn.mover.grounded or name != "footstep":
                pawn.emit(name)
        if pawn.mover.crushed:
            pawn.emit("crush")


def _take_input(pawn: Pawn, intent: Intent) -> None:
    pawn.intent = intent
    pawn.target = crowd.locked_target(pawn) if pawn.is_strafing else None
    if pawn.press_ages or intent.pressed:
        oldest = pawn.tuning.press_buffer + 1e-6
        aged = {name: age + TICK for name, age in pawn.press_ages.items() if age + TICK <= oldest}
        pawn.press_ages = aged | dict.fromkeys(intent.pressed, 0.0)
    if pawn.cooldowns:
        running = pawn.cooldowns.items()
        pawn.cooldowns = {name: left - TICK for name, left in running if left > TICK * 1.001}


def _move(pawn: Pawn, root_x: float, root_y: float) -> None:
    request, tuning = pawn.request, pawn.request.tuning
    x, y = request.velocity
    if request.uses_root_motion:
        along = pawn.heading if request.root_heading is None else request.root_heading
        root_x, root_y = rotate((root_x, root_y), along)
        x, y = x + root_x * request.root_scale, y + root_y * request.root_scale
    pawn.momentum, pawn.is_low = (x, y), pawn.stays_low
    velocity = crowd.steered_clear(pawn, (x, y)) if pawn.neighbours else (x, y)
    pawn.mover.move(
        tuning, velocity, TICK, request.jump_speed, pawn.height if pawn.is_low else None
    )
    pawn.air_time = 0.0 if pawn.mover.grounded else pawn.air_time + TICK


def _turn(pawn: Pawn, yaw: float) -> float:
    """Returns how far steering has turned it."""
    heading, facing, turn = pawn.heading + yaw, pawn.request.facing, 0.0
    if facing is None:
        pawn.turn_speed = 0.0
    else:
        gap, time = wrap_angle(heading - facing), pawn.tuning.turn_time
        if (rate := pawn.request.turn_rate) < math.inf:
            # A spring that is never stretched further than this turns no faster than the rate.
            time = max(time, MIN_LIMITED_TURN_SECONDS)
            gap = clamp(gap, -rate * time, rate * time)
        left, pawn.turn_speed = smooth_damp(gap, pawn.turn_speed, time, TICK)
        turn = left - gap
    pawn.heading = wrap_angle(heading + turn)
    return turn


def _follow_capsule(pawn: Pawn, turn: float) -> None:
    model, request, tuning = pawn.model, pawn.request, pawn.tuning
    model.follow_move(complex(*pawn.momentum), complex(*pawn.mover.own_velocity))
    if pawn.places_feet or pawn.is_natural:
        way = model.velocity or complex(*forward_of(pawn.heading))
        further = abs(model.velocity) * natural.LOOK_AHEAD_TIME * (1.0 if pawn.is_natural else 0.3)
        pawn.terrain.tick(tuning, pawn.position, way, further)
        model.is_on_rough_ground = pawn.terrain.is_rough
        model.uphill = pawn.terrain.gradient * pawn.terrain.is_uphill * min(model.level.value, 1.0)
    matching.advance_library(pawn)
    if not pawn.places_feet:
        model.lag = pawn.turn_ahead = 0.0
        return
    if not (model.is_walking and model.level.value):
        model.cadence.follow(1.0, 0.0, TICK)
    model.impact_share = 0.4 if "land" in pawn.clips and not any(pawn.wish) else 0.9
    is_free = pawn.has_tag(INTERRUPTIBLE, AIRBORNE)
    if model.matched is not None and model.is_walking and model.matched_weight > 0.5:
        matching.turn_model(pawn, model.matched, turn)
    else:
        model.follow_turn(turn if request.turn_rate == math.inf else 0.0, tuning.inertia, is_free)
    ahead = 0.0 if request.facing is None else wrap_angle(request.facing - pawn.heading)
    if request.facing_later is not None:
        ahead = request.facing_later - pawn.heading
    if abs(model.lag + ahead) > MAX_TURN_AHEAD:
        model.lag -= math.copysign(math.tau, model.lag + ahead)
    pawn.turn_ahead = model.lag + ahead


def _twist(pawn: Pawn) -> None:
    goal = pawn.request.twist
    gap, speed = smooth_damp(pawn.twist - goal, pawn.twist_speed, TWIST_SECONDS, TICK)
    pawn.twist, pawn.twist_speed = (goal + gap, speed) if abs(gap) > 1e-5 else (goal, 0.0)


def _smooth_steps(pawn: Pawn) -> None:
    limit = pawn.tuning.step_height * 1.5
    offset = clamp(pawn.step_offset - pawn.mover.stepped, -limit, limit)
    pawn.step_offset, pawn.step_offset_speed = smooth_damp(
        offset, pawn.step_offset_speed, STEP_SMOOTHING_SECONDS, TICK
    )
