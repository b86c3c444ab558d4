"""The pose in which a humanoid stands straight, from which retargeting measures each turn.

That is usually its rest pose. But a file without skin may rest in a frame of its clip, and a BVH
with all of its bones along one axis. Then the motion shows how each bone is held when it stands.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ...anim.skeleton import ROOT, lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import (
    affine,
    cross,
    degrees_between,
    degrees_of,
    length,
    nearest_axis,
    nearest_rotation,
    rotation_of,
    swing,
    unit,
)
from ..body_parts import ARM, LEG, SIDES
from ..profile.humanoid import Humanoid, forwardness, other_side, with_parts_found
from .sampled_rig import SourceClip
from .soles import lowest_point, sole_normal

_MAX_SPLAY_DEGREES = 12.0
"""A resting leg that is further from upright may have taken its foot along."""
_MAX_TOE_OUT_DEGREES = 10.0
_MAX_TILT_DEGREES = 8.0
"""A rest pose is believed if it differs by less from how a foot or a toe is planted."""
_MIN_LEAN_DEGREES = 15.0
_MAX_LEANING_STOOP_DEGREES = 25.0
_X, _, _Z = np.eye(3)


def as_it_moves(body: Humanoid, clips: Sequence[SourceClip]) -> Humanoid:
    """With the parts that only a pose shows, and the sides that the bending of its knees shows."""
    poses = clips[0].poses
    for pose in poses[np.linspace(0, len(poses) - 1, 5).astype(int)[[2, 1, 3, 0]]]:
        if body.missing and not body.doubt:
            found = with_parts_found(_in_pose(body, affine(rotation_of(pose), pose[:, :3, 3])))
            body = body if found.missing else replace(body, parts=found.parts)
    if body.missing or body.pins or (body.is_upright and forwardness(body) > 0.5):
        return body
    motion = _Motion(body, clips, body.up)
    bends = [(motion.bend(side, LEG) * motion.left).sum(axis=1).mean() for side in SIDES]
    return replace(body, parts=other_side(body.parts)) if np.mean(bends) < -0.15 else body


def is_in_mid_step(body: Humanoid, leg_lengths: float = 0.02) -> bool:
    """Whether the rest pose is lopsided, as when a file without skin takes it from a frame."""
    parts = ("shin", "foot", "toe", *(() if body.skin else ("forearm", "hand")))
    gaps = [body.across(part) for part in parts if len(body.both(part)) == 2]
    across = unit(body.across("thigh"))
    return any(length(cross(gap, across)) > leg_lengths * body.leg_length for gap in gaps)


def righted(body: Humanoid) -> Humanoid:
    """A skin may be bound in a pose that leans from head to foot. This stands that on its feet."""
    if not (body.skin and body.is_upright) or body.stoop > _MAX_LEANING_STOOP_DEGREES:
        return body
    legs = -unit(body.reach("left", LEG) + body.reach("right", LEG))
    if min(degrees_between(each, body.up) for each in (legs, body.trunk)) < _MIN_LEAN_DEGREES:
        return body
    rest, hips = body.rest, body.middle("thigh")
    turn = swing(legs + unit(body.trunk), body.up)
    root = rest.lineages[body.parts.get("root", ROOT)]
    bones, matrices = [bone for bone in rest.bones if bone not in root], rest.matrices.copy()
    matrices[bones] = affine(turn, hips - turn @ hips) @ matrices[bones]
    matrices[bones, :3, 3] += body.up * (
        lowest_point(body) - lowest_point(_in_pose(body, matrices))
    )
    return _in_pose(body, matrices)


def standing(body: Humanoid, clips: Sequence[SourceClip], up: Floats) -> Humanoid:
    """With its rest pose changed to a stand, where it is not one. `up` is that of the clips."""
    # A skin was modelled in its rest pose, and shows better than a clip how that stands.
    motion = _Motion(body, () if body.skin else clips, up if clips and not body.skin else body.up)
    if not _stands(body, motion):
        return _rebuilt(body, motion)
    frame = _frame(body.across("thigh"), body.up)
    feet = {}
    for side in SIDES:
        if (foot := body.parts.get(f"{side}_foot")) is not None:
            feet[foot] = _resting_foot(body, side, motion, frame) @ body.rest.matrices[foot, :3, :3]
            feet |= _flat_toe(body, side, motion, feet[foot])
    return _in_pose(body, _posed(body, feet))


class _Motion:
    """The samples of all clips together. Without clips, the rest pose is the only one."""

    def __init__(self, body: Humanoid, clips: Sequence[SourceClip], up: Floats) -> None:
        self.body, self.up, self._clips = body, up, clips

    def matrices(self, node: int) -> Floats:
        poses = [clip.poses[:, node] for clip in self._clips]
        return np.concatenate(poses or [self.body.rest.matrices[None, node]])

    def rotations(self, part: str) -> Floats:
        return rotation_of(self.matrices(self.body.parts[part]))

    def joints(self, part: str) -> Floats:
        return self.matrices(self.body.parts[part])[:, :3, 3]

    def across(self, part: str) -> Floats:
        return unit(self.joints(f"left_{part}") - self.joints(f"right_{part}"))

    @cached_property
    def left(self) -> Floats:
        return unit(self.across("thigh") + self.across("upper_arm"))

    @cached_property
    def trunk(self) -> Floats:
        gaps = [self.joints(f"{side}_upper_arm") - self.joints(f"{side}_thigh") for side in SIDES]
        return unit(gaps[0] + gaps[1])

    @cached_property
    def tilts(self) -> Floats:
        return degrees_between(self.trunk, self.up)

    def own_direction(self, side: str, part: str) -> Floats:
        """Of a long bone, in its own space."""
        axes = self.body.rest.matrices[self.body.parts[f"{side}_{part}"], :3, :3]
        return unit(self.body.direction(side, part) @ axes)

    def direction(self, side: str, part: str) -> Floats:
        return self.rotations(f"{side}_{part}") @ self.own_direction(side, part)

    def bend(self, side: str, limb: Sequence[str]) -> Floats:
        """The axis of a knee or an elbow, as long as the sine of its angle."""
        bones = self.body.long_bones(side, limb)
        return cross(self.direction(side, bones[0]), self.direction(side, bones[-1]))

    def hinge(self, side: str, part: str) -> Floats:
        """The same axis in a long bone's space. A straight limb is taken to be untwisted."""
        sign = 1.0 if side == "left" else -1.0
        if part in LEG:
            axes = self.bend(side, LEG) + 0.15 * self.across("thigh")
        else:
            lowering = swing(sign * self.left, self.direction(side, "upper_arm"))
            axes = self.bend(side, ARM) - 0.15 * sign * (lowering @ self.trunk[..., None])[..., 0]
        return _in_own_space(self.rotations(f"{side}_{part}"), axes)

    def held(self, node: int, frames: Floats) -> Floats:
        """A node's usual rotation within frames that go with the body, when most upright."""
        weights = np.exp(-(((self.tilts - self.tilts.min()) / 20.0) ** 2))
        within = frames.swapaxes(-1, -2) @ rotation_of(self.matrices(node))
        return nearest_rotation(np.average(within, axis=0, weights=weights))

    def planted(self, side: str) -> tuple[list[int], bool]:
        """The samples in which a foot is most likely flat on the floor, and whether it is so."""
        upright = np.flatnonzero(self.tilts < 45.0)
        if not self._clips or len(upright) < 3:
            return [], False
        steps = np.concatenate(
            [np.full(len(e.times), np.diff(e.times).mean()) for e in self._clips]
        )
        turning = np.gradient(self.rotations(f"{side}_foot"), axis=0)
        spins = np.degrees(np.linalg.norm(turning, axis=(1, 2)) / 2**0.5) / np.maximum(steps, 1e-6)
        heights, size = self.joints(f"{side}_foot") @ self.up, self.body.leg_length
        low = upright[heights[upright] < np.percentile(heights[upright], 10) + 0.025 * size]
        reach = np.linalg.norm(self.joints(f"{side}_thigh") - self.joints(f"{side}_foot"), axis=1)
        # Heels are off the floor in a crouch and in a run.
        still = low[(spins[low] < 40.0) & (reach[low] > 0.93 * size)]
        if steps[still].sum() > 0.15:
            return still.tolist(), True
        return low[spins[low] <= np.percentile(spins[low], 40)].tolist(), False


def _in_own_space(rotations: Floats, vectors: Floats) -> Floats:
    """The mean of a direction for each sample."""
    return unit((vectors[..., None, :] @ rotations)[:, 0].mean(axis=0))


def _frame(left: Floats, up: Floats) -> Floats:
    """From a character's own space. `up` is kept exactly."""
    left, up = np.broadcast_arrays(left, unit(up))
    back = unit(cross(up, left))
    return np.stack([cross(back, up), back, up], axis=-1)


def _stands(body: Humanoid, motion: _Motion) -> bool:
    if not body.is_upright or is_in_mid_step(body, 0.06):
        return False
    for side in () if body.skin else SIDES:
        bend = degrees_between(body.direction(side, "thigh"), body.direction(side, "shin"))
        hinge = body.rest.matrices[body.parts[f"{side}_thigh"], :3, :3] @ motion.hinge(
            side, "thigh"
        )
        if bend > 45.0 or degrees_between(hinge, body.across("thigh")) > 60.0:
            return False
    return True


def _resting_foot(body: Humanoid, side: str, motion: _Motion, frame: Floats) -> Floats:
    """The change that puts a foot of a standing rest pose flat, and not far turned in or out."""
    foot, up, leg = body.parts[f"{side}_foot"], body.up, body.reach(side, LEG)
    normal, points = up, body.skin.moved_by(foot)
    if degrees_between(leg, -up) > _MAX_SPLAY_DEGREES:
        normal = sole_normal(points, _frame(frame[:, 0], -leg)) if len(points) else -unit(leg)
    samples, is_sure = motion.planted(side)
    if is_sure:
        seen = _in_own_space(motion.rotations(f"{side}_foot")[samples], motion.up)
        seen = body.rest.matrices[foot, :3, :3] @ seen
        normal = seen if degrees_between(seen, normal) > _MAX_TILT_DEGREES else normal
    levelling = swing(normal, up)
    if (ahead := _foot_direction(body, side, normal)) is None:
        return levelling
    x, y, _ = levelling @ ahead @ frame
    yaw, most = math.atan2(x, -y), math.radians(_MAX_TOE_OUT_DEGREES)
    # A foot that points backwards is a claw, or its toe is a heel.
    kept = min(max(yaw, -most), most) if abs(yaw) < math.radians(100) else yaw
    start, end = (frame @ (math.sin(each), -math.cos(each), 0.0) for each in (yaw, kept))
    return swing(start, end) @ levelling


def _foot_direction(body: Humanoid, side: str, normal: Floats) -> Floats | None:
    """Along its sole, if it has a skin that is longer than it is wide, or a toe."""
    foot, toe = body.parts[f"{side}_foot"], body.parts.get(f"{side}_toe")
    ankle, flatten = body.rest.joints[foot], np.eye(3) - np.outer(normal, normal)
    if len(points := (body.skin.moved_by(foot) - ankle) @ flatten) > 3:
        axis = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)[2][0]
        along, aside = points @ axis, points @ cross(normal, axis)
        is_long = np.ptp(along) > 1.5 * np.ptp(aside)
        return axis * np.sign(along.min() + along.max()) if is_long else None
    ahead = np.zeros(3) if toe is None else (body.rest.joints[toe] - ankle) @ flatten
    return unit(ahead) if length(ahead) > 0.05 * body.leg_length else None


def _rebuilt(body: Humanoid, motion: _Motion) -> Humanoid:
    """In a T pose, on the floor that its skin was on, or else on the level of its object."""
    parts, held, up = body.parts, {}, motion.up
    # What has a skin may stoop by design.
    trunk = up if body.skin else motion.trunk
    for index, bone in enumerate([parts["hips"], *body.spine]):
        share = index / max(len(body.spine), 1)
        left = (1.0 - share) * motion.across("thigh") + share * motion.across("upper_arm")
        held[bone] = motion.held(bone, _frame(left, trunk))
    level = _frame(motion.left, up if motion.tilts.min() < 45.0 else trunk)
    for bone in (*body.neck, *([parts["head"]] if "head" in parts else [])):
        held[bone] = motion.held(bone, level)
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        if (collar := parts.get(f"{side}_shoulder")) is not None:
            held[collar] = motion.held(collar, _frame(motion.across("upper_arm"), trunk))
        for part in body.long_bones(side):
            wanted = _frame(_X, -_Z) if part in LEG else _frame(-sign * _Z, sign * _X)
            own = _frame(motion.hinge(side, part), motion.own_direction(side, part))
            held[parts[f"{side}_{part}"]] = wanted @ own.T
        for end, part in (("hand", "forearm"), ("foot", "shin")):
            if (last := parts.get(f"{side}_{end}")) is not None and f"{side}_{part}" in parts:
                frames = motion.rotations(f"{side}_{part}") @ held[parts[f"{side}_{part}"]].T
                held[last] = motion.held(last, frames)
        held |= _flat_foot(body, side, motion, held)

    first = int(np.argmax(motion.tilts < motion.tilts.min() + 25.0))
    left = motion.across("thigh")[first] if not body.is_upright else body.across("thigh")
    up = body.up if body.is_upright else up
    frame = _frame(nearest_axis(left - up * (left @ up)), up)
    matrices = _posed(body, {bone: frame @ rotation for bone, rotation in held.items()})
    floor = lowest_point(body) if body.skin else body.rest.origin @ up
    if not body.is_upright and (root := parts.get("root")) is not None:
        matrices[root, :3, :3] = rotation_of(motion.matrices(root)[first])
    moved = [line[-1] for line in lineages_of(_parents(body)) if not held.keys().isdisjoint(line)]
    matrices[moved, :3, 3] += up * (floor - lowest_point(_in_pose(body, matrices)))
    return _in_pose(body, matrices)


def _flat_foot(
    body: Humanoid, side: str, motion: _Motion, held: dict[int, Floats]
) -> dict[int, Floats]:
    """`held` has the foot as it is usually held on an upright shin."""
    if (foot := body.parts.get(f"{side}_foot")) not in held or foot is None:
        return {}
    axes, (samples, is_sure) = body.rest.matrices[foot, :3, :3], motion.planted(side)
    usual, toe = axes @ held[foot].T, body.parts.get(f"{side}_toe")
    normal = usual[:, 2]
    if len(points := body.skin.moved_by(foot)):
        normal = sole_normal(points, usual)
    elif samples:
        seen = axes @ _in_own_space(motion.rotations(f"{side}_foot")[samples], motion.up)
        normal = seen if is_sure or degrees_between(seen, normal) < 40.0 else normal
    if toe is not None and not (is_sure or len(points)):
        # It may kneel or lie throughout. A flat foot slopes down to its ball, but not steeply.
        ball = unit(body.rest.joints[toe] - body.rest.joints[foot])
        if not 90.0 < degrees_between(ball, normal) < 135.0:
            normal = unit(cross(ball, usual[:, 0]) - 0.45 * ball)
    ahead = _foot_direction(body, side, normal)
    left = usual[:, 0] if ahead is None else cross(normal, ahead)
    flat = {foot: _frame(left @ axes, normal @ axes).T}
    return flat | _flat_toe(body, side, motion, flat[foot])


def _flat_toe(body: Humanoid, side: str, motion: _Motion, foot: Floats) -> dict[int, Floats]:
    """Its rotation, given its foot's, if the motion holds it otherwise than the rest pose does."""
    samples, is_sure = motion.planted(side)
    if (toe := body.parts.get(f"{side}_toe")) is None or not is_sure:
        return {}
    feet, toes = (motion.rotations(f"{side}_{part}")[samples] for part in ("foot", "toe"))
    within = nearest_rotation((feet.swapaxes(1, 2) @ toes).mean(axis=0))
    resting = (body.rest.inverses[body.parts[f"{side}_foot"]] @ body.rest.matrices[toe])[:3, :3]
    return {toe: foot @ within} if degrees_of(resting.T @ within) > _MAX_TILT_DEGREES else {}


def _parents(body: Humanoid) -> list[int | None]:
    """With each part of a limb on the one before, even where it hangs on the root."""
    parents = list(body.rest.parents)
    for side in SIDES:
        for limb in (ARM[1:], LEG):
            bones = [body.parts[name] for part in limb if (name := f"{side}_{part}") in body.parts]
            for above, bone in itertools.pairwise(bones):
                if above not in body.rest.lineages[bone]:
                    parents[bone] = above
    return parents


def _posed(body: Humanoid, rotations: dict[int, Floats]) -> Floats:
    """The rest pose, with these bones turned to these rotations and the others carried along."""
    rest, parents = body.rest, _parents(body)
    matrices = rest.matrices.copy()
    for lineage in sorted(lineages_of(parents), key=len):
        if not rotations.keys().isdisjoint(lineage):
            node = lineage[-1]
            if (parent := parents[node]) is not None:
                matrices[node] = matrices[parent] @ rest.inverses[parent] @ rest.matrices[node]
            matrices[node, :3, :3] = rotations.get(node, matrices[node, :3, :3])
    return matrices


def _in_pose(body: Humanoid, matrices: Floats) -> Humanoid:
    changes = matrices @ body.rest.inverses
    tails = (changes[:, :3, :3] @ body.rest.tails[..., None])[..., 0] + changes[:, :3, 3]
    rest = replace(body.rest, matrices=matrices, tails=tails)
    return replace(body, rest=rest, skin=body.skin.carried(changes))
