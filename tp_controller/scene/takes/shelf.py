"""The scene's takes: which of them play, and what each has set aside."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...sim.errors import Error
from ...sim.game import Start
from ...sim.vectors import rotate, wrap_angle
from .. import compat
from ..clips.transforms import yaw_from
from ..handles import Handle
from . import aside, cues, keys
from .properties import FORMAT_VERSION, takes_of


def is_on(take: Any) -> bool:
    return bool(take.performers) and bool(take.performers[0].is_on)


def check_version(take: Any) -> None:
    if take.format_version > FORMAT_VERSION:
        raise Error(f'"{take.name}" was made by a newer version of this add-on. Update the add-on.')


def switch_on(take: Any, view_layer: ViewLayer) -> None:
    """Play this take, in place of whatever animates its characters."""
    check_version(take)
    scene = take.id_data
    owners = {part.owner for each in take.performers for part in each.parts} - {None}
    for other in takes_of(scene).all:
        for index, performer in enumerate(other.performers):
            is_in_the_way = any(part.owner in owners for part in performer.parts)
            if performer.is_on and (is_in_the_way or other == take):
                if index == 0:
                    switch_off(other, view_layer)
                else:
                    _release(other, index)
    view_layer.update()
    for index, performer in enumerate(take.performers):
        for part in _living(performer):
            earlier = aside.state_of(part.owner, _paths(part), part.is_placed)
            part.earlier_action, part.earlier_notes = earlier.action, json.dumps(earlier.notes)
            aside.apply_animation(part.owner, aside.silenced(earlier, part.action, part.slot))
            aside.stash(part.owner, earlier)
        performer.is_on = True
        cues.mute_sounds(take, index, False)
    cues.show_markers(take)
    if take.uses_camera and take.camera is not None and scene.camera != take.camera:
        take.earlier_camera, scene.camera = scene.camera, take.camera
    _hide_camera(take, False)
    view_layer.update()


def switch_off(take: Any, view_layer: ViewLayer) -> None:
    """Put back what the take set aside."""
    check_version(take)
    if not is_on(take):
        return
    for index, performer in enumerate(take.performers):
        if performer.is_on:
            _release(take, index)
    cues.remove_markers(take)
    scene = take.id_data
    if take.camera is not None:
        if scene.camera == take.camera and take.uses_camera:
            scene.camera = take.earlier_camera
        for other in takes_of(scene).all:
            if other.earlier_camera == take.camera:
                other.earlier_camera = take.earlier_camera
    take.earlier_camera = None
    _hide_camera(take, True)
    view_layer.update()


def _hide_camera(take: Any, is_hidden: bool) -> None:
    for layer in take.id_data.view_layers if take.camera is not None else ():
        if take.camera.name in layer.objects:
            take.camera.hide_set(is_hidden, view_layer=layer)


def _release(take: Any, index: int) -> None:
    performer = take.performers[index]
    for part in performer.parts:
        if part.owner is not None and part.earlier_notes:
            earlier, data = _earlier(part), part.owner.animation_data
            if data is not None and data.action not in (None, part.action):
                # The user has chosen another action since, so the earlier one stays stashed.
                aside.apply_animation(part.owner, _with_present_action(part, earlier))
            else:
                aside.unstash(part.owner, earlier)
                aside.apply_animation(part.owner, earlier)
                aside.apply_values(part.owner, earlier)
        part.earlier_action, part.earlier_notes = None, ""
    performer.is_on = False
    cues.mute_sounds(take, index, True)


def _with_present_action(part: Any, earlier: aside.State) -> aside.State:
    now = aside.state_of(part.owner, (), is_placed=False)
    return aside.State(now.action, earlier.notes | {"slot": now.notes["slot"]})


def delete(take: Any, view_layer: ViewLayer) -> None:
    switch_off(take, view_layer)
    cues.remove_sounds(take)
    scene, camera = take.id_data, take.camera
    actions, takes = _actions(take), takes_of(scene)
    takes.all.remove(list(takes.all).index(take))
    takes.selected = min(takes.selected, max(len(takes.all) - 1, 0))
    # What the user has put to use elsewhere, such as in an NLA strip or on a marker, stays.
    if camera is not None and not _is_in_use(camera, scene):
        lens = camera.data
        bpy.data.objects.remove(camera)
        if not lens.users:
            bpy.data.cameras.remove(lens)
    bpy.data.batch_remove([each for each in actions if each.users <= each.use_fake_user])


def _is_in_use(camera: Any, scene: Any) -> bool:
    is_bound = any(marker.camera == camera for marker in scene.timeline_markers)
    return bool(is_bound or camera.children or camera.users > 1)


def trim(take: Any, first: int, last: int) -> None:
    check_version(take)
    if not take.first <= first < last <= take.last:
        raise Error(
            f'"{take.name}" runs from frame {take.first} to {take.last}. '
            "Choose a start and a later end within that."
        )
    for action in _actions(take):
        for _, curves in compat.curve_sets(action):
            for curve in curves:
                keys.trim(curve, first, last)
        action.update_tag()
    cues.trim(take, first, last, is_on(take))
    take.first, take.last, take.is_trimmed = first, last, True


def name_data_after(take: Any) -> None:
    for index, performer in enumerate(take.performers):
        for number, action in enumerate(dict.fromkeys(p.action for p in _living(performer))):
            owner = next(part.owner for part in performer.parts if part.action == action)
            action.name = f"{take.name} {owner.name}" if index or number else take.name
    if (camera := take.camera) is not None:
        camera.name = camera.data.name = f"{take.name} Camera"
        for owner, suffix in ((camera.data, "Lens"), (camera, "Camera")):
            if owner.animation_data and owner.animation_data.action:
                owner.animation_data.action.name = f"{take.name} {suffix}"


def _actions(take: Any) -> list[Any]:
    actions = [part.action for performer in take.performers for part in performer.parts]
    for owner in (take.camera, take.camera.data) if take.camera is not None else ():
        actions.append(owner.animation_data and owner.animation_data.action)
    return [each for each in dict.fromkeys(actions) if each is not None]


def _living(performer: Any) -> list[Any]:
    return [part for part in performer.parts if part.owner is not None and part.action is not None]


def _paths(part: Any) -> list[str]:
    sets = compat.curve_sets(part.action)
    own = (curves for slot, curves in sets if slot is None or slot.identifier == part.slot)
    return list(dict.fromkeys(curve.data_path for curves in own for curve in curves))


def _earlier(part: Any) -> aside.State:
    return aside.State(part.earlier_action, json.loads(part.earlier_notes))


def _playing(scene: Scene, rig: Object) -> tuple[Any, Any]:
    """The take that moves `rig` and its performer, unless the user has chosen another action."""
    action = rig.animation_data and rig.animation_data.action
    for take in takes_of(scene).all if action else ():
        for performer in take.performers:
            parts = performer.parts if performer.is_on and performer.rig == rig else ()
            if any(part.owner == rig and part.action == action for part in parts):
                check_version(take)
                return take, performer
    return None, None


def is_in_anothers_take(scene: Scene, opponent: Object, player: Object) -> bool:
    take, _ = _playing(scene, opponent)
    return take is not None and take.performers[0].rig != player


def shown_at(scene: Scene, rig: Object) -> Start | None:
    """Where a take has brought the character by the playhead, as a place for its capsule."""
    _, performer = _playing(scene, rig)
    if performer is None:
        return None
    outset = json.loads(performer.outset)
    (x, y, z), heading = outset["start"]
    was, now = np.array(outset["matrix"]), carrier_matrix(rig, outset["bone"])
    if np.allclose(was, now, rtol=1e-5, atol=1e-5 * np.abs(was).max()):
        return (x, y, z), heading
    (x, y, z), yaw = outset["feet"], float(yaw_from(was, now[None])[0])
    (from_x, from_y, from_z), (to_x, to_y, to_z) = was[:3, 3].tolist(), now[:3, 3].tolist()
    x, y = rotate((x - from_x, y - from_y), yaw)
    return (to_x + x, to_y + y, z + to_z - from_z), wrap_angle(heading + yaw)


def carrier_matrix(rig: Any, bone_name: str) -> Any:
    bone = rig.pose.bones.get(bone_name) if rig.pose else None
    return np.array(rig.matrix_world @ bone.matrix if bone else rig.matrix_world)


@contextmanager
def lifted(scene: Scene, view_layer: ViewLayer, rig: Object) -> Iterator[None]:
    """For a while the character is as it was before its take, which is how to measure it."""
    _, performer = _playing(scene, rig)
    parts = [part for part in _living(performer) if part.earlier_notes] if performer else []
    if not parts:
        yield
        return
    place, layer_name, kept = Handle(scene), view_layer.name, []
    try:
        for part in parts:
            earlier = _earlier(part)
            now = aside.state_of(part.owner, earlier.notes["values"], part.is_placed)
            kept.append((Handle(part.owner), now.action and Handle(now.action), now.notes))
            aside.apply_animation(part.owner, earlier)
            aside.apply_values(part.owner, earlier)
        view_layer.update()
        yield
    finally:
        states = [
            (owner.get(), aside.State(action and action.get(), notes))
            for owner, action, notes in kept
            if owner.get() is not None
        ]
        # Evaluating the action would wipe unkeyed edits, so the values come after it.
        for apply in (aside.apply_animation, aside.apply_values):
            for owner, state in states:
                apply(owner, state)
            if place.get() is not None:
                place.view_layer(layer_name).update()
