"""Finds a humanoid's limbs, head and fingers from the shape of its skeleton."""

import itertools

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import degrees_between, length, unit
from .by_name import is_helper, plain_words, side_by_name
from .parts import FINGERS, SIDES
from .skeleton import RestPose

_FINGER_WORDS = {"thumb": 0, "index": 1, "middle": 2, "mid": 2, "ring": 3, "little": 4, "pinky": 4}
_MOST_FEET = 24


def _body(skeleton: RestPose) -> list[int]:
    return [node for node in skeleton.flesh if not is_helper(skeleton.names[node])]


def _reach(skeleton: RestPose, chain: list[int]) -> float:
    return float(np.linalg.norm(np.diff(skeleton.joints[chain], axis=0), axis=1).sum())


def limbs_by_shape(skeleton: RestPose, up: Floats, arms: dict[str, int]) -> dict[str, int]:
    """`arms` are those that are already known, if any."""
    taken = set(arms.values())
    tips = [t for t in skeleton.tips(_body(skeleton)) if taken.isdisjoint(skeleton.lineages[t])]
    legs = _legs(skeleton, tips, up)
    if legs is None:
        return {}
    joints = skeleton.joints
    across = joints[legs[0]["thigh"]] - joints[legs[1]["thigh"]]
    if _leftwards(skeleton, legs, across, up) < 0.0:
        legs, across = legs[::-1], -across
    found = {
        f"{side}_{p}": n for side, leg in zip(SIDES, legs, strict=True) for p, n in leg.items()
    }
    if arms:
        return found | arms
    middle = joints[legs[0]["thigh"]] - across / 2
    outwards = (joints - middle) @ across / (across @ across) * 2
    hips = skeleton.fork(legs[0]["thigh"], legs[1]["thigh"])
    free = [t for t in tips if not any(leg["thigh"] in skeleton.lineages[t] for leg in legs)]
    for side, sign in zip(SIDES, (1, -1), strict=True):
        # In half-widths of the hips. Shoulder joints are at least about that far out.
        out = sign * outwards
        ways = [skeleton.between(hips, tip) for tip in free]
        ways = [list(itertools.dropwhile(lambda n, o=out: o[n] < 0.95, way)) for way in ways]  # type: ignore[misc]
        ways = [way for way in ways if len(way) > 1 and (joints[way[0]] - middle) @ up > 0.0]
        if ways:
            way = max(ways, key=lambda each: _reach(skeleton, each))
            arm = _arm(skeleton, way, tips)
            if (above := skeleton.parents[way[0]]) is not None and out[above] > 0.05:
                arm["shoulder"] = above
            found |= {f"{side}_{part}": node for part, node in arm.items()}
    return found


def _legs(skeleton: RestPose, tips: list[int], up: Floats) -> list[dict[str, int]] | None:
    """The longest pair of like chains that part above the ground and go down to it."""
    heights = skeleton.joints @ up
    ends = np.minimum(heights, skeleton.tails @ up)
    floor = min((heights[tip] for tip in tips), default=0.0)
    low = sorted((t for t in tips if ends[t] < floor + 0.1 * skeleton.span), key=ends.__getitem__)
    best, longest = None, 0.0
    for one, other in itertools.combinations(low[:_MOST_FEET], 2):
        ways = [skeleton.between(other, one), skeleton.between(one, other)]
        short, long = sorted(_reach(skeleton, way) for way in ways)
        if short > max(0.9 * long, longest):
            first, second = (_leg(skeleton, way, up) for way in ways)
            if first and second:
                gap = length(skeleton.joints[first["thigh"]] - skeleton.joints[second["thigh"]])
                if gap > 0.01 * skeleton.span:
                    best, longest = [first, second], short
    return best


def _leg(skeleton: RestPose, way: list[int], up: Floats) -> dict[str, int]:
    points = skeleton.joints[way]
    steps = np.diff(points, axis=0)
    slopes, heights = degrees_between(steps, -up), points @ up
    drop = heights.max() - heights.min()
    falling = [i for i in range(len(steps)) if slopes[i] < 30 and -steps[i] @ up > 0.18 * drop]
    if not falling or drop < 0.08 * skeleton.span:
        return {}
    hip, ankle = falling[0], len(way) - 1
    # The ankle is where the chain turns forwards, low down.
    for index in range(hip + 2, len(steps)):
        if slopes[index] > 30 and heights[index] - heights.min() < 0.35 * drop:
            ankle = index
            break
    if ankle == hip + 1:
        return {"thigh": way[hip], "shin": way[ankle]}
    halfway = (points[hip] + points[ankle]) / 2
    knee = min(range(hip + 1, ankle), key=lambda index: length(points[index] - halfway))
    leg = {"thigh": way[hip], "shin": way[knee], "foot": way[ankle]}
    return leg | ({"toe": way[ankle + 1]} if ankle + 1 < len(way) else {})


def _leftwards(skeleton: RestPose, legs: list[dict[str, int]], across: Floats, up: Floats) -> float:
    """Positive if the first leg is the left: by name, by its toes, or by Blender's custom."""
    if side := side_by_name(skeleton.names[legs[0]["thigh"]]):
        return side
    forward = np.zeros(3)
    for leg in legs:
        if "foot" in leg:
            toe = skeleton.joints[leg["toe"]] if "toe" in leg else skeleton.tails[leg["foot"]]
            forward += unit(toe - skeleton.joints[leg["foot"]])
    by_toes = float(np.cross(up, forward) @ unit(across))
    return by_toes if abs(by_toes) > 0.3 else float(across[0] + across[1])


def _arm(skeleton: RestPose, way: list[int], tips: list[int]) -> dict[str, int]:
    """The elbow and wrist that make two bones of about one length, and most of the arm."""
    if len(way) == 2:
        return {"upper_arm": way[0], "forearm": way[1]}
    points, whole = skeleton.joints[way], _reach(skeleton, way)
    carried = [sum(node in skeleton.lineages[tip] for tip in tips) for node in way] + [0]

    def oddness(pair: tuple[int, int]) -> float:
        elbow, wrist = pair
        upper, lower = length(points[elbow] - points[0]), length(points[wrist] - points[elbow])
        has_fingers = carried[wrist] - carried[wrist + 1] >= 2
        is_short = upper + lower < 0.55 * whole
        return abs(lower / max(upper, 1e-30) - 0.92) + 0.06 * wrist + is_short - 0.2 * has_fingers

    elbow, wrist = min(itertools.combinations(range(1, len(way)), 2), key=oddness)
    return {"upper_arm": way[0], "forearm": way[elbow], "hand": way[wrist]}


def crown_of(skeleton: RestPose, middle: Floats, across: Floats, up: Floats) -> int | None:
    """The highest bone on the middle line."""
    offsets = np.abs((skeleton.joints - middle) @ across) / (across @ across)
    central = [node for node in _body(skeleton) if offsets[node] < 0.05]
    return max(central, key=lambda node: skeleton.joints[node] @ up, default=None)


def head_among(skeleton: RestPose, way: list[int]) -> int:
    """Of the chain above the shoulders: where it branches into a face, or its longest bone."""
    for above, node in itertools.pairwise(way):
        if sum(skeleton.parents[each] == node for each in skeleton.bones) > 1:
            # The face may hang on a bone of its own, which starts where the head does.
            gap = length(skeleton.joints[node] - skeleton.joints[above])
            return above if gap < 1e-3 * skeleton.span else node
    if len(way) < 3:
        return way[-1]
    ends = [*skeleton.joints[way[1:]], skeleton.tails[way[-1]]]
    lengths = np.linalg.norm(ends - skeleton.joints[way], axis=1)[1:]
    # Importers give an end marker the length of its parent, so a tie goes to the parent.
    return way[1 + int(np.argmax(lengths > 0.9 * lengths.max()))]


def fingers_of(skeleton: RestPose, hand: int) -> dict[str, int]:
    """The first bone of each finger. A mitten has a middle finger."""
    joints = skeleton.joints
    below = [node for node in _body(skeleton) if hand in skeleton.lineages[node][:-1]]
    ways = [skeleton.between(hand, tip) for tip in skeleton.tips(below)]
    if len(ways) > 1:
        ways = [[n for n in way if sum(n in other for other in ways) == 1] for way in ways]
    words = [{w for node in way for w in plain_words(skeleton.names[node])} for way in ways]
    kinds = [
        min((_FINGER_WORDS[w] for w in each & set(_FINGER_WORDS)), default=-1) for each in words
    ]
    if len(ways) < 2 and not any(each & {"finger", "fingers", *_FINGER_WORDS} for each in words):
        return {}
    if len(ways) > 1 and 0 not in kinds and -1 in kinds:
        kinds[min(range(len(ways)), key=lambda i: length(joints[ways[i][-1]] - joints[hand]))] = 0
    found: dict[str, int] = {}
    unnamed = []
    for way, kind in zip(ways, kinds, strict=True):
        first = way[0]
        if kind != 0 and len(way) > 2:
            in_palm = length(joints[first] - joints[hand]) < length(joints[way[1]] - joints[first])
            first = way[1] if in_palm else first
        if kind >= 0:
            found.setdefault(FINGERS[kind], first)
        else:
            unnamed.append(first)
    if set(found) <= {"thumb"}:
        unnamed.sort(key=lambda node: length(joints[node] - joints[found.get("thumb", hand)]))
        found |= zip(FINGERS[2:] if len(unnamed) == 1 else FINGERS[1:], unnamed, strict=False)
    return found
