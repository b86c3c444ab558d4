"""Check Clips: rehearses every action that fits a character, whether it has a role or not."""

from dataclasses import dataclass

from bpy.types import Object, Scene, ViewLayer

from ..anim.roles import ROLES
from ..blender.properties import stored_on
from ..blender.stored_settings import metre_in
from .clip_names import misfit, read_names
from .clips.flaws import flaws_of
from .clips.rehearsal import Rehearsal, rehearse
from .clips.sources import BoundAction
from .clips.transitions import transition_flaws
from .set_up import Analysis, analysing


@dataclass(frozen=True)
class ClipCheck:
    """Lengths are in world units, and speeds in world units a second, at a Rate of 1."""

    action: str
    role: str | None
    frame_start: float
    frame_end: float
    duration: float
    speed: float
    foot_slide: float
    """The usual speed of planted feet over the ground."""
    loop_seam: float
    """The largest jump of a joint from the last pose to the first."""
    floor_contact: float
    """The height of the soles over the floor at their lowest."""
    warnings: list[str]


def check_clips(rig: Object, scene: Scene, view_layer: ViewLayer) -> list[ClipCheck]:
    """The doubtful ones first, then those with a role."""
    with analysing(rig, scene, view_layer) as analysis:
        analysis.run(rematch=False)
        used = {bound.action for bound in analysis.matched.values()}
        unused = [bound for bound in analysis.binder.all() if bound.action not in used]
        metre = metre_in(scene)
        checks = [_check(analysis, bound, role, metre) for role, bound in analysis.matched.items()]
        checks += [_check(analysis, bound, None, metre) for bound in unused]
    return sorted(checks, key=lambda check: (not check.warnings, check.role is None))


def _check(analysis: Analysis, bound: BoundAction, role: str | None, metre: float) -> ClipCheck:
    profile, samples = analysis.profile, analysis.samples
    motion = analysis.motions[role] if role else samples.at_home(bound, analysis.matched)
    rehearsal = rehearse(profile, analysis.standing, motion)
    rig = samples.sampler.hierarchy.root
    if samples.is_too_long(bound):
        texts = [samples.too_long(bound, "").text]
    else:
        meant = role or _role_by_name(bound, rig.name)
        if not meant and _is_gait(rehearsal):
            flaws = [e for e in flaws_of(profile, rehearsal, "walk", metre) if not e.rules_out]
        else:
            rate = stored_on(rig).clips[role].rate if role else 1.0
            flaws = flaws_of(profile, rehearsal.sped_up(rate), meant, metre)
            flaws += transition_flaws(profile, motion, meant) if role else []
        texts = [f"It {flaw.text}." for flaw in flaws]
    lengths = (rehearsal.speed, rehearsal.slide, rehearsal.seam, rehearsal.lowest)
    speed, slide, seam, contact = (each * profile.height for each in lengths)
    start, end = bound.frames
    duration = samples.seconds_of(bound)
    name = bound.action.name
    return ClipCheck(name, role, start, end, duration, speed, slide, seam, contact, texts)


def _role_by_name(bound: BoundAction, rig_name: str) -> str:
    name = read_names([bound.label], [rig_name])[0]
    scores = {role: score for role in ROLES if (score := misfit(role, name)) is not None}
    return min(scores, key=scores.__getitem__, default="")


def _is_gait(rehearsal: Rehearsal) -> bool:
    goes = rehearsal.course is not None and rehearsal.speed > 0.2
    return goes and rehearsal.stepping_feet > 1 and rehearsal.closes and rehearsal.tilt < 45.0
