"""Puts the pose that motion matching has chosen in the place of the clip that stands in for it."""

from collections.abc import Sequence

from mathutils import Quaternion, Vector

from ...maths.transforms import rotation_row
from ..animation_set import AnimationSet
from ..frame import AnimationFrame
from ..matching.body import PARENTS, both
from ..matching.frames import PELVIS, ROTATIONS
from ..pose import Pose
from ..skeleton import Channel
from .modifier import CharacterState, PoseModifier


class MatchedPose(PoseModifier):
    order = 0

    def __init__(self, animation_set: AnimationSet) -> None:
        super().__init__(animation_set)
        if (found := animation_set.motion_map) is None:
            return
        nodes, self._map = animation_set.skeleton.nodes, found
        self.rotates = [each.node for each in found.turned]
        self.translates = [each.node for each in found.placed]
        self._turned, self._held = [], []
        for each in found.turned:
            channel, mode = nodes[each.node].rotation, nodes[each.node].rotation_mode
            base = self._first(channel)
            if each.anchor == each.part:
                self._held.append(
                    (each.node, channel, base, rotation_row(each.before @ each.after, mode, base))
                )
            else:
                self._turned.append((*each, channel, mode, base))
        locations = [nodes[each.node].location for each in found.placed]
        self._locations = [(channel, self._first(channel)) for channel in locations]
        left, right = both("upper_arm")
        self._spreads = {
            arm: Quaternion((0.0, 1.0, 0.0), sign * found.arm_spread)
            for arm, sign in ((left, -1.0), (right, 1.0))
        }

    def _first(self, channel: Channel) -> list[float]:
        numbers: list[float] = self.animation_set.first_row(channel).tolist()
        return numbers

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        if (player := body.model.matched) is None or not (weight := body.model.matched_weight):
            return
        turns = self._turns(player.pose[ROTATIONS].reshape(-1, 4).tolist())
        undone = [each.conjugated() for each in turns]
        changes = [*self._held]
        for node, anchor, part, before, after, channel, mode, base in self._turned:
            rotation = before @ undone[anchor] @ turns[part] @ after
            changes.append((node, channel, base, rotation_row(rotation, mode, base)))
        pelvis = Vector(player.pose[PELVIS].tolist()) * self._map.scale
        for placed, (channel, base) in zip(self._map.placed, self._locations, strict=True):
            offset = sum(
                [turns[part] @ arm for part, arm in placed.arms], pelvis * placed.pelvis_share
            )
            location = Vector(base) + placed.to_location @ (undone[placed.anchor] @ offset)
            changes.append((placed.node, channel, base, location[:]))
        covered = sum([each.weight for each in frame.upper if each.clip.source])
        upper_body = self.animation_set.profile.upper_body if covered else ()
        for node, channel, base, numbers in changes:
            share = weight * (1.0 - covered) if node in upper_body else weight
            pose.exchange(channel, base, numbers, share)

    def _turns(self, rows: list[list[float]]) -> list[Quaternion]:
        """Each part's rotation in the character's own space, and last that of `FIXED`."""
        local = [Quaternion(row).normalized() for row in rows]
        for arm, spread in self._spreads.items():
            local[arm] = spread @ local[arm]
        turns = local[:1]
        for rotation, above in zip(local[1:], PARENTS[1:], strict=True):
            turns.append(turns[above] @ rotation)
        return [*turns, Quaternion()]
