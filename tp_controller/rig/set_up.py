"""Set Up: measures a character, matches clips to roles, and stores what the user has not set."""

import hashlib
import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache

import bpy
import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer

from ..anim.animation_set import AnimationSet, SampledClip
from ..anim.profile import RigProfile
from ..anim.roles import EXTRAS, GAITS, PREVIEW, Role, is_attack
from ..blender import stored_settings
from ..blender.properties import FORMAT_VERSION, stored_on
from ..blender.unkeyed import unkeyed_edits_kept
from ..errors import Error
from ..maths.transforms import inverse
from ..maths.vectors import Vec3, rotate
from ..settings.tuning import STANDARD_HEIGHT, scaled_defaults
from . import clip_list, move_set
from .animation_set import build_animation_set, with_upper_body
from .bone_map import pinned_bones
from .clips.curves import CurveDigests
from .clips.prepare import ClipOptions
from .clips.role_matching import MotionTraits, RoleMatcher, traits_of
from .clips.sources import ActionBinder, BoundAction, is_generated, props_of
from .clips.timing import moment_of_impact
from .hierarchy import RigHierarchy
from .identify import require_size, why_not_playable
from .profile.heading import find_heading
from .profile.legs import with_legs
from .profile.pins import with_parts
from .profile.standing import measured
from .profile.upper_body import find_upper_body
from .sampler import PoseSampler, first_gait
from .set_up_warnings import SetUpWarning, store_warnings
from .takeover import Takeover

MAX_CLIP_SECONDS = 120.0
_ESSENTIAL_ROLES = ("idle", "walk", "run", "sprint", "jump", "fall", "land")


@dataclass(frozen=True)
class Report:
    clips: dict[str, str]
    """The action chosen for each role. A missing role is left out."""
    warnings: list[str]


def check_playable(rig: Object, view_layer: ViewLayer) -> None:
    if (reason := why_not_playable(rig)) is not None:
        raise Error(reason)
    if view_layer.objects.get(rig.name) != rig:
        view_layer.update()
    if view_layer.objects.get(rig.name) != rig:
        raise Error(
            f'"{rig.name}" is not in the current view layer. Switch to its scene, or enable its '
            "collection in the Outliner."
        )


def set_up(rig: Object, scene: Scene, view_layer: ViewLayer) -> Report:
    return analyse(rig, scene, view_layer, rematch=True)[1]


def analyse(
    rig: Object, scene: Scene, view_layer: ViewLayer, rematch: bool
) -> tuple[AnimationSet, Report]:
    """Leaves the character as it was. `rematch` chooses clips anew even if no action is new."""
    check_playable(rig, view_layer)
    view_layer.update()
    with unkeyed_edits_kept(view_layer), Takeover(view_layer) as takeover:
        return analyse_taken_over(RigHierarchy(rig), scene, takeover, rematch)


def analyse_taken_over(
    hierarchy: RigHierarchy,
    scene: Scene,
    takeover: Takeover,
    rematch: bool = False,
    digests: CurveDigests | None = None,
    find_legs: bool = False,
    previewed: Action | None = None,
) -> tuple[AnimationSet, Report]:
    """The character must have been evaluated. It is left taken over, in no particular pose.

    `previewed` is any action that fits, to be had as the clip `PREVIEW`.
    """
    require_size(hierarchy.root)
    binder = ActionBinder(hierarchy)
    with closing(PoseSampler(hierarchy, scene, takeover, digests)) as sampler:
        analysis = _Analysis(sampler, binder, stored_settings.metre_in(scene))
        return analysis.run(rematch, find_legs, previewed)


def forget_overrides(rig: Object) -> None:
    stored_settings.forget_settings(rig)
    stored_on(rig).clips.clear()
    stored_on(rig).property_unset("cast_from")


def standing_position(rig: Object) -> tuple[Vec3, float]:
    """Where the capsule would stand and its heading, as of the last Set Up. Measures nothing."""
    stored = stored_on(rig)
    frame = np.array(rig.matrix_world) @ np.array(stored.own_frame).reshape(4, 4)
    heading = math.atan2(frame[1, 0], frame[0, 0])
    x, y = rotate((-stored.offset_right, -stored.offset_forward), heading)
    return (frame[0, 3] + x, frame[1, 3] + y, frame[2, 3] + stored.offset_up), heading


class _Analysis:
    def __init__(self, sampler: PoseSampler, binder: ActionBinder, metre: float) -> None:
        self._sampler, self._binder, self._metre = sampler, binder, metre
        self._hierarchy = sampler.hierarchy
        self._stored = stored_on(sampler.hierarchy.root)
        self._roles = move_set.roles_for(self._stored)
        self._pinned = pinned_bones(sampler.hierarchy.root)
        self._warnings: list[str] = []
        self._sampled: dict[tuple[object, ...], SampledClip | None] = {}

    def run(
        self, rematch: bool, find_legs: bool, previewed: Action | None
    ) -> tuple[AnimationSet, Report]:
        sampler, stored, roles, warnings = self._sampler, self._stored, self._roles, self._warnings
        clip_list.ensure_rows(stored, roles)
        upper_roles = sorted(move_set.upper_roles_for(stored))
        profile = with_parts(self._unmeasured_profile(), sampler, warnings)
        offer = self._digest_of_offer()
        if rematch or stored.cast_from != offer:
            self._match_roles(profile)
            stored.cast_from = offer
        warnings += stored.cast_doubts.splitlines()

        rows = {role: stored.clips[role] for role in roles}
        bound = {role: clip_list.bound_action(rows[role], self._binder, warnings) for role in roles}
        matched = {role: each for role, each in bound.items() if each and self._sample(each)}
        motions = sampler.at_home({r: m for r, e in matched.items() if (m := self._sample(e))})
        standing = sampler.standing(motions)
        profile = measured(profile, sampler, standing, warnings)
        heading = find_heading(profile, sampler, standing, first_gait(motions))
        profile = replace(profile, heading=heading + stored.facing_offset)
        options = {
            role: clip_list.options_of(rows[role], roles[role], each, sampler.fps)
            for role, each in matched.items()
        }
        shown = self._binder.of(previewed, by_force=True) if previewed else None
        if shown and (motion := self._sample(shown)):
            roles = {**roles, PREVIEW: Role("extra")}
            motions[PREVIEW] = sampler.at_home({**motions, PREVIEW: motion})[PREVIEW]
            options[PREVIEW] = ClipOptions(False, 1.0, 0.0, "AUTO", ())
        built = build_animation_set(
            sampler, profile, standing, motions, options, roles, self._aim_node()
        )
        built = replace(built, props=props_of(self._hierarchy, sampler.playing, matched.values()))
        self._add_strikes(built)
        if upper_roles:
            mask = find_upper_body(self._hierarchy, built, stored, warnings)
            built = with_upper_body(built, upper_roles, mask)
        report = self._store(built, matched)
        return with_legs(sampler, built) if find_legs else built, report

    def _unmeasured_profile(self) -> RigProfile:
        """All there is to say of a character that has no shape, such as an Empty."""
        stored = self._stored
        is_given = self._hierarchy.is_bare and stored_settings.is_users(
            stored, "height", stored_settings.notes_of(stored)
        )
        height = stored.height if is_given else STANDARD_HEIGHT * self._metre
        return RigProfile(height, self._sampler.home[:3, 3].copy())

    def _digest_of_offer(self) -> str:
        """Changes when matching roles could give another result. Files store it."""
        names = sorted(action.name for action in bpy.data.actions if not is_generated(action))
        rows = [(row.name, row.is_manual) for row in self._stored.clips]
        described = repr((names, rows, *self._pinned.items()))
        return hashlib.blake2b(described.encode(), digest_size=8).hexdigest()

    def _match_roles(self, unmeasured: RigProfile) -> None:
        sampler, rows = self._sampler, self._stored.clips
        manual = {r.name: clip_list.bound_action(r, self._binder, []) for r in rows if r.is_manual}
        matcher = RoleMatcher(self._hierarchy, self._binder.all(), manual)
        idle = manual.get("idle") or next(iter(matcher.by_name("idle")), None)

        @cache
        def profile() -> RigProfile:
            motion = self._sample(idle) if idle else None
            return measured(unmeasured, sampler, motion or sampler.still({}), [])

        def traits(bound: BoundAction) -> MotionTraits | None:
            motion = self._sample(bound)
            return traits_of(profile(), motion) if motion else None

        open_roles = [role for role in self._roles if role not in manual and role not in EXTRAS]
        matcher.complete(open_roles, traits)
        for role in open_roles:
            clip_list.store_choice(rows[role], matcher.matched.get(role))
        self._stored.cast_doubts = "\n".join(matcher.warnings)

    def _sample(self, bound: BoundAction) -> SampledClip | None:
        start, end = bound.frames
        if (seconds := (end - start) / self._sampler.fps) > MAX_CLIP_SECONDS:
            self._warnings.append(
                f'The action "{bound.action.name}" lasts {seconds:.0f} s, and a clip may '
                f"last {MAX_CLIP_SECONDS:.0f} s at most. Trim it in the clip list."
            )
            return None
        key = (bound.action, bound.frames, tuple(curves[0] for _, curves in bound.bindings))
        if key not in self._sampled:
            self._sampled[key] = self._sampler.sample(bound)
        return self._sampled[key]

    def _aim_node(self) -> int | None:
        name = self._stored.look_bone
        node = self._hierarchy.skeleton.node_named(name) if name else None
        if name and node is None:
            self._warnings.append(f'The camera is to look at "{name}", but there is no such bone.')
        return node

    def _add_strikes(self, built: AnimationSet) -> None:
        size = built.profile.height / STANDARD_HEIGHT
        for role in filter(is_attack, self._roles):
            clip = built.clips[role]
            motion = built.sampled[clip.source]
            impact = None if clip.posture else moment_of_impact(built.profile, motion)
            strike = clip_list.strike_of(self._stored.clips[role], impact, size)
            built.clips[role] = replace(clip, strike=strike)

    def _store(self, built: AnimationSet, matched: Mapping[str, BoundAction]) -> Report:
        stored, profile = self._stored, built.profile
        defaults = scaled_defaults(profile.height / STANDARD_HEIGHT)
        speeds = {f"{gait}_speed": speed for gait, speed in built.speeds.items()}
        stored_settings.store_measured(stored, defaults | speeds)
        own_frame = (inverse(self._sampler.home) @ profile.to_world).ravel()
        if not np.allclose(own_frame, stored.own_frame, rtol=1e-3, atol=1e-3):
            stored.own_frame = own_frame

        missing = [role for role in _ESSENTIAL_ROLES if role not in matched]
        if not matched and len(built.skeleton.nodes) > 1:
            self._warnings.append("No clips were found, so it slides about in its present pose.")
        elif matched and missing:
            fallback = "Other clips stand in" if set(GAITS) & set(matched) else "The pose stands in"
            self._warnings.append(f"No clip for {', '.join(missing)}. {fallback}.")
        warnings = store_warnings(stored, map(SetUpWarning, self._warnings))
        stored.format_version = FORMAT_VERSION
        return Report({role: bound.action.name for role, bound in matched.items()}, warnings)
