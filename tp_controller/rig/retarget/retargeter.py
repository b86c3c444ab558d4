"""Makes actions for a target rig out of another rig's clips."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any

import numpy as np
from bpy.types import Action, Object, Scene, ViewLayer

from ...anim.skeleton import ROOT
from ...blender import compat
from ...blender.properties import is_set_up, stored_on
from ...errors import Error
from ..bone_names import namesakes
from ..clips.sources import ActionBinder, BoundAction, is_generated, uses_of
from ..hierarchy import RigHierarchy
from ..identify import require_size
from .actions import copied_action, keyed_action
from .deviation import Deviation
from .driver import RigDriver
from .fitting import PoseFitter
from .sampled_rig import SampledRig, SourceClip, sampling

_TRIAL_SAMPLES = 24
_BATCH_SAMPLES = 400
_MAX_CHECKED_SAMPLES = 2000
_CHECKS_PER_SECOND = 12


def require_armature(rig: Object) -> None:
    if rig.type != "ARMATURE" or not rig.pose or not rig.pose.bones:
        raise Error(
            f'"{rig.name}" has no bones for clips to move. Use a character with an armature.'
        )
    require_size(rig)


class Retargeter:
    def __init__(self, target: SampledRig, own_clip: BoundAction | None) -> None:
        self._target, self._humanoid, self.rig = target, target.humanoid, target.armature
        self.warnings: list[str] = []
        self.retargeted = False
        """Whether the last clips came from another kind of skeleton."""
        # New clips must stand where its own do, which need not be where its rest pose does.
        clip = self._sample(own_clip) if own_clip else None
        is_telling = clip is not None and not clip.moves_object
        self._own = [clip] if clip and is_telling else []

    def actions_for(self, source: SampledRig, clips: Sequence[SourceClip]) -> list[Action]:
        """An action for each clip, as yet unnamed and unused."""
        if not all(np.isfinite(clip.poses).all() for clip in clips):
            raise Error("its animation holds numbers that are not finite. Export it again.")
        fps = self._target.sampler.fps
        bones = self._identical_bones(source.armature)
        self.retargeted = False
        if bones and source.armature == source.hierarchy.root and all(map(_is_copyable, clips)):
            return [copied_action(self.rig, e, ROOT, bones, source.sampler.fps, fps) for e in clips]
        fitter = PoseFitter(source.humanoid, self._humanoid, clips, own_clips=self._own)
        self.retargeted = not fitter.is_same_skeleton
        # The sampler's scene must not be there when an import clears away all that is new.
        with closing(self._target.sampler):
            return self._keyed(fitter, clips)

    def _keyed(self, fitter: PoseFitter, clips: Sequence[SourceClip]) -> list[Action]:
        sampler, actions = self._target.sampler, []
        given = np.concatenate([clip.poses[:: len(clip.times) // 8 + 1] for clip in clips])
        trial = fitter.pose(given[:: len(given) // _TRIAL_SAMPLES + 1])
        with closing(RigDriver(sampler, self._humanoid, fitter.links, trial)) as driver:
            for batch in _batches(clips):
                posed = fitter.pose(np.concatenate([clip.poses for clip in batch]))
                bases, start = driver.bases(posed), 0
                for clip in batch:
                    samples = slice(start, start := start + len(clip.times))
                    rows = driver.rows(bases, samples)
                    actions.append(keyed_action(self.rig, rows, clip, sampler.fps))
        self.warnings += driver.warnings()
        if driver.is_rigged:
            self._check(fitter, driver, actions, clips)
        return actions

    def _check(
        self,
        fitter: PoseFitter,
        driver: RigDriver,
        actions: list[Action],
        clips: Sequence[SourceClip],
    ) -> None:
        """Constraints and drivers have the last word, so see what they make of each whole clip.

        Set Up samples the same curves next, and finds them in the cache.
        """
        faults: list[tuple[list[Deviation], str]] = []
        for action, clip in zip(actions, clips, strict=True):
            curves = next(compat.curve_sets(action))[1]
            frames = (action.frame_range[0], action.frame_range[1])
            played = self._target.sampler.sample(
                BoundAction(action, "", ((ROOT, curves),), frames, 2)
            )
            # Between two samples, a fast limb would seem to be off.
            times = np.arange(played.curves.count) * played.step
            _, own, given = np.intersect1d(times.round(3), clip.times.round(3), return_indices=True)
            step = (
                len(own) // min(_MAX_CHECKED_SAMPLES, int(times[-1] * _CHECKS_PER_SECOND) + 8) + 1
            )
            actual = self._target.poses_at(played, own[::step])
            actual[..., :3, :3] /= self._humanoid.rest.scales[ROOT]
            found = driver.deviations(actual, fitter.pose(clip.poses[given[::step]]))
            if found := sorted((each for each in found if each.severity > 1.0), reverse=True):
                faults.append((found, clip.bound.label))
        if faults:
            worst, label = max(faults)
            figures = ", ".join(each.text for each in worst[:3])
            self.warnings.append(
                f'Constraints or drivers keep "{self.rig.name}" from following {len(faults)} of '
                f'the new clips closely. In "{label}", {figures}. Turn off what limits those '
                "bones, or choose others in Tune > Bone Map."
            )

    def _sample(self, bound: BoundAction) -> SourceClip:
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
