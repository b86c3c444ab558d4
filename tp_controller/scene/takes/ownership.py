"""Which data a take made, and whether the user has since put it to use.

Blender's count of users misses constraints, drivers, strips and scenes' cameras, so the question
goes to `user_map`, which follows every pointer.
"""

from collections.abc import Sequence
from typing import Any

import bpy
from bpy.types import ID, Action, Object, Scene

from .. import anim_state, compat
from . import scene_camera
from .properties import (
    ActionItem,
    Part,
    StoredTake,
    all_takes,
    assigned_action,
    assignment_on,
)

_INTERFACE = ("SCREEN", "WORKSPACE", "WINDOWMANAGER")
"""An editor that shows a data-block does not use it."""


def parts_of(take: StoredTake) -> list[Part]:
    return [part for performer in take.performers for part in performer.parts]


def listings_of(take: StoredTake) -> list[StoredTake]:
    """Copying a scene copies its list, and then both lists hold the one take."""

    def identity(each: StoredTake) -> list[tuple[ID | None, Action | None]]:
        return [(part.owner, part.action) for part in parts_of(each)[:1] if part.action]

    own = identity(take)
    return [each for each in all_takes() if each == take or (own and identity(each) == own)]


def slots_of(take: StoredTake) -> list[tuple[Action, int | None]]:
    """The take's actions, with the handle of each slot that it made. None is for all slots."""
    own = [(part.action, part.slot_handle or None) for part in parts_of(take)]
    own += [(item.action, None) for item in take.camera_actions]
    return [(action, slot) for action, slot in dict.fromkeys(own) if action is not None]


def made_by(take: StoredTake) -> list[ID]:
    """Each comes before the data that it uses."""
    blocks: list[ID | None] = [take.camera, take.lens, *(action for action, _ in slots_of(take))]
    found = dict.fromkeys(filter(None, blocks))
    return [each for each in found if each.library is None]


def remove_unused(made: Sequence[ID], scene: Scene, is_last_listing: bool) -> list[str]:
    """Call it once the scene's list has let go of the take. Returns the names of what stays."""
    kept = []
    for block in made:
        is_used = (
            _is_camera_used(block, scene, made, is_last_listing)
            if isinstance(block, Object)
            else _is_used(block) or _keeps_users_data(block, made)
        )
        if is_used:
            kept.append(block.name)
        else:
            made = [each for each in made if each != block]
            bpy.data.batch_remove([block])
    return list(dict.fromkeys(kept))


def make_single_user(take: StoredTake) -> None:
    """Move the take on to copies of the actions that anything else plays, which keeps its keys."""
    listings = listings_of(take)
    owners = {take.camera, take.lens, *(part.owner for part in parts_of(take))} - {None}
    others = {e for other in all_takes() if other not in listings for e, _ in slots_of(other)}
    ours = owners | {each.id_data for each in listings}
    for action in dict.fromkeys(action for action, _ in slots_of(take)):
        if action.library or action in others or _users(action) - ours:
            copy = action.copy()
            name, copy.use_fake_user = action.name, True
            if action.library is None:
                action.name = f"{name} Untrimmed"
                copy.name = name
            for owner in owners:
                _replace_on(owner, action, copy)
            for each in listings:
                _replace_in(each, action, copy)


def _replace_on(owner: Any, old: Action, new: Action) -> None:
    if data := owner.animation_data:
        is_tweaking, data.use_tweak_mode = data.use_tweak_mode, False
        strips = (strip for track in data.nla_tracks for strip in anim_state.strips_in(track))
        for user in (data, *strips):
            if user.action == old:
                compat.assign(user, new, compat.slot_with(new, compat.slot_handle(user)))
        data.use_tweak_mode = is_tweaking
    if owner.id_type != "CAMERA" and assigned_action(owner):
        group: Any = assignment_on(owner)
        _repoint([group, *group.earlier_actions], old, new)


def _replace_in(take: StoredTake, old: Action, new: Action) -> None:
    parts: list[Any] = parts_of(take)
    layered = (item for part in parts for item in part.layers_actions)
    _repoint([*parts, *layered, *take.camera_actions], old, new)


def _repoint(items: Sequence[ActionItem], old: Action, new: Action) -> None:
    for item in items:
        if item.action == old:
            item.action = new


def _users(block: ID) -> set[Any]:
    data: Any = bpy.data
    users = data.user_map(subset=[block])[block]
    return {each for each in users if each != block and each.id_type not in _INTERFACE}


def _is_used(block: ID) -> bool:
    # A take gives its actions a fake user. On anything else it is the user's.
    is_marked = block.asset_data or (block.use_fake_user and not isinstance(block, Action))
    return bool(is_marked or _users(block))


def _is_camera_used(camera: Any, scene: Scene, made: Sequence[ID], is_last_listing: bool) -> bool:
    """It is tried outside its collection, since a scene counts as a user of all that it shows."""
    own = {scene.collection, *scene.collection.children_recursive}
    home = next((each for each in camera.users_collection if each in own), None)
    is_editable = home is not None and home.library is None and home.override_library is None
    if home is not None and is_editable:
        home.objects.unlink(camera)
        # A view layer keeps pointing at it until something asks the layer about an object.
        for layer in (layer for each in bpy.data.scenes for layer in each.view_layers):
            camera.visible_get(view_layer=layer)
    is_used = _is_used(camera) or _keeps_users_data(camera, made)
    is_for_other_scenes = (
        not is_last_listing and home == scene.collection and scene not in _users(camera)
    )
    if is_used and home is not None and is_editable and not is_for_other_scenes:
        home.objects.link(camera)
        scene_camera.set_hidden(camera, scene, False)
    return is_used


def _keeps_users_data(block: Any, made: Sequence[ID]) -> bool:
    """Whether an action or a lens of the user's would be lost with this camera or lens."""
    data = getattr(block, "animation_data", None)
    strips = [e for track in data.nla_tracks for e in anim_state.strips_in(track)] if data else []
    held = {getattr(block, "data", None), data and data.action, *(each.action for each in strips)}
    theirs = (each for each in held if each is not None and each not in made)
    return any(not each.use_fake_user and _users(each) <= set(made) for each in theirs)
