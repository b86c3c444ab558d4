"""Records where every node of the giving rig is throughout its clips."""

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from bpy.types import Scene, ViewLayer

from ..clips.sources import Source
from ..clips.studio import Motion, Studio
from ..clips.tracks import LONGEST_CLIP
from ..figure import ROOT, Figure, Floats
from ..takeover import Takeover
from .skeleton import Skeleton, read_skeleton, straightening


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

    studio: Studio
    armature: Any
    skeleton: Skeleton
    view: Floats

    def motions(self, source: Source) -> list[Motion]:
        """One motion, unless the clip is longer than a studio films at once."""
        start, end = source.frames
        count = max(math.ceil((end - start) / self.studio.fps / (0.9 * LONGEST_CLIP)), 1)
        cuts = np.linspace(start, end, count + 1).tolist()
        pieces = (replace(source, frames=(cuts[n], cuts[n + 1])) for n in range(count))
        return [self.studio.film(self.studio.tracks(piece)) for piece in pieces]

    def footage(self, source: Source, motions: list[Motion] | None = None) -> Footage:
        motions = motions or self.motions(source)
        times, nodes, elapsed = [], [], 0.0
        for index, motion in enumerate(motions):
            new = slice(1 if index else 0, None)
            times.append(elapsed + np.arange(motion.tracks.count)[new] * motion.step)
            nodes.append((self.view @ motion.outer)[new, None] @ motion.inner[new])
            elapsed += motion.tracks.duration
        start, end = source.frames
        markers = tuple(
            (marker.name, (marker.frame - start) / self.studio.fps)
            for marker in source.action.pose_markers
            if start - 0.5 <= marker.frame <= end + 0.5
        )
        moves_object = any(motion.moves_object for motion in motions)
        return Footage(np.concatenate(times), np.concatenate(nodes), moves_object, markers)


@contextmanager
def acting(figure: Figure, armature: Any, scene: Scene, view_layer: ViewLayer) -> Iterator[Actor]:
    """Afterwards the rig has its own action, pose and place again."""
    with ExitStack() as cleanup:
        takeover = Takeover(scene, view_layer)
        cleanup.callback(takeover.release)
        studio = Studio(figure, scene, takeover)
        cleanup.callback(studio.close)
        # While its own action turns the object, the turn is not the user's to undo.
        is_turned = figure.nodes[ROOT].rotation in studio.playing and _is_raised(armature)
        view = np.eye(4) if is_turned else straightening(armature)
        skeleton = read_skeleton(figure, armature, view)
        takeover.take(figure, studio.playing)
        yield Actor(studio, armature, skeleton, view)


def _is_raised(armature: Any) -> bool:
    """Whether the object is the character's hips, as in a Biped."""
    world = armature.matrix_world
    heights = [(world @ bone.head_local).z - world.translation.z for bone in armature.data.bones]
    return bool(min(heights) < -0.2 * (max(heights) - min(heights)))
