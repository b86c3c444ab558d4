"""Turns a character's path through the world into transform values of its objects or root bones."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np
from bpy.types import Scene, ViewLayer

from ..anim.animation_set import ChannelRows
from ..anim.skeleton import ROOT, TRANSFORMS, Node
from ..blender import data_paths
from ..blender.parents import ancestors
from ..blender.timeline import Timeline
from ..blender.unkeyed import animated_paths
from ..maths.arrays import Floats
from .basis import TransformRows, compose_basis, decompose_basis, parent_matrix_of
from .recorded_rig import RecordedRig
from .root_bones import root_bones
from .suspend import takes_suspended

_Sample = TypeVar("_Sample")

HOLDER = -1
"""The holder's number among the owners."""


class PathCurves:
    """`owners` are the character's data-blocks by number, and the holder where there is one."""

    def __init__(
        self,
        recorded: RecordedRig,
        owners: dict[int, Any],
        scene: Scene,
        view_layer: ViewLayer,
        frames: range,
    ) -> None:
        self._recorded, self._owners, self._frames = recorded, owners, frames
        self._scene, self._view_layer = scene, view_layer
        self._worlds: dict[Any, Floats] = {}

    def on_object(self, rows: ChannelRows, spaces: Floats, world: Floats) -> None:
        """`spaces` is the character's own space and `world` the rig's matrix, at each frame."""
        recorded = self._recorded
        if HOLDER in self._owners:
            self._move(
                rows, HOLDER, spaces @ np.linalg.inv(recorded.to_world) @ recorded.holder_home
            )
        self._move(rows, ROOT, world)
        self._carry(rows, sorted(recorded.loose), world)

    def on_root_bones(self, rows: ChannelRows, world: Floats) -> None:
        recorded, rig = self._recorded, self._owners[ROOT]
        if HOLDER in self._owners:
            self._move(rows, HOLDER, recorded.holder_home[None])
        self._move(rows, ROOT, recorded.home[None])
        # Skins stay where they are: their bones take them along.
        self._carry(rows, sorted(recorded.mounts.keys() - recorded.skins), world)
        travel = np.linalg.inv(recorded.home) @ world
        for bone in root_bones(rig):
            node = _node_of(bone, ROOT, bone.path_from_id() + ".")
            location, rotation, scale = self._transform(rows, node)
            rest = np.array(bone.bone.matrix_local)
            axes = np.eye(3) if bone.bone.use_local_location else rest[:3, :3]
            basis = compose_basis(bone, (location @ axes, rotation, scale))
            location, rotation, scale = decompose_basis(
                bone, np.linalg.inv(rest) @ travel @ rest @ basis, rotation[0]
            )
            _store(rows, node, (location @ axes.T, rotation, scale))

    def _carry(self, rows: ChannelRows, parts: Sequence[int], world: Floats) -> None:
        self._sample_props(rows, self._recorded.props.intersection(parts, self._owners))
        for index in parts:
            if (part := self._owners.get(index)) is not None:
                basis = compose_basis(part, self._transform(rows, _node_of(part, index)))
                self._move(rows, index, world @ self._recorded.mounts[index] @ basis)

    def _sample_props(self, rows: ChannelRows, props: frozenset[int]) -> None:
        """A prop that the take has to carry keeps its own animation as keys of the take."""
        if not props:
            return
        with takes_suspended(self._view_layer, [self._owners[ROOT]]):
            channels = [
                (i, path) for i in props for path in sorted(animated_paths(self._owners[i]))
            ]
            samples = self._at_each_frame(
                lambda: [data_paths.read(self._owners[index], path) for index, path in channels]
            )
        for channel, column in zip(channels, zip(*samples, strict=True), strict=True):
            if column[0] is not None:
                rows[channel] = np.array(column)

    def _at_each_frame(self, read: Callable[[], _Sample]) -> list[_Sample]:
        timeline, samples = Timeline(self._scene, self._view_layer), []
        try:
            for frame in self._frames:
                timeline.evaluate(frame)
                samples.append(read())
        finally:
            timeline.put_back()
        return samples

    def _move(self, rows: ChannelRows, index: int, world: Floats) -> None:
        part = self._owners[index]
        node = _node_of(part, index)
        near = rows.get(node.rotation, np.array([TRANSFORMS[node.rotation_property]]))[0]
        _store(rows, node, decompose_basis(part, np.linalg.pinv(self._mounts(part)) @ world, near))
        self._worlds[part] = world

    def _transform(self, rows: ChannelRows, node: Node) -> TransformRows:
        owner = self._owners[node.owner]
        location, rotation, scale = (
            rows[channel] if channel in rows else np.array([owner.path_resolve(channel[1])[:]])
            for channel in (node.location, node.rotation, node.scale)
        )
        return location, rotation, scale

    def _mounts(self, part: Any) -> Floats:
        for above in ancestors(part):
            if above in self._worlds:
                now = np.linalg.pinv(np.array(above.matrix_world))
                carried: Floats = self._worlds[above] @ now @ parent_matrix_of(part)
                return carried
        if not any(above.animation_data or above.constraints for above in ancestors(part)):
            return parent_matrix_of(part)
        return np.array(self._at_each_frame(lambda: parent_matrix_of(part)))


def _node_of(target: Any, owner: int, prefix: str = "") -> Node:
    return Node(target.name, owner, None, None, prefix, target.rotation_mode)


def _store(rows: ChannelRows, node: Node, transform: TransformRows) -> None:
    rows[node.location], rows[node.rotation], rows[node.scale] = transform
