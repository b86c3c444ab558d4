"""In a crouch that has no clip, keeps the face up and the arms hanging as the trunk tips over."""

from collections.abc import Sequence

from mathutils import Quaternion

from ..animation_set import AnimationSet
from ..frame import AnimationFrame
from ..pose import Pose
from .modifier import CharacterState, PoseModifier

_SHARES = {"head": 0.75, "left_upper_arm": 1.4, "right_upper_arm": 1.4}
"""How much of the trunk's lean each part takes back. The arms come forward, clear of the thighs."""


class HangingArms(PoseModifier):
    order = 105

    def __init__(self, animation_set: AnimationSet) -> None:
        super().__init__(animation_set)
        profile, is_free = animation_set.profile, animation_set.skeleton.is_free
        if len(profile.legs) == 2 and animation_set.clips["crouch"].posture:
            found = ((profile.parts.get(part), share) for part, share in _SHARES.items())
            self._shares = {node: share for node, share in found if node and is_free(node)}
            self.rotates = list(self._shares)

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        if lean := frame.knee_bend[0]:
            for node, share in self._shares.items():
                pose.rotate(node, Quaternion((1.0, 0.0, 0.0), -lean * share))
