"""Poses the real rig to see what a clip does to it, with its constraints and drivers live."""

import math
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from copy import deepcopy
from functools import cached_property, partial
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Action, Depsgraph, Scene, ViewLayer
from mathutils import Matrix

from ..anim.animation_set import ChannelRows, SampledClip, SampledCurves
from ..anim.local_poses import LocalPoses
from ..anim.roles import GAITS
from ..anim.skeleton import ROOT, TRANSFORMS, Channel
from ..blender import compat, data_paths
from ..blender.frames import rate_of
from ..blender.temp_scene import TempScene
from ..maths.arrays import Floats
from ..maths.transforms import (
    affine,
    as_matrix,
    inverse,
    planar,
    quaternion_of,
    yaw_from,
)
from ..maths.vectors import wrap_angle
from . import progress
from .cache import cached, digest_of, stored
from .clips.curves import CurveDigests, read_curves
from .clips.sources import BoundAction, uses_of
from .hierarchy import RigHierarchy
from .kinematics import compacted, solved, with_probe
from .rigging import Rigging
from .takeover import Takeover

_REST = {name: np.array([rest], dtype=np.float32) for name, rest in TRANSFORMS.items()}


class _InPlay(NamedTuple):
    """The user may edit the rig during play, so what is measured then is kept apart."""

    keys: frozenset[bytes]
    """Those of the clips that were measured before."""
    salt: bytes


class PoseSampler:
    """Notes how the character stands and what animates it, and then takes it over. Close it."""

    def __init__(
        self,
        hierarchy: RigHierarchy,
        scene: Scene,
        takeover: Takeover,
        digests: CurveDigests | None = None,
    ) -> None:
        """Characters that are measured together share `digests`, since they often share clips."""
        self.hierarchy, self._skeleton, root = hierarchy, hierarchy.skeleton, hierarchy.root
        self._scene, self._takeover, self._digests = scene, takeover, digests
        self._temp_scene: TempScene | None = None
        self.fps = rate_of(scene)
        is_free = root.parent is None and not root.constraints
        self.home: Floats = np.array(root.matrix_basis if is_free else root.matrix_world)
        """The character's object in the world, as found."""
        self._mount = self.home @ inverse(np.array(root.matrix_basis))
        self._found_poses = {
            i: data_paths.read_pose(part) for i, part in enumerate(hierarchy.objects) if part.pose
        }
        self.found = self._read_transforms()
        self.playing: set[Channel] = {
            (index, curve.data_path)
            for index, owner in enumerate(hierarchy.owners)
            for action, used in set(uses_of(owner, playing_only=True))
            for slot, curves in compat.curve_sets(action)
            if slot == used
            for curve in curves
        }
        """The channels that the user's own animation drives."""
        self._rigging = Rigging(hierarchy, scene.frame_float)
        self.digest = self._rigging.digest()
        """Covers everything besides the clip that decides where the nodes end up."""
        self._clips: dict[tuple[object, ...], SampledClip] = {}
        self._resting: set[Channel] = set()
        self._kept: set[Channel] = set()
        self._keys: set[bytes] = set()
        self._in_play: _InPlay | None = None
        takeover.take(hierarchy, self.playing)

    @property
    def is_placed(self) -> bool:
        """Whether its pose depends on where it stands, or on other things in the scene."""
        return self._rigging.is_placed

    def resume(self, edited: Iterable[Action]) -> None:
        """Goes on during play, where nothing else may be posing the character.

        It reads the `edited` actions again, and takes the rest to be as they were.
        """
        self._in_play = self._in_play or _InPlay(frozenset(self._keys), os.urandom(16))
        uids, self._digests = {action.session_uid for action in edited}, {}
        self._clips = {key: clip for key, clip in self._clips.items() if key[0] not in uids}
        self.hierarchy.root.matrix_world = as_matrix(self.home)

    def _read_transforms(self) -> ChannelRows:
        objects, poses = self.hierarchy.objects, self._found_poses
        found = {}
        for node in self._skeleton.nodes:
            for name in ("location", node.rotation_property, "scale"):
                if node.bone is None:
                    row = np.array(getattr(objects[node.owner], name), dtype=np.float32)
                else:
                    row = poses[node.owner][name][node.bone]
                found[node.channel(name)] = row[None]
        return found

    @cached_property
    def _off_rest(self) -> dict[Channel, list[float]]:
        """The transforms as found, where they are not at rest. What a driver wrote is left out."""
        posed = {}
        for channel, row in self.found.items():
            node, name = self._skeleton.transforms.get(channel, (ROOT, ""))
            if node != ROOT and tuple(numbers := row[0].tolist()) != TRANSFORMS[name]:
                for at, rest in enumerate(TRANSFORMS[name]):
                    numbers[at] = rest if (*channel, at) in self._rigging.driven else numbers[at]
                if tuple(numbers) != TRANSFORMS[name]:
                    posed[channel] = numbers
        return posed

    def base(self, keyed: Iterable[Channel]) -> ChannelRows:
        """The pose under a clip: bones that anything animates rest, and others stay as found."""
        pose = dict(self.found)
        for channel in self.playing.union(keyed, self._resting) - self._kept:
            node, name = self._skeleton.transforms.get(channel, (ROOT, ""))
            if channel in pose and self._skeleton.nodes[node].bone is not None:
                pose[channel] = _REST[name]
        for channel in keyed:
            if channel not in pose:
                numbers = data_paths.read(self.hierarchy.owners[channel[0]], channel[1])
                assert numbers is not None
                pose[channel] = self.found[channel] = numbers[None]
        return pose

    def rest(self, own: Collection[SampledClip], borrowed: Collection[SampledClip]) -> None:
        """What any of these keys rests under all of them, as in play. Sample them again after it.

        What only borrowed clips key stays as found, since its own clips were made over that pose.
        """
        posed, clips = self._off_rest.keys() - self.playing - self._resting, [*own, *borrowed]
        by_own, by_borrowed = (
            {channel for clip in each for channel in posed & clip.keyed} for each in (own, borrowed)
        )
        self._kept = by_borrowed - by_own if own else set()
        keyed = by_own if own else by_borrowed
        if not all(keyed <= clip.keyed for clip in clips):
            self._resting |= keyed
            self._clips.clear()

    def sample(self, bound: BoundAction) -> SampledClip:
        known = {} if self._digests is None else self._digests
        curves = [(owner, each[0].as_pointer()) for owner, each in bound.bindings]
        key = (bound.action.session_uid, bound.frames, *curves)
        if key not in self._clips:
            given = read_curves(self.hierarchy, bound, self.fps, known)
            self._clips[key] = self._sample(given, f'Measuring "{bound.action.name}"')
        return self._clips[key]

    def still(self, rows: ChannelRows) -> SampledClip:
        rows = {channel: row[:1] if len(row) > 1 else row for channel, row in rows.items()}
        own = {channel: row for channel, row in rows.items() if not self._is_placing(channel)}
        digest = digest_of(list(own), *own.values())
        return self._sample(SampledCurves(digest, 0.0, 2, rows), "Measuring the pose")

    def _is_placing(self, channel: Channel) -> bool:
        return channel[0] == ROOT and channel[1] in TRANSFORMS

    def _sample(self, given: SampledCurves, label: str) -> SampledClip:
        keyed, own = frozenset(given.rows), self._skeleton.nodes[ROOT]
        curves = given.over(self.base(keyed))
        moves_object = curves.varies(own.location) or curves.varies(own.rotation)
        placement = self._object_path(curves) if moves_object else self.home
        for channel in own.transforms:
            del curves.rows[channel]
        key = self._key_of(given, curves)
        if self._in_play and key not in self._in_play.keys:
            key = digest_of(key, self._in_play.salt)
            local = cached(key, partial(self._poses, curves, key, label), attrgetter("nbytes"))
        else:
            self._keys.add(key)
            make = partial(self._poses, curves, key, label)
            unpack = partial(_unpacked, curves.count, len(self._skeleton.nodes))
            local = stored(key, label, make, vars, unpack, attrgetter("nbytes"))
        placement = np.broadcast_to(placement, (curves.count, 4, 4))
        return SampledClip(curves, keyed, local, placement, moves_object, key)

    def _key_of(self, given: SampledCurves, whole: SampledCurves) -> bytes:
        """What the clip keys has no part in it, so posing the rig costs no measurement."""
        rows, found = whole.rows, self.found
        posed = [item for item in self._off_rest.items() if rows[item[0]] is found[item[0]]]
        filled = (rows[channel][0] for channel in given.with_gaps if channel in rows)
        return digest_of(self._rigging.digest(given.rows), given.digest, posed, *filled)

    def _object_path(self, curves: SampledCurves) -> Floats:
        """The keyed path of the character's object, at the size that it has in the scene."""
        own = self._skeleton.nodes[ROOT]
        scale, rows = self.found[own.scale][0], curves.rows
        keyed_scale = float(np.abs(rows[own.scale][0]).mean())
        resize = float(np.abs(scale).mean()) / keyed_scale if keyed_scale > 0.0 else 1.0
        rotations = [quaternion_of(e, own.rotation_mode).to_matrix() for e in rows[own.rotation]]
        return self._mount @ affine(np.array(rotations) * scale, rows[own.location] * resize)

    def at_home(self, motions: Mapping[str, SampledClip]) -> dict[str, SampledClip]:
        """By role. Those that key the object are brought to where the user has put it."""
        moving = {role: motion for role, motion in motions.items() if motion.moves_object}
        if not moving:
            return dict(motions)
        first, yaw = next(iter(moving.values())), 0.0
        # While its own action turns the object, the user cannot have turned it.
        if self._skeleton.nodes[ROOT].rotation not in self.playing:
            yaws = yaw_from(self.home, (first_gait(moving) or first).placement)
            is_straight = abs(yaws[-1] - yaws[0]) < math.radians(15)
            yaw = -float(yaws.mean() if is_straight else yaws[0])
            yaw = 0.0 if abs(wrap_angle(yaw)) < math.radians(8) else yaw
        (x, y, z), start = self.home[:3, 3], first.placement[0, :3, 3]
        change = planar(x, y, z, yaw) @ affine(np.eye(3), -start)
        return {**motions, **{role: each.transformed(change) for role, each in moving.items()}}

    def pose(self, rows: ChannelRows, claimed: Iterable[Channel]) -> None:
        """Writes the first sample, and stops the user's animation on the owners of `claimed`."""
        self._takeover.claim(self.hierarchy, claimed)
        PoseWriter(self.hierarchy, rows).write(0)

    @contextmanager
    def with_skins(self, standing: SampledClip) -> Iterator[Depsgraph | None]:
        """A depsgraph of the whole character, in the first sample of `standing`.

        The user's own would do, but in a large scene each rebuilding of it takes long.
        """
        rows = standing.curves.rows
        self.pose(rows, self._changed(rows))
        if (layer := self._layer_in_play()) is not None:
            layer.update()
            yield layer.depsgraph
            return
        temp = self._bones_only()
        linked = temp.scene.collection.objects.values()
        skins = [part for part in self.hierarchy.objects if part not in linked]
        for part in skins:
            temp.link(part)
        try:
            yield temp.evaluate()
        finally:
            for part in skins:
                temp.unlink(part)

    def _changed(self, rows: ChannelRows) -> list[Channel]:
        owners = {owner for owner, _ in self.playing}
        return [
            channel
            for channel, row in rows.items()
            if channel[0] in owners
            or channel not in self._skeleton.transforms
            or not (row is self.found[channel] or np.array_equal(row, self.found[channel]))
        ]

    def _poses(self, curves: SampledCurves, key: bytes, label: str) -> LocalPoses:
        skeleton, rows = self._skeleton, curves.rows
        varying = {channel: row for channel, row in rows.items() if len(row) > 1}
        moving = {
            channel: row for channel, row in varying.items() if channel in skeleton.transforms
        }
        if len(skeleton.nodes) == 1:
            return LocalPoses.still(np.eye(4, dtype=np.float32)[None], curves.count)
        is_foreseeable = not any(map(self._may_pose, varying.keys() - moving.keys()))
        rows = rows | with_probe(moving)
        self._takeover.claim(self.hierarchy, self._changed(rows))
        differing = {
            channel: row
            for channel, row in rows.items()
            if row is not self.found[channel]
            or not channel[1].startswith("pose.")
            or channel not in skeleton.transforms
        }
        writer = PoseWriter(self.hierarchy, differing, self._found_poses)
        first = self._evaluated(writer, 0)
        if is_foreseeable and not moving:
            return LocalPoses.still(first, curves.count)
        if is_foreseeable and not self._rigging.is_opaque:
            links = self._rigging.live_links()
            probe = self._evaluated(writer, curves.count)
            if (local := solved(skeleton, links, rows, first, probe)) is not None:
                return local
        poses = progress.kept(key, lambda: [first])

        def add_one() -> None:
            poses.append(self._evaluated(writer, len(poses)))

        while len(poses) < curves.count:
            progress.step((key, len(poses)), f"{label}, {len(poses) / curves.count:.0%}", add_one)
        local = compacted(skeleton, np.array(poses))
        del poses[1:]
        return local

    def _may_pose(self, channel: Channel) -> bool:
        """Whether a channel other than a transform can move a node."""
        owner, path = channel
        is_inert = path.endswith('"]') or self.hierarchy.owners[owner].id_type == "KEY"
        return not is_inert or self._rigging.is_opaque or channel in self._rigging.read_by_drivers

    def _evaluated(self, writer: "PoseWriter", sample: int) -> Floats:
        """(nodes, 4, 4), relative to the character's object."""
        writer.write(sample)
        self.evaluate()
        to_root, blocks = self.hierarchy.root.matrix_world.inverted_safe(), []
        for index, part in enumerate(self.hierarchy.objects):
            own = np.array(Matrix() if index == ROOT else to_root @ part.matrix_world, np.float32)
            blocks.append(own[None])
            if part.pose:
                blocks.append(own @ data_paths.read_matrices(part.pose.bones, "matrix"))
        return np.concatenate(blocks)

    def evaluate(self) -> None:
        """Evaluates the character alone, which costs the same in a scene of any size."""
        if (layer := self._layer_in_play()) is not None:
            layer.update()
        else:
            self._bones_only().evaluate()

    def _layer_in_play(self) -> ViewLayer | None:
        """In play the user's view layer costs one frame, and a new scene would cost many."""
        if self._in_play is None or (layer := self._takeover.view_layer) is None:
            return None
        graph: Any = layer.depsgraph
        is_whole = all(each.evaluated_get(graph).is_evaluated for each in self.hierarchy.objects)
        return layer if is_whole else None

    def _bones_only(self) -> TempScene:
        """A scene of the character without its skins, which would cost far more than the bones."""
        if self._temp_scene is None:
            self._temp_scene, root = TempScene(self._scene, "sampler"), self.hierarchy.root
            for part in self.hierarchy.objects:
                if part is root or not any(each.type == "ARMATURE" for each in part.modifiers):
                    self._temp_scene.link(part)
                    if part.library is None and (part.pose or part is root):
                        self._takeover.set(part, "hide_viewport", False)
        return self._temp_scene

    def close(self) -> None:
        """Removes its scene. It makes another if it is used again."""
        if self._temp_scene is not None:
            self._temp_scene.remove()
            self._temp_scene = None


def _unpacked(count: int, nodes: int, arrays: Mapping[str, Any]) -> LocalPoses:
    local = LocalPoses(**arrays)
    if local.at(count - 1).shape != (nodes, 4, 4) or len(local.tracks) != count:
        raise ValueError("These poses are of another clip")
    return local


def first_gait(motions: Mapping[str, SampledClip]) -> SampledClip | None:
    return next((motions[role] for role in GAITS if role in motions), None)


class PoseWriter:
    """Writes samples straight on to a character, bones in bulk. It leaves the root object alone."""

    def __init__(
        self,
        hierarchy: RigHierarchy,
        rows: ChannelRows,
        under: Mapping[int, dict[str, Floats]] | None = None,
    ) -> None:
        """Bones that are not in `rows` stay as they are, or get their owner's pose in `under`."""
        self._poses = {
            index: (part, deepcopy(under[index]) if under else data_paths.read_pose(part))
            for index, part in enumerate(hierarchy.objects)
            if part.pose
        }
        self._bone_rows: list[tuple[Floats, Floats]] = []
        self._other_rows: list[tuple[Any, str, Floats]] = []
        for (owner, path), row in rows.items():
            node, name = hierarchy.skeleton.transforms.get((owner, path), (None, ""))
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
