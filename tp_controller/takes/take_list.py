"""Switches, trims and deletes the takes in the scenes' lists.

A character plays one take at a time, whichever scene lists it. The data-blocks say which, and each
list is brought into line with them.
"""

from collections.abc import Iterable

from bpy.types import ID, Object, Scene, ViewLayer

from ..blender import keyframes
from ..errors import Error
from . import assignment, markers, own_strips, ownership, scene_camera, sound_strips
from .properties import FORMAT_VERSION, all_takes, assigned_action, is_assigned, is_on, takes_of
from .protocols import StoredTake, TakeCharacter, TakePart


def check_version(take: StoredTake) -> None:
    if take.format_version > FORMAT_VERSION:
        raise Error(f'"{take.name}" was made by a newer version of this add-on. Update the add-on.')


def is_in_anothers_take(opponent: Object, player: Object) -> bool:
    """Such an opponent goes on playing that take. One in the player's own take fights again."""
    own = (e for e in all_takes() if e.performers and e.performers[0].rig == player)
    parts = (part for take in own for e in take.performers if e.name for part in e.parts)
    is_the_players = any(part.owner == opponent and _is_on(part) for part in parts)
    return assignment.plays_its_take(opponent) and not is_the_players


def playing_on(rig: Object, view_layer: ViewLayer) -> tuple[StoredTake, TakeCharacter] | None:
    """The take that the character plays, from the list of the view layer's scene if it is there."""
    takes = sorted(all_takes(), key=lambda each: each.id_data != view_layer.id_data)
    found = ((take, e) for take in takes for e in take.performers if e.rig == rig and e.is_on)
    return next(found, None) if assignment.plays_its_take(rig) else None


def switch_on(take: StoredTake, view_layer: ViewLayer) -> list[str]:
    """Play this take, in place of whatever animates its characters. Returns warnings."""
    check_version(take)
    conflicts = _conflicts(take)
    warnings = [
        f'"{other.name}" in the scene "{other.id_data.name}" no longer plays on '
        f'"{character.rig and character.rig.name}", who is in both scenes.'
        for other, character in conflicts
        if other.id_data != take.id_data and take not in ownership.entries_of(other)
    ]
    _displace(conflicts, view_layer)
    others = (part.owner for part in _editable_parts(take) if not _is_on(part))
    shared = [owner for owner in others if owner and is_assigned(owner)]
    warnings += [
        f'"{owner.name}" is shared with a character that plays another take, and now follows '
        "this one. Use Object > Relations > Make Single User to give each its own."
        for owner in shared
    ]
    _release(shared, view_layer)
    assign(take.performers, view_layer)
    sync(view_layer)
    return warnings + scene_camera.marker_warnings(take)


def switch_off(take: StoredTake, view_layer: ViewLayer) -> None:
    """Put back what the take set aside."""
    check_version(take)
    _release(_playing(ownership.parts_of(take)), view_layer)
    sync(view_layer)


def _conflicts(take: StoredTake) -> list[tuple[StoredTake, TakeCharacter]]:
    """The characters of other takes that are on, and move an object that this one moves."""
    wanted = {part.owner: part.action for part in _editable_parts(take) if _is_object(part)}
    found = [
        (other, character)
        for other in all_takes()
        for character in other.performers
        if any(_is_on(e) and wanted.get(e.owner, e.action) != e.action for e in character.parts)
    ]
    for other, _ in found:
        check_version(other)
    return found


def _displace(conflicts: list[tuple[StoredTake, TakeCharacter]], view_layer: ViewLayer) -> None:
    """A take goes off with its player. A linked duplicate leaves the take that it shared."""
    displaced = [character for _, character in conflicts]
    ending = [take for take, character in conflicts if character == take.performers[0]]
    # A duplicate that has no conflict itself plays on, and is later listed with a take of its own.
    released = [*displaced, *(each for take in ending for each in take.performers if each.name)]
    _release(_playing(part for each in released for part in each.parts), view_layer)
    for take in dict.fromkeys(take for take, _ in conflicts):
        for index, character in reversed(list(enumerate(take.performers))):
            if not character.name and (take in ending or character in displaced):
                take.performers.remove(index)


def sync(view_layer: ViewLayer) -> None:
    """Make each list, with its scene's camera, markers and sounds, say what the characters play."""
    takes = [each for each in all_takes() if each.format_version == FORMAT_VERSION]
    parts = (part for take in takes for part in _editable_parts(take))
    _release(_playing(part for part in parts if assignment.is_suspended(part.owner)), view_layer)
    for take in takes:
        for index, character in enumerate(take.performers):
            plays = any(_is_on(part) for part in character.parts if _is_object(part))
            if plays != character.is_on:
                character.is_on = plays
                sound_strips.mute_sounds(take, index, not plays)
        # Shared data, such as shape keys, may have come free.
        assign([each for each in take.performers if each.is_on], view_layer)
        if take.is_shown and not is_on(take):
            markers.hide(take)
            scene_camera.deactivate(take)
            take.is_shown = False
    # This comes last, so that a take remembers the user's camera and not another take's.
    for take in takes:
        if is_on(take) and not take.is_shown:
            take.is_shown = True
            markers.show(take)
            scene_camera.activate(take)
    view_layer.update()


def delete(take: StoredTake, view_layer: ViewLayer) -> list[str]:
    """Returns the names of the take's data that stays, because the user has put it to use."""
    switch_off(take, view_layer)
    scene, takes = take.id_data, takes_of(take.id_data)
    sound_strips.remove_sounds(take)
    is_last = len(ownership.entries_of(take)) == 1
    for part in _editable_parts(take) if is_last else ():
        own_strips.remove(part)
    made, slots = ownership.made_by(take), ownership.slots_of(take)
    takes.all.remove(list(takes.all).index(take))
    takes.selected = min(takes.selected, max(len(takes.all) - 1, 0))
    _shorten(scene)
    kept = ownership.remove_unused(made, slots, scene, is_last)
    view_layer.update()
    return kept if is_last else []


def extend(scene: Scene, last: int) -> None:
    """Lengthen the scene's range for a take. Deleting the take shortens it again."""
    takes = takes_of(scene)
    if last > scene.frame_end:
        if scene.frame_end != takes.end_extended:
            takes.end_before = scene.frame_end
        takes.end_extended = last
        scene.frame_end = last


def _shorten(scene: Scene) -> None:
    takes = takes_of(scene)
    if scene.frame_end == takes.end_extended:
        needed = max([takes.end_before, scene.frame_start, *(take.last for take in takes.all)])
        takes.end_extended = scene.frame_end = min(needed, scene.frame_end)


def trim(take: StoredTake, first: int, last: int) -> None:
    check_version(take)
    if not take.first <= first < last <= take.last:
        raise Error(
            f'"{take.name}" runs from frame {take.first} to {take.last}. '
            "Choose a start and a later end within that."
        )
    ownership.make_single_user(take)
    for part in (each for each in _editable_parts(take) if each.strip_actions):
        with assignment.changing_tracks(part):
            own_strips.trim(part, first * take.time_scale, last * take.time_scale)
    for action, slot in ownership.timed_slots_of(take):
        for curve in ownership.own_curves(action, slot):
            keyframes.trim(curve, first * take.time_scale, last * take.time_scale)
        action.update_tag()
    for each in ownership.entries_of(take):
        sound_strips.remove_sounds(each, kept=range(first, last + 1))
        markers.trim(each, first, last)
        each.first, each.last, each.is_trimmed = first, last, True


def _editable_parts(take: StoredTake) -> list[TakePart]:
    return [part for part in ownership.parts_of(take) if _is_editable(part)]


def _is_editable(part: TakePart) -> bool:
    return part.action is not None and part.owner is not None and part.owner.library is None


def _is_object(part: TakePart) -> bool:
    """An object belongs to one character. Its data may be shared by linked duplicates."""
    return part.owner is not None and part.owner.id_type == "OBJECT"


def _is_on(part: TakePart) -> bool:
    return is_assigned(part.owner) and assigned_action(part.owner) == part.action


def assign(characters: Iterable[TakeCharacter], view_layer: ViewLayer) -> None:
    """Put the characters' takes on those of their parts that play none. Then call `sync`."""
    parts = [(each, part) for each in characters for part in each.parts if _is_editable(part)]
    if not all(is_assigned(part.owner) for _, part in parts):
        view_layer.update()
    for character, part in parts:
        if not is_assigned(part.owner):
            assignment.assign(character, part, assignment.frame_of(view_layer))


def _playing(parts: Iterable[TakePart]) -> list[ID]:
    return [e.owner for e in parts if e.owner and not e.owner.library and _is_on(e)]


def _release(owners: list[ID], view_layer: ViewLayer) -> None:
    """Switch off whatever takes they play, and keep the user's layers for when those return."""
    if not owners:
        return
    listed = [part for take in all_takes() for part in _editable_parts(take) if _is_on(part)]
    owners = list(dict.fromkeys(owners))
    for owner in owners:
        layers = assignment.layers_on(owner)
        for part in listed:
            if part.owner == owner:
                assignment.store_state(part, "layers", layers)
    assignment.release(owners, view_layer)
