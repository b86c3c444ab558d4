"""How far the evaluated rig is from the pose that it was meant to take."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import degrees_between, length, rotation_of, transform_point
from ..body_parts import LONG_BONES, SIDES
from ..profile.humanoid import Humanoid
from .links import BoneLinks

MAX_LIMB_DEGREES = 5.0
MAX_TURN_DEGREES = 15.0
"""For the trunk, head, hands and feet, which rigs often ease into their neighbours."""
MAX_GAP_SPANS = 0.011
MAX_SHIFT_SPANS = 0.03


class Deviation(NamedTuple):
    severity: float
    """Over 1, the user is told."""
    text: str
    bone: int


def deviations(
    body: Humanoid, links: BoneLinks, bendy: Container[int], actual: Floats, wanted: Floats
) -> list[Deviation]:
    """The worst over all samples, for each bone and each way of going wrong."""
    rest, found = body.rest, []

    def angle(bone: int, degrees: Floats, limit: float) -> None:
        worst = float(degrees.max())
        text = f'"{rest.names[bone]}" is up to {worst:.0f}° off'
        found.append(Deviation(worst / limit, text, bone))

    def distance(bone: int, gaps: Floats, limit: float, verb: str) -> None:
        worst = float(np.abs(gaps).max())
        text = f'"{rest.names[bone]}" is {verb} by up to {worst * 100:.3g} cm'
        found.append(Deviation(worst / (limit * rest.span), text, bone))

    ends = [body.parts.get("head"), *body.both("hand"), *body.both("foot")]
    for bone in links.by_bone.keys() & (rest.deforming if body.missing else ends):
        own, meant = (rotation_of(each[:, bone]) for each in (actual, wanted))
        # A bendy bone twists along its length, which its matrix does not show.
        axes = [1] if bone in bendy else [0, 1, 2]
        degrees = degrees_between(own.swapaxes(1, 2)[:, axes], meant.swapaxes(1, 2)[:, axes])
        angle(bone, degrees, MAX_TURN_DEGREES)
    if body.missing:
        return found

    hips, shoulders = (
        [each[..., :3, 3][:, body.both(part)].mean(axis=1) for each in (actual, wanted)]
        for part in ("thigh", "upper_arm")
    )
    shift = np.linalg.norm(hips[0] - hips[1], axis=1)
    distance(body.parts["hips"], shift, MAX_SHIFT_SPANS, "out of place")
    lean = degrees_between(shoulders[0] - hips[0], shoulders[1] - hips[1])
    angle(body.parts["chest"], lean, MAX_TURN_DEGREES)
    for side in SIDES:
        for part in body.long_bones(side):
            bone, far = body.parts[f"{side}_{part}"], body.parts.get(f"{side}_{LONG_BONES[part]}")
            own, meant = (_far_end(body, each, bone, far) for each in (actual, wanted))
            angle(bone, degrees_between(own, meant), MAX_LIMB_DEGREES)
            change = np.linalg.norm(own, axis=1) - np.linalg.norm(meant, axis=1)
            distance(bone, change, MAX_GAP_SPANS, "stretched")
            # A limb may be made of several bones, which must stay end to end.
            chain = [] if far is None else rest.between(bone, far)
            chain = chain if far is not None and bone in rest.lineages[far] else chain[-1:]
            for upper, lower in zip([bone, *chain], chain, strict=False):
                if length(rest.tails[upper] - rest.joints[lower]) < 3e-3 * rest.span:
                    own, meant = (
                        _far_end(body, each, upper, None) - _far_end(body, each, upper, lower)
                        for each in (actual, wanted)
                    )
                    gaps = np.linalg.norm(own, axis=1) - np.linalg.norm(meant, axis=1)
                    distance(lower, gaps, MAX_GAP_SPANS, "torn off")
    return found


def _far_end(body: Humanoid, poses: Floats, bone: int, far: int | None) -> Floats:
    """From a bone's head to that of another, or else to its own tail."""
    if far is not None:
        return poses[:, far, :3, 3] - poses[:, bone, :3, 3]
    tail = transform_point(body.rest.inverses[bone], body.rest.tails[bone])
    return poses[:, bone, :3, :3] @ tail
