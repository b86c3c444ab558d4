"""Chooses a clip for each role: by name, checked by measuring; or else by measuring alone."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.roles import GAITS, ROLES, is_attack
from ...maths.arrays import Floats
from ...maths.vectors import rotate
from ...settings.tuning import STANDARD_HEIGHT
from ..clip_names import ClipName, misfit, read_names
from ..hierarchy import RigHierarchy
from .sources import BORROWED_MARK, BoundAction, moves_only_a_prop
from .strides import ground_speed_of, stepping_feet
from .travel import heading_by_sides, pelvis_path

MAX_WALK_SPEED = 2.4
"""In metres a second, for a character 1.8 m tall."""
MAX_UNNAMED_CLIPS = 24
"""How many are measured for want of a telling name. More would make Set Up slow."""
_MAX_TRIES_PER_ROLE = 4


@dataclass(frozen=True)
class MotionTraits:
    is_still: bool
    loops: bool
    speed: float
    """In metres a second for a character 1.8 m tall; 0 for a clip that goes nowhere."""
    goes_forward: bool
    steps: bool
    flight: float
    rise: float
    """How far the body leaves the ground, as a fraction of its height."""
    is_upright: bool
    duration: float


def traits_of(profile: RigProfile, motion: SampledClip) -> MotionTraits:
    pelvis = motion.position(profile.pelvis)
    duration = motion.curves.duration
    ground = ground_speed_of(profile, motion)
    speed, direction = (ground.speed, ground.direction) if ground else (0.0, None)
    if (path := pelvis_path(profile, motion, may_turn=False)) is not None:
        x, y = path[-1, :2] - path[0, :2]
        speed, direction = math.hypot(x, y) / duration, (x / math.hypot(x, y), y / math.hypot(x, y))
    heading = heading_by_sides(profile, motion)
    shape = [motion.path(foot.ball) - pelvis for foot in profile.feet] + [pelvis * (0, 0, 1)]
    soles = np.min([motion.height_of(foot) for foot in profile.feet] or [pelvis[:, 2]], axis=0)
    return MotionTraits(
        is_still=duration <= 0.0 or (motion.curves.is_still and not motion.moves_object),
        loops=all(_closes(each, profile.height) for each in shape),
        speed=speed * STANDARD_HEIGHT / profile.height,
        goes_forward=heading is None or direction is None or rotate(direction, -heading)[1] < -0.5,
        steps=bool(stepping_feet(profile, motion)),
        flight=ground.flight if ground else 0.0,
        rise=float(np.ptp(soles)) / profile.height,
        is_upright=not profile.feet
        or float((pelvis[:, 2] - soles).min()) > 0.75 * profile.pelvis_height,
        duration=duration,
    )


def _closes(path: Floats, height: float) -> bool:
    """The end meets the start, give or take the one frame that animators often leave out."""
    stride = float(np.linalg.norm(np.diff(path, axis=0), axis=1).max())
    return float(np.linalg.norm(path[-1] - path[0])) < 0.04 * height + 3.0 * stride


class RoleMatcher:
    def __init__(
        self,
        hierarchy: RigHierarchy,
        candidates: list[BoundAction],
        chosen: Mapping[str, BoundAction | None],
    ):
        """`chosen` holds the user's own choices, which are kept."""
        names = read_names([bound.label for bound in candidates], [hierarchy.root.name])
        self._offers = list(zip(candidates, names, strict=True))
        self._hierarchy = hierarchy
        self._has_limbs = len(hierarchy.skeleton.nodes) > 1
        self.matched = dict(chosen)
        self.warnings: list[str] = []

    def by_name(self, role: str) -> list[BoundAction]:
        return [bound for _, bound, _ in self._ranked(role)]

    def _ranked(self, role: str) -> list[tuple[float, BoundAction, ClipName]]:
        taken = {bound.action for bound in self.matched.values() if bound}
        # Twins that differ only in having root motion are one clip.
        twins = {name.words - {"rm"} for bound, name in self._offers if bound.action in taken}
        ranked = [
            (score + _handicap(bound), bound, name)
            for bound, name in self._offers
            if bound.action not in taken and (score := misfit(role, name)) is not None
            if not (is_attack(role) and name.words - {"rm"} in twins)
        ]
        return sorted(ranked, key=lambda each: (each[0], each[2].serial, each[1].action.name))

    def complete(
        self, roles: Iterable[str], measure: Callable[[BoundAction], MotionTraits | None]
    ) -> None:
        self._prefer_jog_to_run()
        for role in roles:
            if role not in self.matched:
                self._match_by_name(role, measure)
        if self._has_limbs and not all(role in self.matched for role in ("idle", "walk", "run")):
            self._match_by_motion(measure)

    def _prefer_jog_to_run(self) -> None:
        """Where a set has a jog and a run but no sprint, the run is its fastest gait."""
        if "run" in self.matched or "sprint" in self.matched or self._ranked("sprint"):
            return
        ranked = [each for each in self._ranked("run") if not each[2].unknown]
        slow = [bound for _, bound, name in ranked if name.meanings & {"jog", "slow"}]
        fast = [bound for _, bound, _ in ranked if bound not in slow]
        if slow and fast:
            self.matched.update(run=slow[0], sprint=fast[0])

    def _match_by_name(
        self, role: str, measure: Callable[[BoundAction], MotionTraits | None]
    ) -> None:
        for _, bound, name in self._ranked(role)[:_MAX_TRIES_PER_ROLE]:
            if (traits := measure(bound)) is None:
                continue
            if (flaw := _flaw(role, traits)) is not None:
                self.warnings.append(f'"{bound.action.name}" is not used for {role}: it {flaw}.')
                continue
            self.matched[role] = bound
            if name.unknown and role in ("idle", *GAITS):
                self.warnings.append(f'"{bound.action.name}" is only a guess for {role}.')
            if bound.closeness == 0:
                self.warnings.append(f'"{bound.action.name}", used for {role}, is another rig\'s.')
            return

    def _match_by_motion(self, measure: Callable[[BoundAction], MotionTraits | None]) -> None:
        taken = {bound.action for bound in self.matched.values() if bound}
        unnamed = [s for s, name in self._offers if name.says_nothing and s.action not in taken]
        unnamed = [each for each in unnamed if not moves_only_a_prop(self._hierarchy, each)]
        unnamed.sort(key=lambda bound: -bound.closeness)
        measured = [
            (t, s) for s in unnamed[:MAX_UNNAMED_CLIPS] if (t := measure(s)) and not t.is_still
        ]
        loops = [(t, s) for t, s in measured if t.loops and t.is_upright]
        gaits = [(t, s) for t, s in loops if t.speed > 0.3 and t.goes_forward and t.rise < 0.15]
        gaits.sort(key=lambda each: each[0].speed)
        walks = [s for t, s in gaits if t.speed < MAX_WALK_SPEED and t.flight < 0.2]
        runs = [(t, s) for t, s in gaits if s not in walks]
        stands = [(t, s) for t, s in loops if not t.speed and t.rise < 0.03]
        stands.sort(key=lambda each: (each[0].steps, -each[0].duration))
        self._guess("idle", (bound for _, bound in stands))
        self._guess("walk", walks)
        if self._guess("run", (bound for _, bound in runs)):
            self._guess("sprint", (s for t, s in runs[::-1] if t.speed > 1.15 * runs[0][0].speed))
        self._guess("jump", (s for t, s in measured if t.rise >= 0.15 and t.loops))

    def _guess(self, role: str, candidates: Iterable[BoundAction]) -> bool:
        if role in self.matched or (bound := next(iter(candidates), None)) is None:
            return False
        self.matched[role] = bound
        self.warnings.append(f'"{bound.action.name}" is used for {role} because it moves like one.')
        return True


def _handicap(bound: BoundAction) -> float:
    """The rig's own clips come first, and one that is imported later replaces a borrowed one."""
    return (3.5, 0.05, 0.0)[bound.closeness] + 3.0 * (BORROWED_MARK in bound.action)


def _flaw(role: str, traits: MotionTraits) -> str | None:
    if role == "idle":
        return "travels" if traits.speed > 0.7 and traits.steps else None
    if role == "crouch":
        return "travels" if traits.speed > 0.3 and traits.steps else None
    if role == "crouch_walk" and not traits.speed:
        return "stays in place"
    if traits.is_still and role in ROLES and role != "fall":
        return "is a still pose"
    if role in GAITS and not traits.goes_forward:
        return "does not go forwards"
    return None
