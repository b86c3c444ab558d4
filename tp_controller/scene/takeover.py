"""Borrows a character from the user's file, and gives it back exactly as it was."""

from collections.abc import Callable, Iterable
from contextlib import ExitStack
from typing import Any

import bpy

from . import compat, values
from .figure import ROOT, TRANSFORMS, Channel, Figure
from .handles import Handle

SET_ASIDE = "tp_controller: set aside"
"""The muted NLA track in which the user's active action waits."""
_ANIMATION_OPTIONS = ("use_nla", "action_influence", "action_blend_type", "action_extrapolation")


class Takeover:
    """Every change is made together with its undoing, so a failure half-way restores too.

    Nothing here keeps a reference to Blender data: the user may delete things meanwhile.
    """

    def __init__(self, scene: bpy.types.Scene, view_layer: bpy.types.ViewLayer) -> None:
        self._scene = Handle(scene)
        self._layer_name = view_layer.name
        self._structure = ExitStack()
        self._values = ExitStack()
        self._silenced: set[int] = set()
        self._remembered: set[Channel] = set()

    @property
    def view_layer(self) -> Any:
        return self._scene.get() and self._scene.view_layer(self._layer_name)

    def take(self, figure: Figure, playing: Iterable[Channel]) -> None:
        """Free the character's own object, so that it can be posed and placed."""
        part: Any
        for part in figure.objects:
            self.remember_transform(part)
            if part.type == "ARMATURE":
                self._remember_pose(part)
                if part.data.library is None:
                    self.set(part.data, "pose_position", "POSE")
        for index, path in playing:
            if (index, path) not in figure.transforms:
                self._remember(figure.owners[index], path)
        if figure.root.animation_data is not None:
            self.claim(figure, [(ROOT, "location")])
        self.unconstrain(figure.root)
        for part in figure.attachments:
            if part.library is None and not part.constraints:
                self._adopt(part, figure.root)

    def claim(self, figure: Figure, channels: Iterable[Channel]) -> None:
        """Stop the user's animation on these channels' owners, and remember their values."""
        for channel in channels:
            index, path = channel
            owner = figure.owners[index]
            if channel not in figure.transforms and channel not in self._remembered:
                self._remembered.add(channel)
                self._remember(owner, path)
            if index not in self._silenced:
                self._silenced.add(index)
                self._silence(owner)

    def set(self, block: Any, name: str, value: object) -> None:
        if (old := getattr(block, name)) != value:
            self.on_release(block, lambda again: setattr(again, name, old))
            setattr(block, name, value)

    def on_release(self, block: Any, undo: Callable[[Any], object]) -> None:
        """Call `undo` with the data-block on release, unless it has been deleted."""
        self._structure.callback(_if_alive, Handle(block), undo)

    def release(self) -> None:
        with ExitStack() as steps:
            steps.callback(self._evaluate)
            steps.callback(self._values.close)
            # Giving the action back makes Blender apply it, which would wipe unkeyed edits.
            steps.callback(self._evaluate)
            steps.callback(self._structure.close)

    def _evaluate(self) -> None:
        if (layer := self.view_layer) is not None:
            layer.update()

    def remember_transform(self, part: Any) -> None:
        for name in TRANSFORMS:
            self._remember(part, name)

    def unconstrain(self, part: Any) -> None:
        """Mute whatever else would decide where the object is."""
        for constraint in part.constraints:
            self._mute(part, constraint.path_from_id() + ".enabled", 0.0)
        for driver in part.animation_data.drivers if part.animation_data else ():
            if driver.data_path in TRANSFORMS and not driver.mute:
                self.on_release(part, _unmute_driver(driver.data_path, driver.array_index))
                driver.mute = True

    def _mute(self, owner: Any, path: str, off: float) -> None:
        if (old := values.read(owner, path)) is not None:
            self.on_release(owner, lambda again: values.write(again, path, old))
            values.write(owner, path, old * 0.0 + off)

    def _remember(self, owner: Any, path: str) -> None:
        if owner.library is None and (old := values.read(owner, path)) is not None:
            self._values.callback(_if_alive, Handle(owner), lambda o: values.write(o, path, old))

    def _remember_pose(self, armature: Any) -> None:
        names, pose = armature.pose.bones.keys(), values.read_pose(armature)

        def undo(again: Any) -> None:
            now = again.pose.bones.keys()
            if len(now) == len(names):
                values.write_pose(again, pose)
                return
            for row, name in enumerate(names):
                for property_name, numbers in pose.items() if name in now else ():
                    setattr(again.pose.bones[name], property_name, numbers[row])

        self._values.callback(_if_alive, Handle(armature), undo)

    def _adopt(self, part: Any, root: Any) -> None:
        parent = Handle(part.parent) if part.parent else None
        kind, bone = part.parent_type, part.parent_bone
        inverse = part.matrix_parent_inverse.copy()
        mount = part.matrix_world @ part.matrix_basis.inverted_safe()

        def undo(again: Any) -> None:
            again.parent = parent and parent.get()
            if again.parent is not None:
                again.parent_type, again.parent_bone = kind, bone
            again.matrix_parent_inverse = inverse

        self.on_release(part, undo)
        part.parent, part.parent_type = root, "OBJECT"
        part.matrix_parent_inverse = root.matrix_world.inverted_safe() @ mount

    def _silence(self, owner: Any) -> None:
        data = owner.animation_data
        if data is None:
            self.on_release(owner, lambda again: again.animation_data_clear())
            owner.animation_data_create()
            return
        if data.use_tweak_mode:
            self.on_release(owner, lambda o: setattr(o.animation_data, "use_tweak_mode", True))
            data.use_tweak_mode = False
        self.on_release(owner, _animation_restorer(data))
        if data.action is not None:
            self._set_aside(owner)
        data.use_nla = True
        for track in data.nla_tracks:
            if track.is_solo:
                track.is_solo = False
            if not track.mute:
                track.mute = True

    def _set_aside(self, owner: Any) -> None:
        """An action that nothing uses would be purged, and would miss the renaming of a bone."""
        data = owner.animation_data
        self.on_release(owner, _remove_set_aside)
        track = data.nla_tracks.new()
        track.name, track.mute = SET_ASIDE, True
        strip = track.strips.new(SET_ASIDE, 0, data.action)
        if slot := compat.slot_of(data):
            compat.assign(strip, data.action, slot)
        data.action = None


def _remove_set_aside(owner: Any) -> None:
    if track := owner.animation_data and owner.animation_data.nla_tracks.get(SET_ASIDE):
        owner.animation_data.nla_tracks.remove(track)


def _if_alive(handle: Handle, undo: Callable[[Any], object]) -> None:
    if (block := handle.get()) is not None:
        undo(block)


def _unmute_driver(path: str, index: int) -> Callable[[Any], None]:
    def undo(owner: Any) -> None:
        if driver := owner.animation_data and owner.animation_data.drivers.find(path, index=index):
            driver.mute = False

    return undo


def _animation_restorer(data: Any) -> Callable[[Any], None]:
    action = Handle(data.action) if data.action else None
    slot = data.action_slot_handle if compat.HAS_SLOTS else None
    names = (*_ANIMATION_OPTIONS, *(["last_slot_identifier"] if compat.HAS_SLOTS else []))
    options = {name: getattr(data, name) for name in names}
    tracks = [(t.mute, t.is_solo, t.select, t == data.nla_tracks.active) for t in data.nla_tracks]

    def undo(owner: Any) -> None:
        again = owner.animation_data or owner.animation_data_create()
        again.action = action and action.get()
        if compat.HAS_SLOTS and again.action is not None:
            again.action_slot = next((s for s in again.action.slots if s.handle == slot), None)
        for name, value in options.items():
            if getattr(again, name) != value:
                setattr(again, name, value)
        for track, (mute, solo, select, active) in zip(again.nla_tracks, tracks, strict=False):
            if track.mute != mute:
                track.mute = mute
            if solo:
                track.is_solo = True
            if active:
                again.nla_tracks.active = track
            track.select = select

    return undo
