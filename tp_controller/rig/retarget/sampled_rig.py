"""The source or the target of retargeting, taken over so that its clips can be sampled."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Scene, ViewLayer
from numpy.typing import NDArray

from ...anim.animation_set import SampledClip
from ...anim.skeleton import ROOT
from ...maths.arrays import Floats
from ..clips.sources import BoundAction
from ..hierarchy import RigHierarchy
from ..profile.humanoid import Humanoid, find_humanoid
from ..profile.rest_pose import read_rest_pose, straightening
from ..profile.skin import read_skin
from ..sampler import PoseSampler
from ..takeover import Takeover


class SourceClip(NamedTuple):
    bound: BoundAction
    times: Floats
    """Each sample's seconds from the start."""
    poses: Floats
    """(samples, nodes, 4, 4), in the space of the rig's rest pose."""
    moves_object: bool
    markers: list[tuple[float, str]]


class SampledRig:
    def __init__(self, sampler: PoseSampler, armature: Any) -> None:
        self.sampler, self.hierarchy, self.armature = sampler, sampler.hierarchy, armature
        # While its own action turns the object, the rotation is not the user's to undo.
        is_keyed = self.hierarchy.skeleton.nodes[ROOT].rotation in sampler.playing
        self._view = np.eye(4) if is_keyed and _is_hips(armature) else straightening(armature)
        self._rest = read_rest_pose(self.hierarchy, armature, self._view)
        self._skin = read_skin(self.hierarchy, armature, self._view)

    @cached_property
    def humanoid(self) -> Humanoid:
        body, skeleton = (
            find_humanoid(self._rest, self.armature, self._skin),
            self.hierarchy.skeleton,
        )
        lineage = [skeleton.nodes[each] for each in skeleton.lineages[body.parts.get("hips", ROOT)]]
        scales = [self.sampler.found[node.scale] for node in lineage if node.bone is not None]
        return replace(body, posed_size=float(np.prod([np.median(each) for each in scales])))

    def poses_at(self, motion: SampledClip, samples: NDArray[np.intp]) -> Floats:
        local = replace(motion.local, tracks=motion.local.tracks[samples])
        return (self._view @ motion.placement[samples])[:, None] @ local.expanded()

    def clip(self, bound: BoundAction, motion: SampledClip | None = None) -> SourceClip:
        motion = motion or self.sampler.sample(bound)
        times = np.arange(motion.curves.count) * motion.step
        poses = (self._view @ motion.placement)[:, None] @ motion.poses
        return SourceClip(bound, times, poses, motion.moves_object, bound.markers(self.sampler.fps))


@contextmanager
def sampling(
    hierarchy: RigHierarchy, armature: Any, scene: Scene, view_layer: ViewLayer
) -> Iterator[SampledRig]:
    """Afterwards the rig has its own action, pose and position again."""
    with (
        Takeover(view_layer) as takeover,
        closing(PoseSampler(hierarchy, scene, takeover)) as sampler,
    ):
        yield SampledRig(sampler, armature)


def _is_hips(armature: Any) -> bool:
    """Whether the object itself is the character's hips, as in a Biped."""
    world = armature.matrix_world
    heights = [(world @ bone.head_local).z - world.translation.z for bone in armature.data.bones]
    return bool(min(heights) < -0.2 * (max(heights) - min(heights)))
