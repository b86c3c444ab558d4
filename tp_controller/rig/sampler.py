"""Poses the real rig to see what a clip does to it, with its constraints and drivers live."""

import hashlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from mathutils import Matrix

from ..anim.animation_set import ChannelRows, SampledClip, SampledCurves
from ..anim.skeleton import ROOT, TRANSFORMS, Channel
from ..blender import compat, data_paths
from ..blender.frames import set_frame
from ..maths.arrays import Floats
from ..maths.transforms import quaternion_of
from .clips.cache import remembered
from .clips.sources import Source, uses_of
from .clips.tracks import CurveDigests, read_tracks
from .hierarchy import RigHierarchy
from .takeover import Takeover

STAGE_NAME = "~tp_controller stage"
_REST = {name: np.array([rest], dtype=np.float32) for name, rest in TRANSFORMS.items()}


class PoseSampler:
    """Create it before the takeover: it notes how the figure stands and what is animating it."""

    def __init__(
        self,
        hierarchy: RigHierarchy,
        scene: bpy.types.Scene,
        takeover: Takeover,
        digests: CurveDigests | None = None,
    ) -> None:
        """Characters that are measured together share `digests`, since they often share clips."""
        self.hierarchy = hierarchy
        self._digests = digests
        self.fps: float = scene.render.fps / scene.render.fps_base
        self._takeover = takeover
        self._stage: Any = None
        self._scene = scene
        root = hierarchy.root
        is_free = root.parent is None and not root.constraints
        self.home: Floats = np.array(root.matrix_basis if is_free else root.matrix_world)
        """The character's object in the world, as found."""
        self._mount = self.home @ np.linalg.pinv(np.array(root.matrix_basis))
        self.found: ChannelRows = self._read_transforms()
        self.playing: set[Channel] = {
            (index, curve.data_path)
            for index, owner in enumerate(hierarchy.owners)
            for action, used in set(uses_of(owner, playing_only=True))
            for slot, curves in compat.curve_sets(action)
            if slot == used
            for curve in curves
        }
        """Channels that the user's own animation drives."""
        self._build = self._digest_of_build()

    def _read_transforms(self) -> ChannelRows:
        hierarchy = self.hierarchy
        poses = {
            i: data_paths.read_pose(part) for i, part in enumerate(hierarchy.objects) if part.pose
        }
        found = {}
        for node in hierarchy.skeleton.nodes:
            for name in ("location", node.rotation_property, "scale"):
                if node.bone is None:
                    row = np.array(getattr(hierarchy.objects[node.owner], name), dtype=np.float32)
                else:
                    row = poses[node.owner][name][node.bone]
                found[node.channel(name)] = row[None]
        return found

    def _digest_of_build(self) -> bytes:
        """Everything besides the clip that decides where the nodes end up."""
        digest = hashlib.blake2b(self.hierarchy.digest, digest_size=16)
        digest.update((np.round(self.hierarchy.skeleton.rest[1:], 5) + 0.0).tobytes())
        for index in range(len(self.hierarchy.skeleton.nodes)):
            target = self.hierarchy.target(index)
            if index != ROOT:
                live = [(c.type, c.enabled, c.influence) for c in target.constraints]
                digest.update(repr(live).encode())
            switches = [item for item in target.items() if isinstance(item[1], int | float)]
            digest.update(repr(switches).encode())
        return digest.digest()

    def tracks(self, source: Source) -> SampledCurves:
        return read_tracks(
            self.hierarchy, source, self.fps, {} if self._digests is None else self._digests
        )

    def base(self, keyed: Iterable[Channel]) -> ChannelRows:
        """The pose under a clip: bones that anything animates rest, and others stay as found."""
        pose = dict(self.found)
        for channel in self.playing.union(keyed):
            node, name = self.hierarchy.skeleton.transforms.get(channel, (None, ""))
            if (
                channel in pose
                and node is not None
                and self.hierarchy.skeleton.nodes[node].bone is not None
            ):
                pose[channel] = _REST[name]
        for channel in keyed:
            if channel not in pose:
                numbers = data_paths.read(self.hierarchy.owners[channel[0]], channel[1])
                assert numbers is not None
                pose[channel] = self.found[channel] = numbers[None]
        return pose

    def film(self, tracks: SampledCurves) -> SampledClip:
        keyed = frozenset(tracks.rows)
        tracks = tracks.over(self.base(tracks.rows))
        own = self.hierarchy.skeleton.nodes[ROOT]
        moves_object = tracks.varies(own.location) or tracks.varies(own.rotation)
        outer = self._object_path(tracks) if moves_object else self.home[None]
        placement = {own.location, own.rotation, own.scale}
        tracks = replace(tracks, rows={c: r for c, r in tracks.rows.items() if c not in placement})
        stills = b"".join(row.tobytes() for row in tracks.rows.values() if len(row) == 1)
        key = hashlib.blake2b(self._build + tracks.digest + stills, digest_size=16).digest()
        inner = remembered(key, lambda: self._evaluate(tracks), lambda made: made.nbytes)
        outer = np.broadcast_to(outer, (tracks.count, 4, 4))
        return SampledClip(tracks, keyed, inner, outer, moves_object, key)

    def _object_path(self, tracks: SampledCurves) -> Floats:
        """The keyed path of the character's own object, at the size that it has in the scene."""
        own = self.hierarchy.skeleton.nodes[ROOT]
        scale = self.found[own.scale][0]
        keyed_scale = float(np.abs(tracks.rows[own.scale][0]).mean())
        resize = float(np.abs(scale).mean()) / keyed_scale if keyed_scale > 0.0 else 1.0
        turns = [quaternion_of(row, own.rotation_mode) for row in tracks.rows[own.rotation]]
        path = np.tile(np.eye(4), (tracks.count, 1, 1))
        path[:, :3, :3] = np.array([turn.to_matrix() for turn in turns]) * scale
        path[:, :3, 3] = tracks.rows[own.location] * resize
        return self._mount @ path

    @contextmanager
    def dressed(self, standing: SampledClip) -> Iterator[Any]:
        """A depsgraph of the figure with its skins, in the first sample of `standing`.

        The user's own would do, but in a large scene each rebuilding of it takes long.
        """
        rows = {channel: row[:1] for channel, row in standing.curves.rows.items()}
        self._takeover.claim(self.hierarchy, self._changed(rows))
        PoseWriter(self.hierarchy, rows).write(0)
        layer, on_stage = self._stage_layer(), self._stage.collection.objects
        skins = [part for part in self.hierarchy.objects if part not in on_stage.values()]
        for part in skins:
            on_stage.link(part)
        try:
            layer.update()
            yield layer.depsgraph
        finally:
            for part in skins:
                on_stage.unlink(part)

    def _changed(self, rows: ChannelRows) -> list[Channel]:
        owners = {owner for owner, _ in self.playing}
        return [
            channel
            for channel, row in rows.items()
            if channel[0] in owners
            or channel not in self.hierarchy.skeleton.transforms
            or not np.array_equal(row, self.found[channel])
        ]

    def _evaluate(self, tracks: SampledCurves) -> Floats:
        hierarchy = self.hierarchy
        self._takeover.claim(hierarchy, self._changed(tracks.rows))
        if len(hierarchy.skeleton.nodes) == 1:
            return np.tile(np.eye(4, dtype=np.float32), (tracks.count, 1, 1, 1))
        layer = self._stage_layer()
        poser = PoseWriter(hierarchy, tracks.rows)
        count = 1 if tracks.is_still else tracks.count
        inner = np.empty((count, len(hierarchy.skeleton.nodes), 4, 4), dtype=np.float32)
        starts = [index for index, node in enumerate(hierarchy.skeleton.nodes) if node.bone is None]
        for sample in range(count):
            poser.write(sample)
            layer.update()
            to_root = hierarchy.root.matrix_world.inverted_safe()
            for part, start in zip(hierarchy.objects, starts, strict=True):
                matrix = Matrix() if start == ROOT else to_root @ part.matrix_world
                inner[sample, start] = matrix
                if part.pose:
                    bones = data_paths.read_matrices(part.pose.bones, "matrix")
                    inner[sample, start + 1 : start + 1 + len(bones)] = inner[sample, start] @ bones
        return np.broadcast_to(inner, (tracks.count, *inner.shape[1:]))

    def evaluate(self) -> None:
        self._stage_layer().update()

    def _stage_layer(self) -> Any:
        """A scene of the figure without its skins, which would cost far more than the bones."""
        if self._stage is None:
            self._stage = bpy.data.scenes.new(STAGE_NAME)
            for name in ("use_simplify", "simplify_subdivision", "frame_map_old", "frame_map_new"):
                setattr(self._stage.render, name, getattr(self._scene.render, name))
            set_frame(self._stage, self._scene.frame_float)
            for part in self.hierarchy.objects:
                if part is self.hierarchy.root or not any(
                    m.type == "ARMATURE" for m in part.modifiers
                ):
                    self._stage.collection.objects.link(part)
                    if part.library is None and (part.pose or part is self.hierarchy.root):
                        self._takeover.set(part, "hide_viewport", False)
        return self._stage.view_layers[0]

    def close(self) -> None:
        if self._stage is not None:
            bpy.data.scenes.remove(self._stage)
            self._stage = None


class PoseWriter:
    """Writes samples straight on to a figure, bones in bulk."""

    def __init__(self, hierarchy: RigHierarchy, rows: ChannelRows) -> None:
        self._poses = {
            index: (part, data_paths.read_pose(part))
            for index, part in enumerate(hierarchy.objects)
            if part.pose
        }
        self._bone_rows: list[tuple[Floats, Floats]] = []
        self._other_rows: list[tuple[Any, str, Floats]] = []
        for channel, row in rows.items():
            owner, path = channel
            node, name = hierarchy.skeleton.transforms.get(channel, (None, ""))
            if node is not None and (bone := hierarchy.skeleton.nodes[node].bone) is not None:
                cell = self._poses[owner][1][name][bone]
                cell[:] = row[0]
                if len(row) > 1:
                    self._bone_rows.append((cell, row))
            elif node != ROOT:
                self._other_rows.append((hierarchy.owners[owner], path, row))

    def write(self, sample: int) -> None:
        for cell, row in self._bone_rows:
            cell[:] = row[sample]
        for part, pose in self._poses.values():
            data_paths.write_pose(part, pose)
        for owner, path, row in self._other_rows:
            if sample < len(row):
                data_paths.write(owner, path, row[sample])
