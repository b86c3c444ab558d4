"""Which data a take made, and whether the user has since put it to use.

Blender's count of users misses constraints, drivers, strips and scenes' cameras, so the question
goes to `user_map`, which follows every pointer.
"""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import ID, Action, Object, Scene

from ..anim.skeleton import TRANSFORMS
from ..blender import anim_state, compat
from . import assignment, scene_camera
from .actions import LENS_GROUP, PROPERTY_GROUP
from .properties import all_takes, assignment_on, is_assigned
from .protocols import ActionItem, StoredTake, TakePart

_TRANSFORM_PATH = re.compile(rf'(pose\.bones\[".*"\]\.)?({"|".join(TRANSFORMS)})', re.DOTALL)
_INTERFACE = ("SCREEN", "WORKSPACE", "WINDOWMANAGER")
"""An editor that shows a data-block does not use it."""

ActionSlots = list[tuple[Action, int | None]]


def parts_of(take: StoredTake) -> list[TakePart]:
    return [part for character in take.performers for part in character.parts]


def entries_of(take: StoredTake) -> list[StoredTake]:
    """Copying a scene copies its list, and then both lists have an entry for the one take."""

    def identity(each: StoredTake) -> list[tuple[ID | None, Action | None]]:
        return [(part.owner, part.action) for part in parts_of(each)[:1] if part.action]

    own = identity(take)
    return [each for each in all_takes() if each == take or (own and identity(each) == own)]


def slots_of(take: StoredTake) -> ActionSlots:
    """The take's actions, with the handle of each slot that it made. None is for all slots."""
    own = [(part.action, part.slot_handle or None) for part in parts_of(take)]
    own += [(each, None) for part in parts_of(take) for each in assignment.further_actions(part)]
    own += [(item.action, None) for item in take.camera_actions]
    return [(action, slot) for action, slot in dict.fromkeys(own) if action is not None]


def timed_slots_of(take: StoredTake) -> ActionSlots:
    """Those whose keys lie on the scene's frames. A copy of a clip has a time of its own."""
    clips = {item.action for part in parts_of(take) for item in part.clip_actions}
    return [(action, slot) for action, slot in slots_of(take) if action not in clips]


def own_curves(action: Action, slot: int | None) -> list[Any]:
    """Blender puts whatever the user keys, such as visibility, into the active action too."""
    return [
        curve
        for curve in compat.curves_of(action, slot)
        if _TRANSFORM_PATH.fullmatch(curve.data_path)
        or (curve.group and curve.group.name in (LENS_GROUP, PROPERTY_GROUP))
    ]


def made_by(take: StoredTake) -> list[ID]:
    """The take's data-blocks, each before the data that it uses."""
    blocks: list[ID | None] = [take.camera, take.lens, *(action for action, _ in slots_of(take))]
    found = dict.fromkeys(filter(None, blocks))
    return [each for each in found if each.library is None]


def remove_unused(
    made: Sequence[ID], slots: ActionSlots, scene: Scene, is_last_entry: bool
) -> list[str]:
    """Call it once the scene's list has let go of the take. Returns the names of what stays."""
    kept = []
    for block in made:
        is_used = (
            _is_camera_used(block, scene, made, is_last_entry)
            if isinstance(block, Object)
            else _is_used(block) or _keeps_users_data(block, made)
        )
        if is_used or (isinstance(block, Action) and _reduce_to_users_curves(block, slots)):
            kept.append(block.name)
        else:
            made, slots = [e for e in made if e != block], [e for e in slots if e[0] != block]
            bpy.data.batch_remove([block])
    return list(dict.fromkeys(kept))


def _reduce_to_users_curves(action: Action, slots: ActionSlots) -> bool:
    """Whether the action has curves of the user's. If so, the take's own are removed from it."""
    own = {curve for each, slot in slots if each == action for curve in own_curves(action, slot)}
    if own.issuperset(compat.curves_of(action)):
        return False
    for _, curves in compat.curve_sets(action):
        for curve in own.intersection(curves):
            curves.remove(curve)
    action.use_fake_user = True
    return True


def make_single_user(take: StoredTake) -> None:
    """Move the take on to copies of the actions that anything else plays, which keeps its keys."""
    entries = entries_of(take)
    parts = parts_of(take)
    cameras: list[Any] = [take.camera, take.lens]
    owners: list[Any] = [each for each in (*cameras, *(part.owner for part in parts)) if each]
    others = {e for other in all_takes() if other not in entries for e, _ in slots_of(other)}
    ours = {*owners, *(each.id_data for each in entries)}
    animated = [each.animation_data for each in owners if each.animation_data]
    with ExitStack() as tweaks:
        for data in (each for each in animated if each.use_tweak_mode):
            tweaks.callback(setattr, data, "use_tweak_mode", True)
            data.use_tweak_mode = False
        own = [user for part in parts for user in assignment.uses_by_take(part)]
        own += [each.animation_data for each in cameras if each and each.animation_data]
        theirs = {e.action for data in animated for e in anim_state.users_in(data) if e not in own}
        for action in dict.fromkeys(action for action, _ in timed_slots_of(take)):
            if action.library or action in others | theirs or _users(action) - ours:
                copy = _copy_under_its_name(action)
                for user in (each for each in own if each.action == action):
                    compat.assign(user, copy, compat.slot_with(copy, compat.slot_handle(user)))
                assigned = [e.owner for e in parts if e.owner and is_assigned(e.owner)]
                _repoint([assignment_on(each) for each in assigned], action, copy)
                for each in entries:
                    _replace_in(each, action, copy)


def _copy_under_its_name(action: Any) -> Action:
    copy, name = action.copy(), action.name
    copy.use_fake_user = True
    if action.library is None:
        action.name = f"{name} Untrimmed"
        copy.name = name
    return copy


def _replace_in(take: StoredTake, old: Action, new: Action) -> None:
    parts = parts_of(take)
    layered = (item for part in parts for item in (*part.layers_actions, *part.strip_actions))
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


def _is_camera_used(camera: Any, scene: Scene, made: Sequence[ID], is_last_entry: bool) -> bool:
    """The camera is unlinked to find out, since a scene counts as a user of all that it shows."""
    own = {scene.collection, *scene.collection.children_recursive}
    collection = next((each for each in camera.users_collection if each in own), None)
    is_editable = collection is not None and not (collection.library or collection.override_library)
    if collection is not None and is_editable:
        collection.objects.unlink(camera)
        # A view layer keeps pointing at it until something asks the layer about an object.
        for layer in (layer for each in bpy.data.scenes for layer in each.view_layers):
            camera.visible_get(view_layer=layer)
    is_used = _is_used(camera) or _keeps_users_data(camera, made)
    is_for_other_scenes = (
        not is_last_entry and collection == scene.collection and scene not in _users(camera)
    )
    if is_used and collection is not None and is_editable and not is_for_other_scenes:
        collection.objects.link(camera)
        scene_camera.set_hidden(camera, scene, False)
    return is_used


def _keeps_users_data(block: Any, made: Sequence[ID]) -> bool:
    """Whether an action or a lens of the user's would be lost with this camera or lens."""
    users = anim_state.users_in(block.animation_data) if hasattr(block, "animation_data") else []
    held = {getattr(block, "data", None), *(each.action for each in users)}
    theirs = (each for each in held if each is not None and each not in made)
    return any(not each.use_fake_user and _users(each) <= set(made) for each in theirs)
