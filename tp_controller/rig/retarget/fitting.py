"""Poses the target like the source, but at its own size, facing its own way, on its own floor."""

import math
from collections.abc import Sequence

import numpy as np

from ...anim.skeleton import lineages_of
from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import (
    UP,
    affine,
    best_rotation,
    length,
    nearest_axis,
    planar,
    rotation_of,
    smoothstep,
    swing,
    transform_points,
    yaw_of,
)
from ..body_parts import ESSENTIAL, SIDES
from ..profile.humanoid import Humanoid
from ..profile.rest_pose import RestPose
from .by_name import SharedBones
from .by_part import link_humanoids, trunk_corners
from .links import BoneLinks
from .sampled_rig import SourceClip

MIN_SHARED_FRACTION = 0.5
"""Unless both are humanoids, this much of the smaller skeleton must be in the other."""


class PoseFitter:
    """Made once for two skeletons, and used for each clip."""

    def __init__(
        self,
        source: Humanoid,
        target: Humanoid,
        clips: Sequence[SourceClip],
        target_lows: Sequence[float],
    ) -> None:
        self._source, self._target = source, target
        self._are_humanoid = not source.missing and not target.missing
        self._shared = SharedBones(source.rest, target.rest)
        self.is_same_skeleton = self._matches_by_name()
        self.links = self._link()
        self._is_exact = self.is_same_skeleton and self._shared.is_same_build
        self._floor = target.rest.floor(target_lows)
        self._rotation = self._facing(clips)
        self._change = self._placement(clips)
        lineages = lineages_of(self.links.parents)
        self._order = sorted(target.rest.bones, key=lambda node: len(lineages[node]))
        hips = target.parts.get("hips")
        self._body = [node for node in self._order if hips in lineages[node]]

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
        given, own = ([b.parts[p] for p in ESSENTIAL] + b.spine + b.neck for b in (source, target))
        if target.rest.is_rigify or [shared.pairs.get(bone) for bone in own] != given:
            return False
        # Anatomy is the better guide to another build, but it needs a rest pose that stands still.
        return shared.is_same_build or (shared.has_same_axes and _is_in_mid_step(source))

    def _link(self) -> BoneLinks:
        source, target, shared = self._source, self._target, self._shared
        if not self.is_same_skeleton:
            return link_humanoids(source, target, shared.pairs)
        if self._are_humanoid and not shared.is_same_build:
            return shared.links(target.leg_length / source.leg_length)
        return shared.links(shared.scale)

    def _facing(self, clips: Sequence[SourceClip]) -> Floats:
        """The rotation that stands the source up and faces it as the target faces."""
        source, target = self._source, self._target
        if self._are_humanoid:
            nodes = trunk_corners(source)
            own = target.rest.joints[trunk_corners(target)] @ swing(target.up, UP).T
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
        is_posed = self._are_humanoid and _is_in_mid_step(source)
        is_square = is_posed or abs(yaw - square) < math.radians(20)
        return planar(0.0, 0.0, 0.0, square if is_square else yaw)[:3, :3] @ tilt

    def _placement(self, clips: Sequence[SourceClip]) -> Floats:
        source, target, up = self._source.rest, self._target.rest, self._rotation[2]
        lows = [lowest_joint(source, each, up) for each in clips]
        given = _stand_position(source, source.floor([float(np.median(lows))], up), up)
        own = _stand_position(target, self._floor, UP)
        linear = self._rotation * self.links.scale
        return affine(linear, own - linear @ given)

    def pose(self, nodes: Floats) -> Floats:
        """(samples, nodes, 4, 4) for the target, from the same for the source."""
        links, source = self.links, self._source.rest
        linear = nodes[..., :3, :3] / source.scales[:, None, None]
        linear = self._rotation @ (linear if links.keeps_scale else rotation_of(linear))
        given = affine(linear, transform_points(self._change, nodes[..., :3, 3]))
        rest = links.target.matrices
        posed = np.tile(rest, (len(given), 1, 1, 1))
        for bone in self._order:
            if (parent := links.parents[bone]) is not None:
                posed[:, bone] = posed[:, parent] @ (links.target.inverses[parent] @ rest[bone])
            if (link := links.by_bone.get(bone)) is None:
                continue
            rotated = given[:, link.source, :3, :3] @ link.rotation
            position = given[:, link.source, :3, 3]
            if link.aim is not None:
                axis, far = link.aim
                rotated = swing(rotated @ axis, given[:, far, :3, 3] - position) @ rotated
            posed[:, bone, :3, :3] = rotated
            if link.is_placed:
                posed[:, bone, :3, 3] = position
            elif (base := link.slides_on) is not None:
                carried = source.carried(base, source.joints[link.source], given, links.scale)
                posed[:, bone, :3, 3] += position - carried
        if self._are_humanoid and not self._is_exact:
            shift = _grounding(self._source, self._target, given, posed, links.scale, self._floor)
            posed[..., :3, 3][:, self._body] += shift[:, None]
        return posed


def lowest_joint(rest: RestPose, clip: SourceClip, up: Floats = UP) -> float:
    return float((clip.poses[..., :3, 3][:, rest.deforming] @ up).min())


def _stand_position(rest: RestPose, floor: float, up: Floats) -> Floats:
    """Where it stands: under its object, or on the world's origin if it was plainly made there."""
    point: Floats = rest.origin + (floor - rest.origin @ up) * up
    is_raised = abs(floor - rest.origin @ up) > 0.1 * rest.span
    is_on_origin = is_raised and floor == 0.0 and length(point) < 0.2 * rest.span
    return np.zeros(3) if is_on_origin else point


def _is_in_mid_step(body: Humanoid) -> bool:
    """Whether the rest pose is lopsided, as when a file without skin takes it from a frame."""
    joints = body.rest.joints
    left, right = joints[body.both("thigh")]
    for part in ("shin", "foot", "forearm", "hand"):
        if len(pair := body.both(part)) == 2:
            askew = np.cross(joints[pair[0]] - joints[pair[1]], left - right) / length(left - right)
            if length(askew) > 0.02 * body.leg_length:
                return True
    return False


def _grounding(
    source: Humanoid, target: Humanoid, given: Floats, posed: Floats, scale: float, floor: float
) -> Floats:
    """How far to move a body of other proportions to keep it on the floor, at each sample.

    `given` is the source at the target's size.
    """
    wanted, hips = (
        m[..., :3, 3][:, b.both("thigh")].mean(1) for m, b in ((given, source), (posed, target))
    )
    shift: Floats = wanted - hips
    given_sole, own_sole = _lowest_sole(source, given, scale), _lowest_sole(target, posed, 1.0)
    # On its feet, its soles are as high as the source's. Lying or rolling, its hips are.
    standing = smoothstep(((wanted[:, 2] - given_sole) / target.leg_length - 0.15) / 0.25)
    clear = np.maximum(shift[:, 2], np.minimum(given_sole, floor) - own_sole)
    shift[:, 2] = standing * (given_sole - own_sole) + (1.0 - standing) * clear
    return shift


def _lowest_sole(body: Humanoid, poses: Floats, scale: float) -> Floats:
    """The height of the lowest of the points that rest on the floor under ankles and toes."""
    rest, up = body.rest, body.up
    floor = rest.floor(up=up)
    heights = []
    for side in SIDES:
        foot = body.parts.get(f"{side}_foot", body.parts[f"{side}_shin"])
        ankle = body.far_end(side, "shin")
        heel = ankle - up * (ankle @ up - floor)
        heights.append(rest.carried(foot, heel, poses, scale)[:, 2])
        if f"{side}_foot" in body.parts:
            toe = body.parts.get(f"{side}_toe")
            ball = rest.tails[foot] if toe is None else rest.joints[toe]
            # The toes stay flat as the heel rises, so the ball keeps its height over the sole.
            position = rest.carried(foot, ball, poses, scale)
            heights.append(position[:, 2] - (ball @ up - floor) * scale)
    return np.min(heights, axis=0)
