"""Keeps a body of other proportions on the floor, without changing the direction of any limb."""

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import transform_point
from .humanoid import Humanoid
from .parts import SIDES


def ground(
    source: Humanoid, target: Humanoid, given: Floats, posed: Floats, scale: float, floor: float
) -> Floats:
    """How far to move the posed body at each sample. `given` is the source at the target's size."""
    wanted, hips = (
        m[..., :3, 3][:, b.both("thigh")].mean(1) for m, b in ((given, source), (posed, target))
    )
    shift: Floats = wanted - hips
    given_sole, own_sole = _lowest_sole(source, given, scale), _lowest_sole(target, posed, 1.0)
    # On its feet, its soles are as high as the source's. Lying or rolling, its hips are.
    standing = np.clip(((wanted[:, 2] - given_sole) / target.leg_length - 0.15) / 0.25, 0.0, 1.0)
    standing = standing * standing * (3.0 - 2.0 * standing)
    by_soles = given_sole - own_sole
    clear = np.maximum(shift[:, 2], np.minimum(given_sole, floor) - own_sole)
    shift[:, 2] = standing * by_soles + (1.0 - standing) * clear
    return shift


def _lowest_sole(body: Humanoid, poses: Floats, scale: float) -> Floats:
    """Of the points that were on the floor at rest, under each ankle and toe."""
    skeleton, up = body.skeleton, body.up
    floor = skeleton.floor(up=up)
    heights = []
    for side in SIDES:
        foot = body.parts.get(f"{side}_foot", body.parts[f"{side}_shin"])
        ankle = body.far_end(side, "shin")
        heel = transform_point(skeleton.unrest[foot], ankle - up * (ankle @ up - floor))
        heights.append(transform_point(poses[:, foot], heel * scale)[:, 2])
        if f"{side}_foot" in body.parts:
            toe = body.parts.get(f"{side}_toe")
            ball = skeleton.tails[foot] if toe is None else skeleton.joints[toe]
            # The toes stay flat as the heel rises, so the ball keeps its height over the sole.
            place = transform_point(
                poses[:, foot], transform_point(skeleton.unrest[foot], ball) * scale
            )
            heights.append(place[:, 2] - (ball @ up - floor) * scale)
    lowest: Floats = np.min(heights, axis=0)
    return lowest
