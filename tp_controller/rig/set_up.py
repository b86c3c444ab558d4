"""Set Up: measures a character, casts its clips, and stores what the user has not overridden."""

import hashlib
import math
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass, replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ..anim.animation_set import AnimationSet, SampledClip
from ..anim.profile import RigProfile
from ..anim.roles import EXTRAS, GAITS, is_attack
from ..blender import stored_settings
from ..blender.properties import FORMAT_VERSION, stored_on
from ..blender.unkeyed import unkeyed_edits_kept
from ..errors import Error
from ..game import registry
from ..maths.vectors import rotate
from ..settings.tuning import STANDARD_HEIGHT, scaled_defaults
from . import clip_list
from .clips.animation_set import build_animation_set, with_upper_body
from .clips.body import measure_body
from .clips.props import props_of
from .clips.role_matching import RoleMatcher, Traits, traits_of
from .clips.sources import Source, Sources, is_generated
from .clips.stance import heading_of_figure, staged, standing_motion
from .clips.tracks import CurveDigests
from .clips.upper_body import moment_of_impact, upper_body
from .hierarchy import RigHierarchy
from .identify import why_not_playable
from .legs import with_legs
from .sampler import PoseSampler, PoseWriter
from .takeover import Takeover

_ESSENTIAL = ("idle", "walk", "run", "sprint", "jump", "fall", "land")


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
    return analyse(rig, scene, view_layer, recast=True)[1]


def analyse(
    rig: Object, scene: Scene, view_layer: ViewLayer, recast: bool
) -> tuple[AnimationSet, Report]:
    """A survey that gives the character back afterwards."""
    check_playable(rig, view_layer)
    view_layer.update()
    with unkeyed_edits_kept(view_layer), ExitStack() as cleanup:
        takeover = Takeover(scene, view_layer)
        cleanup.callback(takeover.release)
        return analyse_taken_over(RigHierarchy(rig), scene, takeover, recast)


def forget_overrides(rig: Object) -> None:
    stored_settings.forget_settings(rig)
    stored_on(rig).clips.clear()
    stored_on(rig).property_unset("cast_from")


def analyse_taken_over(
    hierarchy: RigHierarchy,
    scene: Scene,
    takeover: Takeover,
    recast: bool = False,
    digests: CurveDigests | None = None,
    find_legs: bool = False,
) -> tuple[AnimationSet, Report]:
    """The character must have been evaluated. It is left taken over, in no particular pose."""
    if (
        abs(hierarchy.root.matrix_world.median_scale) < 1e-9
        or not hierarchy.root.matrix_world.determinant()
    ):
        raise Error(f'"{hierarchy.root.name}" has a scale of zero. Give it a size on every axis.')
    sources = Sources(hierarchy)
    sampler = PoseSampler(hierarchy, scene, takeover, digests)
    with ExitStack() as cleanup:
        cleanup.callback(sampler.close)
        takeover.take(hierarchy, sampler.playing)
        animation_set, report = _Surveyor(sampler, sources, scene).run(recast)
        if find_legs and len(animation_set.profile.feet) > 1:
            idle = animation_set.in_place[animation_set.clips["idle"].source]
            takeover.claim(hierarchy, idle.rows)
            PoseWriter(hierarchy, animation_set.constant_rows | idle.rows).write(0)
            animation_set = with_legs(hierarchy, animation_set, sampler.evaluate)
        return animation_set, report


class _Surveyor:
    def __init__(
        self,
        sampler: PoseSampler,
        sources: Sources,
        scene: Scene,
    ) -> None:
        self._sampler, self._sources = sampler, sources
        self._hierarchy = sampler.hierarchy
        self._stored = stored_on(sampler.hierarchy.root)
        self._roles = registry.roles_for(self._stored)
        self._metre = stored_settings.metre_in(scene)
        self._warnings: list[str] = []
        self._filmed: dict[tuple[Any, ...], SampledClip | None] = {}

    def run(self, recast: bool) -> tuple[AnimationSet, Report]:
        stored = self._stored
        clip_list.ensure_rows(stored, self._roles)
        offer = self._digest_of_offer()
        if recast or stored.cast_from != offer:
            self._cast()
            stored.cast_from = offer
        self._warnings += stored.cast_doubts.splitlines()

        rows = {role: stored.clips[role] for role in self._roles}
        chosen = {
            r: clip_list.source_of(row, self._sources, self._warnings) for r, row in rows.items()
        }
        cast = {role: source for role, source in chosen.items() if source and self._film(source)}
        motions = staged(self._sampler, {r: m for r, s in cast.items() if (m := self._film(s))})
        standing = standing_motion(self._sampler, motions)
        stance = self._stance(standing, motions)
        size = stance.height / STANDARD_HEIGHT
        fps = self._sampler.fps
        parts = {
            name: (role, motions[name], clip_list.options_of(rows[name], role, cast[name], fps))
            for name, role in self._roles.items()
            if name in cast
        }
        animation_set = build_animation_set(
            self._sampler, stance, standing, parts, self._roles, self._aim_node()
        )
        props = props_of(self._hierarchy, self._sampler.playing, cast.values())
        animation_set = replace(self._armed(animation_set, size), props=props)
        speeds = {f"{gait}_speed": speed for gait, speed in animation_set.speeds.items()}
        stored_settings.store_measured(stored, scaled_defaults(size) | speeds)
        return animation_set, self._report(cast, stance)

    def _armed(self, animation_set: AnimationSet, size: float) -> AnimationSet:
        """With each attack's windows, and the upper-body layer's clips."""
        clips, body = animation_set.clips, animation_set.profile
        for role in filter(is_attack, self._roles):
            motion = None if clips[role].posture else animation_set.sampled[clips[role].source]
            impact = None if motion is None else moment_of_impact(body, motion)
            strike = clip_list.strike_of(self._stored.clips[role], impact, size)
            clips[role] = replace(clips[role], strike=strike)
        if not (roles := registry.upper_roles_for(self._stored)):
            return animation_set
        standing = animation_set.sampled[clips["idle"].source]
        mask = upper_body(self._hierarchy, body, standing, self._stored, self._warnings)
        return with_upper_body(self._hierarchy, animation_set, sorted(roles), mask)

    def _digest_of_offer(self) -> str:
        """Changes when there is something new to cast from."""
        names = sorted(action.name for action in bpy.data.actions if not is_generated(action))
        rows = [(row.name, row.is_manual) for row in self._stored.clips]
        return hashlib.blake2b(repr((names, rows)).encode(), digest_size=8).hexdigest()

    def _cast(self) -> None:
        rows = self._stored.clips
        manual = {r.name: clip_list.source_of(r, self._sources, []) for r in rows if r.is_manual}
        matcher = RoleMatcher(self._hierarchy, self._sources.all(), manual)
        idle = manual.get("idle") or next(iter(matcher.by_name("idle")), None)
        bodies: list[RigProfile] = []

        def measure(source: Source) -> Traits | None:
            if (motion := self._film(source)) is None:
                return None
            if not bodies:
                first = {"idle": m} if idle and (m := self._film(idle)) else {"other": motion}
                bodies.append(self._body(standing_motion(self._sampler, first)))
            return traits_of(bodies[0], motion)

        open_roles = [role for role in self._roles if role not in manual and role not in EXTRAS]
        matcher.complete(open_roles, measure)
        for role in open_roles:
            clip_list.store_choice(rows[role], matcher.cast.get(role))
        self._stored.cast_doubts = "\n".join(matcher.warnings)

    def _film(self, source: Source) -> SampledClip | None:
        key = (source.action, source.frames, tuple(curves[0] for _, curves in source.bindings))
        if key not in self._filmed:
            try:
                self._filmed[key] = self._sampler.film(self._sampler.tracks(source))
            except Error as error:
                self._filmed[key] = None
                self._warnings.append(str(error))
        return self._filmed[key]

    def _body(self, standing: SampledClip) -> RigProfile:
        if self._hierarchy.is_bare:
            stored = self._stored
            is_given = stored_settings.is_users(stored, "height", stored_settings.notes_of(stored))
            height = stored.height if is_given else STANDARD_HEIGHT * self._metre
            return RigProfile(height, self._sampler.home[:3, 3].copy())
        with self._sampler.dressed(standing) as depsgraph:
            body = measure_body(self._hierarchy, standing, depsgraph)
        if body.height < 1e-6:
            return RigProfile(STANDARD_HEIGHT * self._metre, self._sampler.home[:3, 3].copy())
        return body

    def _stance(self, standing: SampledClip, motions: Mapping[str, SampledClip]) -> RigProfile:
        body = self._body(standing)
        heading = heading_of_figure(self._sampler, body, standing, motions)
        return replace(body, heading=heading + self._stored.facing_offset)

    def _aim_node(self) -> int | None:
        name = self._stored.look_bone
        node = self._hierarchy.skeleton.node_named(name) if name else None
        if name and node is None:
            self._warnings.append(f'The camera is to look at "{name}", but there is no such bone.')
        return node

    def _report(self, cast: Mapping[str, Source], stance: RigProfile) -> Report:
        missing = [role for role in _ESSENTIAL if role not in cast]
        if not cast and len(self._hierarchy.skeleton.nodes) > 1:
            self._warnings.append("No clips were found, so it slides about in its present pose.")
        elif cast and missing:
            stand_in = "Other clips stand in" if set(GAITS) & set(cast) else "The pose stands in"
            self._warnings.append(f"No clip for {', '.join(missing)}. {stand_in}.")
        warnings = list(dict.fromkeys(self._warnings))
        stored = self._stored
        own_frame = np.linalg.pinv(self._sampler.home) @ stance.to_world
        if not np.allclose(own_frame.ravel(), stored.own_frame, rtol=1e-3, atol=1e-3):
            stored.own_frame = own_frame.ravel()
        stored.warnings = "\n".join(warnings)
        stored.format_version = FORMAT_VERSION
        return Report({role: source.action.name for role, source in cast.items()}, warnings)


def standing_place(rig: Object) -> tuple[tuple[float, float, float], float]:
    """Where the capsule would stand and its heading, as of the last Set Up. Measures nothing."""
    stored = stored_on(rig)
    frame = np.array(rig.matrix_world) @ np.array(stored.own_frame).reshape(4, 4)
    heading = math.atan2(frame[1, 0], frame[0, 0])
    x, y = rotate((-stored.offset_right, -stored.offset_forward), heading)
    return (frame[0, 3] + x, frame[1, 3] + y, frame[2, 3] + stored.offset_up), heading
