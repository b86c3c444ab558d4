"""Upgrades takes of version 1, and lists those that came with a duplicated or appended rig."""

import json
from typing import Any

import bpy
from bpy.types import ID, Object, Scene, ViewLayer

from ..blender import anim_state, compat
from ..blender.anim_state import AnimState
from ..blender.frames import time_scale_of
from ..blender.handles import Handle
from ..rig.clips.sources import GENERATED_MARK
from . import assignment, ownership, take_list
from .actions import TAKE, give_identity, is_same_take
from .properties import (
    ASSIGNMENT,
    FORMAT_VERSION,
    all_takes,
    assigned_action,
    assignment_on,
    is_assigned,
    is_on,
    takes_of,
    unlisted,
)
from .protocols import Part, Performer, StoredTake


def refresh(view_layer: ViewLayer) -> None:
    """Call it before changing the list. Afterwards it holds every take that plays in the scene."""
    upgrade_all()
    _drop_stale_copies()
    scene: Any = view_layer.id_data
    while strays := unlisted(scene.objects):
        _list(strays, scene)
    take_list.settle(view_layer)


def _drop_stale_copies() -> None:
    """Blender 5 copies an older file's groups into custom properties, which keep data in use."""
    data: Any = bpy.data
    blocks = (*data.scenes, *data.objects, *data.shape_keys, *data.armatures)
    for block in blocks if bpy.app.version >= (5, 0) else ():
        for name in ("tp_controller_takes", ASSIGNMENT):
            if name in block and block.library is None:
                del block[name]


def upgrade_all() -> None:
    old = [take for take in all_takes() if take.format_version == 1]
    playing = [part for take in old for part in ownership.parts_of(take) if part.earlier_notes]
    for part in playing:
        _unstack(part, playing)
    for take in old:
        _upgrade(take)


def _unstack(part: Part, playing: list[Part]) -> None:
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
    _find_camera_data(take)
    for performer in take.performers:
        for part in performer.parts:
            if part.action is not None:
                give_identity(part.action)
                part.slot_handle = _handle_of(part.action, part.slot) or 0
            if part.owner and part.action and part.earlier_notes and not is_assigned(part.owner):
                _upgrade_notes(part, performer.outset if part.owner == performer.rig else "")
            part.earlier_action, part.earlier_notes = None, ""
    take.is_shown = is_on(take)
    take.shown_markers = take.markers if take.is_shown else "[]"
    take.format_version = FORMAT_VERSION


def _find_camera_data(take: StoredTake) -> None:
    """Version 1 kept no pointers to these, but named them after the take."""
    if take.camera is None:
        return
    camera: Any = take.camera
    # The user may have renamed any of these since.
    actions = [part.action.name for part in ownership.parts_of(take)[:1] if part.action]
    names = {camera.name, *(f"{name} Camera" for name in (take.name, *actions))}
    if camera.data.name in names:
        take.lens = camera.data
    for owner, suffix in ((camera, " Camera"), (camera.data, " Lens")):
        wanted = sorted(name.replace(" Camera", suffix) for name in names)
        found = [
            e for e in map(bpy.data.actions.get, wanted) if e and e.get(GENERATED_MARK) == TAKE
        ]
        playing = owner.animation_data and owner.animation_data.action
        if found:
            take.camera_actions.add().action = playing if playing in found else found[0]


def _handle_of(action: Any, identifier: str) -> int | None:
    slots = action.slots if compat.HAS_SLOTS else ()
    return next((slot.handle for slot in slots if slot.identifier == identifier), None)


def _upgrade_notes(part: Part, outset_text: str) -> None:
    """Version 1 knew tracks and constraints by name alone. Renamed ones are taken in order."""
    owner: Any = part.owner
    old, action = json.loads(part.earlier_notes), part.earlier_action
    now = _capture_in_place(owner, part.is_placed)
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
                present, renamed = (
                    [e for e in each if e is not item] for each in (present, renamed)
                )
                item["is_live"], item["flags"] = is_live, ["is_solo"] * is_solo
                items.append(item)
    notes = anim_state.StoredAnimState(
        is_animated=old["is_animated"],
        is_placed=part.is_placed,
        slot=_handle_of(action, old.get("slot", "")) if action else None,
        options=anim_state.PLAIN_OPTIONS | old.get("options", {}),
        is_tweaking=False,
        items=items,
    )
    earlier = AnimState(notes, [Handle(action) if action else None, *now.actions[1:]])
    values = assignment.Values(
        frame=None, bones=assignment.bone_names(owner), numbers=old["values"]
    )
    assignment.note(owner, part, outset_text, earlier, values)
    if old.get("pose_position") == "REST" and owner.data.library is None:
        assignment_on(owner.data).was_at_rest = True


def _capture_in_place(owner: Any, is_placed: bool) -> AnimState:
    state = anim_state.capture(owner, is_placed)
    if state.notes["is_tweaking"]:
        owner.animation_data.use_tweak_mode = True
    return state


def _list(strays: list[Any], scene: Scene) -> None:
    """One character of these. A linked duplicate joins the take whose action it shares."""
    rig = next((each for each in strays if assignment.notes_on(each)["outset"]), strays[0])
    owners = unlisted(assignment.assigned_parts(rig))
    for owner in owners:
        _follow_copied_action(owner)
    action, takes = assigned_action(rig), takes_of(scene)
    assert action is not None
    sharing = (e for e in takes.all if is_on(e) and action in dict(ownership.slots_of(e)))
    if (take := next(sharing, None)) is not None:
        for each in ownership.listings_of(take):
            _add_performer(each, rig, owners)
        return
    take, scale = takes.all.add(), time_scale_of(scene)
    take.name = action.name  # Before it has data, which would be renamed.
    takes.last_number += 1
    take.format_version, take.number, take.time_scale = FORMAT_VERSION, takes.last_number, scale
    start, end = action.curve_frame_range[:]
    take.frame_start = take.first = round(start / scale)
    take.last = round(end / scale)
    _add_performer(take, rig, owners).name = rig.name


def _add_performer(take: StoredTake, rig: Object, owners: list[ID]) -> Performer:
    performer = take.performers.add()
    performer.rig, performer.outset = rig, assignment.notes_on(rig)["outset"]
    for owner in owners:
        part = performer.parts.add()
        part.owner, part.action = owner, assigned_action(owner)
        part.slot_handle = assignment.notes_on(owner)["slot"]
        part.is_placed = assignment.earlier_of(owner).notes["is_placed"]
    return performer


def _follow_copied_action(owner: Any) -> None:
    """Duplicate gives each object its own copy of a shared action, and pointers the last copy."""
    group, data = assignment_on(owner), owner.animation_data
    if data and not data.use_tweak_mode and is_same_take(data.action, group.action):
        group.action = data.action
