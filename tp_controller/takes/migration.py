"""Upgrades takes of version 1, and lists those that came with a duplicated or appended rig."""

import json
from typing import Any

import bpy
from bpy.types import ID, Object, Scene, ViewLayer

from ..blender import anim_state, compat
from ..blender.anim_state import AnimState
from ..blender.frames import time_scale_of
from ..blender.handles import Handle
from . import assignment, naming, ownership, take_list
from .actions import give_identity, is_same_take
from .properties import (
    ASSIGNMENT,
    FORMAT_VERSION,
    TAKES,
    all_takes,
    assigned_action,
    assignment_on,
    is_assigned,
    is_on,
    takes_of,
    unlisted,
)
from .protocols import StoredTake, TakeCharacter, TakePart


def refresh(view_layer: ViewLayer) -> None:
    """Call it before changing the list. Afterwards it holds every take that plays in the scene."""
    upgrade_all()
    _drop_stale_copies()
    scene: Any = view_layer.id_data
    while missing := unlisted(scene.objects):
        _add_to_list(missing, scene)
    take_list.sync(view_layer)


def _drop_stale_copies() -> None:
    """Blender 5 copies an older file's groups into custom properties, which keep data in use."""
    data: Any = bpy.data
    blocks = (*data.scenes, *data.objects, *data.shape_keys, *data.armatures)
    for block in blocks if bpy.app.version >= (5, 0) else ():
        for name in (TAKES, ASSIGNMENT):
            if name in block and block.library is None:
                del block[name]


def upgrade_all() -> None:
    old = [take for take in all_takes() if take.format_version == 1]
    playing = [part for take in old for part in ownership.parts_of(take) if part.earlier_notes]
    for part in playing:
        _unstack(part, playing)
    for take in old:
        _upgrade(take)


def _unstack(part: TakePart, playing: list[TakePart]) -> None:
    """Version 1 let a take set aside one that was on in another scene. That one is off now."""
    while part.owner and part.earlier_action:
        same = (e for e in playing if e.earlier_notes and e.owner == part.owner and e != part)
        if (under := next((e for e in same if e.action == part.earlier_action), None)) is None:
            return
        stashed = anim_state.playing_only(part.earlier_action, None)
        anim_state.unstash(part.owner, stashed, assignment.EARLIER_STASH)
        part.earlier_action, part.earlier_notes = under.earlier_action, under.earlier_notes
        under.earlier_action, under.earlier_notes = None, ""


def _upgrade(take: StoredTake) -> None:
    naming.find_camera_data(take)
    for character in take.performers:
        for part in character.parts:
            if part.action is not None:
                give_identity(part.action)
                part.slot_handle = _handle_of(part.action, part.slot) or 0
            if part.owner and part.action and part.earlier_notes and not is_assigned(part.owner):
                _upgrade_assignment(character, part)
            part.earlier_action, part.earlier_notes = None, ""
    take.is_shown = is_on(take)
    take.shown_markers = take.markers if take.is_shown else "[]"
    take.format_version = FORMAT_VERSION


def _handle_of(action: Any, identifier: str) -> int | None:
    slots = action.slots if compat.HAS_SLOTS and action else ()
    return next((slot.handle for slot in slots if slot.identifier == identifier), None)


def _upgrade_assignment(character: TakeCharacter, part: TakePart) -> None:
    """Version 1 knew tracks and constraints by name alone. Renamed ones are taken in order."""
    owner: Any = part.owner
    old, action = json.loads(part.earlier_notes), part.earlier_action
    now = anim_state.capture(owner, part.is_placed)
    if now.notes["is_tweaking"]:  # Capturing has left tweak mode.
        owner.animation_data.use_tweak_mode = True
    was = {
        "track": [(name, not mute, solo) for name, mute, solo in old.get("tracks", ())],
        "constraint": [(name, is_on, False) for name, is_on in old["constraints"].items()],
        "driver": [(f"{path} {i}", not mute, False) for path, i, mute in old.get("drivers", ())],
    }
    items = []
    for kind, rows in was.items():
        present = [item for item in now.notes["items"] if item["kind"] == kind]
        names = {name for name, _, _ in rows} | {assignment.EARLIER_STASH}
        renamed = [item for item in present if item["name"] not in names and not item["is_live"]]
        for name, is_live, is_solo in rows:
            if item := next((e for e in present if e["name"] == name), renamed and renamed[0]):
                present = [each for each in present if each is not item]
                renamed = [each for each in renamed if each is not item]
                item["is_live"], item["flags"] = is_live, ["is_solo"] * is_solo
                items.append(item)
    notes = anim_state.StoredAnimState(
        is_animated=old["is_animated"],
        is_placed=part.is_placed,
        slot=_handle_of(action, old.get("slot", "")),
        options=anim_state.PLAIN_OPTIONS | old.get("options", {}),
        is_tweaking=False,
        items=items,
    )
    earlier = AnimState(notes, [Handle(action) if action else None, *now.actions[1:]])
    bones = assignment.bone_names(owner)
    values = assignment.SavedValues(frame=None, bones=bones, numbers=old["values"])
    assignment.store_assignment(character, part, earlier, values)
    if old.get("pose_position") == "REST" and owner.data.library is None:
        assignment_on(owner.data).was_at_rest = True


def _add_to_list(missing: list[Any], scene: Scene) -> None:
    """Lists one of these characters. A linked duplicate joins the take whose action it shares."""
    rig = next((each for each in missing if assignment.info_of(each)["outset"]), missing[0])
    owners = unlisted(assignment.assigned_parts(rig))
    for owner in owners:
        _follow_copied_action(owner)
    action, takes = assigned_action(rig), takes_of(scene)
    assert action is not None
    sharing = (e for e in takes.all if is_on(e) and action in dict(ownership.slots_of(e)))
    if (take := next(sharing, None)) is not None:
        for each in ownership.entries_of(take):
            _add_character(each, rig, owners)
        return
    take, scale = takes.all.add(), time_scale_of(scene)
    take.name = action.name  # This comes first, or the take's data would be renamed.
    takes.last_number += 1
    take.format_version, take.number, take.time_scale = FORMAT_VERSION, takes.last_number, scale
    start, end = action.curve_frame_range[:]
    take.frame_start = take.first = round(start / scale)
    take.last = round(end / scale)
    _add_character(take, rig, owners).name = rig.name


def _add_character(take: StoredTake, rig: Object, owners: list[ID]) -> TakeCharacter:
    character = take.performers.add()
    character.rig, character.outset = rig, assignment.info_of(rig)["outset"]
    for owner in owners:
        part = character.parts.add()
        part.owner, part.action = owner, assigned_action(owner)
        part.slot_handle = assignment.info_of(owner)["slot"]
        part.is_placed = assignment.earlier_of(owner).notes["is_placed"]
    return character


def _follow_copied_action(owner: Any) -> None:
    """Duplicate gives each object its own copy of a shared action, and pointers the last copy."""
    group, data = assignment_on(owner), owner.animation_data
    if data and not data.use_tweak_mode and is_same_take(data.action, group.action):
        group.action = data.action
