"""Puts a take on one data-block in place of what animated it, and takes it off again.

What was set aside is stored on that data-block, so every scene, copy and file sees the same.
"""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple, TypedDict

import bpy
import numpy as np
from bpy.types import ID, Action, Object, ViewLayer

from ..blender import anim_state, compat, data_paths
from ..blender.anim_state import AnimState
from ..blender.handles import Handle
from ..blender.parents import ancestors
from ..errors import Error
from ..rig.hierarchy import RigHierarchy
from .actions import is_same_take
from .properties import ASSIGNMENT, FORMAT_VERSION, assigned_action, assignment_on, is_assigned
from .protocols import Assignment, TakeCharacter, TakePart

EARLIER_STASH = "Before takes"
LAYER_STASH = "Over a take"
"""An active action waits in a muted NLA track, where it can be found without the add-on."""


class SavedValues(TypedDict):
    """The values of properties at a frame, with any unkeyed edits. It is stored as JSON."""

    frame: float | None
    bones: list[str]
    numbers: dict[str, list[float]]


class AssignmentInfo(TypedDict):
    version: int
    slot: int
    outset: str
    """The JSON of a `TakeStart` on a character's own object, and empty on its other parts."""
    values: SavedValues


def store_state(group: Assignment | TakePart, name: str, state: AnimState | None) -> None:
    items = getattr(group, f"{name}_actions")
    # An override cannot drop the items that come from its library, so ours are the last ones.
    items.clear()
    for handle in state.actions if state else ():
        items.add().action = handle and handle.get()
    setattr(group, f"{name}_notes", json.dumps([len(state.actions), state.notes]) if state else "")


def stored_state(group: Assignment | TakePart, name: str) -> AnimState | None:
    if not (text := getattr(group, f"{name}_notes")):
        return None
    count, notes = json.loads(text)
    items = getattr(group, f"{name}_actions")[-count:]
    return AnimState(notes, [item.action and Handle(item.action) for item in items])


def info_of(owner: ID) -> AssignmentInfo:
    info: AssignmentInfo = json.loads(assignment_on(owner).notes)
    if info["version"] > FORMAT_VERSION:
        raise Error(
            f'"{owner.name}" plays a take from a newer version of this add-on. Update the add-on.'
        )
    return info


def earlier_of(owner: ID) -> AnimState:
    state = stored_state(assignment_on(owner), "earlier")
    assert state is not None
    return state


def store_assignment(
    character: TakeCharacter, part: TakePart, earlier: AnimState, values: SavedValues
) -> None:
    assert part.owner is not None
    group = assignment_on(part.owner)
    start = character.outset if part.owner == character.rig else ""
    store_state(group, "lifted", None)
    store_state(group, "earlier", earlier)
    info = AssignmentInfo(
        version=FORMAT_VERSION, slot=part.slot_handle, outset=start, values=values
    )
    group.notes, group.action = json.dumps(info), part.action


def assign(character: TakeCharacter, part: TakePart, frame: float) -> None:
    """The part's owner must play no other take, and be evaluated."""
    owner, action, slot = part.owner, part.action, part.slot_handle or None
    assert owner is not None and action is not None
    values = save_values(owner, keyed_paths(part), frame)
    earlier = anim_state.capture(owner, part.is_placed)
    store_assignment(character, part, earlier, values)
    anim_state.silence(owner, earlier)
    anim_state.stash(owner, earlier, EARLIER_STASH)
    layers = stored_state(part, "layers")
    # The user may have deleted the take's strip while it was off.
    if layers is not None and _would_play(owner, layers, action):
        anim_state.unstash(owner, layers, LAYER_STASH)
        anim_state.resume(owner, layers)
    else:
        anim_state.resume(owner, anim_state.playing_only(action, slot))
    _leave_rest_position(owner)
    store_state(part, "layers", None)


def further_actions(part: TakePart) -> list[Action]:
    """What a take that was baked as strips has made for this part, besides its `action`."""
    return [e.action for e in (*part.strip_actions, *part.clip_actions) if e.action is not None]


def keyed_paths(part: TakePart) -> list[str]:
    curves = [*compat.curves_of(part.action, part.slot_handle or None)]
    curves += (
        e for item in part.strip_actions if item.action for e in compat.curves_of(item.action)
    )
    return list(dict.fromkeys(each.data_path for each in curves))


def save_take_state(owner: ID) -> AnimState:
    """Store what plays now, before anything is changed. If that is stored already, it stands.

    So taking a take off can be finished later: after a failure, or in a file saved in mid-play.
    """
    group = assignment_on(owner)
    if (now := stored_state(group, "lifted")) is None:
        now = anim_state.capture(owner, earlier_of(owner).notes["is_placed"])
        store_state(group, "lifted", now)
    return now


def is_suspended(owner: ID | None) -> bool:
    return bool(owner and is_assigned(owner) and stored_state(assignment_on(owner), "lifted"))


def layers_on(owner: ID) -> AnimState | None:
    """How the user has layered the take, if they have."""
    now, action = save_take_state(owner), assigned_action(owner)
    is_untouched = now.is_plain and now.action == action
    return now if not is_untouched and _would_play(owner, now, action) else None


def release(owners: Sequence[ID], view_layer: ViewLayer) -> None:
    """Switch off the takes of these data-blocks, and resume what was set aside."""
    for owner in owners:
        now, earlier, action = save_take_state(owner), earlier_of(owner), assigned_action(owner)
        if _would_play(owner, now, action):
            _silence_take(owner, now, action)
        elif now.action not in (None, earlier.action):
            # The user has chosen another action since, so the earlier one stays stashed.
            chosen = earlier.notes | {"slot": now.notes["slot"], "is_tweaking": False}
            chosen["is_animated"] = True
            if not anim_state.PLAIN_OPTIONS.items() <= now.notes["options"].items():
                chosen["options"] = now.notes["options"]
            anim_state.resume(owner, AnimState(chosen, [now.actions[0], *earlier.actions[1:]]))
            continue
        anim_state.unstash(owner, earlier, EARLIER_STASH)
        anim_state.resume(owner, earlier)
    restore_values([(owner, info_of(owner)["values"]) for owner in owners], view_layer)
    for owner in owners:
        _return_to_rest_position(owner)
        _clear(owner)


def restore_values(saved: Sequence[tuple[ID, SavedValues]], view_layer: ViewLayer) -> None:
    """Evaluating wipes unkeyed edits of keyed properties, as leaving their frame would have."""
    for owner, each in saved:
        _write_values(owner, each)
    view_layer.update()
    if unmoved := [pair for pair in saved if pair[1]["frame"] == frame_of(view_layer)]:
        for owner, each in unmoved:
            _write_values(owner, each)
        view_layer.update()


def frame_of(view_layer: Any) -> float:
    return view_layer.id_data.frame_float


def plays_its_take(owner: Any) -> bool:
    """Whether the take is still its active action or in a live strip. The user may change that."""
    action, data = assigned_action(owner), owner.animation_data
    if action is None or data is None:
        return False
    tracks = anim_state.live_tracks(data)
    return is_same_take(data.action, action) or any(_has_take(each, action) for each in tracks)


def assigned_parts(rig: Object) -> list[ID]:
    """The character's data-blocks that have a take on, with any holder that travels with it."""
    holders = (e for e in ancestors(rig) if assigned_action(e) and not info_of(e)["outset"])
    placed = [each for each in holders if earlier_of(each).notes["is_placed"]]
    return [each for each in (*RigHierarchy(rig).owners, *placed) if assigned_action(each)]


def _has_take(track: Any, action: Action | None) -> bool:
    return any(is_same_take(strip.action, action) for strip in anim_state.strips_in(track))


def _tracks_from_take(owner: ID, state: AnimState, action: Action | None) -> list[Any]:
    """The track to which the take was pushed down in `state`, and the live ones over it."""
    tracks = [pair for pair in anim_state.found_again(owner, state) if pair[0]["kind"] == "track"]
    holding = [index for index, (_, track) in enumerate(tracks) if _has_take(track, action)]
    # The user may have muted it, to see a layer by itself.
    muted = [] if is_same_take(state.action, action) else holding[-1:]
    for lowest in [index for index in holding if tracks[index][0]["is_live"]][:1] or muted:
        return [tracks[lowest][1], *(e for item, e in tracks[lowest + 1 :] if item["is_live"])]
    return []


class TakeTracks(NamedTuple):
    """How a take plays on one data-block, or would if it were on."""

    state: AnimState | None
    """None for a take that is off, and was no more than the active action."""
    own: list[Any]
    layers: list[Any]
    """The user's live tracks over those."""


def tracks_of(part: TakePart) -> TakeTracks:
    owner: Any = part.owner
    if owner is None or owner.animation_data is None:
        return TakeTracks(None, [], [])
    is_on = assigned_action(owner) == part.action
    state = _captured(part) if is_on else stored_state(part, "layers")
    tracks = _tracks_from_take(owner, state, part.action) if state else []
    count = max((i + 1 for i, each in enumerate(tracks) if _has_take(each, part.action)), default=0)
    return TakeTracks(state, tracks[:count], tracks[count:])


@contextmanager
def changing_tracks(part: TakePart) -> Iterator[None]:
    """A take that is off finds its tracks again by what they hold, so that is noted anew."""
    owner: Any = part.owner
    old = stored_state(part, "layers")
    found = anim_state.found_again(owner, old) if old else []
    yield
    if old is not None:
        now = _captured(part)
        for item, struct in anim_state.found_again(owner, now):
            was = next((each for each, other in found if other == struct), None)
            item["is_live"], item["flags"] = (was["is_live"], was["flags"]) if was else (False, [])
        notes = old.notes | {"items": now.notes["items"]}
        store_state(part, "layers", AnimState(notes, [old.actions[0], *now.actions[1:]]))


def _captured(part: TakePart) -> AnimState:
    owner: Any = part.owner
    state = anim_state.capture(owner, part.is_placed)
    if state.notes["is_tweaking"]:  # Capturing has left tweak mode.
        owner.animation_data.use_tweak_mode = True
    return state


def uses_by_take(part: TakePart) -> list[Any]:
    """The animation data and the strips through which the take plays, or would if it were on."""
    owner: Any = part.owner
    if owner is None or (data := owner.animation_data) is None:
        return []
    _, own, layers = tracks_of(part)
    users = [data] * (assigned_action(owner) == part.action)
    users += [strip for track in (*own, *layers) for strip in anim_state.strips_in(track)]
    return [each for each in users if each.action in (part.action, *further_actions(part))]


def _would_play(owner: ID, state: AnimState, action: Action | None) -> bool:
    return is_same_take(state.action, action) or bool(_tracks_from_take(owner, state, action))


def _silence_take(owner: ID, now: AnimState, action: Action | None) -> None:
    """Layers over the take stop too. Tracks beneath it, and constraints, are left playing."""
    anim_state.silence(owner, now, spared=("track", "constraint", "driver"))
    for track in _tracks_from_take(owner, now, action):
        track.mute = True
        if track.is_solo:
            track.is_solo = False
    if now.action != action:
        anim_state.unstash(owner, now, LAYER_STASH)
        anim_state.stash(owner, now, LAYER_STASH)


def _clear(owner: ID) -> None:
    group = assignment_on(owner)
    group.action, group.notes = None, ""
    store_state(group, "earlier", None)
    store_state(group, "lifted", None)
    # An override that is unset would get its library's take back on opening.
    if owner.override_library is None and not group.was_at_rest:
        owner.property_unset(ASSIGNMENT)


def _armature_of(owner: Any) -> Any:
    is_rig = owner.id_type == "OBJECT" and owner.type == "ARMATURE"
    return owner.data if is_rig and owner.data.library is None else None


def _leave_rest_position(owner: ID) -> None:
    if (armature := _armature_of(owner)) and armature.pose_position == "REST":
        assignment_on(armature).was_at_rest, armature.pose_position = True, "POSE"


def _return_to_rest_position(owner: ID) -> None:
    """Linked duplicates share an armature, so this waits for the last take on it."""
    armature = _armature_of(owner)
    if not (armature and armature.is_property_set(ASSIGNMENT)):
        return
    group = assignment_on(armature)
    if group.was_at_rest and not any(
        e != owner and e.data == armature and is_assigned(e) for e in bpy.data.objects
    ):
        group.was_at_rest, armature.pose_position = False, "REST"
        if not group.notes:
            _clear(armature)


def bone_names(owner: Any) -> list[str]:
    return owner.pose.bones.keys() if getattr(owner, "pose", None) else []


def save_values(owner: ID, paths: Iterable[str], frame: float) -> SavedValues:
    rows = {path: data_paths.read(owner, path) for path in dict.fromkeys(paths)}
    numbers = {path: row.tolist() for path, row in rows.items() if row is not None}
    return SavedValues(frame=frame, bones=bone_names(owner), numbers=numbers)


def _write_values(owner: Any, values: SavedValues) -> None:
    then, now = values["bones"], bone_names(owner)
    # Renaming a bone keeps its index.
    is_renamed = len(then) == len(now) and set(then) != set(now)
    renamed = {
        f'pose.bones["{bpy.utils.escape_identifier(old)}"]': owner.pose.bones[new].path_from_id()
        for old, new in (zip(then, now, strict=True) if is_renamed else ())
        if old not in now
    }
    for path, numbers in values["numbers"].items():
        old = next((each for each in renamed if path.startswith(each)), "")
        data_paths.write(owner, renamed.get(old, "") + path[len(old) :], np.array(numbers))
