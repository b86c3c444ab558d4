"""Puts the pose that motion matching has chosen in the place of the clip that stands in for it."""

from collections.abc import Sequence

from mathutils import Quaternion, Vector

from ...maths.transforms import rotation_row
from ..animation_set import AnimationSet
from ..frame import AnimationFrame
from ..matching.frames import PELVIS
from ..matching.motion_map import Terms
from ..matching.posing import turns_of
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
        is_free = animation_set.skeleton.is_free
        self.rotates = [each.node for each in found.turned if is_free(each.node)]
        self.translates = [each.node for each in found.placed if is_free(each.node)]
        self.writes = [nodes[e.node].rotation for e in found.turned if not is_free(e.node)]
        self.writes += [nodes[e.node].location for e in found.placed if not is_free(e.node)]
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

    def _first(self, channel: Channel) -> list[float]:
        numbers: list[float] = self.animation_set.first_row(channel).tolist()
        return numbers

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        if (player := body.model.matched) is None or not (weight := body.model.matched_weight):
            return
        turns = turns_of(player.pose, self._map.arms)
        undone = [each.conjugated() for each in turns]
        changes = [*self._held]
        for node, anchor, part, before, after, tracker, channel, mode, base in self._turned:
            unturned = undone[anchor]
            if tracker is not None:
                to_end = unturned @ _sum(tracker.to_end, turns, Vector())
                unturned = to_end.rotation_difference(tracker.axis) @ unturned
            rotation = before @ unturned @ turns[part] @ after
            changes.append((node, channel, base, rotation_row(rotation, mode, base)))
        pelvis = Vector(player.pose[PELVIS].tolist()) * self._map.scale
        for placed, (channel, base) in zip(self._map.placed, self._locations, strict=True):
            offset = _sum(placed.terms, turns, pelvis * placed.pelvis_share)
            location = Vector(base) + placed.to_location @ (undone[placed.anchor] @ offset)
            changes.append((placed.node, channel, base, location[:]))
        covered = sum([each.weight for each in frame.upper if each.clip.source])
        upper_body = self.animation_set.profile.upper_body if covered else ()
        for node, channel, base, numbers in changes:
            share = weight * (1.0 - covered) if node in upper_body else weight
            pose.exchange(channel, base, numbers, share)


def _sum(terms: Terms, turns: list[Quaternion], start: Vector) -> Vector:
    return sum([turns[part] @ term for part, term in terms], start)
