"""Records where every node of the giving rig is throughout its clips."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Scene, ViewLayer

from ...anim.animation_set import SampledClip
from ...anim.skeleton import ROOT
from ...maths.arrays import Floats
from ..clips.sources import Source
from ..clips.tracks import LONGEST_CLIP
from ..hierarchy import RigHierarchy
from ..sampler import PoseSampler
from ..takeover import Takeover
from .skeleton import RestPose, read_skeleton, straightening


@dataclass(frozen=True)
class Footage:
    times: Floats
    """Seconds from the start."""
    nodes: Floats
    """(samples, nodes, 4, 4), in the space of the skeleton."""
    moves_object: bool
    markers: tuple[tuple[str, float], ...]


@dataclass(frozen=True)
class Actor:
    """A rig that has been taken over."""

    sampler: PoseSampler
    armature: Any
    skeleton: RestPose
    view: Floats

    def motions(self, source: Source) -> list[SampledClip]:
        """One motion, unless the clip is longer than a studio films at once."""
        start, end = source.frames
        count = max(math.ceil((end - start) / self.sampler.fps / (0.9 * LONGEST_CLIP)), 1)
        cuts = np.linspace(start, end, count + 1).tolist()
        pieces = (replace(source, frames=(cuts[n], cuts[n + 1])) for n in range(count))
        return [self.sampler.film(self.sampler.tracks(piece)) for piece in pieces]

    def footage(self, source: Source, motions: list[SampledClip] | None = None) -> Footage:
        motions = motions or self.motions(source)
        times, nodes, elapsed = [], [], 0.0
        for index, motion in enumerate(motions):
            new = slice(1 if index else 0, None)
            times.append(elapsed + np.arange(motion.curves.count)[new] * motion.step)
            nodes.append((self.view @ motion.placement)[new, None] @ motion.poses[new])
            elapsed += motion.curves.duration
        start, end = source.frames
        markers = tuple(
            (marker.name, (marker.frame - start) / self.sampler.fps)
            for marker in source.action.pose_markers
            if start - 0.5 <= marker.frame <= end + 0.5
        )
        moves_object = any(motion.moves_object for motion in motions)
        return Footage(np.concatenate(times), np.concatenate(nodes), moves_object, markers)


@contextmanager
def acting(
    hierarchy: RigHierarchy, armature: Any, scene: Scene, view_layer: ViewLayer
) -> Iterator[Actor]:
    """Afterwards the rig has its own action, pose and place again."""
    with ExitStack() as cleanup:
        takeover = Takeover(scene, view_layer)
        cleanup.callback(takeover.release)
        sampler = PoseSampler(hierarchy, scene, takeover)
        cleanup.callback(sampler.close)
        # While its own action turns the object, the turn is not the user's to undo.
        is_turned = hierarchy.skeleton.nodes[ROOT].rotation in sampler.playing and _is_raised(
            armature
        )
        view = np.eye(4) if is_turned else straightening(armature)
        skeleton = read_skeleton(hierarchy, armature, view)
        takeover.take(hierarchy, sampler.playing)
        yield Actor(sampler, armature, skeleton, view)


def _is_raised(armature: Any) -> bool:
    """Whether the object is the character's hips, as in a Biped."""
    world = armature.matrix_world
    heights = [(world @ bone.head_local).z - world.translation.z for bone in armature.data.bones]
    return bool(min(heights) < -0.2 * (max(heights) - min(heights)))
