"""Makes actions for a target rig out of another rig's clips."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer

from ...anim.skeleton import ROOT, TRANSFORMS
from ...blender import compat
from ...blender.properties import is_set_up, stored_on
from ...errors import Error
from ...maths.transforms import degrees_between
from ..body_parts import LONG_BONES, SIDES
from ..bone_names import namesakes
from ..clips.sources import ActionBinder, BoundAction, is_generated, uses_of
from ..hierarchy import RigHierarchy
from ..identify import require_size
from .actions import copied_action, keyed_action
from .channels import bases_of, rows_of
from .controls import controls_of
from .fitting import PoseFitter, lowest_joint
from .sampled_rig import SampledRig, SourceClip, sampling

MAX_LIMB_ERROR_DEGREES = 5.0
"""The user is told of a limb that constraints keep further than this from its source."""
_BATCH_SAMPLES = 400


def require_armature(rig: Object) -> None:
    if rig.type != "ARMATURE" or not rig.pose or not rig.pose.bones:
        raise Error(
            f'"{rig.name}" has no bones for clips to move. Use a character with an armature.'
        )
    require_size(rig)


class Retargeter:
    def __init__(self, target: SampledRig, own_clip: BoundAction | None) -> None:
        self._target, self._humanoid, self.rig = target, target.humanoid, target.armature
        transforms = target.hierarchy.skeleton.transforms
        self._not_at_rest = {
            channel
            for channel, row in target.sampler.found.items()
            if np.abs(row - TRANSFORMS[transforms[channel][1]]).max() > 1e-4
        }
        self.warnings: list[str] = []
        self.retargeted = False
        """Whether the last clips came from another kind of skeleton."""
        # New clips must stand where its own do, which need not be where its rest pose does.
        clip = self._sample(own_clip) if own_clip else None
        is_telling = clip is not None and not clip.moves_object
        self._lows = [lowest_joint(self._humanoid.rest, clip)] if clip and is_telling else []

    def actions_for(self, source: SampledRig, clips: Sequence[SourceClip]) -> list[Action]:
        """An action for each clip, as yet unnamed and unused."""
        if not all(np.isfinite(clip.poses).all() for clip in clips):
            raise Error("its animation holds numbers that are not finite. Export it again.")
        hierarchy, fps = self._target.hierarchy, self._target.sampler.fps
        bones = self._identical_bones(source.armature)
        self.retargeted = False
        if bones and source.armature == source.hierarchy.root and all(map(_is_copyable, clips)):
            return [copied_action(self.rig, e, ROOT, bones, source.sampler.fps, fps) for e in clips]
        fitter = PoseFitter(source.humanoid, self._humanoid, clips, self._lows)
        self.retargeted = not fitter.is_same_skeleton
        controls = controls_of(hierarchy, self._humanoid, fitter.links)
        rest, actions = self._humanoid.rest, []
        span = rest.span / float(rest.scales[ROOT])
        for batch in _batches(clips):
            posed = fitter.pose(np.concatenate([clip.poses for clip in batch]))
            bases, start = bases_of(hierarchy, rest, controls, posed), 0
            for clip in batch:
                samples = slice(start, start := start + len(clip.times))
                rows = rows_of(
                    hierarchy.skeleton, controls, bases, samples, self._not_at_rest, span
                )
                actions.append(keyed_action(self.rig, rows, clip, fps))
        self._check(actions[0], fitter, clips[0])
        return actions

    def _sample(self, bound: BoundAction) -> SourceClip:
        # The sampler's scene must not be there when an import clears away all that is new.
        with closing(self._target.sampler):
            return self._target.clip(bound)

    def _identical_bones(self, source: Any) -> dict[str, str]:
        """The bone for each of the source's data paths, if its curves mean the same here."""
        given, own = list(source.pose.bones), list(self.rig.pose.bones)
        pairs = namesakes([bone.name for bone in given], [bone.name for bone in own])
        if len(set(pairs.values())) < len(given):
            return {}
        noise = 1e-4 * max(bone.bone.head_local.length + bone.bone.length for bone in own)
        for index, other in pairs.items():
            one, two = own[index], given[other]
            gap = np.abs(np.array(one.bone.matrix_local) - np.array(two.bone.matrix_local))
            rests_apart = gap[:3, :3].max() > 1e-4 or gap.max() > noise + 1e-4
            if rests_apart or _settings_of(one) != _settings_of(two):
                return {}
        return {given[other].path_from_id(): own[index].name for index, other in pairs.items()}

    def _check(self, action: Action, fitter: PoseFitter, clip: SourceClip) -> None:
        """Constraints and drivers have the last word, so see what they make of a clip."""
        humanoid, rig = self._humanoid, self.rig
        is_rigged = rig.animation_data.drivers or any(bone.constraints for bone in rig.pose.bones)
        if humanoid.missing or not is_rigged:
            return
        curves, start = next(compat.curve_sets(action))[1], action.frame_range[0]
        first = BoundAction(action, action.name, ((ROOT, curves),), (start, start), 2)
        actual, wanted = self._sample(first).poses[0], fitter.pose(clip.poses[:1])[0]
        astray = []
        for side in SIDES:
            for part in LONG_BONES:
                bone = humanoid.parts[f"{side}_{part}"]
                axis = humanoid.direction(side, part) @ humanoid.rest.matrices[bone, :3, :3]
                error = degrees_between(actual[bone, :3, :3] @ axis, wanted[bone, :3, :3] @ axis)
                if error > MAX_LIMB_ERROR_DEGREES:
                    astray.append(humanoid.rest.names[bone])
        if astray:
            self.warnings.append(
                f"Constraints or drivers keep {', '.join(astray)} from following the new clips "
                "closely. Turn them off, or choose the controls under Clips > Bone Map."
            )


def _batches(clips: Sequence[SourceClip]) -> Iterator[list[SourceClip]]:
    """Short clips are worked on together, since each call into numpy costs more than its sums."""
    batch: list[SourceClip] = []
    for clip in clips:
        batch.append(clip)
        if sum(len(each.times) for each in batch) > _BATCH_SAMPLES or clip is clips[-1]:
            yield batch
            batch = []


def _settings_of(bone: Any) -> tuple[object, ...]:
    data = bone.bone
    flags = (data.use_connect, data.use_inherit_rotation, data.use_local_location)
    kinds = [each.type for each in bone.constraints]
    return (bone.rotation_mode, len(bone.parent_recursive), flags, kinds)


def _is_copyable(clip: SourceClip) -> bool:
    """Whether all of the motion is in the bones' own keys."""
    placement, curves = clip.poses[:, ROOT], dict(clip.bound.bindings)[ROOT]
    is_still = np.allclose(placement, placement[0], atol=1e-6)
    is_plain = all(each.type == "CYCLES" for curve in curves for each in curve.modifiers)
    return is_still and is_plain and not any(len(curve.sampled_points) for curve in curves)


@contextmanager
def retargeting(rig: Object, scene: Scene, view_layer: ViewLayer) -> Iterator[Retargeter]:
    view_layer.update()
    require_armature(rig)
    hierarchy = RigHierarchy(rig)
    own_clip = _standing_clip(rig, ActionBinder(hierarchy))
    was_animated = rig.animation_data is not None
    # Made now, or handing the rig back would take it away again, with the new tracks.
    data: Any = rig.animation_data or rig.animation_data_create()
    try:
        with sampling(hierarchy, rig, scene, view_layer) as target:
            yield Retargeter(target, own_clip)
    finally:
        if not was_animated and not data.nla_tracks:
            rig.animation_data_clear()


def _standing_clip(rig: Object, binder: ActionBinder) -> BoundAction | None:
    chosen = {row.name: row.action for row in stored_on(rig).clips} if is_set_up(rig) else {}
    actions = [chosen.get(role) for role in ("idle", "walk", "run")]
    actions += [action for action, _ in uses_of(rig)]
    clips = (binder.of(action) for action in actions if action and not is_generated(action))
    return next(filter(None, clips), None)
