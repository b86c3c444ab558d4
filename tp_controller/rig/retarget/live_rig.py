"""Tries poses on the target itself, to see what its constraints and drivers make of them."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from ...anim.animation_set import ChannelRows
from ...anim.skeleton import ROOT, Skeleton
from ...blender import data_paths
from ...maths.arrays import Floats
from ..profile.rest_pose import RestPose
from ..sampler import PoseSampler, PoseWriter


class LiveRig:
    def __init__(self, sampler: PoseSampler, rest: RestPose) -> None:
        self._sampler, self.rest, self.hierarchy = sampler, rest, sampler.hierarchy
        rig: Any = self.hierarchy.root
        self.rig = rig
        self.bones: dict[int, Any] = dict(enumerate(rig.pose.bones, ROOT + 1))
        """The pose bones by node."""
        self.numbers: dict[str, int] = {bone.name: node for node, bone in self.bones.items()}
        self._to_rest = rest.matrices[ROOT] * [*[rest.scales[ROOT]] * 3, 1.0]
        self._found = sampler.base(())
        self._held: ChannelRows = {}
        sampler.pose(self._found, sampler.playing)

    def poses(self, rows: Mapping[str, Floats]) -> Floats:
        """(samples, nodes, 4, 4), in the space of the rest pose. The rig is left as it was.

        `rows` are by data path. The nodes end with the armature's own bones.
        """
        channels = self._channels(rows)
        count = max(map(len, channels.values()), default=1)
        poses = np.empty((count, len(self.bones) + 1, 4, 4), np.float32)
        poses[:, ROOT] = np.eye(4)
        before = self._values(channels)
        writer = PoseWriter(self.hierarchy, channels)
        for sample, pose in enumerate(poses):
            writer.write(sample)
            self._sampler.evaluate()
            pose[1:] = data_paths.read_matrices(self.rig.pose.bones, "matrix")
        PoseWriter(self.hierarchy, before).write(0)
        poses = self._to_rest.astype(np.float32) @ poses
        poses[..., :3, :3] /= self.rest.scales[ROOT]
        return poses

    def hold(self, rows: Mapping[str, Floats]) -> Skeleton:
        """Keeps these under later poses, in place of the last. Returns what is constrained then."""
        old, self._held = self._held, {}
        channels = self._channels(rows)
        PoseWriter(self.hierarchy, self._values(old | channels) | channels).write(0)
        self._held = channels
        self._sampler.evaluate()
        return self.hierarchy.with_constraints(self.hierarchy.skeleton)

    def _channels(self, rows: Mapping[str, Floats]) -> ChannelRows:
        """Without the properties that play cannot set either, such as a custom enum."""
        return {
            (ROOT, path): row
            for path, row in rows.items()
            if (ROOT, path) in self._found or data_paths.read(self.rig, path) is not None
        }

    def _values(self, channels: ChannelRows) -> ChannelRows:
        if properties := [each for each in channels if each not in self._found]:
            self._sampler.pose({}, claimed=properties)
            self._found = self._sampler.base(properties) | self._found
        return {each: self._held.get(each, self._found[each]) for each in channels}
