"""Which way the hips face in a gait that goes sideways."""

import math

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.roles import DIRECTIONS, Role
from ...anim.skeleton import Skeleton


def hips_heading_of(
    skeleton: Skeleton, profile: RigProfile, role: Role, motion: SampledClip
) -> float:
    """0 unless two keyed legs hang from the hips: IK targets blend alike however those turn."""
    if role.direction == DIRECTIONS[""] or len(profile.feet) != 2:
        return 0.0
    one, other = (skeleton.lineages[foot.ball.node] for foot in profile.feet)
    if profile.pelvis not in one or profile.pelvis not in other:
        return 0.0
    joints = []
    for leg, opposite in ((one, other), (other, one)):
        own = [index for index in leg if index not in opposite]
        swung = [e for e in own[:-1] if motion.curves.varies(skeleton.nodes[e].rotation)]
        if len(swung) < 2 or not all(map(skeleton.is_free, own)):
            return 0.0
        # A bone between the pelvis and the thigh may start in the middle of the body.
        joints.append([motion.position(index)[:, :2].mean(axis=0) for index in swung[:2]])
    for first, second in zip(*joints, strict=True):
        x, y = first - second
        if math.hypot(x, y) > 0.02 * profile.height:
            # Either leg may be the first, and hips turn by no more than a right angle.
            return math.atan2(y, x) if x >= 0.0 else math.atan2(-y, -x)
    return 0.0
