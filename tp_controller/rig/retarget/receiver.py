"""The character that is being given clips."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...anim.skeleton import ROOT, TRANSFORMS
from ...blender import compat
from ...blender.properties import is_set_up, stored_on
from ...errors import Error
from ...maths.transforms import degrees_between
from ..clips.sources import Source, Sources, is_generated, uses_of
from ..hierarchy import RigHierarchy
from .actions import copied_action, keyed_action, stash
from .by_name import namesakes
from .channels import bases_of, rows_of
from .controls import controls_of
from .filming import Actor, Footage, acting
from .fitting import Fit, lowest_joint
from .humanoid import Humanoid, map_humanoid
from .parts import LONG_BONES, SIDES
from .properties import chosen_bones

MOST_DEVIATION = 5.0
"""Degrees that a limb may be off before the user is told."""
_BATCH_SAMPLES = 400


def body_of(actor: Actor) -> Humanoid:
    return map_humanoid(actor.skeleton, chosen_bones(actor.armature))


def require_armature(rig: Object) -> None:
    if rig.type != "ARMATURE" or not rig.pose or not rig.pose.bones:
        raise Error(
            f'"{rig.name}" has no bones for clips to move. Use a character with an armature.'
        )
    if not rig.matrix_world.determinant():
        raise Error(f'"{rig.name}" has a scale of zero. Give it a size on every axis.')


class Receiver:
    def __init__(self, actor: Actor, own_clip: Source | None) -> None:
        self._actor, self._hierarchy, self.rig = actor, actor.sampler.hierarchy, actor.armature
        self.body = body_of(actor)
        self._disturbed = {
            channel
            for channel, row in actor.sampler.found.items()
            if np.abs(row - TRANSFORMS[self._hierarchy.skeleton.transforms[channel][1]]).max()
            > 1e-4
        }
        self.warnings: list[str] = []
        self.retargeted = False
        """Whether the last clips came from another kind of skeleton."""
        # New clips must stand where its own do, which need not be where its rest pose does.
        footage = self._filmed(own_clip) if own_clip else None
        is_telling = footage is not None and not footage.moves_object
        self._lows = [lowest_joint(actor.skeleton, footage)] if footage and is_telling else []

    def take(self, giver: Actor, clips: Sequence[tuple[Source, Footage]]) -> list[Any]:
        """An action for each clip, as yet unnamed and unused."""
        if not all(np.isfinite(footage.nodes).all() for _, footage in clips):
            raise Error("its animation holds numbers that are not finite. Export it again.")
        rates = (giver.sampler.fps, self._actor.sampler.fps)
        owner = giver.sampler.hierarchy.objects.index(giver.armature)
        bones = self._same_rig(giver)
        self.retargeted = False
        if bones and all(_is_copyable(source, owner, footage) for source, footage in clips):
            return [copied_action(self.rig, s, owner, bones, f, rates) for s, f in clips]
        fit = Fit(body_of(giver), self.body, [footage for _, footage in clips], self._lows)
        self.retargeted = not fit.is_by_name
        controls = controls_of(self._hierarchy, self.body, fit.linkage)
        skeleton, actions = self.body.skeleton, []
        span = skeleton.span / float(skeleton.sizes[ROOT])
        for batch in _batches([footage for _, footage in clips]):
            posed = fit.pose(np.concatenate([footage.nodes for footage in batch]))
            bases, start = bases_of(self._hierarchy, skeleton, controls, posed), 0
            for footage in batch:
                clip = slice(start, start := start + len(footage.times))
                rows = rows_of(self._hierarchy, controls, bases, clip, self._disturbed, span)
                actions.append(keyed_action(self.rig, rows, footage, rates[1]))
        self._check(actions[0], fit, clips[0][1])
        return actions

    def keep(self, action: Any, name: str) -> str:
        action.name = name
        stash(self.rig, action)
        return str(action.name)

    def _filmed(self, source: Source) -> Footage:
        try:
            return self._actor.footage(source)
        finally:
            # Its stage must not outlast, or be swept away with, a file's scratch space.
            self._actor.sampler.close()

    def _same_rig(self, giver: Actor) -> dict[str, str]:
        """The bone for each of the giver's data paths, if its curves mean the same here."""
        given, own = list(giver.armature.pose.bones), list(self.rig.pose.bones)
        pairs = namesakes([bone.name for bone in given], [bone.name for bone in own])
        if len(set(pairs.values())) < len(given):
            return {}
        noise = 1e-4 * max(bone.bone.head_local.length + bone.bone.length for bone in own)
        for index, other in pairs.items():
            one, two = own[index], given[other]
            gap = np.abs(np.array(one.bone.matrix_local) - np.array(two.bone.matrix_local))
            if (
                _workings(one) != _workings(two)
                or gap[:3, :3].max() > 1e-4
                or gap.max() > noise + 1e-4
            ):
                return {}
        return {given[other].path_from_id(): own[index].name for index, other in pairs.items()}

    def _check(self, action: Any, fit: Fit, footage: Footage) -> None:
        """Constraints and drivers have the last word, so see what they make of a clip."""
        data = self.rig.animation_data
        if self.body.missing or not (
            data.drivers or any(b.constraints for b in self.rig.pose.bones)
        ):
            return
        curves = next(compat.curve_sets(action))[1]
        start = action.frame_range[0]
        first = Source(action, action.name, ((ROOT, curves),), (start, start), 2)
        actual, wanted = self._filmed(first).nodes[0], fit.pose(footage.nodes[:1])[0]
        astray = []
        for side in SIDES:
            for part in LONG_BONES:
                bone = self.body.parts[f"{side}_{part}"]
                axis = self.body.direction(side, part) @ self.body.skeleton.rest[bone, :3, :3]
                error = degrees_between(actual[bone, :3, :3] @ axis, wanted[bone, :3, :3] @ axis)
                if error > MOST_DEVIATION:
                    astray.append(self.body.skeleton.names[bone])
        if astray:
            self.warnings.append(
                f"Constraints or drivers keep {', '.join(astray)} from following the new clips "
                "closely. Turn them off, or choose the controls under Clips > Bone Map."
            )


def _batches(clips: list[Footage]) -> Iterator[list[Footage]]:
    """Short clips are worked on together, since each call into numpy costs more than its sums."""
    batch: list[Footage] = []
    for footage in clips:
        batch.append(footage)
        if sum(len(each.times) for each in batch) > _BATCH_SAMPLES or footage is clips[-1]:
            yield batch
            batch = []


def _workings(bone: Any) -> tuple[object, ...]:
    data = bone.bone
    flags = (data.use_connect, data.use_inherit_rotation, data.use_local_location)
    kinds = [each.type for each in bone.constraints]
    return (bone.rotation_mode, len(bone.parent_recursive), flags, kinds)


def _is_copyable(source: Source, owner: int, footage: Footage) -> bool:
    """All of the motion is in the bones' own keys."""
    placement = footage.nodes[:, 0]
    is_still = np.allclose(placement, placement[0], atol=1e-6) and owner == ROOT
    curves = dict(source.bindings)[owner]
    is_plain = all(m.type == "CYCLES" for curve in curves for m in curve.modifiers)
    return bool(is_still and is_plain and not any(len(c.sampled_points) for c in curves))


@contextmanager
def receiving(rig: Object, scene: Scene, view_layer: ViewLayer) -> Iterator[Receiver]:
    view_layer.update()
    require_armature(rig)
    hierarchy = RigHierarchy(rig)
    own_clip = _standing_clip(rig, Sources(hierarchy))
    was_animated = rig.animation_data is not None
    # Made now, or handing the rig back would take it away again, with the new tracks.
    data: Any = rig.animation_data or rig.animation_data_create()
    try:
        with acting(hierarchy, rig, scene, view_layer) as actor:
            yield Receiver(actor, own_clip)
    finally:
        if not was_animated and not data.nla_tracks:
            rig.animation_data_clear()


def _standing_clip(rig: Object, sources: Sources) -> Source | None:
    rows = stored_on(rig).clips if is_set_up(rig) else {}
    actions = [rows[role].action for role in ("idle", "walk", "run") if role in rows]
    actions += [action for action, _ in uses_of(rig)]
    for action in actions:
        if action is not None and not is_generated(action) and (source := sources.of(action)):
            return source
    return None
