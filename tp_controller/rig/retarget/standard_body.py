"""The standard body of motion libraries, as a humanoid to retarget from and to."""

from functools import cache

import numpy as np

from ...anim.matching.body import JOINTS, PARENTS, PARTS
from ...maths.transforms import affine
from ..profile.humanoid import Humanoid
from ..profile.rest_pose import RestPose


@cache
def standard_body() -> Humanoid:
    """Node 0 is its object, so a part's node is one more than its number."""
    joints = np.concatenate([np.zeros((1, 3)), JOINTS])
    bones = list(range(1, len(joints)))
    parents: list[int | None] = [None, *(above + 1 for above in PARENTS)]
    tails = joints + 0.3 * (joints - joints[[above or 0 for above in parents]])
    for bone in reversed(bones[1:]):
        tails[PARENTS[bone - 1] + 1] = joints[bone]
    # The names are no rig's own, so that bones are always paired by anatomy.
    names = [f"standard body {node}" for node in range(len(joints))]
    matrices, scales = affine(np.eye(3), joints), np.ones(len(joints))
    rest = RestPose(
        "a person", names, parents, matrices, scales, tails, bones, bones, np.zeros(3), False
    )
    return Humanoid(rest, {name: part + 1 for name, part in PARTS.items() if name != "spine"})
