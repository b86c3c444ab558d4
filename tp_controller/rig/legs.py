"""Finds the legs by the rig's shape and wiring, never by names, and what to turn to bend them."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np
from mathutils import Matrix, Vector

from ..anim.animation_set import AnimationSet
from ..anim.profile import FootShape, LegChain, NodePoint, Sole
from ..anim.skeleton import ROOT
from ..maths.arrays import Floats
from ..maths.transforms import inverse, transform_point
from .clips.strides import stepping_feet
from .hierarchy import RigHierarchy

_HIGHEST_HEEL = 0.03
"""Of the height."""
_HIGHEST_ANKLE = 0.4
"""Of the hip's height."""
_NUDGE = 0.06
"""Of a leg's length: how far a control is moved to see whether the foot obeys."""


def with_legs(
    hierarchy: RigHierarchy, animation_set: AnimationSet, evaluate: Callable[[], object]
) -> AnimationSet:
    """The character must be held in the first sample of its idle, and is left so."""
    if any(part.animation_data and part.animation_data.drivers for part in hierarchy.objects):
        evaluate()  # A driver may switch between IK and FK.
    skeleton = hierarchy.with_constraints(hierarchy.skeleton)
    animation_set, body = replace(animation_set, skeleton=skeleton), animation_set.profile
    finder = _Finder(hierarchy, animation_set, evaluate)
    if (pelvis := finder.pelvis()) is None:
        return animation_set
    found = {foot: finder.leg(foot, pelvis) for foot in body.feet}
    legs = tuple(filter(None, found.values()))
    if len(legs) < len(found):
        # A hem or a tail may be left out, but with a real leg left out the rest would limp.
        gaits = {clip.source for clip in animation_set.clips.values() if clip.speed and clip.source}
        motions = [animation_set.sampled[source] for source in gaits & animation_set.sampled.keys()]
        if not all(found[foot] for motion in motions for foot in stepping_feet(body, motion)):
            return animation_set
    if len(legs) < 2:
        return animation_set
    spread = np.ptp([finder.heads[leg.hip, 1] for leg in legs])
    pitches = len(legs) > 2 and bool(spread > 0.5 * legs[0].length)
    body = replace(body, legs=legs, pelvis_control=pelvis, pitches=pitches)
    return replace(animation_set, profile=body)


class _Finder:
    def __init__(
        self,
        hierarchy: RigHierarchy,
        animation_set: AnimationSet,
        evaluate: Callable[[], object],
    ) -> None:
        self._hierarchy, self._evaluate = hierarchy, evaluate
        self._graph = graph = animation_set.skeleton
        self._body = animation_set.profile
        standing = animation_set.standing
        self._nodes: Floats = standing.first_pose
        self.heads = self._nodes[:, :3, 3]
        self._movers = [graph.influences(foot.ball.node) for foot in self._body.feet]

    def pelvis(self) -> int | None:
        """The first node off the floor that can be moved and takes the whole trunk with it."""
        hierarchy, heights = self._hierarchy, self.heads[:, 2]
        bones = [i for i, node in enumerate(hierarchy.skeleton.nodes) if node.bone is not None]
        skin = [i for i in bones if hierarchy.target(i).bone.use_deform] or range(len(heights))
        head = self._graph.influences(max(skin, key=lambda index: heights[index]))
        shared = head.intersection(*self._movers) - {ROOT}
        able = sorted(
            filter(self._can_move, shared), key=lambda i: len(hierarchy.skeleton.lineages[i])
        )
        raised = [index for index in able if heights[index] > 0.12 * self._body.height]
        return raised[0] if raised else able[-1] if able else None

    def _can_move(self, index: int) -> bool:
        bone = getattr(self._hierarchy.target(index), "bone", None)
        return self._graph.is_free(index) and not (bone and bone.use_connect)

    def leg(self, foot: FootShape, pelvis: int) -> LegChain | None:
        hierarchy, graph = self._hierarchy, self._graph
        pairs = list(zip(self._body.feet, self._movers, strict=True))
        others = set().union(*(movers for other, movers in pairs if other is not foot))
        movers = graph.influences(foot.ball.node)
        sole = self._sole(foot)
        lineage = hierarchy.skeleton.lineages[foot.ball.node]
        if pelvis in lineage and all(map(graph.is_free, lineage[lineage.index(pelvis) :])):
            limb = [index for index in lineage if index not in others]
            return self._jointed(limb, sole, {spot.node for spot in foot.outline})
        tries = self._through_controls(sole, movers - others, others)
        return next(filter(None, (self._tried(leg, pelvis) for leg in tries)), None)

    def _through_controls(self, sole: Sole, own: set[int], others: set[int]) -> Iterator[LegChain]:
        hierarchy, heads = self._hierarchy, self.heads
        for chain, target in self._graph.ik_chains:
            line = [index for index in hierarchy.skeleton.lineages[target] if index not in others]
            control = next(filter(self._can_move, line), None)
            if len(chain) > 1 and control in own:
                bone = hierarchy.target(chain[-1]).bone
                tail = transform_point(self._nodes[chain[-1]], np.array([0.0, bone.length, 0.0]))
                span, tilts = _span([*heads[chain], tail]), sole.ball.node not in chain
                ankle = self._spot(control, heads[target])
                yield LegChain(sole, span, tilts, chain[0], None, ankle, control)
        for end in sorted(filter(self._graph.is_free, own)):
            limb = [
                i for i in hierarchy.skeleton.lineages[end] if i in own and self._graph.is_free(i)
            ]
            if (leg := self._jointed(limb, sole, {end})) and leg.control == end:
                yield leg

    def _jointed(self, limb: list[int], sole: Sole, feet: set[int]) -> LegChain | None:
        """A leg that is posed joint by joint. Side bones and twist bones are passed over."""
        if len(limb) < 2:
            return None
        heads, top = self.heads, self.heads[limb, 2].max()
        foot = next((i for i in limb if i in feet and heads[i, 2] < _HIGHEST_ANKLE * top), None)
        ankle = sole.ball if foot is None else NodePoint(foot, np.zeros(3))
        joints = limb if foot is None else limb[: limb.index(foot)]
        points = [*heads[joints], self._place(ankle)]
        while len(joints) > 2 and points[0][2] - points[1][2] < 0.12 * top:
            joints, points = joints[1:], points[1:]
        if len(joints) < 2:
            return None
        half = _span(points) / 2
        knee = min(range(1, len(joints)), key=lambda at: abs(_span(points[: at + 1]) - half))
        thigh, shin = _span([points[0], points[knee]]), _span([points[knee], points[-1]])
        if min(thigh, shin) < 0.2 * (thigh + shin) or thigh + shin < 0.08 * self._body.height:
            return None
        return LegChain(sole, thigh + shin, foot is not None, joints[0], joints[knee], ankle, foot)

    def _tried(self, leg: LegChain, pelvis: int) -> LegChain | None:
        """Constraints can do anything, so move the controls and see whether the foot follows."""
        assert leg.control is not None
        nudge = _NUDGE * leg.length
        ball, control = leg.sole.ball, leg.control
        self._evaluate()
        holder = leg.knee or control
        hip, held, foot = (self._now(index) for index in (leg.hip, holder, ball.node))
        moved = [(i, "location") for i in (pelvis, control)]
        if leg.knee is not None:
            knee = self._hierarchy.skeleton.nodes[leg.knee]
            moved += [(leg.knee, name) for name in ("location", knee.rotation_property, "scale")]
        before = [(self._hierarchy.target(i), name) for i, name in moved]
        numbers = [tuple(getattr(target, name)) for target, name in before]
        try:
            self._raise(pelvis, -nudge)
            self._evaluate()
            sunk = held.translation.z - self._now(holder).translation.z
            if abs(hip.translation.z - self._now(leg.hip).translation.z - nudge) > 0.1 * nudge:
                return None
            if leg.knee is None:
                self._raise(control, sunk + nudge)
            else:
                bend = Matrix.Rotation(0.3, 4, Vector((1.0, 0.0, 1.0)))
                self._hierarchy.target(leg.knee).matrix_basis @= bend
            self._evaluate()
            point = Vector(ball.offset.tolist())
            expected = self._now(holder) @ held.inverted_safe() @ foot @ point
            missed = (self._now(ball.node) @ point - expected).length
        finally:
            for (target, name), old in zip(before, numbers, strict=True):
                setattr(target, name, old)
        return replace(leg, is_carried=sunk > nudge / 2) if missed < 0.5 * nudge else None

    def _now(self, index: int) -> Matrix:
        """In the world."""
        node = self._hierarchy.skeleton.nodes[index]
        world: Matrix = self._hierarchy.objects[node.owner].matrix_world.copy()
        return world if node.bone is None else world @ self._hierarchy.target(index).matrix

    def _raise(self, index: int, height: float) -> None:
        node, target = self._hierarchy.skeleton.nodes[index], self._hierarchy.target(index)
        wanted = Matrix.Translation((0.0, 0.0, height)) @ self._now(index)
        part = self._hierarchy.objects[node.owner]
        bone = None if node.bone is None else target
        local = part.convert_space(
            pose_bone=bone, matrix=wanted, from_space="WORLD", to_space="LOCAL"
        )
        target.location = local.translation

    def _place(self, spot: NodePoint) -> Floats:
        return transform_point(self._nodes[spot.node], spot.offset)

    def _spot(self, node: int, place: Floats) -> NodePoint:
        return NodePoint(node, transform_point(inverse(self._nodes[node]), place))

    def _sole(self, foot: FootShape) -> Sole:
        ball, outline = self._place(foot.ball), np.array([self._place(s) for s in foot.outline])
        top = min(
            (spot.node for spot in foot.outline),
            key=lambda n: len(self._hierarchy.skeleton.lineages[n]),
        )
        way = (ball - self.heads[top]) * (1.0, 1.0, 0.0)
        is_plain = -way[1] > max(0.02 * self._body.height, 0.5 * abs(way[0]))
        way = way / np.linalg.norm(way) if is_plain else np.array([0.0, -1.0, 0.0])
        along, least = (outline - ball) @ way, 0.01 * self._body.height
        # Leaning downwards picks the ends of the sole, not of the upper.
        heel = foot.outline[int(np.argmin(along + outline[:, 2]))]
        tip = foot.outline[int(np.argmax(along - outline[:, 2]))]
        ankle, floor = self._place(heel), outline[:, 2].min()
        if is_plain and ankle[2] - floor > _HIGHEST_HEEL * self._body.height:
            # Bare bones have no heel to land on, so one is taken to be under the ankle.
            heel = self._spot(heel.node, np.array([ankle[0], ankle[1], floor]))
        across = inverse(self._nodes[heel.node, :3, :3]) @ (-way[1], way[0], 0.0)
        height = float(ball[2] - outline[:, 2].min())
        back, front = max(float(-along.min()), least), max(float(along.max()), least)
        distance = float(np.hypot(*(ball - self._place(heel))[:2]))
        return Sole(foot.ball, heel, tip, height, distance, across, back, front)


def _span(points: list[Floats]) -> float:
    return sum(float(np.linalg.norm(b - a)) for a, b in pairwise(points))
