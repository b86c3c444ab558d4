"""Rehearses a character's actions, and finds the part of each that suits a role."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.roles import ENDS, GAITS, ROLES
from ...maths.vectors import clamp
from ...settings.tuning import STANDARD_HEIGHT
from ..cache import digest_of
from ..clips.cycles import (
    MAX_STRIDE_SECONDS,
    MIN_STRIDE_SECONDS,
    Cycle,
    find_stand,
    find_strides,
    in_t_pose,
)
from ..clips.flaws import MAX_VEER, Flaw, flaws_of, veer_of
from ..clips.rehearsal import Rehearsal, rehearse
from ..clips.sources import BoundAction
from ..clips.strides import MAX_WALK_SPEED, MIN_GAIT_SPEED, MIN_RUN_SPEED
from ..clips.transitions import misfit_of, span_of, transition_flaws
from .samples import ClipSamples

_MIN_RUN_FLIGHT = 0.2
_EXACT_SEAM_HEIGHTS = 0.015
_MAX_LOOP_HOLD = 0.1
_MAX_LOOP_TURN = math.radians(10)
_MAX_STRIDE_TURN = math.radians(45)
_CROUCHED_STATURE = 0.8
_CAPTURE_RATES = (60.0, 120.0)
"""Blender's BVH importer by default takes a frame of these for a frame of the scene."""
_WALK_STRIDE_SECONDS, _WALK_STRIDE_HEIGHTS, _RUN_STRIDE_SECONDS = 1.1, 0.83, 0.8
_SMOOTH = 0.2
_SLOW_MOTION = 1.9
"""A captured stride that lasts this many times the usual is taken to be in slow motion."""


@dataclass(frozen=True, eq=False)
class Candidate:
    bound: BoundAction
    """Its frames are those of the part."""
    rehearsal: Rehearsal
    is_part: bool = False
    roughness: float = 0.0
    rate: float = 1.0
    """What makes a take in slow motion play in real time. The rehearsal is at this rate."""
    misfits: Sequence[Flaw] = ()
    """Why it is not the transition that it was rehearsed as."""

    @property
    def speed(self) -> float:
        """In metres a second, for a character 1.8 m tall."""
        return self.rehearsal.speed * STANDARD_HEIGHT


class ClipSurvey:
    def __init__(
        self,
        samples: ClipSamples,
        named: Mapping[str, BoundAction],
        profile: RigProfile,
        standing: SampledClip,
        metre: float,
    ) -> None:
        """`standing` is what the profile was measured on, with the clips `named` for roles."""
        self._named = named
        self.samples, self.profile, self._standing, self._metre = samples, profile, standing, metre
        self._strides: dict[tuple[object, ...], list[Candidate]] = {}

    def flaws(self, candidate: Candidate, role: str) -> list[Flaw]:
        # A take has a floor of its own, and a rest pose need not stand on any.
        has_floor = "idle" in self._named and not candidate.is_part
        rehearsal = candidate.rehearsal if has_floor else candidate.rehearsal.on_floor
        return [*candidate.misfits, *flaws_of(self.profile, rehearsal, role, self._metre)]

    def whole(self, bound: BoundAction) -> Candidate:
        return Candidate(bound, rehearse(self.profile, self._standing, self._motion(bound)))

    def _motion(self, bound: BoundAction) -> SampledClip:
        return self.samples.at_home(bound, self._named)

    def _retimed(self, bound: BoundAction, rate: float) -> SampledClip:
        motion = self._motion(bound)
        curves = replace(motion.curves, duration=motion.curves.duration / rate)
        return replace(motion, curves=curves, digest=digest_of(motion.digest, rate))

    def _part(
        self, bound: BoundAction, motion: SampledClip, cycle: Cycle, rate: float
    ) -> Candidate:
        step = motion.step * rate * self.samples.sampler.fps
        first, last = (round(bound.frames[0] + sample * step, 3) for sample in cycle[:2])
        rehearsal = rehearse(self.profile, self._standing, motion.between(*cycle[:2]))
        part = replace(bound, frames=(first, last))
        return Candidate(part, rehearsal, True, cycle.roughness, rate)

    def strides(self, bound: BoundAction) -> list[Candidate]:
        """The gaits in it: all of it if it is one clean loop, or else each stride that is found."""
        if bound.key not in self._strides:
            self._strides[bound.key] = self._find_strides(bound)
        return self._strides[bound.key]

    def _find_strides(self, bound: BoundAction) -> list[Candidate]:
        whole = self.whole(bound)
        own = whole.rehearsal
        is_loop = own.closes and own.hold < _MAX_LOOP_HOLD and abs(own.turn) < _MAX_LOOP_TURN
        is_loop = is_loop and not self.samples.is_too_long(bound)
        is_exact = own.seam < _EXACT_SEAM_HEIGHTS
        if is_loop and is_exact and own.duration < 1.5:
            return [whole] if _steps(whole) else []
        parts = self._cut(bound, 1.0)
        # A loop is as slow as it was meant to be. A capture closes only by chance.
        is_meant = is_loop and (is_exact or own.duration < MAX_STRIDE_SECONDS)
        is_captured = len(self.profile.feet) == 2 and own.stepping_feet and not is_meant
        is_sure = parts and parts[0].roughness < _SMOOTH and _slowness(parts[0]) < _SLOW_MOTION
        if is_captured and not is_sure:
            parts = self._in_real_time(bound) or parts
        if is_loop and _steps(whole):
            covered = sum(part.rehearsal.duration for part in parts) / own.duration
            is_even = all(math.isclose(e.speed, whole.speed, rel_tol=0.2) for e in parts)
            is_one = not parts or parts[0].rehearsal.duration > 0.75 * own.duration
            if is_one or (is_exact and is_even and covered > 0.45):
                return [whole]
        return parts

    def _cut(self, bound: BoundAction, rate: float) -> list[Candidate]:
        motion = self._retimed(bound, rate)
        # The rate is only a trial, so a stride is found even if that makes it far too quick.
        cycles = find_strides(self.profile, motion, MIN_STRIDE_SECONDS / rate)
        parts = (self._part(bound, motion, cycle, rate) for cycle in cycles)
        return [e for e in parts if _steps(e) and abs(e.rehearsal.turn) < _MAX_STRIDE_TURN]

    def _in_real_time(self, bound: BoundAction) -> list[Candidate]:
        """Its strides at the usual rate of capture that suits them best, if they travel."""
        rates = [each / self.samples.sampler.fps for each in _CAPTURE_RATES]
        if rates[-1] < _SLOW_MOTION:
            return []
        seen = self._cut(bound, rates[-1])
        if not any(each.rehearsal.travels for each in seen):
            return []
        wanted = _slowness(seen[0]) * seen[0].rate
        if wanted < _SLOW_MOTION:
            return []
        rate = min(rates, key=lambda each: abs(math.log(each / wanted)))
        strides = seen if rate == seen[0].rate else self._cut(bound, rate)
        return [each for each in strides if each.rehearsal.duration >= MIN_STRIDE_SECONDS]

    def gaits(self, bounds: Sequence[BoundAction], role: str) -> list[Candidate]:
        """The strides that go the role's way, upright or crouched as it is."""
        strides = [each for bound in bounds for each in self.strides(bound)]
        return [
            each
            for each in strides
            if veer_of(self.profile, each.rehearsal, ROLES[role]) < 0.6 * MAX_VEER
            if _is_crouched(each) == (role == "crouch_walk")
        ]

    def walks_and_runs(self, gaits: Sequence[Candidate]) -> tuple[list[Candidate], list[Candidate]]:
        """What is low and long, or swings stiff legs, is judged against its own slowest gait."""
        grounded = [e for e in gaits if not _is_airborne(e) or _is_stiff(e)]
        limit = MAX_WALK_SPEED
        if grounded and (len(self.profile.feet) > 2 or all(map(_is_stiff, gaits))):
            limit = 1.3 * float(np.percentile([each.speed for each in grounded], 25))
        walks = [each for each in grounded if each.speed < limit]
        return walks, [each for each in gaits if each not in walks]

    def stand(self, bound: BoundAction) -> Candidate | None:
        """All of it if it is one clean loop on the spot, or else its best spell of standing."""
        whole, motion = self.whole(bound), self._motion(bound)
        own, t_poses = whole.rehearsal, in_t_pose(self.profile, motion)
        is_calibrated = t_poses[[0, -1]].any() and t_poses.mean() < 0.5
        is_loop = own.closes and not is_calibrated and not self.samples.is_too_long(bound)
        if is_loop and not (own.stepping_feet and self.strides(bound)):
            return whole
        rate = next((each.rate for each in self.strides(bound)), 1.0)
        cycle = find_stand(self.profile, motion := self._retimed(bound, rate))
        return cycle and self._part(bound, motion, cycle, rate)

    def _transition(self, bound: BoundAction, role: str) -> Candidate:
        motion = self._motion(bound)
        first, last = span_of(self.profile, motion, role)
        is_cut = last - first < motion.curves.count - 1
        if is_cut and not misfit_of(self.profile, motion.between(first, last), ENDS[role]):
            return self._part(bound, motion, Cycle(first, last, 0.0), 1.0)
        return replace(self.whole(bound), misfits=transition_flaws(self.profile, motion, role))

    def for_role(self, bound: BoundAction, role: str) -> Candidate | None:
        """The part of an action that is meant for a role. None if it is too long to play."""
        found = None
        if role in ROLES and ROLES[role].kind == "gait":
            strides = self.gaits([bound], role)
            walks, runs = self.walks_and_runs(strides)
            fitting = (runs if role.startswith(("run", "sprint")) else walks) or strides
            found = best_of(fastest(fitting) if role == GAITS[-1] else fitting)
        elif role == "idle" and not self.samples.is_too_long(bound):
            found = self.stand(bound)
        elif role in ENDS and not self.samples.is_too_long(bound):
            found = self._transition(bound, role)
        return found or (None if self.samples.is_too_long(bound) else self.whole(bound))


def _steps(candidate: Candidate) -> bool:
    own = candidate.rehearsal
    return bool(own.stepping_feet) and candidate.speed > MIN_GAIT_SPEED and own.rise < 0.25


def _is_stiff(stride: Candidate) -> bool:
    return stride.rehearsal.course is None


def _is_airborne(stride: Candidate) -> bool:
    """Feet that only skim the floor in a slow gait are no flight."""
    return stride.rehearsal.flight >= _MIN_RUN_FLIGHT and stride.speed > MIN_RUN_SPEED


def _is_crouched(stride: Candidate) -> bool:
    return stride.rehearsal.stature < _CROUCHED_STATURE and not _is_airborne(stride)


def _slowness(stride: Candidate) -> float:
    """How many times longer it lasts than a person's."""
    own = stride.rehearsal
    if own.flight >= _MIN_RUN_FLIGHT:
        return own.duration / _RUN_STRIDE_SECONDS
    # People who take shorter steps also take fewer of them a second.
    shortness = clamp(_WALK_STRIDE_HEIGHTS / (own.speed * own.duration), 0.85, 1.6)
    return own.duration / (_WALK_STRIDE_SECONDS * shortness)


def fastest(strides: Sequence[Candidate]) -> list[Candidate]:
    return [each for each in strides if each.speed > 0.9 * max(e.speed for e in strides)]


def best_of(strides: Sequence[Candidate]) -> Candidate | None:
    """The smoothest at about their usual speed, since a take also starts and stops."""
    if not strides:
        return None
    usual = float(np.percentile([each.speed for each in strides], 60))

    def cost(each: Candidate) -> float:
        slip = min(each.rehearsal.slide / each.rehearsal.speed, 1.0)
        return each.roughness + abs(math.log(each.speed / usual)) + slip + 4 * each.rehearsal.seam

    return min(strides, key=cost)
