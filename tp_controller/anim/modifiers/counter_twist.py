"""Keeps the chest facing ahead while strafing turns the model towards its travel."""

import math
from collections.abc import Sequence

from mathutils import Quaternion

from ..animation_set import AnimationSet
from ..frame import AnimationFrame
from ..gaits import widest_twist
from ..pose import Pose
from .modifier import CharacterState, PoseModifier

_UNNOTICED_TWIST = math.radians(20)
"""A rig that never turns further is spared the cost of this modifier."""


class CounterTwist(PoseModifier):
    order = 50

    def __init__(self, animation_set: AnimationSet) -> None:
        super().__init__(animation_set)
        profile, skeleton = animation_set.profile, animation_set.skeleton
        if widest_twist(animation_set.clips) > _UNNOTICED_TWIST:
            # Some rigs hang their legs from a bone of the spine.
            carrying = {node for foot in profile.feet for node in skeleton.lineages[foot.ball.node]}
            self.rotates = [e for e in profile.spine if skeleton.is_free(e) and e not in carrying]

    def apply(
        self, pose: Pose, body: CharacterState, frame: AnimationFrame, curves: Sequence[float]
    ) -> None:
        if body.twist:
            share = Quaternion((0.0, 0.0, 1.0), -body.twist / len(self.rotates))
            for node in self.rotates:
                pose.rotate(node, share)
