"""One character of the file while it is being played: its clips, its pose and its position."""

from collections.abc import Sequence
from contextlib import ExitStack, closing
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer
from mathutils import Matrix

from ..anim.animation_set import AnimationSet
from ..anim.clip import Clip
from ..anim.frame import AnimationFrame
from ..anim.pipeline import PosePipeline
from ..anim.placement import capsule_offset, character_matrix
from ..blender.handles import Handle
from ..blender.parents import ancestors
from ..blender.properties import stored_on
from ..blender.stored_settings import tuning_of
from ..errors import Error
from ..maths.transforms import as_matrix
from ..maths.vectors import Vec3
from ..rig.bone_map import pinned_bones
from ..rig.clip_list import contents_of
from ..rig.clips.curves import CurveDigests
from ..rig.clips.fallbacks import with_bent_knees
from ..rig.hierarchy import RigHierarchy
from ..rig.profile.legs import with_legs
from ..rig.sampler import PoseWriter
from ..rig.set_up import Analysis
from ..rig.takeover import Takeover
from ..settings.tuning import Tuning
from .nla_output import NlaOutput


class RigInstance:
    def __init__(
        self,
        rig: Object,
        scene: Scene,
        view_layer: ViewLayer,
        holder: Object | None = None,
        digests: CurveDigests | None = None,
        previewed: Action | None = None,
    ) -> None:
        """The view layer must have been evaluated.

        `holder` is an ancestor of the rig that is to be moved in its place.
        """
        self._rig, self._name, self._holder = rig, rig.name, Handle(holder) if holder else None
        self._takeover = Takeover(view_layer)
        self._hidden: ExitStack | None = None
        self._output: NlaOutput | None = None
        try:
            hierarchy = RigHierarchy(rig)
            with closing(Analysis(hierarchy, scene, self._takeover, digests)) as self._analysis:
                self.animation_set, self.report = self._analysis.run(
                    False, stored_on(rig).foot_ik, previewed
                )
            self._take(hierarchy, holder)
        except BaseException:
            self.close()
            raise

    def _take(self, hierarchy: RigHierarchy, holder: Object | None) -> None:
        rig = hierarchy.root
        self.tuning: Tuning = tuning_of(rig)
        self.clip_list = contents_of(stored_on(rig))
        """The clip list as it was when the clips were prepared."""
        self._choices = _choices_of(rig)
        self._owners = [Handle(each) for each in hierarchy.owners]
        self.has_model = not hierarchy.is_bare
        self.parent_moves = any(e.animation_data or e.constraints for e in ancestors(rig))
        self._visible = [Handle(each) for each in hierarchy.objects if each.type == "MESH"]
        if holder is not None:
            self._takeover.hold(holder)
            to_own = np.linalg.inv(self.animation_set.profile.to_world)
            self._holder_placement = as_matrix(to_own @ np.array(holder.matrix_world))
            to_rig = np.linalg.inv(self.animation_set.placement)
            self._to_basis = as_matrix(np.array(rig.matrix_basis) @ to_rig)
        self._show_clips(hierarchy)

    def _show_clips(self, hierarchy: RigHierarchy) -> None:
        self.pipeline = PosePipeline(self.animation_set)
        PoseWriter(hierarchy, self.animation_set.constant_rows).write(0)
        self._takeover.unclaim(self.animation_set.props)
        if self._output is not None and not self._output.change_clips(self.pipeline.evaluator):
            bpy.data.batch_remove(self._output.detach())
            self._output = None
        self._output = self._output or NlaOutput(hierarchy, self.pipeline.evaluator, self._takeover)

    def follow_clip_options(self) -> bool:
        """Prepares again only the clips that were edited. False if it needs a new instance."""
        rig, analysis, earlier = self.rig, self._analysis, self.animation_set
        sampler, is_whole = analysis.samples.sampler, all(each.get() for each in self._owners)
        is_carried = self._holder is not None or self.parent_moves
        if sampler.is_placed or is_carried or not is_whole or self._choices != _choices_of(rig):
            return False
        assert self._output is not None
        before, self.clip_list = self.clip_list, contents_of(stored_on(rig))
        rows = zip(stored_on(rig).clips, before, self.clip_list, strict=False)
        self.set_hidden(False)
        with closing(analysis), self._output.suspended():
            sampler.resume([row.action for row, old, new in rows if old != new and row.action])
            analysis.restart()
            built, self.report = analysis.run(False)
            if stored_on(rig).foot_ik:
                built = _with_same_legs(built, earlier) or with_legs(sampler, built)
        self.animation_set, self.tuning = built, tuning_of(rig)
        self.clip_list = contents_of(stored_on(rig))
        self._show_clips(sampler.hierarchy)
        return True

    @property
    def rig(self) -> Object:
        """It is held, since looking it up on every redraw is slow in a file with many objects.

        That is safe because play ends before any undo or load, and deleting voids the reference.
        """
        try:
            self._name = self._rig.name
        except ReferenceError:
            raise Error(f'"{self._name}" was deleted during play. Undo brings it back.') from None
        return self._rig

    @property
    def clips(self) -> dict[str, Clip]:
        clips = self.animation_set.clips
        return with_bent_knees(clips) if self.pipeline.places_feet else clips

    @property
    def holder(self) -> Object | None:
        return self._holder.get() if self._holder else None

    def objects(self) -> set[Object]:
        top = self.holder or self.rig
        return {top, *top.children_recursive}

    @property
    def start(self) -> tuple[Vec3, float]:
        """Where the capsule stands at first, and its heading."""
        profile = self.animation_set.profile
        x, y, z = profile.origin.tolist()
        dx, dy, dz = capsule_offset(self.tuning, profile.heading)
        return (x + dx, y + dy, z + dz), profile.heading

    def show(self, frame: AnimationFrame) -> None:
        rig, pipeline = self.rig, self.pipeline
        if pipeline.modifiers and not frame.modified and frame.has_clips:
            frame = pipeline.unmodified(frame)
        # Building and multiplying arrays would cost more than all the arithmetic here.
        to_world, placement = (
            Matrix(character_matrix(frame, self.tuning)),
            pipeline.placement(frame),
        )
        if (holder := self.holder) is not None:
            holder.matrix_world = to_world @ self._holder_placement
            rig.matrix_basis = self._to_basis @ placement
        else:
            rig.matrix_world = to_world @ placement
        if self._output is not None:
            self._output.show(frame, rig)

    def set_hidden(self, hidden: bool) -> None:
        """The model is hidden while the camera is inside it."""
        if hidden == (self._hidden is not None):
            return
        layer = self._takeover.view_layer
        if self._hidden is not None:
            self._hidden.close()
            self._hidden = None
            return
        self._hidden = ExitStack()
        for handle in self._visible:
            part = handle.get()
            if part is not None and part.visible_get(view_layer=layer):
                self._hidden.callback(self._unhide, handle, part.select_get(view_layer=layer))
                part.hide_set(True, view_layer=layer)

    def _unhide(self, handle: Handle, selected: bool) -> None:
        part, layer = handle.get(), self._takeover.view_layer
        if part is not None and layer is not None and part.name in layer.objects:
            part.hide_set(False, view_layer=layer)
            part.select_set(selected, view_layer=layer)

    def close(self) -> None:
        self.close_all([self])

    @staticmethod
    def close_all(instances: Sequence["RigInstance"]) -> None:
        """Each step is tried for each of them, even if one before it fails."""
        actions: list[Action] = []
        with ExitStack() as steps:
            if instances:
                steps.callback(Takeover.release_all, [each._takeover for each in instances])
            steps.callback(bpy.data.batch_remove, actions)
            for instance in instances:
                steps.callback(instance.set_hidden, False)
                if instance._output is not None:
                    steps.callback(lambda output: actions.extend(output.detach()), instance._output)


def _choices_of(rig: Object) -> list[object]:
    """What decides which parts of the character its clips move."""
    rows = stored_on(rig).clips
    actions = [(e.name, e.action and e.action.session_uid, e.slot, e.upper_body) for e in rows]
    return [*actions, pinned_bones(rig)]


def _with_same_legs(built: AnimationSet, earlier: AnimationSet) -> AnimationSet | None:
    """Finding legs takes many evaluations, and gives the same for a character that stands alike."""
    if not np.array_equal(built.standing.first_pose, earlier.standing.first_pose):
        return None
    old = earlier.profile
    profile = replace(
        built.profile, legs=old.legs, pelvis_control=old.pelvis_control, pitches=old.pitches
    )
    return replace(built, skeleton=earlier.skeleton, profile=profile)
