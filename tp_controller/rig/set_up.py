"""Set Up: measures a character, matches clips to roles, and stores what the user has not set."""

import math
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer

from ..anim.animation_set import AnimationSet, SampledClip
from ..anim.profile import RigProfile
from ..anim.roles import GAITS, PREVIEW, ROLES, Role, is_attack
from ..blender import stored_settings
from ..blender.directions import clip_roles_of
from ..blender.properties import FORMAT_VERSION, plays_found_range, stored_on
from ..blender.unkeyed import unkeyed_edits_kept
from ..errors import Error, WarningText
from ..game.states.dodge import own_dodge_distance
from ..maths.transforms import inverse, planar
from ..maths.vectors import Vec3, rotate
from ..settings.declaration import as_label
from ..settings.tuning import STANDARD_HEIGHT, scaled_defaults
from . import clip_list, move_set
from .animation_set import build_animation_set, with_upper_body
from .cache import digest_of
from .clips.curves import CurveDigests
from .clips.flaws import MAX_TEAR_HEIGHTS, flaws_of, is_off_floor
from .clips.posture import Posture
from .clips.prepare import ClipOptions
from .clips.rehearsal import rehearse, tear_of
from .clips.sources import ActionBinder, BoundAction, props_of
from .clips.strides import CONTACT_BAND_HEIGHTS
from .clips.timing import moment_of_impact
from .clips.transitions import transition_flaws
from .clips.travel import with_root_change
from .hierarchy import RigHierarchy
from .identify import moves_a_mesh, require_size, why_not_playable
from .matched_motion import with_library
from .matching.choice import RoleChoice
from .matching.samples import ClipSamples
from .profile.heading import find_heading, with_forward
from .profile.legs import with_legs
from .profile.pins import with_parts
from .profile.reference import standing_pose
from .profile.standing import measured
from .profile.upper_body import find_upper_body
from .sampler import PoseSampler, first_gait
from .set_up_warnings import Fix, SetUpWarning, restore_warnings, store_warnings
from .skin_check import skin_warnings
from .takeover import Takeover

_DIRECTED_FADE_SECONDS = 0.25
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
    with analysing(rig, scene, view_layer) as analysis:
        return analysis.run(rematch)


@contextmanager
def analysing(rig: Object, scene: Scene, view_layer: ViewLayer) -> Iterator["Analysis"]:
    check_playable(rig, view_layer)
    view_layer.update()
    with (
        unkeyed_edits_kept(view_layer),
        Takeover(view_layer) as takeover,
        closing(Analysis(RigHierarchy(rig), scene, takeover)) as analysis,
    ):
        yield analysis


def forget_overrides(rig: Object) -> None:
    stored_settings.forget_settings(rig)
    stored_on(rig).clips.clear()
    restore_warnings(stored_on(rig))
    stored_on(rig).property_unset("cast_from")


def standing_position(rig: Object) -> tuple[Vec3, float]:
    """Where the capsule would stand and its heading, as of the last Set Up. Measures nothing."""
    stored = stored_on(rig)
    frame = np.array(rig.matrix_world) @ np.array(stored.own_frame).reshape(4, 4)
    heading = math.atan2(frame[1, 0], frame[0, 0])
    x, y = rotate((-stored.offset_right, -stored.offset_forward), heading)
    return (frame[0, 3] + x, frame[1, 3] + y, frame[2, 3] + stored.offset_up), heading


def _lacking(roles: list[str]) -> str:
    return f"{len(roles)} clips missing" if len(roles) > 1 else f"No {roles[0]} clip"


class Analysis:
    """It takes the character over. Close it."""

    profile: RigProfile
    standing: SampledClip
    matched: dict[str, BoundAction]
    motions: dict[str, SampledClip]
    """These four are there once it has run. The last two are by role."""

    def __init__(
        self,
        hierarchy: RigHierarchy,
        scene: Scene,
        takeover: Takeover,
        digests: CurveDigests | None = None,
    ) -> None:
        require_size(hierarchy.root)
        self._hierarchy, self._metre = hierarchy, stored_settings.metre_in(scene)
        self.binder = ActionBinder(hierarchy)
        self._sampler = PoseSampler(hierarchy, scene, takeover, digests)
        self.samples = ClipSamples(self._sampler)
        self._stored = stored_on(hierarchy.root)
        self._roles = move_set.roles_for(self._stored)
        self._warnings: list[SetUpWarning] = []
        self._profiles: dict[bytes, tuple[RigProfile, list[str]]] = {}

    def restart(self) -> None:
        """Lets it run again, after an edit to a clip's options during play."""
        self.binder = ActionBinder(self._hierarchy)
        self._warnings = []

    def close(self) -> None:
        self._sampler.close()

    def run(
        self, rematch: bool, find_legs: bool = False, previewed: Action | None = None
    ) -> tuple[AnimationSet, Report]:
        sampler, stored, roles = self._sampler, self._stored, self._roles
        clip_list.ensure_rows(stored, roles)
        with self._warning(Fix.BONE_MAP) as warnings:
            profile = with_parts(self._unmeasured_profile(), sampler, warnings)
        choice = RoleChoice(stored, roles, self.samples, self.binder)
        if rematch := rematch or choice.is_stale():
            choice.choose(profile, self._metre)
        self.matched = {role: bound for role in roles if (bound := self._playable(role))}
        own, borrowed = (
            [self.samples.of(e) for e in self.matched.values() if e.is_borrowed == is_borrowed]
            for is_borrowed in (False, True)
        )
        sampler.rest(own, borrowed)
        self.motions = sampler.at_home({r: self.samples.of(e) for r, e in self.matched.items()})
        self._measure(profile)
        if rematch and (gaits := [role for role in ("run", "walk") if role in self.matched]):
            gait, name = self.motions[gaits[0]], self.matched[gaits[0]].action.name
            choice.add_doubts(skin_warnings(self.profile, sampler, gait, name))
        self._warnings += choice.doubts()

        motions, options = dict(self.motions), self._options()
        for role, (shown, shown_options) in self._unlisted(previewed).items():
            roles = {**roles, role: Role("extra", shown_options.loop)}
            motions[role], options[role] = self.samples.at_home(shown, self.matched), shown_options
        built = build_animation_set(
            sampler, self.profile, self.standing, motions, options, roles, self._aim_node()
        )
        props = props_of(self._hierarchy, sampler.playing, self.matched.values())
        built = replace(built, props=props)
        self._add_strikes(built)
        if upper_roles := sorted(move_set.upper_roles_for(stored)):
            with self._warning(Fix.NONE) as warnings:
                mask = find_upper_body(self._hierarchy, built, stored, warnings)
            built = with_upper_body(built, upper_roles, mask)
        if stored.motion_style == "matched":
            try:
                built = with_library(sampler, built)
            except Error as error:
                self._warnings.append(
                    SetUpWarning(
                        WarningText(
                            f"{error} Until then it plays its clips.", "Library cannot play"
                        )
                    )
                )
        report = self._store(built)
        return with_legs(sampler, built) if find_legs else built, report

    def _unlisted(self, previewed: Action | None) -> dict[str, tuple[BoundAction, ClipOptions]]:
        """By role, what plays without a row in the clip list: a preview, and directions' clips."""
        found = {}
        if previewed and (bound := self.binder.of(previewed, by_force=True)):
            found[PREVIEW] = bound, ClipOptions(False, 1.0, 0.0, "AUTO", ())
        for (action, loops), role in clip_roles_of(self._hierarchy.root).items():
            bound = self.binder.of(action, by_force=True)
            if bound is not None and not self.samples.is_too_long(bound):
                found[role] = bound, ClipOptions(loops, 1.0, _DIRECTED_FADE_SECONDS, "AUTO", ())
        return found

    @contextmanager
    def _warning(self, fix: Fix, role: str = "") -> Iterator[list[str]]:
        """A list for texts that have this fix."""
        texts: list[str] = []
        yield texts
        self._warnings += (SetUpWarning(text, fix, role) for text in texts)

    def _unmeasured_profile(self) -> RigProfile:
        """All there is to say of a character that has no shape, such as an Empty."""
        stored = self._stored
        is_given = self._hierarchy.is_bare and stored_settings.is_users(
            stored, "height", stored_settings.notes_of(stored)
        )
        height = stored.height if is_given else STANDARD_HEIGHT * self._metre
        return RigProfile(height, self._sampler.home[:3, 3].copy())

    def _playable(self, role: str) -> BoundAction | None:
        with self._warning(Fix.CHOOSE, role) as warnings:
            bound = clip_list.bound_action(self._stored.clips[role], self.binder, warnings)
        if bound is None or not self.samples.is_too_long(bound):
            return bound
        self._warnings.append(self.samples.too_long(bound, role))
        return None

    def _measure(self, unmeasured: RigProfile) -> None:
        sampler, gait = self._sampler, first_gait(self.motions)
        standing = standing_pose(sampler, self.motions)
        if gait is not None and "idle" not in self.motions:
            standing = self._on_floor(standing, gait, self._measured(unmeasured, standing)[0])
        profile, texts = self._measured(unmeasured, standing)
        self._warnings += (SetUpWarning(text, Fix.BONE_MAP) for text in texts)
        gaits = [rehearse(profile, standing, self.motions[e]) for e in GAITS if e in self.motions]
        profile = with_forward(profile, self._hierarchy.skeleton, standing, gaits)
        offset = self._stored.facing_offset
        heading = find_heading(profile, sampler, standing, gait) + offset
        self.profile = replace(profile, heading=heading, facing_offset=offset)
        self.standing = standing

    def _measured(self, profile: RigProfile, pose: SampledClip) -> tuple[RigProfile, list[str]]:
        """With its warnings. It reads the skin, which an edit during play seldom calls for."""
        gait = first_gait(self.motions)
        if (key := digest_of(pose.first_pose, gait is None)) not in self._profiles:
            texts: list[str] = []
            self._profiles[key] = measured(profile, self._sampler, pose, texts, gait), texts
        return self._profiles[key]

    def _on_floor(self, pose: SampledClip, gait: SampledClip, profile: RigProfile) -> SampledClip:
        """The average of a stride hangs in the air, so it is put where the gait plants its feet."""
        rehearsal = rehearse(profile, pose, gait)
        if not rehearsal.stepping_feet:
            return pose
        change = np.tile(planar(0.0, 0.0, rehearsal.floor * profile.height, 0.0), (2, 1, 1))
        moved = with_root_change(self._hierarchy, profile, replace(pose, keyed=gait.keyed), change)
        if moved.moves_object:
            return moved
        return replace(self._sampler.still(moved.curves.rows), keyed=moved.keyed)

    def _options(self) -> dict[str, ClipOptions]:
        """Also warns of what is wrong with each clip."""
        options: dict[str, ClipOptions] = {}
        is_lifted = False
        for role, bound in self.matched.items():
            row, fps = self._stored.clips[role], self._sampler.fps
            options[role] = clip_list.options_of(row, self._roles[role], bound, fps)
            # What ails one borrowed clip ails them all, and Check Clips has the rest.
            is_told = role in _ESSENTIAL_ROLES or not bound.is_borrowed
            if is_told or is_lifted or row.use_range:
                lift = self._rehearse(role, is_told)
                options[role] = replace(options[role], lift=lift)
                is_lifted = is_lifted or (bound.is_borrowed and lift != 0.0)
        return options

    def _rehearse(self, role: str, warns: bool) -> float:
        """Returns how far the clip must be raised to walk on the floor."""
        bound, profile, lift = self.matched[role], self.profile, 0.0
        rehearsal = rehearse(profile, self.standing, self.motions[role])
        is_part = plays_found_range(self._stored.clips[role])
        stands = self._roles[role].kind in ("gait", "transition") or role == "crouch"
        stands = stands or (role == "brake" and is_part)
        # The floor of a borrowed clip or of a take is ours to find, and no fault of the user's.
        is_ours = is_part or (bound.is_borrowed and abs(rehearsal.floor) > CONTACT_BAND_HEIGHTS)
        if stands and len(profile.feet) > 1 and (is_ours or is_off_floor(rehearsal)):
            lift = -round(rehearsal.floor, 3)
            rehearsal = rehearsal.on_floor if is_ours else rehearsal
        rehearsal = rehearsal.sped_up(self._stored.clips[role].rate)
        flaws = flaws_of(profile, rehearsal, role, self._metre)
        # A transition that Set Up chose has passed this already.
        if self._stored.clips[role].is_manual:
            flaws += transition_flaws(profile, self.motions[role], role)
        if warns and flaws:
            can_borrow = profile.parts and role in ROLES and not bound.is_borrowed
            problems = " and ".join(flaw.text for flaw in flaws[:2])
            text = WarningText(
                f'"{bound.action.name}", used for {role}, {problems}.',
                f"{as_label(role)} looks wrong",
            )
            fix = Fix.BORROW if any(flaw.is_grave for flaw in flaws) else Fix.REPLACE
            self._warnings.append(SetUpWarning(text, fix if can_borrow else Fix.CHOOSE, role))
        return lift

    def _aim_node(self) -> int | None:
        name = self._stored.look_bone
        node = self._hierarchy.skeleton.node_named(name) if name else None
        if name and node is None:
            text = WarningText(
                f'The camera is to look at "{name}", but there is no such bone.',
                "Camera bone missing",
            )
            self._warnings.append(SetUpWarning(text))
        return node

    def _add_strikes(self, built: AnimationSet) -> None:
        size = built.profile.height / STANDARD_HEIGHT
        for role in filter(is_attack, self._roles):
            clip = built.clips[role]
            motion = built.sampled[clip.source]
            impact = None if clip.posture else moment_of_impact(built.profile, motion)
            strike = clip_list.strike_of(self._stored.clips[role], impact, size)
            built.clips[role] = replace(clip, strike=strike)

    def _store(self, built: AnimationSet) -> Report:
        stored, profile = self._stored, built.profile
        defaults = scaled_defaults(profile.height / STANDARD_HEIGHT)
        if dodge := own_dodge_distance(built.clips, profile.height):
            defaults["dodge_distance"] = dodge
        speeds = {f"{gait}_speed": speed for gait, speed in built.speeds.items()}
        stored_settings.store_measured(stored, defaults | speeds)
        own_frame = (inverse(self._sampler.home) @ profile.to_world).ravel()
        if not np.allclose(own_frame, stored.own_frame, rtol=1e-3, atol=1e-3):
            stored.own_frame = own_frame
        warnings = store_warnings(stored, [*self._warnings, *self._overall_warnings(built)])
        stored.format_version = FORMAT_VERSION
        return Report({role: bound.action.name for role, bound in self.matched.items()}, warnings)

    def _change_of_shape(self) -> Iterator[SetUpWarning]:
        """The clips are rehearsed against the idle, so that is checked against the scene."""
        profile, found = self.profile, self._sampler.still(self._sampler.found)
        shapes = (Posture(profile, each).shape for each in (self.standing.at_start, found))
        played, given = (float(np.linalg.norm(each, axis=2).max()) for each in shapes)
        if min(played, given) > 0.0 and not 0.5 < played / given < 2.0:
            text = WarningText(
                f"Its clips make it {played / given:.2g} times the size that it has in the scene.",
                "Clips resize it",
            )
            yield SetUpWarning(text, Fix.CHECK_CLIPS)
        elif (tear := tear_of(profile, found, self.standing.at_start)) > MAX_TEAR_HEIGHTS:
            text = WarningText(
                f"Its clips pull it out of the shape that it has in the scene, by {tear:.0%} "
                "of its height.",
                "Clips distort it",
            )
            yield SetUpWarning(text, Fix.BONE_MAP)

    def _overall_warnings(self, built: AnimationSet) -> Iterator[SetUpWarning]:
        rig, matched = self._hierarchy.root, self.matched
        fix = Fix.BORROW if self.profile.parts else Fix.NONE
        if built.motion_map is not None:
            if not matched.keys() & {"jump", "fall"}:
                yield SetUpWarning(
                    WarningText("No clip for jump, which no motion library has.", "No jump clip"),
                    fix,
                )
        elif not matched and len(self._hierarchy.skeleton.nodes) > 1:
            found = "No clip has a role" if self._stored.cast_doubts else "No clips were found"
            yield SetUpWarning(
                WarningText(f"{found}, so it slides about in its present pose.", "No clips"), fix
            )
        elif matched and (missing := [role for role in _ESSENTIAL_ROLES if role not in matched]):
            fallback = "Other clips stand in" if set(GAITS) & set(matched) else "The pose stands in"
            yield SetUpWarning(
                WarningText(f"No clip for {', '.join(missing)}. {fallback}.", _lacking(missing)),
                fix,
            )
        if matched:
            yield from self._change_of_shape()
        if rig.type == "ARMATURE" and not moves_a_mesh(self._hierarchy.objects):
            yield SetUpWarning(
                WarningText(
                    f'The bones of "{rig.name}" move no mesh. To bind one, select it and then '
                    "the rig, and use Object > Parent > With Automatic Weights.",
                    "Rig moves no mesh",
                )
            )
