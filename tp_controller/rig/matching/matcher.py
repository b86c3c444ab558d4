"""Chooses a clip for each role: by name, checked by rehearsing it; or else by rehearsing alone."""

import math
from collections.abc import Iterable, Mapping, Sequence

from ...anim.roles import ENDS, GAITS, suits_lent
from ...errors import WarningText
from ...settings.declaration import as_label
from ..clip_names import ClipName
from ..clips.fallbacks import MIN_GAIT_RATIO
from ..clips.flaws import MAX_VEER
from ..clips.role_matching import RoleMatcher
from ..clips.sources import BoundAction, moves_only_a_prop
from ..hierarchy import RigHierarchy
from ..set_up_warnings import Fix, SetUpWarning
from .survey import Candidate, ClipSurvey, best_of, fastest

MAX_UNNAMED_CLIPS = 24
MAX_UNNAMED_SECONDS = 300.0
"""How much is measured for want of a telling name. More would make Set Up slow."""
_MAX_TRIES_PER_ROLE = 4
_MAX_GUESSED_SLIDE_FRACTION = 0.35


class RehearsingMatcher(RoleMatcher):
    def __init__(
        self,
        hierarchy: RigHierarchy,
        candidates: list[BoundAction],
        chosen: Mapping[str, BoundAction | None],
    ):
        super().__init__(hierarchy, candidates, chosen)
        self._hierarchy = hierarchy
        self._picks: dict[str, Candidate] = {}
        self._open: list[str] = []
        self.warnings: list[SetUpWarning] = []

    def likeliest(self, role: str) -> BoundAction | None:
        return self.matched.get(role) or next(iter(self.by_name(role)), None)

    def keep(self, role: str, part: Candidate | None) -> None:
        """Notes which part of the user's own choice plays."""
        if part is not None:
            self._pick(role, part)

    def part_for(self, role: str) -> Candidate | None:
        """None where the whole action plays."""
        pick = self._picks.get(role)
        return pick if pick and pick.is_part else None

    def unnamed(self, fps: float) -> list[BoundAction]:
        """Those whose names leave it open whether they stand, walk or run, the likeliest first."""
        taken = self._taken() - {e.bound.action for e in self._picks.values() if e.is_part}
        offers = [
            (bound, name)
            for bound, name in self._offers
            if name.may_hold_gait and bound.action not in taken and not bound.is_borrowed
            if not moves_only_a_prop(self._hierarchy, bound)
        ]
        offers.sort(key=lambda each: (-each[0].closeness, bool(each[1].unknown)))
        found, seconds = [], 0.0
        for bound, _ in offers[:MAX_UNNAMED_CLIPS]:
            if seconds < MAX_UNNAMED_SECONDS:
                found.append(bound)
                seconds += (bound.frames[1] - bound.frames[0]) / fps
        return found

    def complete(self, roles: Sequence[str], survey: ClipSurvey) -> None:
        prefers_jog = self._prefers_jog()
        for role in (each for each in roles if each not in ENDS):
            ranked = self._ranked(role)
            if role == "run" and prefers_jog:
                ranked.sort(key=lambda each: not _is_jog(each[2]))
            elif role == "sprint" and prefers_jog:
                ranked = [each for each in self._ranked("run") if not _is_jog(each[2])]
            self._match_by_name(role, ranked, survey)
        self._open = [role for role in roles if self._is_open(role, survey)]
        has_limbs = len(self._hierarchy.skeleton.nodes) > 1
        if has_limbs and {"idle", "walk", "run"}.intersection(self._open):
            self._match_by_motion(survey)
        # These come last, so that they never take away a take in which a gait was to be found.
        for role in (each for each in roles if each in ENDS):
            self._match_transition(role, survey)

    def _match_transition(self, role: str, survey: ClipSurvey) -> None:
        takes = {
            e.bound.action for name, e in self._picks.items() if e.is_part and name not in ENDS
        }
        takes -= {bound.action for name in ENDS if (bound := self.matched.get(name))}
        ranked, told = self._ranked(role, takes), len(self.warnings)
        borrowed = {name for name, bound in self.matched.items() if bound and bound.is_borrowed}
        if not suits_lent(role, borrowed):
            ranked = [each for each in ranked if not each[1].is_borrowed]
        self._match_by_name(role, ranked, survey)
        # One name fits several of these roles, so being turned down for one is no news.
        news = [e for e in self.warnings[told:] if "not used" not in e.text]
        self.warnings[told:] = news

    def _prefers_jog(self) -> bool:
        """Where a set has a jog and a run but no sprint, the run is its fastest gait."""
        if "run" in self.matched or "sprint" in self.matched:
            return False
        if any(map(_is_own, self.by_name("sprint"))):
            return False
        names = [name for _, e, name in self._ranked("run") if not name.unknown and _is_own(e)]
        return {_is_jog(name) for name in names} == {True, False}

    def _match_by_name(
        self, role: str, ranked: list[tuple[float, BoundAction, ClipName]], survey: ClipSurvey
    ) -> None:
        """The best name with no flaw; or else the best with none that rules it out."""
        tried = []
        for _, bound, name in ranked[:_MAX_TRIES_PER_ROLE]:
            if (candidate := survey.for_role(bound, role)) is None:
                self.warnings.append(survey.samples.too_long(bound, role))
                continue
            tried.append((candidate, name, flaws := survey.flaws(candidate, role)))
            if not flaws:
                break
        usable = [each for each in tried if not any(flaw.rules_out for flaw in each[2])]
        best = min(usable, key=lambda each: bool(each[2]), default=None)
        for each in tried:
            if each is not best and each[2]:
                self._turn_down(each[0], role, each[2][0].text)
        if best is not None:
            candidate, name, _ = best
            self._pick(role, candidate)
            called = candidate.bound.action.name
            is_proven = role in GAITS and candidate.rehearsal.course is not None
            if name.unknown and role in ("idle", *GAITS) and not is_proven:
                self._warn(
                    WarningText(
                        f'"{called}" is only a guess for {role}.', f"{as_label(role)} is a guess"
                    ),
                    Fix.CHOOSE,
                    role,
                )
            if candidate.bound.closeness == 0:
                self._warn(
                    WarningText(
                        f'"{called}", used for {role}, is another rig\'s.',
                        f"{as_label(role)}: other rig",
                    ),
                    Fix.CHOOSE,
                    role,
                )

    def _warn(self, text: str, fix: Fix, role: str) -> None:
        self.warnings.append(SetUpWarning(text, fix, role))

    def _turn_down(self, candidate: Candidate, role: str, flaw: str) -> None:
        text = WarningText(
            f'"{candidate.bound.action.name}" is not used for {role}: it {flaw}.',
            f"{as_label(role)} clip skipped",
        )
        self._warn(text, Fix.CHOOSE, role)

    def _pick(self, role: str, candidate: Candidate) -> None:
        self._picks[role], self.matched[role] = candidate, candidate.bound
        if candidate.rate != 1.0:
            text = f'"{candidate.bound.action.name}" seems to be in slow motion'
            self._warn(
                WarningText(
                    f"{text}, so its Rate is {candidate.rate:.3g}.",
                    f"{as_label(role)} is sped up",
                ),
                Fix.CHOOSE,
                role,
            )

    def _is_open(self, role: str, survey: ClipSurvey) -> bool:
        """A gait of its own that proves itself is better than a borrowed or a flawed one."""
        if (pick := self._picks.get(role)) is None:
            return True
        return role in GAITS and (not _is_own(pick.bound) or bool(survey.flaws(pick, role)))

    def _match_by_motion(self, survey: ClipSurvey) -> None:
        unnamed = self.unnamed(survey.samples.sampler.fps)
        is_take = {bound.key: any(e.is_part for e in survey.strides(bound)) for bound in unnamed}
        names = {bound.action: name for bound, name in self._offers}
        # A clean loop that is named for a gait is that gait, and was passed over already.
        unnamed = [e for e in unnamed if is_take[e.key] or names[e.action].says_nothing]
        gaits = [each for each in survey.gaits(unnamed, "walk") if _is_convincing(survey, each)]
        walks, runs = survey.walks_and_runs(gaits)
        self._guess("walk", best_of(walks), survey)
        runs = [each for each in runs if self._outruns(each, "walk")]
        if runs and "run" in self._open:
            slowest = min(each.speed for each in runs)
            # A take passes through slow strides on its way up to speed.
            usual = [e for e in runs if e.is_part or e.speed < MIN_GAIT_RATIO * slowest]
            self._guess("run", best_of(usual), survey)
        if "run" in self._picks:
            faster = [each for each in runs if self._outruns(each, "run")]
            self._guess("sprint", best_of(fastest(faster)), survey)
        self._guess("idle", self._best_stand(survey, unnamed), survey)
        loose = [e for e in unnamed if not is_take[e.key] and not survey.samples.is_too_long(e)]
        leaps = (survey.whole(each) for each in loose if each.action not in self._taken())
        self._guess("jump", next(filter(_is_leap, leaps), None), survey)

    def _outruns(self, candidate: Candidate, role: str) -> bool:
        slower = self._picks.get(role)
        is_own = slower is not None and not slower.bound.is_borrowed
        return not (slower and is_own) or candidate.speed > MIN_GAIT_RATIO * slower.speed

    def _best_stand(self, survey: ClipSurvey, bounds: Iterable[BoundAction]) -> Candidate | None:
        if "idle" not in self._open:
            return None
        stands = [
            stand
            for bound in bounds
            if (bound.action in self._taken() or not survey.samples.is_too_long(bound))
            if (stand := survey.stand(bound)) and not survey.flaws(stand, "idle")
            if not (own := stand.rehearsal).is_still and not own.speed
            if own.rise < 0.03 and own.stature > 0.75
        ]
        return min(
            stands,
            key=lambda e: (
                e.is_part,
                e.rehearsal.stepping_feet,
                e.roughness,
                -e.rehearsal.duration,
            ),
            default=None,
        )

    def _guess(self, role: str, candidate: Candidate | None, survey: ClipSurvey) -> None:
        if role not in self._open or candidate is None:
            return
        if (passed := self._picks.get(role)) is not None:
            if candidate.bound.closeness < passed.bound.closeness:
                return
            self.warnings = [e for e in self.warnings if e.role != role or "not used" in e.text]
            if flaws := survey.flaws(passed, role):
                self._turn_down(passed, role, flaws[0].text)
        self._pick(role, candidate)
        start, end = candidate.bound.frames
        part = f", frames {start:.0f} to {end:.0f}," if candidate.is_part else ""
        text = WarningText(
            f'"{candidate.bound.action.name}"{part} is used for {role} because it moves like one.',
            f"{as_label(role)} is a guess",
        )
        # A gait proves itself by its steps. Anything may stand still or leave the ground.
        gives_way = role not in GAITS and survey.profile.parts
        self._warn(text, Fix.BORROW if gives_way else Fix.CHOOSE, role)


def _is_own(bound: BoundAction) -> bool:
    return bool(bound.closeness) and not bound.is_borrowed


def _is_jog(name: ClipName) -> bool:
    return bool(name.meanings & {"jog", "slow"})


def _is_convincing(survey: ClipSurvey, stride: Candidate) -> bool:
    """With no name to go by, a shuffle or a stamp must not pass for a gait."""
    own, feet = stride.rehearsal, len(survey.profile.feet)
    if own.course is None:
        # Feet that give no course still show a sidestep.
        is_planted = abs(math.cos(own.swing - survey.profile.forward)) > math.cos(MAX_VEER)
    else:
        is_planted = own.slide < _MAX_GUESSED_SLIDE_FRACTION * own.speed
    steps = own.stepping_feet >= min(max(2, 0.6 * feet), feet, 4)
    return steps and is_planted and own.rise < 0.15 and not survey.flaws(stride, "walk")


def _is_leap(candidate: Candidate) -> bool:
    own = candidate.rehearsal
    return own.rise >= 0.15 and own.closes and own.tilt < 80.0
