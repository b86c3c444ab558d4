"""Compares limb directions by joints that are named here, and not found by the add-on."""

import math


def _limbs(pattern, sides, arm, leg):
    return [
        [pattern.format(side=side, name=name) for name in chain.split()]
        for chain in (arm, leg)
        for side in sides
    ]


_BLENDER = ("upper_arm forearm hand", "thigh shin foot")
LIMBS = {
    "mannequin": _limbs("{name}.{side}", "LR", *_BLENDER),
    "rigify": _limbs("DEF-{name}.{side}", "LR", *_BLENDER),
    "quaternius-ual": _limbs("DEF-{name}.{side}", "LR", *_BLENDER),
    "kaykit-knight": _limbs(
        "{name}.{side}", "lr", "upperarm lowerarm wrist", "upperleg lowerleg foot"
    ),
    "ozz-pab": _limbs("{side}{name}", ("Left", "Right"), "Arm ForeArm hand", "UpLeg Leg Foot"),
}
"""Left arm, right arm, left leg and right leg, each as three joints."""


def limb_error(poses, limbs, other_poses, other_limbs):
    """The largest angle in degrees between like bones, over poses from `lookalikes.poses`."""

    def directions(pose, chains):
        pose = {name.lower(): matrix.translation for name, matrix in pose.items()}
        return [pose[c[i + 1].lower()] - pose[c[i].lower()] for c in chains for i in (0, 1)]

    return max(
        math.degrees(one.angle(other))
        for pose, other_pose in zip(poses, other_poses, strict=True)
        for one, other in zip(
            directions(pose, limbs), directions(other_pose, other_limbs), strict=True
        )
    )
