"""Finds a humanoid's limbs, head and fingers from the shape of its skeleton and its skin.

Each chain of bones gets a cost for how unlike an arm or a leg it is, and the cheapest pair wins.
Hair, skirts and wings may be longer than limbs, but they start, bend and end in other places.
"""

import itertools
import math
from collections import Counter
from collections.abc import Container, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import cross, degrees_between, length, path_length, unit
from ..body_parts import ARM, FINGERS, LEG, SIDES
from ..bone_names import FINGER_WORDS, is_appendage, is_helper, plain_words
from .rest_pose import RestPose
from .skin import Skin

_MAX_CANDIDATES = 24
_MAX_COST = 2.0
_MAX_ARM_COSTS = {1: 2.0, 2: 1.5, 3: 1.25}
"""By the number of its bones. To have fewer costs something in itself."""
_MIN_LEAD = 0.12
"""A pair that is not this much cheaper than another, with no bone in common, is in doubt."""


class _Limb(NamedTuple):
    bones: list[int]
    """From the thigh or the upper arm on."""
    points: Floats
    """Its first joint, any middle one, and its far end."""
    cost: float
    lengths: list[float]


class _Pair(NamedTuple):
    cost: float
    limbs: tuple[_Limb, _Limb]


class Limbs(NamedTuple):
    parts: dict[str, int]
    """Which side is which is a guess."""
    doubt: str = ""
    cost: float = math.inf
    """Of the legs and the arms together, if it has both."""


def limbs_by_shape(
    rest: RestPose, skin: Skin, up: Floats, known: Mapping[str, int], pinned: Container[str]
) -> Limbs:
    """`known` are the parts that names or the user give. Names may be few, or wrong."""
    return _Finder(rest, skin, up, known, pinned).run()


def body_bones(rest: RestPose, skin: Skin) -> list[int]:
    """Without controls, sockets and hair, as far as weights and names tell."""
    bones = [node for node in rest.deforming if node in skin.movers] or rest.deforming
    names = rest.names
    plain = [node for node in bones if not (is_helper(names[node]) or is_appendage(names[node]))]
    # A prefix that all of them share may hold any word.
    return plain if len(plain) > 4 else bones


def skin_end(points: Floats, joint: Floats) -> Floats:
    """The middle of the far end of what a bone moves."""
    offsets = points - joint
    along = unit(offsets.min(axis=0) + offsets.max(axis=0))
    # A blocky limb may hang by one of its corners.
    _, sizes, axes = np.linalg.svd(points - points.mean(axis=0), full_matrices=False)
    if len(sizes) > 1 and sizes[0] > 1.5 * sizes[1] and abs(axes[0] @ along) > 0.7:
        along = axes[0] * np.sign(axes[0] @ along)
    return joint + along * float((offsets @ along).max())


@dataclass(frozen=True, eq=False)
class _Finder:
    rest: RestPose
    skin: Skin
    up: Floats
    known: Mapping[str, int]
    pinned: Container[str]

    @cached_property
    def _bones(self) -> list[int]:
        return body_bones(self.rest, self.skin)

    @cached_property
    def _tips(self) -> list[int]:
        return self.rest.tips(self._bones)

    @cached_property
    def _carried(self) -> Counter[int]:
        """How many ends of chains each node has under it."""
        return Counter(node for tip in self._tips for node in self.rest.lineages[tip])

    @cached_property
    def _heights(self) -> Floats:
        return self.rest.joints @ self.up

    @cached_property
    def _levels(self) -> tuple[float, float]:
        """The bottom and the top."""
        heights = self.skin.points @ self.up if self.skin else self._heights[self._bones]
        return float(heights.min()), float(heights.max())

    @property
    def _height(self) -> float:
        return self._levels[1] - self._levels[0]

    def run(self) -> Limbs:
        if self._height <= 0.0:
            return Limbs({})
        # Only what has arms above it is a pair of legs.
        pairs = self._legs()
        # Arms that hang to the floor pass for legs once for each finger, so others get a turn.
        tops = [{limb.bones[0] for limb in pair.limbs} for pair in pairs]
        others = [
            index for index, each in enumerate(tops) if index > 2 and each not in tops[:index]
        ]
        tried = [*range(len(pairs))[:3], *others[:3]]
        bodies = ((index, self._arms(pairs[index])) for index in tried)
        index, arms = next((each for each in bodies if each[1]), (0, []))
        parts = self._parts(LEG, pairs[index]) if pairs else {}
        if not arms:
            return Limbs(parts)
        if doubt := self._doubt("legs", pairs[index:]):
            return Limbs({}, doubt)
        if doubt := self._doubt("arms", arms):
            return Limbs(parts, doubt)
        for side, arm in zip(SIDES, arms[0].limbs, strict=True):
            if above := self._chain(self.rest.between(self._fork(arms[0]), arm.bones[0]))[:-1]:
                parts[f"{side}_shoulder"] = above[-1]
        return Limbs(parts | self._parts(ARM[1:], arms[0]), "", pairs[index].cost + arms[0].cost)

    def _parts(self, names: tuple[str, ...], pair: _Pair) -> dict[str, int]:
        return {
            f"{side}_{name}": bone
            for side, limb in zip(SIDES, pair.limbs, strict=True)
            for name, bone in zip(names, limb.bones, strict=False)
        }

    def _doubt(self, kind: str, pairs: list[_Pair]) -> str:
        best = pairs[0]
        tops = {limb.bones[0] for limb in best.limbs}
        taken = {node for top in tops for node in self.rest.lineages[top]}
        for other in pairs[1:]:
            firsts = [limb.bones[0] for limb in other.limbs]
            is_apart = all(
                e not in taken and tops.isdisjoint(self.rest.lineages[e]) for e in firsts
            )
            if is_apart and other.cost < best.cost + _MIN_LEAD:
                one, two = (self.rest.names[each.limbs[0].bones[0]] for each in (best, other))
                return f'its {kind} could start at "{one}" or at "{two}"'
        return ""

    def _fork(self, pair: _Pair) -> int:
        return self.rest.fork(*(limb.bones[0] for limb in pair.limbs))

    def _chain(self, nodes: list[int]) -> list[int]:
        """Of several bones that start at one joint, the last is what bends there."""
        gaps = np.linalg.norm(np.diff(self.rest.joints[nodes], axis=0), axis=1)
        apart = [n for n, gap in zip(nodes, gaps, strict=False) if gap > 0.002 * self._height]
        return [node for node in (*apart, nodes[-1]) if node in self.rest.bones]

    def _hint(self, bones: list[int], names: tuple[str, ...]) -> float:
        parts = ((f"{s}_{n}", bone) for n, bone in zip(names, bones, strict=False) for s in SIDES)
        known = [part for part, bone in parts if self.known.get(part) == bone]
        return sum(3.0 if part in self.pinned else 0.5 for part in known)

    def _end(self, chain: list[int]) -> Floats | None:
        points = self.skin.moved_by(chain[-1])
        return skin_end(points, self.rest.joints[chain[-1]]) if len(points) else None

    def _paired(self, one: _Limb, other: _Limb) -> float:
        """Like limbs have bones of like lengths, in any pose."""
        if len(one.lengths) != len(other.lengths):
            return math.inf
        if self.rest.fork(one.bones[0], other.bones[0]) in (one.bones[0], other.bones[0]):
            return math.inf
        gaps = (abs(a - b) for a, b in zip(one.lengths, other.lengths, strict=True))
        return (one.cost + other.cost) / 2 + 6 * sum(gaps) / sum(one.lengths)

    def _legs(self) -> list[_Pair]:
        found = (leg for tip in self._tips for leg in self._legs_to(tip))
        legs = _cheapest(found)
        pairs = []
        for one, other in itertools.combinations(legs, 2):
            if (cost := self._paired(one, other)) > _MAX_COST:
                continue
            size, across = sum(one.lengths), one.points[0] - other.points[0]
            hips, fork = (
                (one.points[0] + other.points[0]) / 2,
                self.rest.fork(one.bones[0], other.bones[0]),
            )
            if length(across) < 0.02 * self._height or abs(unit(across) @ self.up) > 0.5:
                continue
            # Legs part at the hips or on a root under them, and are side by side under the trunk.
            offset = self.rest.joints[fork] - hips
            rise = float(offset @ self.up)
            cost += 3 * max(rise / size - 0.3, 0.0) + 2 * length(offset - rise * self.up) / size
            cost += 0.5 * max(length(one.points[-1] - other.points[-1]) - length(across), 0) / size
            if cost < _MAX_COST:
                is_left = across[0] + across[1] + across[2] > 0.0
                pairs.append(_Pair(cost, (one, other) if is_left else (other, one)))
        return sorted(pairs, key=lambda pair: pair.cost)

    def _legs_to(self, tip: int) -> Iterator[_Limb]:
        floor, top = self._levels
        under = self.skin.moved_by(tip) @ self.up
        if min(self._heights[tip], under.min(initial=math.inf)) > floor + 0.4 * self._height:
            return
        chain = self._chain(self.rest.lineages[tip])
        # A root on the floor is not a part of the leg.
        chain = chain[int(np.argmax(self._heights[chain])) :] if chain else []
        if not chain:
            return
        joints, end = self.rest.joints[chain], self._end(chain)
        heights = joints @ self.up
        sole = self.skin.moved_by(chain[max(len(chain) - 2, 0)]) @ self.up
        bottom = min(heights.min(), sole.min(initial=math.inf))
        for picked, points in _joint_choices(joints, end, range(len(chain))):
            steps, drop = np.diff(points, axis=0), heights[picked[0]] - bottom
            slopes = degrees_between(steps, -self.up)
            if slopes.max() > 70 or drop < 0.08 * self._height:
                continue
            if top - heights[picked[0]] < 0.2 * self._height:
                continue
            cost = _unevenness(joints, picked, points, 1.0) + 0.3 * math.radians(slopes.mean())
            # It fills the way from the hips to the floor.
            cost += (points[-1] @ self.up - bottom + heights[0] - heights[picked[0]]) / drop * 0.7
            cost += 2 * (bottom - floor) / self._height
            bones = [chain[index] for index in picked]
            if len(picked) == 3:
                following = chain[picked[-1] + 1 :]
                ahead = self.rest.joints[following[0]] if following else end
                has_foot = ahead is not None and degrees_between(ahead - points[2], steps[1]) > 25
                cost -= 0.3 * bool(has_foot)
                bones += following[:1]
            yield _limb(bones, points, cost - self._hint(bones, LEG))

    def _arms(self, legs: _Pair) -> list[_Pair]:
        rest, (left, right) = self.rest, legs.limbs
        middle, across = (left.points[0] + right.points[0]) / 2, left.points[0] - right.points[0]
        thighs = {left.bones[0], right.bones[0]}
        free = [tip for tip in self._tips if thighs.isdisjoint(rest.lineages[tip])]
        chains = [self._chain(rest.between(self._fork(legs), tip) or [tip]) for tip in free]
        sides = []
        for sign in (1, -1):
            # The hip joints are at 1.
            out = (rest.joints - middle) @ across / (across @ across) * 2 * sign
            outer = (list(itertools.dropwhile((out < 0.6).__getitem__, each)) for each in chains)
            tried: set[tuple[int, ...]] = set()
            found = (e for chain in outer if chain for e in self._arms_in(chain, out, left, tried))
            sides.append(_cheapest(found))
        crown = crown_of(rest, self.skin, middle, 2 * across, self.up)
        forward = unit(cross(across, self.up))
        pairs = []
        for one, other in itertools.product(*sides):
            if (cost := self._paired(one, other)) > _MAX_COST:
                continue
            size, pair = sum(one.lengths), _Pair(cost, (one, other))
            # Wings and capes start behind the trunk, and go further back.
            depths = (one.points + other.points) / 2 @ forward
            spine = rest.joints[self._fork(pair)] @ forward
            cost += (2 * abs(depths[0] - spine) + 0.5 * abs(depths[-1] - depths[0])) / size
            cost += 3 * abs((one.points[0] - other.points[0]) @ self.up) / size
            cost += 1.5 * self._is_on_head(pair, middle, crown)
            if cost < _MAX_ARM_COSTS[len(one.bones)]:
                pairs.append(pair._replace(cost=float(cost)))
        return sorted(pairs, key=lambda pair: pair.cost)

    def _arms_in(
        self, chain: list[int], out: Floats, leg: _Limb, tried: set[tuple[int, ...]]
    ) -> Iterator[_Limb]:
        joints, carried = self.rest.joints[chain], [self._carried[node] for node in chain]
        level, above = leg.points[0] @ self.up, self._levels[1] - leg.points[0] @ self.up
        for picked, points in _joint_choices(joints, self._end(chain), range(min(len(chain), 2))):
            bones, first, last = [chain[index] for index in picked], picked[0], picked[-1]
            if tuple(bones) in tried or (trunk := points[0] @ self.up - level) < 0.15 * above:
                continue
            tried.add(tuple(bones))
            size = path_length(points)
            cost = _unevenness(joints, picked, points, 0.92) + 0.1 * (
                last - first + 1 - len(picked)
            )
            cost += 0.7 * abs(math.log(size / (sum(leg.lengths) + trunk) / 0.42))
            # Shoulder joints are at least about as far out as the hip joints, after a short bone.
            cost += max(0.95 - out[bones[0]], 0.0)
            cost += 3 * max(length(points[0] - joints[0]) / size - 0.3, 0.0)
            cost += 0.3 * bool(first and out[chain[0]] > 0.95)
            if len(picked) == 3 and last + 1 < len(chain):
                fingers = carried[last] - carried[last + 1]
                cost -= 0.15 * min(fingers, 3)
            yield _limb(bones, points, cost - self._hint(bones, ARM[1:]))

    def _is_on_head(self, pair: _Pair, hips: Floats, crown: int | None) -> bool:
        """Whether the pair hangs on the last bone of the trunk, or on the one with the skull."""
        fork, heights = self._fork(pair), self._heights
        if heights[fork] - hips @ self.up < 0.4 * (self._levels[1] - hips @ self.up):
            return False
        if len(own := self.skin.on(fork)):
            return bool((own @ self.up).max() > self._levels[1] - 0.08 * self._height)
        return crown is None or bool(heights[crown] <= pair.limbs[0].points[0] @ self.up)


def _limb(bones: list[int], points: Floats, cost: float) -> _Limb:
    lengths = np.linalg.norm(np.diff(points, axis=0), axis=1)
    return _Limb(bones, points, float(cost), lengths.tolist())


def _cheapest(limbs: Iterator[_Limb]) -> list[_Limb]:
    ordered = sorted((e for e in limbs if e.cost < _MAX_COST), key=lambda limb: limb.cost)
    firsts: dict[tuple[int, ...], _Limb] = {}
    for limb in ordered:
        firsts.setdefault(tuple(limb.bones[:3]), limb)
    return list(firsts.values())[:_MAX_CANDIDATES]


def _joint_choices(
    joints: Floats, end: Floats | None, starts: range
) -> Iterator[tuple[tuple[int, ...], Floats]]:
    """The ways to take a chain for a limb. Its last bone reaches to `end`, where that is known."""
    last = len(joints) - 1
    for first in starts:
        for middle in range(first + 1, min(first + 4, last)):
            for far in range(middle + 1, min(middle + 5, last + 1)):
                yield (first, middle, far), joints[[first, middle, far]]
        if first == last - 1:
            beyond = 2 * joints[last] - joints[first] if end is None else end
            yield (first, last), np.array([*joints[first:], beyond])
        if first == last and end is not None:
            yield (first,), np.array([joints[first], end])


def _unevenness(joints: Floats, picked: tuple[int, ...], points: Floats, ratio: float) -> float:
    """Low for two straight bones, the second `ratio` times as long as the first, and a third."""
    if len(picked) == 1:
        return 1.0
    upper, lower = np.maximum(np.linalg.norm(np.diff(points, axis=0), axis=1), 1e-30)
    cost = 0.8 * abs(math.log(lower / upper / ratio))
    if len(picked) == 2:
        return cost + 0.6
    for (start, end), chord in zip(itertools.pairwise(picked), (upper, lower), strict=True):
        if end > start + 1:
            # A leg that stands on its toes has a third long bone, at an angle.
            cost += min(6 * float(path_length(joints[start : end + 1]) / chord - 1), 0.9)
    return cost


def crown_of(rest: RestPose, skin: Skin, middle: Floats, across: Floats, up: Floats) -> int | None:
    """The highest bone on the middle line."""
    offsets = np.abs((rest.joints - middle) @ across)
    central = [node for node in body_bones(rest, skin) if offsets[node] < 0.05 * across @ across]
    return max(central, key=lambda node: rest.joints[node] @ up, default=None)


def head_among(rest: RestPose, skin: Skin, chain: list[int]) -> int:
    """Of the chain above the shoulders: the bulkiest, or where it branches, or else the longest."""
    bulks = [np.ptp(own, axis=0).prod() if len(own := skin.on(node)) else 0.0 for node in chain]
    if max(bulks) > 0.0:
        return chain[int(np.argmax(np.array(bulks) > 0.6 * max(bulks)))]
    for above, node in itertools.pairwise(chain):
        if sum(rest.parents[each] == node for each in rest.bones) > 1:
            # The face may hang on a bone of its own, which starts where the head does.
            gap = length(rest.joints[node] - rest.joints[above])
            return above if gap < 1e-3 * rest.span else node
    if len(chain) < 3:
        return chain[-1]
    # The last may be an end marker, on top of the skull.
    lengths = np.linalg.norm(np.diff(rest.joints[chain], axis=0), axis=1)
    return chain[-2] if lengths[-1] > 1.1 * lengths[-2] else chain[-1]


def fingers_of(rest: RestPose, hand: int) -> dict[str, int]:
    """The first bone of each finger. A mitten has a middle finger."""
    joints = rest.joints
    below = [node for node in body_bones(rest, Skin()) if hand in rest.lineages[node][:-1]]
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
