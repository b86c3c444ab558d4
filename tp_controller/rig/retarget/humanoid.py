"""Which bone is which part of a humanoid: by name, else by shape, unless the user has said."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import UP, degrees_between, length, nearest_axis
from .by_name import is_helper, limbs_by_name, named
from .by_shape import crown_of, fingers_of, head_among, limbs_by_shape
from .parts import ARM, ESSENTIAL, LONG_BONES, SIDES
from .skeleton import RestPose

_LIMBS = frozenset(ESSENTIAL[2:])
_ARMS = frozenset(part for part in _LIMBS if "arm" in part)
_MOST_STOOP = 55.0
"""Degrees between the legs and the trunk, beyond which it goes on all fours."""


@dataclass(frozen=True, eq=False)
class Humanoid:
    skeleton: RestPose
    parts: dict[str, int]

    @property
    def missing(self) -> list[str]:
        return [part for part in ESSENTIAL if part not in self.parts]

    def complaint(self) -> str:
        # The trunk is found from the limbs, so without them nothing is known about it.
        limbs = [part for part in self.missing if part in _LIMBS]
        missing = [part.replace("_", " ") for part in limbs or self.missing]
        return f'"{self.skeleton.name}" is not a humanoid: it has no {", ".join(missing)}.'

    def both(self, part: str) -> list[int]:
        return [self.parts[name] for side in SIDES if (name := f"{side}_{part}") in self.parts]

    def middle(self, part: str) -> Floats:
        mean: Floats = self.skeleton.joints[self.both(part)].mean(axis=0)
        return mean

    def far_end(self, side: str, part: str) -> Floats:
        """Of a long bone at rest: the next joint, or its tail where there is no hand or foot."""
        if (following := self.parts.get(f"{side}_{LONG_BONES[part]}")) is not None:
            return np.array(self.skeleton.joints[following])
        return np.array(self.skeleton.tails[self.parts[f"{side}_{part}"]])

    def direction(self, side: str, part: str) -> Floats:
        return self.far_end(side, part) - self.skeleton.joints[self.parts[f"{side}_{part}"]]

    @cached_property
    def up(self) -> Floats:
        return nearest_axis(self.middle("upper_arm") - self.middle("shin"))

    @cached_property
    def leg_length(self) -> float:
        return sum(length(self.direction(s, part)) for s in SIDES for part in ("thigh", "shin")) / 2

    @property
    def spine(self) -> list[int]:
        """From above the hips to the chest."""
        return self.skeleton.between(self.parts["hips"], self.parts["chest"])

    @property
    def neck(self) -> list[int]:
        if (first := self.parts.get("neck")) is None:
            return []
        way = self.skeleton.lineages[self.parts.get("head", first)][:-1]
        return way[way.index(first) :] if first in way else [first]

    def finger(self, part: str) -> list[int]:
        skeleton = self.skeleton
        chain = [self.parts[part]] if part in self.parts else []
        while 0 < len(chain) < 3:
            following = [node for node in skeleton.bones if skeleton.parents[node] == chain[-1]]
            if not following or is_helper(skeleton.names[following[0]]):
                break
            chain.append(following[0])
        return chain


def map_humanoid(skeleton: RestPose, chosen: Mapping[str, str]) -> Humanoid:
    """`chosen` holds the user's bone names by part. See `missing` for whether it succeeded."""
    numbers = {skeleton.names[node]: node for node in skeleton.bones}
    for part, name in chosen.items():
        if name and name not in numbers:
            kind = "ORG- bone" if skeleton.is_rigify else "bone"
            raise Error(
                f'The bone map of "{skeleton.name}" gives "{name}" as its '
                f"{part.replace('_', ' ')}, but it has no such {kind}. "
                "Choose another under Clips > Bone Map."
            )

    def as_chosen(found: dict[str, int]) -> dict[str, int]:
        kept = {part: node for part, node in found.items() if part not in chosen}
        return kept | {part: numbers[name] for part, name in chosen.items() if name}

    parts = _limbs(skeleton, [as_chosen(limbs_by_name(skeleton))])
    # A file whose importer guessed its axes wrong lies on its back or its face.
    for up in (UP, np.array([0.0, 1.0, 0.0]), np.array([0.0, -1.0, 0.0])):
        if not set(parts) >= _LIMBS:
            arms = {part: node for part, node in parts.items() if part.partition("_")[2] in ARM}
            by_shape = limbs_by_shape(skeleton, up, arms if set(arms) >= _ARMS else {})
            parts = _limbs(skeleton, [parts, as_chosen(by_shape)])
    if set(parts) >= _LIMBS and not _is_upright(Humanoid(skeleton, parts)):
        parts = as_chosen({part: node for part, node in parts.items() if part not in _ARMS})
    body = Humanoid(skeleton, parts)
    if len(body.both("thigh")) == 2:
        parts = as_chosen(parts | _hips(body))
    if set(parts) >= _LIMBS | {"hips"}:
        parts = as_chosen(parts | _upper_trunk(Humanoid(skeleton, parts)))
    for side in SIDES:
        if (hand := parts.get(f"{side}_hand")) is not None:
            fingers = fingers_of(skeleton, hand)
            parts = as_chosen(parts | {f"{side}_{name}": node for name, node in fingers.items()})
        foot = parts.get(f"{side}_foot")
        if foot is not None and f"{side}_toe" not in parts:
            parts = as_chosen(parts | _toe(body, side, foot))
    return Humanoid(skeleton, parts)


def _limbs(skeleton: RestPose, candidates: list[dict[str, int]]) -> dict[str, int]:
    """The first that is complete, or the first of all, without bones that have no length."""
    best = dict(next((each for each in candidates if set(each) >= _LIMBS), candidates[0]))
    if not set(best) & _LIMBS:
        best = dict(candidates[-1])
    for side in SIDES:
        for part, following in LONG_BONES.items():
            near, far = best.get(f"{side}_{part}"), best.get(f"{side}_{following}")
            if near is not None and far is not None:
                gap = length(skeleton.joints[near] - skeleton.joints[far])
                if gap < 1e-3 * skeleton.span:
                    del best[f"{side}_{following}"]
    return best


def _is_upright(body: Humanoid) -> bool:
    trunk = body.middle("upper_arm") - body.middle("thigh")
    return bool(degrees_between(trunk, body.middle("thigh") - body.middle("shin")) < _MOST_STOOP)


def _hips(body: Humanoid) -> dict[str, int]:
    skeleton = body.skeleton
    up = nearest_axis(body.middle("thigh") - body.middle("shin")) if body.both("shin") else UP
    heights = skeleton.joints @ up
    floor, level = heights[skeleton.flesh].min(), body.middle("thigh") @ up
    raised = [node for node in skeleton.bones if heights[node] - floor > 0.5 * (level - floor)]
    lineage = skeleton.lineages[skeleton.fork(*body.both("thigh"))]
    above = [node for node in lineage if node in raised]
    if above:
        # A Biped hangs its legs on the first bone of its spine.
        hips = named(skeleton, above[-2:], "pelvis hips hip")
        hips = above[-1] if hips is None else hips
    else:
        # Exported control rigs hang every limb on the root.
        width = length(skeleton.joints[body.both("thigh")[0]] - body.middle("thigh"))
        gaps = np.linalg.norm(skeleton.joints - body.middle("thigh"), axis=1)
        near = [n for n in raised if gaps[n] < 3 * width and n in skeleton.flesh]
        near = [n for n in near if n not in body.parts.values()]
        if not near:
            return {}
        hips = max(near, key=lambda n: sum(n in each for each in skeleton.lineages))
    low = [n for n in skeleton.lineages[hips] if abs(heights[n] - floor) < 0.25 * (level - floor)]
    return {"hips": hips} | ({"root": low[-1]} if low else {})


def _upper_trunk(body: Humanoid) -> dict[str, int]:
    skeleton, hips = body.skeleton, body.parts["hips"]
    left, right = body.both("upper_arm")
    shoulders = body.middle("upper_arm")
    unlike = [node for node in skeleton.flesh if "forehead" not in skeleton.names[node].lower()]
    head = named(skeleton, unlike, "head")
    top = head
    if top is None:
        across = skeleton.joints[left] - skeleton.joints[right]
        top = crown_of(skeleton, shoulders, across, body.up)
    way = [] if top is None else skeleton.between(hips, top)
    way = [node for node in way if node in skeleton.bones]
    heights = (skeleton.joints - shoulders) @ body.up
    fork = skeleton.fork(left, right)
    if fork in way and named(skeleton, [fork], "neck") is None and heights[fork] <= 0.0:
        chest = fork
    else:
        # A Biped hangs its arms on its neck, and other rigs on a control.
        below = [node for node in way if heights[node] <= 0.0 and node != head]
        below = [node for node in below if named(skeleton, [node], "neck") is None]
        chest = below[-1] if below else fork if fork in skeleton.flesh else hips
    above = way[way.index(chest) + 1 :] if chest in way else way
    if not above:
        return {"chest": chest}
    head = head_among(skeleton, above) if head is None else head
    return {"chest": chest, "head": head} | ({} if above[0] == head else {"neck": above[0]})


def _toe(body: Humanoid, side: str, foot: int) -> dict[str, int]:
    """A toe that its name does not give away is the foot's only child."""
    skeleton = body.skeleton
    children = [node for node in skeleton.flesh if skeleton.parents[node] == foot]
    is_toe = len(children) == 1 and not is_helper(skeleton.names[children[0]])
    return {f"{side}_toe": children[0]} if is_toe else {}
