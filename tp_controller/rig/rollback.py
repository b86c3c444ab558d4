"""Takes back what Set Up, Borrow or Import had stored by the time that the user cancelled it.

Blender's undo would not do: it can be turned off, and using it would cost the user their redo.
"""

from typing import Any

import bpy

from ..blender.handles import Handle

_GROUPS = ("tp_controller", "tp_controller_bones")

_Values = dict[str, Any]
"""The properties that are set. A group's value is one of these, and a collection's is a list."""


class Rollback:
    def __init__(self) -> None:
        self._actions = {action.session_uid for action in bpy.data.actions}
        self._stored = {each.session_uid: _read(each, _GROUPS) for each in _with_stored_data()}
        self._tracks = {each.session_uid: _track_states(each) for each in _armatures()}

    def restore(self) -> None:
        for each in _with_stored_data():
            _write(each, _GROUPS, self._stored.get(each.session_uid, {}))
        for rig in _armatures():
            if rig.animation_data and rig.session_uid in self._tracks:
                self._remove_new_clips(rig)

    def _remove_new_clips(self, rig: Any) -> None:
        """Each was stashed on a track of its own."""
        tracks, states = rig.animation_data.nla_tracks, self._tracks[rig.session_uid]
        for track in tracks[len(states or ()) :]:
            actions = [strip.action for strip in track.strips if strip.action]
            if actions and self._actions.isdisjoint(each.session_uid for each in actions):
                tracks.remove(track)
                bpy.data.batch_remove(actions)
        for track, (is_selected, is_active) in zip(tracks, states or (), strict=False):
            track.select = is_selected
            if is_active:
                tracks.active = track
        if states is None and not tracks and rig.animation_data.action is None:
            rig.animation_data_clear()


def _with_stored_data() -> list[Any]:
    return [e for e in bpy.data.objects if not e.library and any(map(e.is_property_set, _GROUPS))]


def _armatures() -> list[Any]:
    return [each for each in bpy.data.objects if each.type == "ARMATURE" and not each.library]


def _names_in(group: Any) -> list[str]:
    return [each.identifier for each in group.bl_rna.properties if each.identifier != "rna_type"]


def _read(holder: Any, names: tuple[str, ...] | None = None) -> _Values:
    values = {}
    for name in filter(holder.is_property_set, names or _names_in(holder)):
        value = getattr(holder, name)
        if isinstance(value, bpy.types.ID):
            value = Handle(value)
        elif isinstance(value, bpy.types.PropertyGroup):
            value = _read(value)
        elif isinstance(value, bpy.types.bpy_prop_collection):
            value = [_read(row) for row in value]
        values[name] = tuple(value) if isinstance(value, bpy.types.bpy_prop_array) else value
    return values


def _write(holder: Any, names: tuple[str, ...] | None, values: _Values) -> None:
    """In the order of declaration, since setting one property may change a later one."""
    for name in names or _names_in(holder):
        value = values.get(name)
        if name not in values:
            holder.property_unset(name)
        elif isinstance(value, dict):
            _write(getattr(holder, name), None, value)
        elif isinstance(value, list):
            rows = getattr(holder, name)
            for index in reversed(range(len(value), len(rows))):
                rows.remove(index)
            for index, row in enumerate(value):
                _write(rows[index] if index < len(rows) else rows.add(), None, row)
        elif isinstance(value, Handle):
            setattr(holder, name, value.get())
        elif _read(holder, (name,)) != {name: value}:
            setattr(holder, name, value)


def _track_states(rig: Any) -> list[tuple[bool, bool]] | None:
    """Whether each is selected, and active. Adding a track changes both."""
    if (data := rig.animation_data) is None:
        return None
    return [(track.select, track.active) for track in data.nla_tracks]
