"""Poses the receiving skeleton like the giving one: at its size, its way round, on its floor."""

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
    swing,
    transform_point,
    transform_points,
)
from .anatomy import link_humanoids, trunk_corners
from .by_name import paired_by_name
from .filming import Footage
from .grounding import ground
from .humanoid import Humanoid
from .links import Linkage
from .parts import ESSENTIAL
from .skeleton import RestPose
from .twins import Twins

LEAST_SHARED = 0.5
"""Of the smaller skeleton's bones, for two that are not both humanoid to count as one."""


class Fit:
    """Made once for two skeletons, and used for each clip."""

    def __init__(
        self,
        source: Humanoid,
        target: Humanoid,
        footage: Sequence[Footage],
        target_lows: Sequence[float],
    ) -> None:
        self._source, self._target = source, target
        self._are_humanoid = not source.missing and not target.missing
        self._twins = Twins(
            source.skeleton, target.skeleton, paired_by_name(source.skeleton, target.skeleton)
        )
        self.is_by_name = self._are_twins()
        self.linkage = self._link()
        self._is_exact = self.is_by_name and self._twins.is_same_build
        self._floor = target.skeleton.floor(target_lows)
        self._turn = self._facing(footage)
        self._change = self._placement(footage)
        lineages = lineages_of(self.linkage.parents)
        self._order = sorted(target.skeleton.bones, key=lambda node: len(lineages[node]))
        hips = target.parts.get("hips")
        self._body = [node for node in self._order if hips in lineages[node]]

    def _are_twins(self) -> bool:
        source, target, twins = self._source, self._target, self._twins
        if not self._are_humanoid:
            shared = len(set(twins.pairs.values()))
            fewest = min(len(source.skeleton.bones), len(target.skeleton.bones))
            if shared < max(LEAST_SHARED * fewest, min(3, len(target.skeleton.bones))):
                common = "no bone" if not shared else f"only {shared} of its bones"
                odd = "its skeleton" if source.missing else f'"{target.skeleton.name}"'
                raise Error(
                    f'it has {common} in common with "{target.skeleton.name}", and {odd} is not a '
                    "humanoid. Use a clip that was made for this character."
                )
            return True
        given, own = ([b.parts[p] for p in ESSENTIAL] + b.spine + b.neck for b in (source, target))
        if target.skeleton.is_rigify or [twins.pairs.get(bone) for bone in own] != given:
            return False
        # Anatomy is the better guide to another build, but it needs a rest pose that stands still.
        return twins.is_same_build or (twins.has_same_axes and _is_in_mid_step(source))

    def _link(self) -> Linkage:
        source, target, twins = self._source, self._target, self._twins
        if not self.is_by_name:
            return link_humanoids(source, target, twins.pairs)
        if self._are_humanoid and not twins.is_same_build:
            return twins.linkage(target.leg_length / source.leg_length)
        return twins.linkage(twins.scale)

    def _facing(self, footage: Sequence[Footage]) -> Floats:
        """The rotation that stands the source up and faces it as the target faces."""
        source, target = self._source, self._target
        if self._are_humanoid:
            nodes = trunk_corners(source)
            own = target.skeleton.joints[trunk_corners(target)] @ swing(target.up, UP).T
        else:
            nodes = list(self._twins.pairs.values())
            own = target.skeleton.joints[list(self._twins.pairs)]
        own = own - own.mean(axis=0)
        if np.linalg.svd(own, compute_uv=False)[1:2].sum() < 1e-2 * target.skeleton.span:
            return np.eye(3)
        poses = [
            source.skeleton.joints[None, nodes],
            *(f.nodes[..., :3, 3][::4, nodes] for f in footage),
        ]
        given = np.concatenate(poses)
        turns = best_rotation(given - given.mean(axis=1, keepdims=True), own)
        upright = np.flatnonzero(turns[:, 2, 2] > math.sqrt(0.5))
        # A clip may lie down. Only if its rest pose and all of it do are the file's axes wrong.
        turn = turns[upright[0] if len(upright) else 0]
        tilt = np.eye(3) if len(upright) else swing(nearest_axis(turn[2]), UP)
        level = turn @ tilt.T
        yaw = math.atan2(level[1, 0] - level[0, 1], level[0, 0] + level[1, 1])
        square = round(yaw / (math.pi / 2)) * math.pi / 2
        # A rest pose that was taken from a clip has the twist of that moment.
        is_posed = self._are_humanoid and _is_in_mid_step(source)
        is_square = is_posed or abs(yaw - square) < math.radians(20)
        return np.array(planar(0.0, 0.0, 0.0, square if is_square else yaw)[:3, :3] @ tilt)

    def _placement(self, footage: Sequence[Footage]) -> Floats:
        source, target, up = self._source.skeleton, self._target.skeleton, self._turn[2]
        lows = [lowest_joint(source, each, up) for each in footage]
        given = _spot(source, source.floor([float(np.median(lows))], up), up)
        own = _spot(target, self._floor, UP)
        linear = self._turn * self.linkage.scale
        return affine(linear, own - linear @ given)

    def pose(self, nodes: Floats) -> Floats:
        """(samples, nodes, 4, 4) for the target, from the same for the source."""
        linkage, source = self.linkage, self._source.skeleton
        linear = nodes[..., :3, :3] / source.sizes[:, None, None]
        linear = self._turn @ (linear if linkage.keeps_scale else rotation_of(linear))
        given = affine(linear, transform_points(self._change, nodes[..., :3, 3]))
        rest = linkage.target.rest
        posed = np.tile(rest, (len(given), 1, 1, 1))
        for bone in self._order:
            if (parent := linkage.parents[bone]) is not None:
                posed[:, bone] = posed[:, parent] @ (linkage.target.unrest[parent] @ rest[bone])
            if (link := linkage.links.get(bone)) is None:
                continue
            turned, place = given[:, link.source, :3, :3] @ link.turn, given[:, link.source, :3, 3]
            if link.aim is not None:
                axis, far = link.aim
                turned = swing(turned @ axis, given[:, far, :3, 3] - place) @ turned
            posed[:, bone, :3, :3] = turned
            if link.is_placed:
                posed[:, bone, :3, 3] = place
            elif link.slides_on is not None:
                offset = transform_point(source.unrest[link.slides_on], source.joints[link.source])
                posed[:, bone, :3, 3] += place - transform_point(
                    given[:, link.slides_on], offset * linkage.scale
                )
        if self._are_humanoid and not self._is_exact:
            shift = ground(self._source, self._target, given, posed, linkage.scale, self._floor)
            posed[..., :3, 3][:, self._body] += shift[:, None]
        return posed


def lowest_joint(skeleton: RestPose, footage: Footage, up: Floats = UP) -> float:
    return float((footage.nodes[..., :3, 3][:, skeleton.flesh] @ up).min())


def _spot(skeleton: RestPose, floor: float, up: Floats) -> Floats:
    """Where it stands: under its object, or on the world's origin if it was plainly made there."""
    spot: Floats = skeleton.origin + (floor - skeleton.origin @ up) * up
    is_raised = abs(floor - skeleton.origin @ up) > 0.1 * skeleton.span
    return (
        np.zeros(3) if is_raised and floor == 0.0 and length(spot) < 0.2 * skeleton.span else spot
    )


def _is_in_mid_step(body: Humanoid) -> bool:
    """Whether the rest pose is lopsided, as when a file without skin takes it from a frame."""
    joints = body.skeleton.joints
    left, right = joints[body.both("thigh")]
    for part in ("shin", "foot", "forearm", "hand"):
        if len(pair := body.both(part)) == 2:
            askew = np.cross(joints[pair[0]] - joints[pair[1]], left - right) / length(left - right)
            if length(askew) > 0.02 * body.leg_length:
                return True
    return False
