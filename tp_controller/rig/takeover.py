"""Borrows a character from the user's file, and gives it back exactly as it was."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import ExitStack
from typing import Any, Self

from bpy.types import ViewLayer

from ..anim.skeleton import ROOT, TRANSFORMS, Channel
from ..blender import anim_state, data_paths
from ..blender.handles import Handle, ViewLayerHandle
from .hierarchy import RigHierarchy

SET_ASIDE = "tp_controller: set aside"
"""The muted NLA track in which the user's active action waits."""


class Takeover:
    """Every change is made together with its undoing, so a failure half-way restores too.

    Nothing here keeps a reference to Blender data: the user may delete things meanwhile.
    """

    def __init__(self, view_layer: ViewLayer) -> None:
        self._layer = ViewLayerHandle(view_layer)
        self._structure = ExitStack()
        self._values = ExitStack()
        self._silenced: dict[int, ExitStack] = {}
        self._remembered: set[Channel] = set()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    @property
    def view_layer(self) -> ViewLayer | None:
        return self._layer.get()

    def take(self, hierarchy: RigHierarchy, playing: Iterable[Channel]) -> None:
        """Free the character's own object, so that it can be posed and placed."""
        part: Any
        for part in hierarchy.objects:
            self._remember_transform(part)
            if part.type == "ARMATURE":
                self._remember_pose(part)
                if part.data.library is None:
                    self.set(part.data, "pose_position", "POSE")
        for index, path in playing:
            if (index, path) not in hierarchy.skeleton.transforms:
                self._remember(hierarchy.owners[index], path)
        self._silenced[ROOT] = self._silence(hierarchy.root, is_placed=True)
        for part in hierarchy.attachments:
            if part.library is None and not part.constraints:
                self._adopt(part, hierarchy)

    def claim(self, hierarchy: RigHierarchy, channels: Iterable[Channel]) -> None:
        """Stop the user's animation on these channels' owners, and remember their values."""
        for channel in channels:
            index, path = channel
            owner = hierarchy.owners[index]
            if channel not in hierarchy.skeleton.transforms and channel not in self._remembered:
                self._remembered.add(channel)
                self._remember(owner, path)
            if index not in self._silenced:
                self._silenced[index] = self._silence(owner, is_placed=False)

    def unclaim(self, owners: Iterable[int]) -> None:
        """Let the user's animation on these owners go on."""
        for index in self._silenced.keys() & owners:
            self._silenced.pop(index).close()

    def set(self, block: Any, name: str, value: object) -> None:
        if (old := getattr(block, name)) != value:
            _on_close(self._structure, block, lambda again: setattr(again, name, old))
            setattr(block, name, value)

    def release(self) -> None:
        self.release_all([self])

    @staticmethod
    def release_all(takeovers: Sequence["Takeover"]) -> None:
        """They share a view layer. Evaluating it for each would take the square of their number."""
        with ExitStack() as steps:
            for stacks in ([e._values for e in takeovers], [e._structure for e in takeovers]):
                # Giving an action back makes Blender apply it, which would wipe unkeyed edits.
                steps.callback(takeovers[0]._evaluate)
                for stack in stacks:
                    steps.callback(stack.close)

    def _evaluate(self) -> None:
        if (layer := self.view_layer) is not None:
            layer.update()

    def hold(self, holder: Any) -> None:
        """Free an ancestor of the character, which is to be moved in its place."""
        self._remember_transform(holder)
        self._silence(holder, is_placed=True)

    def _remember_transform(self, part: Any) -> None:
        for name in TRANSFORMS:
            self._remember(part, name)

    def _remember(self, owner: Any, path: str) -> None:
        if owner.library is None and (old := data_paths.read(owner, path)) is not None:
            _on_close(self._values, owner, lambda again: data_paths.write(again, path, old))

    def _remember_pose(self, armature: Any) -> None:
        names, pose = armature.pose.bones.keys(), data_paths.read_pose(armature)

        def undo(again: Any) -> None:
            now = again.pose.bones.keys()
            if len(now) == len(names):
                data_paths.write_pose(again, pose)
                return
            for row, name in enumerate(names):
                for property_name, numbers in pose.items() if name in now else ():
                    setattr(again.pose.bones[name], property_name, numbers[row])

        _on_close(self._values, armature, undo)

    def _adopt(self, part: Any, hierarchy: RigHierarchy) -> None:
        parent = Handle(part.parent) if part.parent else None
        kind, bone = part.parent_type, part.parent_bone
        inverse, on_root = part.matrix_parent_inverse.copy(), hierarchy.parent_inverse_on_root(part)

        def undo(again: Any) -> None:
            again.parent = parent and parent.get()
            if again.parent is not None:
                again.parent_type, again.parent_bone = kind, bone
            again.matrix_parent_inverse = inverse

        _on_close(self._structure, part, undo)
        part.parent, part.parent_type = hierarchy.root, "OBJECT"
        part.matrix_parent_inverse = on_root

    def _silence(self, owner: Any, is_placed: bool) -> ExitStack:
        """Closing the result resumes the user's animation sooner than the release would."""
        state = anim_state.capture(owner, is_placed)

        def undo(again: Any) -> None:
            anim_state.unstash(again, state, SET_ASIDE)
            anim_state.resume(again, state)

        undoing = self._structure.enter_context(ExitStack())
        _on_close(undoing, owner, undo)
        anim_state.silence(owner, state)
        anim_state.stash(owner, state, SET_ASIDE)
        return undoing


def _on_close(stack: ExitStack, block: Any, undo: Callable[[Any], object]) -> None:
    """`undo` is given the data-block, looked up afresh, unless it has been deleted."""
    handle = Handle(block)
    stack.callback(lambda: (again := handle.get()) is not None and undo(again))
