"""Finds a humanoid's limbs, head and fingers from the shape of its skeleton."""

import itertools

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import degrees_between, length, path_length, unit
from ..body_parts import FINGERS, SIDES
from ..bone_names import FINGER_WORDS, is_helper, plain_words, side_of
from .rest_pose import RestPose

_MAX_FEET = 24


def _body_bones(rest: RestPose) -> list[int]:
    return [node for node in rest.deforming if not is_helper(rest.names[node])]


def limbs_by_shape(rest: RestPose, up: Floats, arms: dict[str, int]) -> dict[str, int]:
    """`arms` are those that are already known, if any."""
    taken = set(arms.values())
    tips = [t for t in rest.tips(_body_bones(rest)) if taken.isdisjoint(rest.lineages[t])]
    legs = _legs(rest, tips, up)
    if legs is None:
        return {}
    joints = rest.joints
    across = joints[legs[0]["thigh"]] - joints[legs[1]["thigh"]]
    if _leftwards(rest, legs, across, up) < 0.0:
        legs, across = legs[::-1], -across
    found = {
        f"{side}_{p}": n for side, leg in zip(SIDES, legs, strict=True) for p, n in leg.items()
    }
    if arms:
        return found | arms
    middle = joints[legs[0]["thigh"]] - across / 2
    outwards = (joints - middle) @ across / (across @ across) * 2
    hips = rest.fork(legs[0]["thigh"], legs[1]["thigh"])
    free = [t for t in tips if not any(leg["thigh"] in rest.lineages[t] for leg in legs)]
    for side, sign in zip(SIDES, (1, -1), strict=True):
        # Shoulder joints are at least about as far out as the hip joints, where this is 1.
        out = sign * outwards
        is_inside = (out < 0.95).__getitem__
        chains = [list(itertools.dropwhile(is_inside, rest.between(hips, tip))) for tip in free]
        chains = [
            chain for chain in chains if len(chain) > 1 and (joints[chain[0]] - middle) @ up > 0.0
        ]
        if chains:
            chain = max(chains, key=lambda each: path_length(rest.joints[each]))
            arm = _arm(rest, chain, tips)
            if (above := rest.parents[chain[0]]) is not None and out[above] > 0.05:
                arm["shoulder"] = above
            found |= {f"{side}_{part}": node for part, node in arm.items()}
    return found


def _legs(rest: RestPose, tips: list[int], up: Floats) -> list[dict[str, int]] | None:
    """The longest pair of like chains that part above the ground and go down to it."""
    heights = rest.joints @ up
    ends = np.minimum(heights, rest.tails @ up)
    floor = min((heights[tip] for tip in tips), default=0.0)
    low = sorted((t for t in tips if ends[t] < floor + 0.1 * rest.span), key=ends.__getitem__)
    best, longest = None, 0.0
    for one, other in itertools.combinations(low[:_MAX_FEET], 2):
        chains = [rest.between(other, one), rest.between(one, other)]
        short, long = sorted(path_length(rest.joints[chain]) for chain in chains)
        if short > max(0.9 * long, longest):
            first, second = (_leg(rest, chain, up) for chain in chains)
            if first and second:
                gap = length(rest.joints[first["thigh"]] - rest.joints[second["thigh"]])
                if gap > 0.01 * rest.span:
                    best, longest = [first, second], short
    return best


def _leg(rest: RestPose, chain: list[int], up: Floats) -> dict[str, int]:
    points = rest.joints[chain]
    steps = np.diff(points, axis=0)
    slopes, heights = degrees_between(steps, -up), points @ up
    drop = heights.max() - heights.min()
    falling = [i for i in range(len(steps)) if slopes[i] < 30 and -steps[i] @ up > 0.18 * drop]
    if not falling or drop < 0.08 * rest.span:
        return {}
    hip, ankle = falling[0], len(chain) - 1
    # The ankle is where the chain turns forwards, low down.
    for index in range(hip + 2, len(steps)):
        if slopes[index] > 30 and heights[index] - heights.min() < 0.35 * drop:
            ankle = index
            break
    if ankle == hip + 1:
        return {"thigh": chain[hip], "shin": chain[ankle]}
    halfway = (points[hip] + points[ankle]) / 2
    knee = min(range(hip + 1, ankle), key=lambda index: length(points[index] - halfway))
    leg = {"thigh": chain[hip], "shin": chain[knee], "foot": chain[ankle]}
    return leg | ({"toe": chain[ankle + 1]} if ankle + 1 < len(chain) else {})


def _leftwards(rest: RestPose, legs: list[dict[str, int]], across: Floats, up: Floats) -> float:
    """Positive if the first leg is the left: by name, by its toes, or by Blender's custom."""
    if side := side_of(plain_words(rest.names[legs[0]["thigh"]])):
        return side
    forward = np.zeros(3)
    for leg in legs:
        if "foot" in leg:
            toe = rest.joints[leg["toe"]] if "toe" in leg else rest.tails[leg["foot"]]
            forward += unit(toe - rest.joints[leg["foot"]])
    by_toes = float(np.cross(up, forward) @ unit(across))
    return by_toes if abs(by_toes) > 0.3 else float(across[0] + across[1])


def _arm(rest: RestPose, chain: list[int], tips: list[int]) -> dict[str, int]:
    """The elbow and wrist that make two bones of about one length, and most of the arm."""
    if len(chain) == 2:
        return {"upper_arm": chain[0], "forearm": chain[1]}
    points, whole = rest.joints[chain], path_length(rest.joints[chain])
    carried = [sum(node in rest.lineages[tip] for tip in tips) for node in chain] + [0]

    def oddness(pair: tuple[int, int]) -> float:
        elbow, wrist = pair
        upper, lower = length(points[elbow] - points[0]), length(points[wrist] - points[elbow])
        has_fingers = carried[wrist] - carried[wrist + 1] >= 2
        is_short = upper + lower < 0.55 * whole
        return abs(lower / max(upper, 1e-30) - 0.92) + 0.06 * wrist + is_short - 0.2 * has_fingers

    elbow, wrist = min(itertools.combinations(range(1, len(chain)), 2), key=oddness)
    return {"upper_arm": chain[0], "forearm": chain[elbow], "hand": chain[wrist]}


def crown_of(rest: RestPose, middle: Floats, across: Floats, up: Floats) -> int | None:
    """The highest bone on the middle line."""
    offsets = np.abs((rest.joints - middle) @ across)
    central = [node for node in _body_bones(rest) if offsets[node] < 0.05 * across @ across]
    return max(central, key=lambda node: rest.joints[node] @ up, default=None)


def head_among(rest: RestPose, chain: list[int]) -> int:
    """Where the chain above the shoulders branches into a face, or else its longest bone."""
    for above, node in itertools.pairwise(chain):
        if sum(rest.parents[each] == node for each in rest.bones) > 1:
            # The face may hang on a bone of its own, which starts where the head does.
            gap = length(rest.joints[node] - rest.joints[above])
            return above if gap < 1e-3 * rest.span else node
    if len(chain) < 3:
        return chain[-1]
    ends = [*rest.joints[chain[1:]], rest.tails[chain[-1]]]
    lengths = np.linalg.norm(ends - rest.joints[chain], axis=1)[1:]
    # Importers give an end marker the length of its parent, so a tie goes to the parent.
    return chain[1 + int(np.argmax(lengths > 0.9 * lengths.max()))]


def fingers_of(rest: RestPose, hand: int) -> dict[str, int]:
    """The first bone of each finger. A mitten has a middle finger."""
    joints = rest.joints
    below = [node for node in _body_bones(rest) if hand in rest.lineages[node][:-1]]
    chains = [rest.between(hand, tip) for tip in rest.tips(below)]
    if len(chains) > 1:
        chains = [
            [n for n in chain if sum(n in other for other in chains) == 1] for chain in chains
        ]
    words = [{w for node in chain for w in plain_words(rest.names[node])} for chain in chains]
    kinds = [min((FINGER_WORDS[w] for w in e if w in FINGER_WORDS), default=-1) for e in words]
    if len(chains) < 2 and not any(each & {"finger", "fingers", *FINGER_WORDS} for each in words):
        return {}
    if len(chains) > 1 and 0 not in kinds and -1 in kinds:
        kinds[
            min(range(len(chains)), key=lambda i: length(joints[chains[i][-1]] - joints[hand]))
        ] = 0
    found: dict[str, int] = {}
    unnamed = []
    for chain, kind in zip(chains, kinds, strict=True):
        first = chain[0]
        if kind != 0 and len(chain) > 2:
            in_palm = length(joints[first] - joints[hand]) < length(
                joints[chain[1]] - joints[first]
            )
            first = chain[1] if in_palm else first
        if kind >= 0:
            found.setdefault(FINGERS[kind], first)
        else:
            unnamed.append(first)
    if set(found) <= {"thumb"}:
        unnamed.sort(key=lambda node: length(joints[node] - joints[found.get("thumb", hand)]))
        found |= zip(FINGERS[2:] if len(unnamed) == 1 else FINGERS[1:], unnamed, strict=False)
    return found
