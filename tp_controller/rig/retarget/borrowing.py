"""Borrow Clips: which roles to fill, from which of the lender's clips."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bpy.types import Object, Scene, ViewLayer

from ...anim.roles import EXTRAS, ROLES
from ...blender.properties import stored_on
from ...errors import Error
from ...playground.append import ASSET
from .. import clip_list
from ..clips.role_matching import RoleMatcher
from ..clips.sources import BORROWED_MARK, Source, Sources
from ..clips.stance import staged
from ..hierarchy import RigHierarchy
from ..set_up import check_playable, set_up
from .filming import acting
from .humanoid import Humanoid, map_humanoid
from .properties import chosen_bones, store_found
from .receiver import Receiver, receiving, require_armature
from .scratch import scratch_space
from .skeleton import read_skeleton, straightening

_LENT_OPTIONS = ("loop", "rate", "fade", "root_motion")


@dataclass(frozen=True)
class _Lender:
    rig: Any
    clips: Mapping[str, Source]
    scene: Scene
    view_layer: ViewLayer


def find_bones(rig: Object, view_layer: ViewLayer) -> Humanoid:
    """Fill in the rig's bone map, keeping the user's own choices."""
    body = _body(rig, view_layer)
    names = body.skeleton.names
    store_found(rig, {part: names[node] for part, node in body.parts.items()})
    return body


def _body(rig: Object, view_layer: ViewLayer) -> Humanoid:
    check_playable(rig, view_layer)
    view_layer.update()
    require_armature(rig)
    return map_humanoid(
        read_skeleton(RigHierarchy(rig), rig, straightening(rig)), chosen_bones(rig)
    )


def borrow(
    rig: Object, source: Object | None, scene: Scene, view_layer: ViewLayer, everything: bool
) -> tuple[dict[str, str], list[str]]:
    rigs = [rig] if source is None else [rig, source]
    for each in rigs:
        if (body := _body(each, view_layer)).missing:
            raise Error(f"{body.complaint()} If it has, choose them under Clips > Bone Map.")
    lent = None if source is None else _own_clips(source, scene, view_layer)
    if source is not None and not lent:
        raise Error(
            f'"{source.name}" has no clip in any role. Choose them in its Clips panel, or borrow '
            "from the mannequin."
        )
    had = _own_clips(rig, scene, view_layer)
    rows = stored_on(rig).clips
    # A role that the user has emptied is not missing.
    roles = [r.name for r in rows if everything or not (r.name in had or r.is_manual)]
    made, warnings = _retarget(rig, source, lent, roles, scene, view_layer)
    for each in rigs:
        find_bones(each, view_layer)
    if not made:
        return {}, [f'Nothing was borrowed: "{rig.name}" already has every clip that is on offer.']

    for role in made:
        rows[role].slot, rows[role].use_range = "", False
        for name in _LENT_OPTIONS if source is not None else ():
            setattr(rows[role], name, getattr(stored_on(source or rig).clips[role], name))
        # Set Up finds a borrowed clip by its name, but only where it has no other.
        if everything or rows[role].action is not None:
            rows[role].action = made[role]
    return {role: action.name for role, action in made.items()}, warnings


def _own_clips(rig: Object, scene: Scene, view_layer: ViewLayer) -> dict[str, Source]:
    """By role, without those that Set Up took from another rig for want of better."""
    cast = set_up(rig, scene, view_layer).clips
    sources, rows = Sources(RigHierarchy(rig)), stored_on(rig).clips
    found = {role: clip_list.source_of(rows[role], sources, []) for role in cast}
    return {
        role: source
        for role, source in found.items()
        if source and role not in EXTRAS and (source.closeness or rows[role].is_manual)
    }


def _retarget(
    rig: Object,
    source: Object | None,
    lent: Mapping[str, Source] | None,
    roles: list[str],
    scene: Scene,
    view_layer: ViewLayer,
) -> tuple[dict[str, Any], list[str]]:
    with receiving(rig, scene, view_layer) as receiver:
        with scratch_space(scene) as scratch:
            if lent is None:
                try:
                    scratch.append_rigs(ASSET)
                except OSError as error:
                    raise Error("The mannequin cannot be read. Reinstall the add-on.") from error
                scratch.view_layer.update()
                source = next(each for each in scratch.scene.objects if each.type == "ARMATURE")
                lender = _Lender(source, _move_set(source), scratch.scene, scratch.view_layer)
            else:
                lender = _Lender(source, lent, scene, view_layer)
            made = _lend(lender, receiver, [role for role in roles if role in lender.clips])
            scratch.kept += made.values()
        for role, action in made.items():
            action[BORROWED_MARK] = 1
            # Set Up reads the role after the bar, as it does in importers' names.
            receiver.keep(action, f"{rig.name[:32]}|{role.title()}")
        return made, receiver.warnings


def _move_set(mannequin: Object) -> dict[str, Source]:
    """Its clips' names are to be trusted, so nothing is measured."""
    hierarchy = RigHierarchy(mannequin)
    matcher = RoleMatcher(
        hierarchy, [each for each in Sources(hierarchy).all() if each.closeness == 2], {}
    )
    for role in ROLES:
        matcher.cast[role] = next(iter(matcher.by_name(role)), None)
    return {role: source for role, source in matcher.cast.items() if source}


def _lend(lender: _Lender, receiver: Receiver, roles: list[str]) -> dict[str, Any]:
    if not roles:
        return {}
    with acting(RigHierarchy(lender.rig), lender.rig, lender.scene, lender.view_layer) as giver:
        sampler = giver.sampler
        filmed = {role: sampler.film(sampler.tracks(lender.clips[role])) for role in roles}
        clips = [
            (lender.clips[role], giver.footage(lender.clips[role], [motion]))
            for role, motion in staged(sampler, filmed).items()
        ]
        try:
            return dict(zip(roles, receiver.take(giver, clips), strict=True))
        except Error as error:
            raise Error(f'Nothing can be borrowed from "{lender.rig.name}": {error}') from error
