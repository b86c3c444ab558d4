"""Fills the clip list: an action for each role, and the frames of it that play."""

import hashlib
from collections.abc import Iterable

import bpy

from ...anim.profile import RigProfile
from ...anim.roles import EXTRAS, GAITS
from ...blender.protocols import StoredCharacter
from ...errors import WarningText, summary_of
from .. import clip_list
from ..bone_map import pinned_bones
from ..clips.sources import ActionBinder, BoundAction, is_generated
from ..profile.heading import with_forward
from ..profile.reference import find_reference
from ..set_up_warnings import Fix, SetUpWarning
from .matcher import RehearsingMatcher
from .samples import ClipSamples
from .survey import ClipSurvey

_MAX_NAMED_IN_WARNING = 8


class RoleChoice:
    def __init__(
        self,
        stored: StoredCharacter,
        roles: Iterable[str],
        samples: ClipSamples,
        binder: ActionBinder,
    ) -> None:
        self._stored, self._samples, self._binder = stored, samples, binder
        self._rows = {role: stored.clips[role] for role in roles}
        self._hierarchy = samples.sampler.hierarchy

    def is_stale(self) -> bool:
        """Whether choosing again could give another result."""
        known = self._stored.cast_from.split()
        return self._digest_of_offer() not in known or not set(self._digests_of_rows()) <= {*known}

    def _digest_of_offer(self) -> str:
        names = sorted(action.name for action in bpy.data.actions if not is_generated(action))
        rows = [(row.name, row.is_manual) for row in self._stored.clips]
        return _digest(names, rows, pinned_bones(self._hierarchy.root))

    def _digests_of_rows(self) -> list[str]:
        """A trimmed row has none, so that dragging its range chooses nothing anew."""
        digests = []
        for role, row in self._rows.items():
            bound = None if row.use_range else clip_list.bound_action(row, self._binder, [])
            if bound and not self._samples.is_too_long(bound):
                curves = self._samples.of(bound).curves
                digests.append(_digest(role, curves.digest, tuple(bound.action.frame_range)))
            elif bound:
                digests.append(_digest(role, bound.action.name, bound.frames))
        return digests

    def choose(self, unmeasured: RigProfile, metre: float) -> None:
        rows = self._rows
        kept = {
            role: clip_list.bound_action(row, self._binder, [], whole=True)
            for role, row in rows.items()
            if row.is_manual or role in EXTRAS or (row.use_range and row.action)
        }
        offers = self._binder.all()
        matcher = RehearsingMatcher(self._hierarchy, offers, kept)
        if offers or any(kept.values()):
            survey = self._survey(matcher, unmeasured, metre)
            for role, bound in kept.items():
                if bound and not rows[role].use_range:
                    matcher.keep(role, survey.for_role(bound, role))
            matcher.complete([role for role in rows if role not in kept], survey)
        for role, row in rows.items():
            if role not in kept:
                clip_list.store_choice(row, matcher.matched.get(role))
            if part := matcher.part_for(role):
                clip_list.store_found_part(row, part.bound.frames, part.rate)
            elif not row.use_range:
                clip_list.store_found_part(row)
        doubts = [*matcher.warnings, *_unused(offers, matcher)]
        self._stored.cast_doubts = "\n".join(map(_as_line, doubts))
        self._stored.cast_from = " ".join([self._digest_of_offer(), *self._digests_of_rows()])

    def _survey(
        self, matcher: RehearsingMatcher, unmeasured: RigProfile, metre: float
    ) -> ClipSurvey:
        """On a first profile, which the clips with the most telling names give."""
        samples, sampler = self._samples, self._samples.sampler
        named = {role: e for role in ("idle", *GAITS) if (e := matcher.likeliest(role))}
        if "idle" in named and samples.is_too_long(named["idle"]):
            del named["idle"]
        motions = sampler.at_home({role: samples.of(bound) for role, bound in named.items()})
        idle = motions.pop("idle", None)
        nameless = [] if motions else matcher.unnamed(sampler.fps)
        nameless = [each for each in nameless if each.closeness and each != named.get("idle")]
        moving = [*motions.values(), *(samples.at_home(e, named) for e in nameless[:3])]
        moving = [each for each in moving if each.step > 0.0 and not each.curves.is_still]
        profile, standing = find_reference(unmeasured, sampler, idle, moving)
        survey = ClipSurvey(samples, named, profile, standing, metre)
        gaits = [survey.strides(e)[:1] for role, e in named.items() if role in GAITS]
        others = [stride.rehearsal for each in nameless for stride in survey.strides(each)]
        rehearsals = [stride.rehearsal for strides in gaits for stride in strides]
        skeleton = self._hierarchy.skeleton
        survey.profile = with_forward(profile, skeleton, standing, rehearsals, others)
        return survey

    def add_doubts(self, warnings: Iterable[SetUpWarning]) -> None:
        """They are kept until the next choice, so that finding them does not slow every Play."""
        lines = [*self._stored.cast_doubts.splitlines(), *map(_as_line, warnings)]
        self._stored.cast_doubts = "\n".join(lines)

    def doubts(self) -> list[SetUpWarning]:
        """What the last choice had to say."""
        lines = (line.split("\t", 3) for line in self._stored.cast_doubts.splitlines())
        fixes = {fix.value: fix for fix in Fix}
        return [
            SetUpWarning(WarningText(text, summary), fixes.get(fix, Fix.NONE), role)
            for fix, role, summary, text in (each for each in lines if len(each) == 4)
        ]


def _as_line(warning: SetUpWarning) -> str:
    fields = (warning.fix.value, warning.role, summary_of(warning.text), warning.text)
    return " ".join("\t".join(fields).splitlines())


def _digest(*contents: object) -> str:
    return hashlib.blake2b(repr(contents).encode(), digest_size=6).hexdigest()


def _unused(offers: list[BoundAction], matcher: RehearsingMatcher) -> list[SetUpWarning]:
    used = {bound.action for bound in matcher.matched.values() if bound}
    unused = [e for e in offers if e.action not in used and e.closeness and not e.is_borrowed]
    names = [f'"{bound.action.name}"' for bound in unused]
    names = [name for name in names if not any(name in each.text for each in matcher.warnings)]
    if not names:
        return []
    more = len(names) - _MAX_NAMED_IN_WARNING
    listed = ", ".join(names[:_MAX_NAMED_IN_WARNING]) + (f" and {more} more" if more > 0 else "")
    return [
        SetUpWarning(
            WarningText(f"Found but not used: {listed}.", "Unused actions"), Fix.CHECK_CLIPS
        )
    ]
