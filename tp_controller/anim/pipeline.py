"""The pose pipeline: sample, blend, and run the modifiers. `PoseEvaluator` reads the result."""

from collections.abc import Hashable, Sequence
from operator import itemgetter

from mathutils import Matrix

from ..maths.arrays import Floats
from ..maths.transforms import as_matrix
from ..maths.vectors import Vec3
from .animation_set import AnimationSet
from .blending import ClipBlender, columns_for
from .clip import Clip
from .evaluator import PoseEvaluator
from .frame import AnimationFrame
from .head import HeadTrack
from .modifiers import MODIFIERS
from .modifiers.foot_ik import FootIK
from .modifiers.modifier import CharacterState, PoseModifier
from .pose import Pose, PoseLayout
from .skeleton import ROOT


class PosePipeline:
    """Runs one character's modifiers on the blend of its clips."""

    def __init__(self, animation_set: AnimationSet) -> None:
        nodes = animation_set.skeleton.nodes
        created = (each(animation_set) for each in MODIFIERS)
        self.modifiers = modifiers = [each for each in created if _can_run(each)]
        self.places_feet = any(isinstance(each, FootIK) for each in modifiers)
        translated = [node for each in modifiers for node in each.translates]
        self._rotated = list(dict.fromkeys(node for each in modifiers for node in each.rotates))
        self._layout = layout = PoseLayout(
            animation_set,
            [*translated, *self._rotated],
            [node for each in modifiers for node in each.reads],
            {node: leader for each in modifiers for node, leader in each.follows.items()},
        )
        written = [channel for each in modifiers for channel in each.writes]
        for channel in written:
            layout.columns[channel] = layout.reserve(len(animation_set.first_row(channel)))
        curves = slice(layout.width, None)
        self._curves = [layout.reserve(each.curve_count) for each in modifiers]
        self.blender = ClipBlender(
            animation_set.in_place, layout.columns, layout.width, self._fill, curves
        )
        self.batch_key: Hashable = (
            id(animation_set.sampled),
            *(animation_set.profile.upper_body, *animation_set.in_place),
            *((index, e.parent, e.rotation_mode) for index, e in layout.joints.items()),
            *map(type, modifiers),
        )
        """Copies of one character have the same key, and can then be blended together."""
        owned = [
            *(nodes[e].location for e in translated),
            *(nodes[e].rotation for e in self._rotated),
            *written,
        ]
        spans = {channel: range(layout.width)[layout.columns[channel]] for channel in owned}
        outputs = [column for span in spans.values() for column in span]
        self._outputs = itemgetter(*outputs or [0])
        widths = {channel: len(span) for channel, span in spans.items()}
        self.evaluator = PoseEvaluator(animation_set, columns_for(widths))
        self.rest_placement = as_matrix(animation_set.placement)
        self.head = HeadTrack(animation_set)
        self._last_row: list[float] | None = None

    def _fill(self, clip: Clip, table: Floats) -> None:
        self._layout.fill(clip.source, table)
        for modifier, columns in zip(self.modifiers, self._curves, strict=True):
            if modifier.curve_count:
                table[:, columns] = modifier.curves_of(clip)

    def placement(self, frame: AnimationFrame) -> Matrix:
        """The character's object in the character's own space."""
        if self.evaluator.moves_object(frame):
            return as_matrix(self.evaluator.placements([frame])[0])
        return self.rest_placement

    def unmodified(self, frame: AnimationFrame) -> AnimationFrame:
        """For a frame that has not been through a tick: the clips pose the modifiers' channels."""
        return frame._replace(modified=self._outputs(self.blender.blend([frame])[0].tolist()))

    def modify(
        self, body: CharacterState, frame: AnimationFrame, row: list[float]
    ) -> Sequence[float]:
        """From the blend of the clips to the values of the channels that modifiers own."""
        pose = Pose(self._layout, self.placement(frame), row)
        for modifier, columns in zip(self.modifiers, self._curves, strict=True):
            modifier.apply(pose, body, frame, row[columns])
            pose.commit()
        # Redraws interpolate between two ticks number by number.
        pose.store_rotations(self._rotated, self._last_row or row)
        self._last_row = row
        return self._outputs(row)


def _can_run(modifier: PoseModifier) -> bool:
    """Writing to a node that constraints pose would not do what was asked."""
    changed, skeleton = [*modifier.translates, *modifier.rotates], modifier.animation_set.skeleton
    return bool(changed) and all(node != ROOT and skeleton.is_free(node) for node in changed)


class PipelineBatch:
    """The pipelines of a play. Copies of a character share their tables, and one blend a tick."""

    def __init__(self, pipelines: Sequence[PosePipeline]) -> None:
        self._pipelines = pipelines
        groups: dict[Hashable, list[int]] = {}
        for index, pipeline in enumerate(pipelines):
            if pipeline.modifiers:
                groups.setdefault(pipeline.batch_key, []).append(index)
        self._groups = list(groups.values())

    def head_position(
        self, bodies: Sequence[CharacterState], frames: Sequence[AnimationFrame], index: int
    ) -> Vec3:
        """A character with no pipeline has no pose, so its feet stand for it."""
        if index >= len(self._pipelines):
            return frames[index].feet
        return self._pipelines[index].head.position(frames[index], bodies[index].tuning)

    def run(self, bodies: Sequence[CharacterState], frames: list[AnimationFrame]) -> None:
        """Call it once a tick. It replaces each frame with one that has its `modified` values."""
        for group in self._groups:
            playing = [index for index in group if frames[index].has_clips]
            if playing:
                blender = self._pipelines[group[0]].blender
                if len(playing) == 1:
                    rows = [blender.blend_one(frames[playing[0]])]
                else:
                    rows = blender.blend([frames[e] for e in playing]).tolist()
                for index, row in zip(playing, rows, strict=True):
                    frame = frames[index]
                    modified = self._pipelines[index].modify(bodies[index], frame, row)
                    frames[index] = AnimationFrame(*frame[:5], modified)
