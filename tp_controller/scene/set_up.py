"""Set Up: measures a character, casts its clips, and stores what the user has not overridden."""

import hashlib
import math
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ..sim.errors import Error
from ..sim.pace import GAITS
from ..sim.roles import EXTRAS, is_attack
from ..sim.tuning import STANDARD_HEIGHT, scaled_defaults
from ..sim.vectors import rotate
from . import clip_list, roster, settings
from .character import why_not_playable
from .clips.body import Body, measure_body
from .clips.casting import Casting, Traits, traits_of
from .clips.props import props_of
from .clips.repertoire import Repertoire, build_repertoire, with_upper_body
from .clips.sources import Source, Sources, is_generated
from .clips.stance import Stance, bare_stance, heading_of_figure, staged, standing_motion
from .clips.studio import Motion, Studio
from .clips.tracks import CurveDigests
from .clips.upper_body import moment_of_impact, upper_body
from .figure import Figure
from .properties import FORMAT_VERSION, stored_on
from .scenery.unkeyed import unkeyed_edits_kept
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
    return examine(rig, scene, view_layer, recast=True)[1]


def examine(
    rig: Object, scene: Scene, view_layer: ViewLayer, recast: bool
) -> tuple[Repertoire, Report]:
    """A survey that gives the character back afterwards."""
    check_playable(rig, view_layer)
    view_layer.update()
    with unkeyed_edits_kept(view_layer), ExitStack() as cleanup:
        takeover = Takeover(scene, view_layer)
        cleanup.callback(takeover.release)
        with surveyed(Figure(rig), scene, takeover, recast) as survey:
            return survey.repertoire, survey.report


def forget_overrides(rig: Object) -> None:
    settings.forget_settings(rig)
    stored_on(rig).clips.clear()
    stored_on(rig).property_unset("cast_from")


class Survey(NamedTuple):
    repertoire: Repertoire
    report: Report
    evaluate: Callable[[], object]
    """Has Blender evaluate the figure alone, which costs the same in a scene of any size."""


@contextmanager
def surveyed(
    figure: Figure,
    scene: Scene,
    takeover: Takeover,
    recast: bool,
    digests: CurveDigests | None = None,
) -> Iterator[Survey]:
    """The figure must have been evaluated. It is left taken over, in no particular pose."""
    if (
        abs(figure.root.matrix_world.median_scale) < 1e-9
        or not figure.root.matrix_world.determinant()
    ):
        raise Error(f'"{figure.root.name}" has a scale of zero. Give it a size on every axis.')
    sources = Sources(figure)
    studio = Studio(figure, scene, takeover, digests)
    with ExitStack() as cleanup:
        cleanup.callback(studio.close)
        takeover.take(figure, studio.playing)
        yield Survey(*_Surveyor(studio, sources, scene).run(recast), studio.evaluate)


class _Surveyor:
    def __init__(
        self,
        studio: Studio,
        sources: Sources,
        scene: Scene,
    ) -> None:
        self._studio, self._sources = studio, sources
        self._figure = studio.figure
        self._stored = stored_on(studio.figure.root)
        self._roles = roster.roles_for(self._stored)
        self._metre = settings.metre_in(scene)
        self._doubts: list[str] = []
        self._filmed: dict[tuple[Any, ...], Motion | None] = {}

    def run(self, recast: bool) -> tuple[Repertoire, Report]:
        stored = self._stored
        clip_list.ensure_rows(stored, self._roles)
        offer = self._digest_of_offer()
        if recast or stored.cast_from != offer:
            self._cast()
            stored.cast_from = offer
        self._doubts += stored.cast_doubts.splitlines()

        rows = {role: stored.clips[role] for role in self._roles}
        chosen = {
            r: clip_list.source_of(row, self._sources, self._doubts) for r, row in rows.items()
        }
        cast = {role: source for role, source in chosen.items() if source and self._film(source)}
        motions = staged(self._studio, {r: m for r, s in cast.items() if (m := self._film(s))})
        standing = standing_motion(self._studio, motions)
        stance = self._stance(standing, motions)
        size = stance.body.height / STANDARD_HEIGHT
        fps = self._studio.fps
        parts = {
            name: (role, motions[name], clip_list.options_of(rows[name], role, cast[name], fps))
            for name, role in self._roles.items()
            if name in cast
        }
        repertoire = build_repertoire(
            self._studio, stance, standing, parts, self._roles, self._aim_node()
        )
        props = props_of(self._figure, self._studio.playing, cast.values())
        repertoire = replace(self._armed(repertoire, size), props=props)
        speeds = {f"{gait}_speed": speed for gait, speed in repertoire.speeds.items()}
        settings.store_measured(stored, scaled_defaults(size) | speeds)
        return repertoire, self._report(cast, stance)

    def _armed(self, repertoire: Repertoire, size: float) -> Repertoire:
        """With each attack's windows, and the upper-body layer's clips."""
        clips, body = repertoire.clips, repertoire.stance.body
        for role in filter(is_attack, self._roles):
            motion = None if clips[role].posture else repertoire.motions[clips[role].source]
            impact = None if motion is None else moment_of_impact(body, motion)
            strike = clip_list.strike_of(self._stored.clips[role], impact, size)
            clips[role] = replace(clips[role], strike=strike)
        if not (roles := roster.upper_roles_for(self._stored)):
            return repertoire
        standing = repertoire.motions[clips["idle"].source]
        mask = upper_body(self._figure, body, standing, self._stored, self._doubts)
        return with_upper_body(self._figure, repertoire, sorted(roles), mask)

    def _digest_of_offer(self) -> str:
        """Changes when there is something new to cast from."""
        names = sorted(action.name for action in bpy.data.actions if not is_generated(action))
        rows = [(row.name, row.is_manual) for row in self._stored.clips]
        return hashlib.blake2b(repr((names, rows)).encode(), digest_size=8).hexdigest()

    def _cast(self) -> None:
        rows = self._stored.clips
        manual = {r.name: clip_list.source_of(r, self._sources, []) for r in rows if r.is_manual}
        casting = Casting(self._figure, self._sources.all(), manual)
        idle = manual.get("idle") or next(iter(casting.by_name("idle")), None)
        bodies: list[Body] = []

        def measure(source: Source) -> Traits | None:
            if (motion := self._film(source)) is None:
                return None
            if not bodies:
                first = {"idle": m} if idle and (m := self._film(idle)) else {"other": motion}
                bodies.append(self._body(standing_motion(self._studio, first)))
            return traits_of(bodies[0], motion)

        open_roles = [role for role in self._roles if role not in manual and role not in EXTRAS]
        casting.complete(open_roles, measure)
        for role in open_roles:
            clip_list.store_choice(rows[role], casting.cast.get(role))
        self._stored.cast_doubts = "\n".join(casting.doubts)

    def _film(self, source: Source) -> Motion | None:
        key = (source.action, source.frames, tuple(curves[0] for _, curves in source.bindings))
        if key not in self._filmed:
            try:
                self._filmed[key] = self._studio.film(self._studio.tracks(source))
            except Error as error:
                self._filmed[key] = None
                self._doubts.append(str(error))
        return self._filmed[key]

    def _body(self, standing: Motion) -> Body:
        if self._figure.is_bare:
            stored = self._stored
            is_given = settings.is_users(stored, "height", settings.notes_of(stored))
            height = stored.height if is_given else STANDARD_HEIGHT * self._metre
            return bare_stance(self._figure, self._studio.home, height).body
        with self._studio.dressed(standing) as depsgraph:
            body = measure_body(self._figure, standing, depsgraph)
        if body.height < 1e-6:
            return bare_stance(self._figure, self._studio.home, STANDARD_HEIGHT * self._metre).body
        return body

    def _stance(self, standing: Motion, motions: Mapping[str, Motion]) -> Stance:
        body = self._body(standing)
        heading = heading_of_figure(self._studio, body, standing, motions)
        return Stance(body, heading + self._stored.facing_offset)

    def _aim_node(self) -> int | None:
        name = self._stored.look_bone
        node = self._figure.node_named(name) if name else None
        if name and node is None:
            self._doubts.append(f'The camera is to look at "{name}", but there is no such bone.')
        return node

    def _report(self, cast: Mapping[str, Source], stance: Stance) -> Report:
        missing = [role for role in _ESSENTIAL if role not in cast]
        if not cast and len(self._figure.nodes) > 1:
            self._doubts.append("No clips were found, so it slides about in its present pose.")
        elif cast and missing:
            stand_in = "Other clips stand in" if set(GAITS) & set(cast) else "The pose stands in"
            self._doubts.append(f"No clip for {', '.join(missing)}. {stand_in}.")
        warnings = list(dict.fromkeys(self._doubts))
        stored = self._stored
        own_frame = np.linalg.pinv(self._studio.home) @ stance.frame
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
