"""What motion capture seldom has or gets right for another body: fingers, and room for the arms."""

import math

import numpy as np
from mathutils import Matrix, Vector

from ...anim.matching.motion_map import Arms
from ...maths.arrays import Floats
from ...maths.transforms import cross, degrees_between, length, unit
from ...maths.vectors import clamp
from ..body_parts import ARM, FINGERS, SIDES
from ..hierarchy import RigHierarchy
from ..profile.humanoid import Humanoid
from .links import BoneLink, BoneLinks

_CURL_DEGREES = (16.0, 26.0, 16.0)
"""Of the index finger's joints in a hand that hangs. Each further finger curls more."""
_MORE_PER_FINGER = 0.22
_HAND_ROOM_ARMS = 0.1
"""Between the hip's skin and the wrist, in lengths of the arm."""
_HIP_WIDTH_LEGS = 0.09
"""With no skin to measure, it is taken to be this far outside the hip joint."""
_WAIST_SHARE, _PALM_ARMS, _MIN_POINTS = 0.35, 0.13, 20
_MAX_SPREAD = math.radians(35)


def relax_fingers(body: Humanoid, links: BoneLinks, hierarchy: RigHierarchy) -> None:
    """Links the fingers to their hands. A hand that holds something keeps its grip."""
    rest, skeleton = body.rest, hierarchy.skeleton
    objects = [i for i, node in enumerate(skeleton.nodes) if node.bone is None]
    holders = {each for node in objects for each in skeleton.lineages[node]}
    for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
        hand = body.parts.get(f"{side}_hand")
        if hand is None or hand not in links.by_bone or hand in holders:
            continue
        link = links.by_bone[hand]
        alignment = link.rotation @ rest.matrices[hand, :3, :3].T
        for number, finger in enumerate(FINGERS):
            bones, above, angle = body.finger(f"{side}_{finger}"), hand, 0.0
            share = _curl_share(body, side, bones) * (
                number and 1 + _MORE_PER_FINGER * (number - 1)
            )
            for bone, degrees in zip(bones, _CURL_DEGREES, strict=False):
                angle += math.radians(degrees) * share
                curl: Floats = np.array(Matrix.Rotation(sign * angle, 3, "Y"))
                rotation = curl @ alignment @ rest.matrices[bone, :3, :3]
                links.by_bone[bone], links.parents[bone] = BoneLink(link.source, rotation), above
                above = bone


def _curl_share(body: Humanoid, side: str, bones: list[int]) -> float:
    """Less for a finger that was modelled with some curl."""
    if len(bones) < 3:
        return 1.0
    first, second, third = body.rest.joints[bones[:3]]
    curl = degrees_between(first - body.rest.joints[body.parts[f"{side}_hand"]], third - second)
    return max(1.0 - float(curl) / 60.0, 0.0)


def arms_of(body: Humanoid, size: float, hanging: float) -> Arms:
    """`hanging` is how far from the vertical the library's arms come down, in radians."""
    bones = [length(body.direction("left", each)) for each in body.long_bones("left", ARM)]
    arm, shoulder = sum(bones), length(body.across("upper_arm")) / 2
    width, depth = (each + _HAND_ROOM_ARMS * arm for each in _trunk_section(body))
    needed = math.asin(clamp((width - shoulder) / arm, -1.0, 1.0))
    upper, height = bones[0] if len(bones) > 1 else arm / 2, length(body.trunk) * size
    return Arms(
        clamp(needed - hanging, 0.0, _MAX_SPREAD),
        Vector((0.0, 0.0, _WAIST_SHARE * height)),
        Vector((shoulder * size, 0.0, (1.0 - _WAIST_SHARE) * height)),
        (upper * size, (arm * (1.0 + _PALM_ARMS) - upper) * size),
        (width * size, depth * size),
    )


def _trunk_section(body: Humanoid) -> tuple[float, float]:
    """Half of its width at the hips, and how far it reaches in front of them."""
    left = unit(body.across("thigh"))
    trunk = [body.parts["hips"], *body.both("thigh"), *body.spine]
    points = np.concatenate([body.skin.on(each) for each in trunk]) - body.middle("thigh")
    heights = points @ body.up / body.leg_length
    hips, belly = points[np.abs(heights) < 0.25], points[(heights > -0.1) & (heights < 0.4)]
    if min(len(hips), len(belly)) < _MIN_POINTS:
        width = length(body.across("thigh")) / 2 + _HIP_WIDTH_LEGS * body.leg_length
        return width, 0.7 * width
    ahead = belly @ cross(left, body.up)
    return float(np.percentile(np.abs(hips @ left), 97)), abs(float(np.percentile(ahead, 97)))
