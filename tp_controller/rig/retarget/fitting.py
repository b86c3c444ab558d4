"""Poses the target like the source, but at its own size, facing its own way, on its own floor."""

import itertools
import math
from collections.abc import Sequence

import numpy as np

from ...anim.skeleton import ROOT, lineages_of
from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import (
    UP,
    affine,
    best_rotation,
    degrees_between,
    length,
    nearest_axis,
    planar,
    rotation_of,
    snap_to_axes,
    swing,
    transform_points,
    yaw_of,
)
from ..body_parts import ESSENTIAL
from ..profile.humanoid import Humanoid
from ..profile.rest_pose import RestPose
from .by_name import SharedBones
from .by_part import link_humanoids, trunk_corners
from .grounding import Grounding
from .links import BoneLink
from .props import Props
from .sampled_rig import SourceClip
from .soles import Soles
from .stance import as_it_moves, is_in_mid_step, righted, standing

MIN_SHARED_FRACTION = 0.5
"""Unless both are humanoids, this much of the smaller skeleton must be in the other."""


class PoseFitter:
    """Made once for two skeletons, and used for each clip."""

    def __init__(
        self,
        source: Humanoid,
        target: Humanoid,
        clips: Sequence[SourceClip],
        own_clips: Sequence[SourceClip] = (),
    ) -> None:
        """`own_clips` show where the target stands, which need not be where its rest pose does."""
        source = source if target.missing else as_it_moves(source, clips)
        self._source, self._target = source, target
        self._are_humanoid = not source.missing and not target.missing
        self._shared = SharedBones(source.rest, target.rest)
        self.is_same_skeleton = self._matches_by_name()
        self._grounding: Grounding | None = None
        self._props: Props | None = None
        self._given_size = self._own_size = 1.0
        if self.is_same_skeleton and (self._shared.is_same_build or not self._are_humanoid):
            self.links = self._shared.links(self._shared.scale)
            self._rotation = self._facing(clips, ())
            up = self._rotation[2]
            lows = [_lowest_joint(source.rest, each, up) for each in clips]
            floor = source.rest.floor([float(np.median(lows))], up)
            self._floor = target.rest.floor(
                [_lowest_joint(target.rest, each) for each in own_clips]
            )
        else:
            floor = self._fit_anatomy(clips, own_clips)
        self._change = self._placement(floor)
        self._carriers = target.carriers if target.parts.get("hips") in self.links.by_bone else []
        for bone in self._carriers:
            self.links.by_bone.setdefault(bone, BoneLink(ROOT, np.eye(3), turns=False))
        lineages = lineages_of(self.links.parents)
        self._order = sorted(target.rest.bones, key=lambda node: len(lineages[node]))

    def _fit_anatomy(self, clips: Sequence[SourceClip], own_clips: Sequence[SourceClip]) -> float:
        """For humanoids of different builds. Returns the source's floor."""
        source, target = righted(self._source), righted(self._target)
        self._given_size = _posed_size(source, clips)
        self._own_size = _posed_size(target, own_clips)
        clips = [e._replace(poses=_resized(source, e.poses, 1 / self._given_size)) for e in clips]
        own_clips = [
            e._replace(poses=_resized(target, e.poses, 1 / self._own_size)) for e in own_clips
        ]
        up = _up_of(source, clips)
        given, own = standing(source, clips, up), standing(target, own_clips, UP)
        if self.is_same_skeleton:
            self.links = self._shared.links(target.leg_length / source.leg_length)
        else:
            self.links = link_humanoids(given, own, self._shared.pairs)
        self._source, self._target = (
            e if e.is_upright else s for e, s in ((source, given), (target, own))
        )
        self._rotation = self._facing(clips, own_clips)
        given_soles, own_soles = Soles(given), Soles(own)
        self._floor = own_soles.floor(own_clips, UP)
        self._grounding = Grounding(given_soles, own_soles, self.links, self._floor)
        if not self.is_same_skeleton:
            self._props = Props(own, self.links, own_clips, self._floor)
        return given_soles.floor(clips, self._rotation[2])

    def _matches_by_name(self) -> bool:
        source, target, shared = self._source, self._target, self._shared
        if not self._are_humanoid:
            count = len(set(shared.pairs.values()))
            fewest = min(len(source.rest.bones), len(target.rest.bones))
            if count < max(MIN_SHARED_FRACTION * fewest, min(3, len(target.rest.bones))):
                common = "no bone" if not count else f"only {count} of its bones"
                odd = "its skeleton" if source.missing else f'"{target.rest.name}"'
                raise Error(
                    f'it has {common} in common with "{target.rest.name}", and {odd} is not a '
                    "humanoid. Use a clip that was made for this character."
                )
            return True
        given, own = (
            [body.parts[part] for part in ESSENTIAL if part in body.parts] + body.spine + body.neck
            for body in (source, target)
        )
        if target.rest.is_rigify or [shared.pairs.get(bone) for bone in own] != given:
            return False
        # Anatomy is the better guide to another build, but it needs a rest pose that stands still.
        return shared.is_same_build or (shared.has_same_axes and is_in_mid_step(source))

    def _facing(self, clips: Sequence[SourceClip], own_clips: Sequence[SourceClip]) -> Floats:
        """The rotation that stands the source up and faces it as the target faces."""
        source, target = self._source, self._target
        if self._are_humanoid:
            nodes = trunk_corners(source)
            own = target.rest.joints[trunk_corners(target)] @ swing(target.up, UP).T
            for clip in own_clips:
                # Its own clips may face another way than its rest pose.
                posed = clip.poses[0, trunk_corners(target), :3, 3]
                turn = best_rotation(own - own.mean(axis=0), posed - posed.mean(axis=0))
                if turn[2, 2] > math.sqrt(0.5) and abs(yaw_of(turn)) > math.radians(75):
                    own = own @ snap_to_axes(turn).T
        else:
            nodes = list(self._shared.pairs.values())
            own = target.rest.joints[list(self._shared.pairs)]
        own = own - own.mean(axis=0)
        if np.linalg.svd(own, compute_uv=False)[1:2].sum() < 1e-2 * target.rest.span:
            return np.eye(3)
        poses = [clip.poses[..., :3, 3][::4, nodes] for clip in clips]
        given = np.concatenate([source.rest.joints[None, nodes], *poses])
        rotations = best_rotation(given - given.mean(axis=1, keepdims=True), own)
        upright = np.flatnonzero(rotations[:, 2, 2] > math.sqrt(0.5))
        # A clip may lie down. Only if its rest pose and all of it do are the file's axes wrong.
        rotation = rotations[upright[0] if len(upright) else 0]
        tilt = np.eye(3) if len(upright) else swing(nearest_axis(rotation[2]), UP)
        yaw = float(yaw_of(rotation @ tilt.T))
        square = round(yaw / (math.pi / 2)) * math.pi / 2
        # A rest pose that was taken from a clip has the twist of that moment.
        is_posed = self._are_humanoid and is_in_mid_step(source)
        is_square = is_posed or abs(yaw - square) < math.radians(20)
        return planar(0.0, 0.0, 0.0, square if is_square else yaw)[:3, :3] @ tilt

    def _placement(self, floor: float) -> Floats:
        given = _stand_position(self._source.rest, floor, self._rotation[2])
        own = _stand_position(self._target.rest, self._floor, UP)
        linear = self._rotation * self.links.scale
        return affine(linear, own - linear @ given)

    def pose(self, nodes: Floats) -> Floats:
        """(samples, nodes, 4, 4) for the target, from the same for the source."""
        links, source = self.links, self.links.source
        nodes = _resized(self._source, nodes, 1 / self._given_size)
        linear = nodes[..., :3, :3] / source.scales[:, None, None]
        scales = np.linalg.norm(linear, axis=-2)
        linear = self._rotation @ (linear if links.keeps_shear else rotation_of(linear))
        given = affine(linear, transform_points(self._change, nodes[..., :3, 3]))
        rest = links.target.matrices
        posed = np.tile(rest, (len(given), 1, 1, 1))
        for bone in self._order:
            if (parent := links.parents[bone]) is not None:
                posed[:, bone] = posed[:, parent] @ (links.target.inverses[parent] @ rest[bone])
            if (link := links.by_bone.get(bone)) is None or not link.turns:
                continue
            rotated = given[:, link.source, :3, :3] @ link.rotation
            position = given[:, link.source, :3, 3]
            if link.aim is not None:
                axis, far = link.aim
                rotated = swing(rotated @ axis, given[:, far, :3, 3] - position) @ rotated
            if not links.keeps_shear:
                # Each of its axes is stretched as much as the source is in that direction.
                rotated = rotated * np.sqrt(scales[:, link.source] ** 2 @ link.rotation**2)[:, None]
            posed[:, bone, :3, :3] = rotated
            if link.is_placed:
                posed[:, bone, :3, 3] = position
            elif (base := link.slides_on) is not None:
                carried = source.carried(base, source.joints[link.source], given, links.scale)
                posed[:, bone, :3, 3] += position - carried
        if self._grounding is not None:
            if not links.keeps_shear:
                given[..., :3, :3] *= scales[..., None, :]
            self._grounding.apply(given, posed)
        if self._props is not None:
            self._props.apply(posed)
        self._carry_hips(posed)
        return _resized(self._target, posed, self._own_size)

    def _carry_hips(self, posed: Floats) -> None:
        """Connected hips cannot be moved, so what they hang on is brought to them."""
        rest = self.links.target
        chain = [*self._carriers, self._target.parts["hips"]] if self._carriers else []
        for above, bone in reversed(list(itertools.pairwise(chain))):
            joint = rest.carried(above, rest.joints[bone], posed, 1.0)
            posed[:, above, :3, 3] += posed[:, bone, :3, 3] - joint


def _posed_size(body: Humanoid, clips: Sequence[SourceClip]) -> float:
    """Some files pose the whole skeleton in another unit than it rests in."""
    hips, size = body.parts["hips"], body.posed_size
    if clips:
        axes = np.concatenate([each.poses[:, hips, :3, :3] for each in clips])
        size = float(np.median(np.linalg.norm(axes, axis=1)) / body.rest.scales[hips])
    return size if size > 0.0 and abs(math.log(size)) > 0.4 else 1.0


def _resized(body: Humanoid, poses: Floats, size: float) -> Floats:
    return poses if size == 1.0 else affine(np.eye(3) * size, body.rest.origin * (1 - size)) @ poses


def _up_of(body: Humanoid, clips: Sequence[SourceClip]) -> Floats:
    """A clip may lie down. Only if its rest pose and all of it do are the file's axes wrong."""
    joints = np.concatenate([clip.poses[..., :3, 3][:, trunk_corners(body)] for clip in clips])
    trunks = (joints[:, 2:] - joints[:, :2]).sum(axis=1)
    if degrees_between(trunks, UP).min() < 45.0:
        return UP
    if body.is_upright:
        return body.up
    # Hips that stand are about a leg's length over the origin.
    axis = nearest_axis(trunks.mean(axis=0))
    heights = (joints[:, :2].mean(axis=(0, 1)) - body.rest.origin) / body.leg_length
    return UP if 0.0 < heights[2] < 0.4 and not 0.9 < heights @ axis < 1.25 else axis


def _lowest_joint(rest: RestPose, clip: SourceClip, up: Floats = UP) -> float:
    return float((clip.poses[..., :3, 3][:, rest.deforming] @ up).min())


def _stand_position(rest: RestPose, floor: float, up: Floats) -> Floats:
    """Where it stands: under its object, or on the world's origin if it was plainly made there."""
    point: Floats = rest.origin + (floor - rest.origin @ up) * up
    is_raised = abs(floor - rest.origin @ up) > 0.1 * rest.span
    is_on_origin = is_raised and floor == 0.0 and length(point) < 0.2 * rest.span
    return np.zeros(3) if is_on_origin else point
