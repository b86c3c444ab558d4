"""Where animated objects are on any frame, for a camera to follow. It only reads them."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ..blender.colliders.motion import temp_scene_if_alike
from ..blender.handles import Handle
from ..blender.properties import is_set_up
from ..blender.stored_settings import metre_in, tuning_of
from ..blender.temp_scene import TempScene
from ..blender.timeline import Timeline
from ..game.cameras.surroundings import Figure
from ..maths.arrays import Floats
from ..maths.vectors import Vec3, lerp3
from ..settings.tuning import STANDARD_HEIGHT, Tuning, scaled_defaults
from ..takes.take_start import TakeStart

_CUT_HEIGHTS = 1.0
_CUT_SPEED_UP = 4.0
"""A step is a teleport if it is longer than a height, plus this many times the step before."""


def tuning_for(height: float, **changes: float) -> Tuning:
    """The default settings, for a subject of that height."""
    values: dict[str, Any] = scaled_defaults(height / STANDARD_HEIGHT) | changes
    return Tuning(**values)


class _Track:
    """A take's path is known. Other animation is followed by the middle of its bones or bounds."""

    def __init__(self, subject: Any, metre: float) -> None:
        self.handle, self._take = Handle(subject), TakeStart.of(subject)
        points = whole = _points_of(subject)
        if subject.pose is None:
            parts = (each for each in subject.children_recursive if each.type == "MESH")
            whole = np.concatenate([points, *map(_points_of, parts)])
        size = float(np.ptp(whole, axis=0).max()) or STANDARD_HEIGHT * metre
        bottom, top = float(whole[:, 2].min()), float(whole[:, 2].max())
        if is_set_up(subject):
            self.tuning = tuning_of(subject)
        elif subject.pose is not None:
            self.tuning = tuning_for(size)
        else:
            self.tuning, bottom = tuning_for(size, look_height=size / 2), (bottom + top - size) / 2
        self._drop = float(np.median(points[:, 2])) - bottom
        self._last: Vec3 = self._feet_of(subject)

    def feet(self, depsgraph: Depsgraph) -> Vec3:
        """A subject that has been deleted stays where it was."""
        if (subject := self.handle.get()) is not None:
            feet = self._feet_of(subject.evaluated_get(depsgraph))
            self._last = feet if math.isfinite(sum(feet)) else self._last
        return self._last

    def _feet_of(self, subject: Any) -> Vec3:
        if self._take is not None:
            return self._take.capsule_at(self._take.path_matrix(subject))[0]
        # The median is not held back by a root bone that stays behind.
        x, y, z = np.median(_points_of(subject), axis=0).tolist()
        return x, y, z - self._drop


def _points_of(subject: Any) -> Floats:
    bones = subject.pose.bones if subject.pose else ()
    deforming = [each for each in bones if each.bone.use_deform] or bones
    local = [end for each in deforming for end in (each.head, each.tail)] or subject.bound_box
    if asset := subject.instance_collection if subject.instance_type == "COLLECTION" else None:
        members = asset.all_objects
        parts = [e for e in members if e.pose] or [e for e in members if e.type == "MESH"]
        if parts:
            local = np.concatenate(list(map(_points_of, parts))) - asset.instance_offset[:]
    matrix = np.array(subject.matrix_world)
    points: Floats = np.array(local) @ matrix[:3, :3].T + matrix[:3, 3]
    return points


class SubjectTracks:
    """A window evaluates the user's scene only at redraws, so this uses a temporary one."""

    def __init__(self, timeline: Timeline, subjects: Sequence[Object]) -> None:
        """The scene must be evaluated."""
        self._timeline = timeline
        self._tracks = [_Track(each, metre_in(timeline.scene)) for each in subjects]
        self.tunings = [each.tuning for each in self._tracks]
        self._feet: dict[int, list[Vec3]] = {}

        def fill(temp_scene: TempScene) -> None:
            for each in subjects:
                temp_scene.link(each)

        self._temp_scene = (
            temp_scene_if_alike(timeline.scene, "subjects", fill) if subjects else None
        )

    def figures(self, frame: float) -> list[Figure]:
        """One for each subject. A teleport is not interpolated, and comes on its own frame."""
        whole, alpha = self._load(frame)
        return [
            Figure(
                self._feet[whole][index]
                if self._jumps(index, whole)
                else lerp3(self._feet[whole][index], self._feet[whole + 1][index], alpha),
                tuning.radius,
                tuning.height,
            )
            for index, tuning in enumerate(self.tunings)
        ]

    def has_jumped(self, earlier: float, later: float) -> bool:
        """Whether the first subject teleports between two moments that are a tick apart."""
        frames = range(math.floor(earlier + 1e-6), math.floor(later + 1e-6))
        return any(self._jumps(0, self._load(frame)[0]) for frame in frames)

    def _load(self, frame: float) -> tuple[int, float]:
        whole = math.floor(frame + 1e-6)
        needed = (whole - 1, whole, whole + 1)
        self._feet = {each: self._feet.get(each) or self._look_up(each) for each in needed}
        return whole, max(frame - whole, 0.0)

    def _jumps(self, index: int, frame: int) -> bool:
        before, now, after = (self._feet[frame + step][index] for step in (-1, 0, 1))
        least = _CUT_HEIGHTS * self.tunings[index].height + _CUT_SPEED_UP * math.dist(before, now)
        return math.dist(now, after) > least

    def _look_up(self, frame: int) -> list[Vec3]:
        if not self._tracks:
            return []
        depsgraph = self._temp_scene.evaluate(frame) if self._temp_scene else None
        if depsgraph is None:
            self._timeline.evaluate(frame)
            depsgraph = self._timeline.view_layer.depsgraph
        return [each.feet(depsgraph) for each in self._tracks]

    def close(self) -> None:
        if self._temp_scene is not None:
            self._temp_scene.remove()
            self._temp_scene = None
