"""Borrow Clips: which roles to fill, from which of the source's clips."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

import bpy
from bpy.types import Action, Object, Scene, ViewLayer

from ..anim.roles import EXTRAS, ROLES, suits_lent
from ..blender.assets import PLAYGROUND_BLEND, PLAYGROUND_FPS
from ..blender.properties import stored_on
from ..errors import Error
from . import clip_list, progress
from .bone_map import store_found
from .clips.role_matching import RoleMatcher
from .clips.sources import BORROWED_MARK, ActionBinder, BoundAction, is_borrowed, is_generated
from .hierarchy import RigHierarchy
from .move_set import roles_for
from .profile.humanoid import Humanoid, humanoid_of
from .profile.rest_pose import straightening
from .retarget.actions import stash
from .retarget.import_scene import ImportScene, import_scene
from .retarget.retargeter import Retargeter, require_armature, retargeting
from .retarget.sampled_rig import sampling
from .set_up import Report, check_playable, set_up
from .set_up_warnings import roles_to_replace

_COPIED_OPTIONS = ("loop", "rate", "fade", "root_motion")


def find_bones(rig: Object, view_layer: ViewLayer) -> Humanoid:
    """Fill in the rig's bone map, keeping the user's own choices."""
    humanoid = _humanoid(rig, view_layer)
    store_found(rig, {part: humanoid.rest.names[node] for part, node in humanoid.parts.items()})
    return humanoid


def _humanoid(rig: Object, view_layer: ViewLayer) -> Humanoid:
    check_playable(rig, view_layer)
    view_layer.update()
    require_armature(rig)
    return humanoid_of(RigHierarchy(rig), rig, straightening(rig))


def borrow_clips(
    rig: Object,
    source: Object | None,
    scene: Scene,
    view_layer: ViewLayer,
    everything: bool = False,
    *,
    roles: Collection[str] = (),
) -> Report:
    """Fill the rig's missing roles, or all of them, from `source` or else from the mannequin.

    With `roles`, only those are filled, whatever they have. The report has only the new actions.
    """
    work = partial(_borrow, rig, source, scene, view_layer, everything, roles)
    report = progress.step("borrowed", "Fitting the clips", lambda: progress.kept("borrowed", work))
    for each in filter(None, (rig, source)):
        find_bones(each, view_layer)
    return report


def _borrow(
    rig: Object,
    source: Object | None,
    scene: Scene,
    view_layer: ViewLayer,
    everything: bool,
    roles: Collection[str],
) -> Report:
    for each in filter(None, (rig, source)):
        if (humanoid := _humanoid(each, view_layer)).missing:
            raise Error(f"{humanoid.complaint()} If it has, choose them in Tune > Bone Map.")
    offered = {} if source is None else _own_clips(source, scene, view_layer)
    if source is not None and not offered:
        raise Error(
            f'"{source.name}" has no clip in any role. Choose them in Tune > Clips, or borrow '
            "from the mannequin."
        )
    had = progress.kept("own roles", lambda: set(_own_clips(rig, scene, view_layer)))
    had = had - roles_to_replace(stored_on(rig))
    rows = stored_on(rig).clips
    # A role that the user has emptied is not missing.
    missing = [r.name for r in rows if everything or not (r.name in had or r.is_manual)]
    wanted = [r.name for r in rows if r.name in roles] if roles else missing
    with retargeting(rig, scene, view_layer) as retargeter:
        with import_scene(scene) as imported:
            source_rig = source or _append_mannequin(imported)
            offered = offered or _mannequin_clips(source_rig)
            clips = {role: offered[role] for role in wanted if role in offered}
            lent = {*clips, *(row.name for row in rows if row.action and is_borrowed(row.action))}
            clips = {role: e for role, e in clips.items() if roles or suits_lent(role, lent)}
            if lacking := ", ".join(role for role in roles if role not in clips):
                giver = f'"{source.name}"' if source else "The mannequin"
                raise Error(f"{giver} has no clip for {lacking}. Borrow from another rig.")
            where = (scene, view_layer) if source else (imported.scene, imported.view_layer)
            made = _retarget(retargeter, source_rig, clips, *where) if clips else {}
            imported.kept += made.values()
        for role, action in made.items():
            action[BORROWED_MARK] = 1
            # Set Up reads the role after the bar, as it does in importers' names.
            stash(rig, action, f"{rig.name[:32]}|{role.title()}")
    if not made:
        reason = f'"{rig.name}" already has every clip that is on offer'
        return Report({}, [f"Nothing was borrowed: {reason}."])

    for role in made:
        rows[role].slot, rows[role].use_range = "", False
        for name in _COPIED_OPTIONS if source is not None else ():
            setattr(rows[role], name, getattr(stored_on(source_rig).clips[role], name))
        # Otherwise Set Up finds it by its name, and a clip of the rig's own can replace it later.
        if everything or roles:
            rows[role].action = made[role]
    return Report({role: action.name for role, action in made.items()}, retargeter.warnings)


def _own_clips(rig: Object, scene: Scene, view_layer: ViewLayer) -> dict[str, BoundAction]:
    """By role, without those that Set Up took from another rig for want of better."""
    if all(map(is_generated, bpy.data.actions)):  # This spares a big rig a Set Up.
        clip_list.ensure_rows(stored_on(rig), roles_for(stored_on(rig)))
        return {}
    matched = set_up(rig, scene, view_layer).clips
    binder, rows = ActionBinder(RigHierarchy(rig)), stored_on(rig).clips
    found = {role: clip_list.bound_action(rows[role], binder, []) for role in matched}
    return {
        role: bound
        for role, bound in found.items()
        if bound and role not in EXTRAS and (bound.closeness or rows[role].is_manual)
    }


def _append_mannequin(imported: ImportScene) -> Any:
    try:
        imported.append_rigs(PLAYGROUND_BLEND)
    except OSError as error:
        raise Error("The mannequin cannot be read. Reinstall the add-on.") from error
    imported.scene.render.fps, imported.scene.render.fps_base = PLAYGROUND_FPS, 1.0
    imported.view_layer.update()
    return next(each for each in imported.scene.objects if each.type == "ARMATURE")


def _mannequin_clips(mannequin: Object) -> dict[str, BoundAction]:
    """Their names are to be trusted, so nothing is measured."""
    hierarchy = RigHierarchy(mannequin)
    own = [bound for bound in ActionBinder(hierarchy).all() if bound.closeness == 2]
    matcher = RoleMatcher(hierarchy, own, {})
    for role in ROLES:
        matcher.matched[role] = next(iter(matcher.by_name(role)), None)
    return {role: bound for role, bound in matcher.matched.items() if bound}


def _retarget(
    retargeter: Retargeter,
    rig: Object,
    clips: Mapping[str, BoundAction],
    scene: Scene,
    view_layer: ViewLayer,
) -> dict[str, Action]:
    with sampling(RigHierarchy(rig), rig, scene, view_layer) as source:
        sampler = source.sampler
        motions = sampler.at_home({role: sampler.sample(bound) for role, bound in clips.items()})
        sampled = [source.clip(bound, motions[role]) for role, bound in clips.items()]
        try:
            with progress.unpaused():
                return dict(zip(clips, retargeter.actions_for(source, sampled), strict=True))
        except Error as error:
            raise Error(f'Nothing can be borrowed from "{rig.name}": {error}') from error
