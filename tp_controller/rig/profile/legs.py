"""Finds the leg that each foot is on, and the nodes to write to in order to bend it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from mathutils import Matrix, Vector

from ...anim.animation_set import AnimationSet
from ...anim.profile import FootShape, LegChain, NodePoint, Sole
from ...anim.skeleton import ROOT
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, path_length, transform_point
from ..body_parts import SIDES
from ..clips.strides import stepping_feet
from ..sampler import PoseSampler
from .feet import ankle_of, point_on
from .pins import MIN_PELVIS_HEIGHTS, pinned_node

_MAX_HEEL_HEIGHTS = 0.03
_MAX_ANKLE_LEG_HEIGHTS = 0.4
_NUDGE_LEG_LENGTHS = 0.06
"""How far a control is moved to see whether the foot obeys."""


def with_legs(sampler: PoseSampler, animation_set: AnimationSet) -> AnimationSet:
    """Leaves the character posed in the first sample of its idle."""
    hierarchy, profile, sampled = sampler.hierarchy, animation_set.profile, animation_set.sampled
    if len(profile.feet) < 2:
        return animation_set
    idle = animation_set.in_place[animation_set.clips["idle"].source]
    sampler.pose(animation_set.constant_rows | idle.rows, claimed=idle.rows)
    if any(part.animation_data and part.animation_data.drivers for part in hierarchy.objects):
        sampler.evaluate()  # A driver may switch between IK and FK.
    animation_set = replace(animation_set, skeleton=hierarchy.with_constraints(hierarchy.skeleton))
    finder = _LegFinder(sampler, animation_set)
    if (pelvis := finder.pelvis_control()) is None:
        return animation_set
    found = {foot: finder.leg(foot, pelvis) for foot in finder.feet}
    legs = tuple(filter(None, found.values()))
    if len(legs) < len(found):
        # A hem or a tail may be left out, but with a real leg left out the rest would limp.
        gaits = {
            clip.source for clip in animation_set.clips.values() if clip.speed
        } & sampled.keys()
        stepping = (foot for gait in gaits for foot in stepping_feet(profile, sampled[gait]))
        if not all(found[foot] for foot in stepping if foot in found):
            return animation_set
    if len(legs) < 2:
        return animation_set
    spread = np.ptp([finder.heads[leg.hip, 1] for leg in legs])
    pitches = len(legs) > 2 and bool(spread > 0.5 * legs[0].length)
    profile = replace(profile, legs=legs, pelvis_control=pelvis, pitches=pitches)
    return replace(animation_set, profile=profile)


class _LegFinder:
    def __init__(self, sampler: PoseSampler, animation_set: AnimationSet) -> None:
        self._hierarchy, self._evaluate = sampler.hierarchy, sampler.evaluate
        self._skeleton, self._profile = animation_set.skeleton, animation_set.profile
        self._pose = animation_set.standing.first_pose
        self.heads = self._pose[:, :3, 3]
        movers = {e: self._skeleton.influences(e.ball.node) for e in self._profile.feet}
        # In a control rig, the end of a shin may touch the floor too without being above its foot.
        self.feet = [foot for foot in movers if not self._is_above_another(foot, movers)]
        self._movers = {foot: movers[foot] for foot in self.feet}

    def _is_above_another(self, foot: FootShape, movers: dict[FootShape, set[int]]) -> bool:
        """Whether a lower foot has most of the same controls."""
        shared, height = set.intersection(*movers.values()), self.heads[foot.ball.node, 2]
        own = movers[foot] - shared
        return any(
            self.heads[other.ball.node, 2] < height - 0.03 * self._profile.height
            and 2 * len(own & each) > len(own)
            for other, each in movers.items()
        )

    def pelvis_control(self) -> int | None:
        """The first node off the floor that can be moved and takes the whole trunk with it."""
        skeleton, heights = self._skeleton, self.heads[:, 2]
        skin = [i for i in skeleton.bones if skeleton.nodes[i].deforms] or range(len(heights))
        hips = pinned_node(self._profile, "hips")
        trunk = skeleton.influences(hips or max(skin, key=lambda index: heights[index]))
        shared = trunk.intersection(*self._movers.values()) - {ROOT}
        able = sorted(filter(self._can_move, shared), key=lambda i: len(skeleton.lineages[i]))
        raised = [i for i in able if heights[i] > MIN_PELVIS_HEIGHTS * self._profile.height]
        return hips if hips in able else raised[0] if raised else able[-1] if able else None

    def _can_move(self, index: int) -> bool:
        return self._skeleton.is_free(index) and not self._skeleton.nodes[index].is_connected

    def leg(self, foot: FootShape, pelvis: int) -> LegChain | None:
        others = set().union(*(each for other, each in self._movers.items() if other is not foot))
        sole, lineage = self._sole(foot), self._skeleton.lineages[foot.ball.node]
        if pelvis in lineage and all(map(self._skeleton.is_free, lineage[lineage.index(pelvis) :])):
            limb = [index for index in lineage if index not in others]
            return self._jointed(limb, sole, {point.node for point in foot.outline})
        candidates = self._through_controls(sole, self._movers[foot] - others, others)
        return next(filter(None, (self._tried(leg, pelvis) for leg in candidates)), None)

    def _through_controls(self, sole: Sole, own: set[int], others: set[int]) -> Iterator[LegChain]:
        skeleton, heads = self._skeleton, self.heads
        for chain, target in skeleton.ik_chains:
            line = [index for index in skeleton.lineages[target] if index not in others]
            control = next(filter(self._can_move, line), None)
            if len(chain) > 1 and control in own:
                end = chain[-1]
                tail = heads[end] + self._pose[end, :3, 1] * skeleton.nodes[end].length
                span, tilts = path_length([*heads[chain], tail]), sole.ball.node not in chain
                ankle = point_on(control, self._pose, heads[target])
                yield LegChain(sole, span, tilts, chain[0], None, ankle, control)
        for end in sorted(filter(skeleton.is_free, own)):
            limb = [i for i in skeleton.lineages[end] if i in own and skeleton.is_free(i)]
            if (leg := self._jointed(limb, sole, {end})) and leg.control == end:
                yield leg

    def _jointed(self, limb: list[int], sole: Sole, feet: set[int]) -> LegChain | None:
        """A leg that is posed joint by joint: at the profile's parts, or else by its shape."""
        if len(limb) < 2:
            return None
        for side in SIDES:
            parts = [self._profile.parts.get(f"{side}_{p}") for p in ("thigh", "shin", "foot")]
            known = [index for index in limb if index in parts]
            if known == parts and (leg := self._leg_of(sole, known[0], known[1], known[2])):
                return leg
        heads, top = self.heads, self.heads[limb, 2].max()
        low = (i for i in limb if i in feet and heads[i, 2] < _MAX_ANKLE_LEG_HEIGHTS * top)
        foot = next(low, None)
        joints = limb if foot is None else limb[: limb.index(foot)]
        # Side bones and twist bones are passed over.
        while len(joints) > 2 and heads[joints[0], 2] - heads[joints[1], 2] < 0.12 * top:
            joints = joints[1:]
        if len(joints) < 2:
            return None
        points = [*heads[joints], self._position(sole.ball) if foot is None else heads[foot]]
        half = path_length(points) / 2
        knee = min(range(1, len(joints)), key=lambda at: abs(path_length(points[: at + 1]) - half))
        return self._leg_of(sole, joints[0], joints[knee], foot)

    def _leg_of(self, sole: Sole, hip: int, knee: int, foot: int | None) -> LegChain | None:
        """None if its bones are too short or too unequal to be a thigh and a shin."""
        ankle = sole.ball if foot is None else NodePoint(foot, np.zeros(3))
        thigh, shin = (
            length(e - self.heads[knee]) for e in (self.heads[hip], self._position(ankle))
        )
        if min(thigh, shin) < 0.2 * (thigh + shin) or thigh + shin < 0.08 * self._profile.height:
            return None
        toes, nodes = sole.tip.node, self._skeleton.nodes
        is_at_ball = length(self.heads[toes] - self._position(sole.ball)) < 0.25 * sole.length
        bends = is_at_ball and nodes[toes].parent == foot and self._skeleton.is_free(toes)
        return LegChain(
            sole,
            thigh + shin,
            foot is not None,
            hip,
            knee,
            ankle,
            foot,
            toes=toes if bends else None,
        )

    def _tried(self, leg: LegChain, pelvis: int) -> LegChain | None:
        """Constraints can do anything, so move the controls and see whether the foot follows."""
        assert leg.control is not None
        nudge, ball, control = _NUDGE_LEG_LENGTHS * leg.length, leg.sole.ball, leg.control
        self._evaluate()
        holder = leg.knee or control
        hip, held, foot = (self._world(index) for index in (leg.hip, holder, ball.node))
        moved = [(index, "location") for index in (pelvis, control)]
        if leg.knee is not None:
            rotation = self._skeleton.nodes[leg.knee].rotation_property
            moved += [(leg.knee, name) for name in ("location", rotation, "scale")]
        targets = [(self._hierarchy.target(index), name) for index, name in moved]
        before = [(target, name, tuple(getattr(target, name))) for target, name in targets]
        try:
            self._raise(pelvis, -nudge)
            self._evaluate()
            sunk = held.translation.z - self._world(holder).translation.z
            if abs(hip.translation.z - self._world(leg.hip).translation.z - nudge) > 0.1 * nudge:
                return None
            if leg.knee is None:
                self._raise(control, sunk + nudge)
            else:
                bend = Matrix.Rotation(0.3, 4, Vector((1.0, 0.0, 1.0)))
                self._hierarchy.target(leg.knee).matrix_basis @= bend
            self._evaluate()
            point = Vector(ball.offset.tolist())
            expected = self._world(holder) @ held.inverted_safe() @ foot @ point
            missed = (self._world(ball.node) @ point - expected).length
        finally:
            for target, name, numbers in before:
                setattr(target, name, numbers)
        return replace(leg, is_carried=sunk > nudge / 2) if missed < 0.5 * nudge else None

    def _world(self, index: int) -> Matrix:
        node = self._skeleton.nodes[index]
        world: Matrix = self._hierarchy.objects[node.owner].matrix_world.copy()
        return world if node.bone is None else world @ self._hierarchy.target(index).matrix

    def _raise(self, index: int, height: float) -> None:
        node, target = self._skeleton.nodes[index], self._hierarchy.target(index)
        local = self._hierarchy.objects[node.owner].convert_space(
            pose_bone=None if node.bone is None else target,
            matrix=Matrix.Translation((0.0, 0.0, height)) @ self._world(index),
            from_space="WORLD",
            to_space="LOCAL",
        )
        target.location = local.translation

    def _position(self, point: NodePoint) -> Floats:
        return transform_point(self._pose[point.node], point.offset)

    def _sole(self, foot: FootShape) -> Sole:
        height, ball = self._profile.height, self._position(foot.ball)
        outline = np.array([self._position(point) for point in foot.outline])
        forward = (ball - self.heads[ankle_of(foot, self._skeleton)]) * (1.0, 1.0, 0.0)
        has_toes = -forward[1] > max(0.02 * height, 0.5 * abs(forward[0]))
        # A side-on stance may turn a person's foot right out.
        is_human = any(self._profile.parts.get(f"{side}_foot") for side in SIDES)
        has_toes |= is_human and length(forward) > 0.04 * height
        forward = forward / length(forward) if has_toes else np.array([0.0, -1.0, 0.0])
        along, floor = (outline - ball) @ forward, outline[:, 2].min()
        # Leaning downwards picks the ends of the sole, and not of the upper.
        heel = foot.outline[int(np.argmin(along + outline[:, 2]))]
        tip = foot.outline[int(np.argmax(along - outline[:, 2]))]
        x, y, z = self._position(heel)
        if has_toes and z - floor > _MAX_HEEL_HEIGHTS * height:
            # Bare bones have no heel to land on, so one is taken to be under the ankle.
            heel = point_on(heel.node, self._pose, np.array([x, y, floor]))
        across = inverse(self._pose[heel.node, :3, :3]) @ (-forward[1], forward[0], 0.0)
        back, front = (max(float(reach), 0.01 * height) for reach in (-along.min(), along.max()))
        distance = length(ball[:2] - (x, y))
        return Sole(foot.ball, heel, tip, float(ball[2] - floor), distance, across, back, front)
