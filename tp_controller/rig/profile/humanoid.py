"""Which bone is which part of a humanoid: by name, else by shape, unless the user has said."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import UP, degrees_between, length, nearest_axis
from ..body_parts import ARM, ESSENTIAL, LONG_BONES, SIDES
from ..bone_map import check_version, pinned_bones
from ..bone_names import LIMB_ENDINGS, is_helper, plain_words, side_of, stem_of
from .by_shape import crown_of, fingers_of, head_among, limbs_by_shape
from .rest_pose import RestPose

_LIMBS = frozenset(ESSENTIAL[2:])
_ARMS = frozenset(part for part in _LIMBS if "arm" in part)
_MAX_STOOP_DEGREES = 55.0
"""With a greater angle between its legs and its trunk, it goes on all fours."""


@dataclass(frozen=True, eq=False)
class Humanoid:
    rest: RestPose
    parts: dict[str, int]

    @property
    def missing(self) -> list[str]:
        return [part for part in ESSENTIAL if part not in self.parts]

    def complaint(self) -> str:
        # The trunk is found from the limbs, so without them nothing is known about it.
        limbs = [part for part in self.missing if part in _LIMBS]
        missing = [part.replace("_", " ") for part in limbs or self.missing]
        return f'"{self.rest.name}" is not a humanoid: it has no {", ".join(missing)}.'

    def both(self, part: str) -> list[int]:
        return [self.parts[name] for side in SIDES if (name := f"{side}_{part}") in self.parts]

    def middle(self, part: str) -> Floats:
        return self.rest.joints[self.both(part)].mean(axis=0)

    def far_end(self, side: str, part: str) -> Floats:
        """The joint after a long bone, or its tail where there is no hand or foot."""
        if (following := self.parts.get(f"{side}_{LONG_BONES[part]}")) is not None:
            return self.rest.joints[following]
        return self.rest.tails[self.parts[f"{side}_{part}"]]

    def direction(self, side: str, part: str) -> Floats:
        return self.far_end(side, part) - self.rest.joints[self.parts[f"{side}_{part}"]]

    @cached_property
    def up(self) -> Floats:
        return nearest_axis(self.middle("upper_arm") - self.middle("shin"))

    @cached_property
    def leg_length(self) -> float:
        return sum(length(self.direction(s, part)) for s in SIDES for part in ("thigh", "shin")) / 2

    @property
    def spine(self) -> list[int]:
        """From above the hips to the chest."""
        return self.rest.between(self.parts["hips"], self.parts["chest"])

    @property
    def neck(self) -> list[int]:
        if (first := self.parts.get("neck")) is None:
            return []
        chain = self.rest.lineages[self.parts.get("head", first)][:-1]
        return chain[chain.index(first) :] if first in chain else [first]

    def finger(self, part: str) -> list[int]:
        rest = self.rest
        chain = [self.parts[part]] if part in self.parts else []
        while 0 < len(chain) < 3:
            following = [node for node in rest.bones if rest.parents[node] == chain[-1]]
            if not following or is_helper(rest.names[following[0]]):
                break
            chain.append(following[0])
        return chain


def find_humanoid(rest: RestPose, armature: Object) -> Humanoid:
    """With the pins of the armature's bone map. See `missing` for whether it succeeded."""
    check_version(armature)
    pinned, numbers = pinned_bones(armature), {rest.names[node]: node for node in rest.bones}
    for part, name in pinned.items():
        if name and name not in numbers:
            kind = "ORG- bone" if rest.is_rigify else "bone"
            raise Error(
                f'The bone map of "{rest.name}" gives "{name}" as its '
                f"{part.replace('_', ' ')}, but it has no such {kind}. "
                "Choose another under Clips > Bone Map."
            )

    def with_pins(found: dict[str, int]) -> dict[str, int]:
        kept = {part: node for part, node in found.items() if part not in pinned}
        return kept | {part: numbers[name] for part, name in pinned.items() if name}

    parts = _limbs(rest, [with_pins(_limbs_by_name(rest))])
    # A file whose importer guessed its axes wrong lies on its back or its face.
    for up in (UP, np.array([0.0, 1.0, 0.0]), np.array([0.0, -1.0, 0.0])):
        if not set(parts) >= _LIMBS:
            arms = {part: node for part, node in parts.items() if part.partition("_")[2] in ARM}
            by_shape = limbs_by_shape(rest, up, arms if set(arms) >= _ARMS else {})
            parts = _limbs(rest, [parts, with_pins(by_shape)])
    if set(parts) >= _LIMBS and not _is_upright(Humanoid(rest, parts)):
        parts = with_pins({part: node for part, node in parts.items() if part not in _ARMS})
    body = Humanoid(rest, parts)
    if len(body.both("thigh")) == 2:
        parts = with_pins(parts | _hips(body))
    if set(parts) >= _LIMBS | {"hips"}:
        parts = with_pins(parts | _upper_trunk(Humanoid(rest, parts)))
    for side in SIDES:
        if (hand := parts.get(f"{side}_hand")) is not None:
            fingers = fingers_of(rest, hand)
            parts = with_pins(parts | {f"{side}_{name}": node for name, node in fingers.items()})
        foot = parts.get(f"{side}_foot")
        if foot is not None and f"{side}_toe" not in parts:
            parts = with_pins(parts | _toe(rest, side, foot))
    return Humanoid(rest, parts)


def _named(rest: RestPose, among: Sequence[int], endings: str) -> int | None:
    """The bone with the best of these endings; of several, one that deforms, and the topmost."""
    stems = {node: stem_of(rest.names[node]) for node in among if not is_helper(rest.names[node])}
    for ending in endings.split():
        if found := [node for node, stem in stems.items() if stem.endswith(ending)]:
            return min(found, key=lambda n: (n not in rest.deforming, len(rest.lineages[n])))
    return None


def _limbs_by_name(rest: RestPose) -> dict[str, int]:
    found = {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        free = [node for node in rest.bones if side_of(plain_words(rest.names[node])) == sign]
        for part, endings in LIMB_ENDINGS.items():
            if (node := _named(rest, free, endings)) is None:
                continue
            stem = stem_of(rest.names[node])
            # A shoulder stands for the upper arm only above an elbow.
            if part != "upper_arm" or not stem.endswith("shoulder") or f"{side}_forearm" in found:
                found[f"{side}_{part}"] = node
                free = [each for each in free if stem_of(rest.names[each]) != stem]
    return found


def _limbs(rest: RestPose, candidates: list[dict[str, int]]) -> dict[str, int]:
    """The first that is complete, or the first of all, without bones that have no length."""
    best = dict(next((each for each in candidates if set(each) >= _LIMBS), candidates[0]))
    if not set(best) & _LIMBS:
        best = dict(candidates[-1])
    for side in SIDES:
        for part, following in LONG_BONES.items():
            near, far = best.get(f"{side}_{part}"), best.get(f"{side}_{following}")
            if near is not None and far is not None:
                gap = length(rest.joints[near] - rest.joints[far])
                if gap < 1e-3 * rest.span:
                    del best[f"{side}_{following}"]
    return best


def _is_upright(body: Humanoid) -> bool:
    trunk = body.middle("upper_arm") - body.middle("thigh")
    legs = body.middle("thigh") - body.middle("shin")
    return bool(degrees_between(trunk, legs) < _MAX_STOOP_DEGREES)


def _hips(body: Humanoid) -> dict[str, int]:
    rest = body.rest
    up = nearest_axis(body.middle("thigh") - body.middle("shin")) if body.both("shin") else UP
    heights = rest.joints @ up
    floor, level = heights[rest.deforming].min(), body.middle("thigh") @ up
    raised = [node for node in rest.bones if heights[node] - floor > 0.5 * (level - floor)]
    lineage = rest.lineages[rest.fork(*body.both("thigh"))]
    above = [node for node in lineage if node in raised]
    if above:
        # A Biped hangs its legs on the first bone of its spine.
        hips = _named(rest, above[-2:], "pelvis hips hip")
        hips = above[-1] if hips is None else hips
    else:
        # Exported control rigs hang every limb on the root.
        width = length(rest.joints[body.both("thigh")[0]] - body.middle("thigh"))
        gaps = np.linalg.norm(rest.joints - body.middle("thigh"), axis=1)
        near = [n for n in raised if gaps[n] < 3 * width and n in rest.deforming]
        near = [n for n in near if n not in body.parts.values()]
        if not near:
            return {}
        hips = max(near, key=lambda n: sum(n in each for each in rest.lineages))
    low = [n for n in rest.lineages[hips] if abs(heights[n] - floor) < 0.25 * (level - floor)]
    return {"hips": hips} | ({"root": low[-1]} if low else {})


def _upper_trunk(body: Humanoid) -> dict[str, int]:
    rest, hips = body.rest, body.parts["hips"]
    left, right = body.both("upper_arm")
    shoulders = body.middle("upper_arm")
    candidates = [node for node in rest.deforming if "forehead" not in rest.names[node].lower()]
    top = head = _named(rest, candidates, "head")
    if top is None:
        across = rest.joints[left] - rest.joints[right]
        top = crown_of(rest, shoulders, across, body.up)
    chain = [] if top is None else rest.between(hips, top)
    chain = [node for node in chain if node in rest.bones]
    heights = (rest.joints - shoulders) @ body.up
    fork = rest.fork(left, right)
    if fork in chain and _named(rest, [fork], "neck") is None and heights[fork] <= 0.0:
        chest = fork
    else:
        # A Biped hangs its arms on its neck, and other rigs on a control.
        below = [node for node in chain if heights[node] <= 0.0 and node != head]
        below = [node for node in below if _named(rest, [node], "neck") is None]
        chest = below[-1] if below else fork if fork in rest.deforming else hips
    above = chain[chain.index(chest) + 1 :] if chest in chain else chain
    if not above:
        return {"chest": chest}
    head = head_among(rest, above) if head is None else head
    return {"chest": chest, "head": head} | ({} if above[0] == head else {"neck": above[0]})


def _toe(rest: RestPose, side: str, foot: int) -> dict[str, int]:
    """A toe that its name does not give away is the foot's only child."""
    children = [node for node in rest.deforming if rest.parents[node] == foot]
    is_toe = len(children) == 1 and not is_helper(rest.names[children[0]])
    return {f"{side}_toe": children[0]} if is_toe else {}
