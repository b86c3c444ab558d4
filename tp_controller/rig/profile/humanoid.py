"""Which bone is which part of a humanoid: by name, else by shape, unless the user has said."""

import itertools
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...errors import Error
from ...maths.arrays import Floats
from ...maths.transforms import UP, cross, degrees_between, length, nearest_axis, unit
from ..body_parts import ARM, ESSENTIAL, LEG, LONG_BONES, SIDES
from ..bone_map import check_version, pinned_bones
from ..bone_names import LIMB_ENDINGS, is_appendage, is_helper, plain_words, side_of, stem_of
from ..hierarchy import RigHierarchy
from .by_shape import body_bones, crown_of, fingers_of, head_among, limbs_by_shape, skin_end
from .rest_pose import RestPose, read_rest_pose
from .skin import Skin, read_skin

_LIMBS = frozenset(ESSENTIAL[2:])
_WRONG_UPS = np.array([(0.0, 1.0, 0.0), (0.0, -1.0, 0.0), (1.0, 0.0, 0.0), (-1.0, 0.0, 0.0)])
"""A file whose importer guessed its axes wrong lies on its back, its face or its side."""
_PLAUSIBLE_COST = 1.0
"""Limbs that cost less by their shape are plainly a humanoid's, whichever way it lies."""
_MAX_STOOP_DEGREES = 55.0
"""With a greater angle between its legs and its trunk, it does not stand upright."""


@dataclass(frozen=True, eq=False)
class Humanoid:
    rest: RestPose
    parts: dict[str, int]
    skin: Skin = field(default_factory=Skin)
    pins: Mapping[str, int | None] = field(default_factory=dict)
    """The user's own choices. None is for a part that has no bone."""
    connected: frozenset[int] = frozenset()
    """The bones that cannot leave their parents' tails."""
    doubt: str = ""
    """Why limbs that it may well have are missing."""
    posed_size: float = 1.0
    """How much the pose that it was found in scales its hips."""

    @property
    def missing(self) -> list[str]:
        lacking = (part for part in ESSENTIAL if part not in self.parts)
        return [part for part in lacking if not self._is_in_one_piece(part)]

    def _is_in_one_piece(self, part: str) -> bool:
        """Whether this is the forearm or shin of a blocky limb, which is all on one bone."""
        side, _, name = part.partition("_")
        upper = {"forearm": "upper_arm", "shin": "thigh"}.get(name)
        if (bone := self.parts.get(f"{side}_{upper}")) is None:
            return False
        own = len(self.skin.on(bone))
        return own > 0 and not any(
            bone in self.rest.lineages[each][:-1] for each in body_bones(self.rest, self.skin)
        )

    def complaint(self) -> str:
        if self.doubt:
            return f'The limbs of "{self.rest.name}" are in doubt: {self.doubt}.'
        # The trunk is found from the limbs, so without them nothing is known about it.
        limbs = [part for part in self.missing if part in _LIMBS]
        missing = [part.replace("_", " ") for part in limbs or self.missing]
        return f'"{self.rest.name}" is not a humanoid: it has no {", ".join(missing)}.'

    def both(self, part: str) -> list[int]:
        return [self.parts[name] for side in SIDES if (name := f"{side}_{part}") in self.parts]

    def middle(self, part: str) -> Floats:
        return self.rest.joints[self.both(part)].mean(axis=0)

    def long_bones(self, side: str, limb: Sequence[str] = tuple(LONG_BONES)) -> list[str]:
        return [part for part in limb if part in LONG_BONES and f"{side}_{part}" in self.parts]

    def far_end(self, side: str, part: str) -> Floats:
        """The joint after a long bone. Where there is none, the end of its skin."""
        rest, bone = self.rest, self.parts[f"{side}_{part}"]
        if (following := self.parts.get(f"{side}_{LONG_BONES[part]}")) is not None:
            return rest.joints[following]
        joint, above = rest.joints[bone], rest.parents[bone] or 0
        markers = [node for node in rest.bones if rest.parents[node] == bone]
        points = self.skin.moved_by(bone)
        if len(points) and part in LEG:
            # Its skin includes a foot, which says nothing of the way that the leg points.
            along = -self.up if part == "thigh" else unit(self.direction(side, "thigh"))
            end: Floats = joint + along * float(((points - joint) @ along).max())
        elif len(points):
            end = skin_end(points, joint)
        elif markers:
            return rest.joints[max(markers, key=lambda node: length(rest.joints[node] - joint))]
        else:
            end = 2 * joint - rest.joints[above]
        # Importers make up tails, so one counts only where it bears out the other evidence.
        is_chained = length(rest.tails[above] - joint) < 0.05 * length(end - joint)
        is_near = length(rest.tails[bone] - end) < 0.45 * length(end - joint)
        return rest.tails[bone] if is_chained and is_near else end

    def direction(self, side: str, part: str) -> Floats:
        return self.far_end(side, part) - self.rest.joints[self.parts[f"{side}_{part}"]]

    def reach(self, side: str, limb: Sequence[str]) -> Floats:
        """From the hip to the ankle, or from the shoulder to the wrist."""
        return np.sum([self.direction(side, part) for part in self.long_bones(side, limb)], axis=0)

    def across(self, part: str) -> Floats:
        """From the right one to the left."""
        left, right = self.rest.joints[self.both(part)]
        gap: Floats = left - right
        return gap

    @property
    def trunk(self) -> Floats:
        return self.middle("upper_arm") - self.middle("thigh")

    @cached_property
    def up(self) -> Floats:
        return nearest_axis(
            self.middle("upper_arm") - self.middle("shin" if self.both("shin") else "thigh")
        )

    @cached_property
    def leg_length(self) -> float:
        return sum(length(self.direction(s, p)) for s in SIDES for p in self.long_bones(s, LEG)) / 2

    @property
    def stoop(self) -> float:
        """The angle in degrees by which the legs are out of line with the trunk."""
        left, right = (unit(self.reach(side, LEG)) for side in SIDES)
        return float(degrees_between(self.trunk, -left - right)) if left @ right > -0.2 else 180.0

    @property
    def is_upright(self) -> bool:
        is_twisted = self.across("thigh") @ self.across("upper_arm") < -1e-3 * self.leg_length**2
        return self.stoop < _MAX_STOOP_DEGREES and not is_twisted

    @property
    def carriers(self) -> list[int]:
        """The bones that must be moved for Connected hips to move, from the top down."""
        lineage = self.rest.lineages[self.parts["hips"]] if "hips" in self.parts else []
        free = [index for index, node in enumerate(lineage) if node not in self.connected]
        return lineage[free[-1] : -1] if free else []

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


def humanoid_of(hierarchy: RigHierarchy, armature: Any, view: Floats) -> Humanoid:
    """With the pins of the armature's bone map. See `missing` for whether it succeeded."""
    rest = read_rest_pose(hierarchy, armature, view)
    return find_humanoid(rest, armature, read_skin(hierarchy, armature, view))


def find_humanoid(rest: RestPose, armature: Any, skin: Skin) -> Humanoid:
    check_version(armature)
    pinned, numbers = pinned_bones(armature), {rest.names[node]: node for node in rest.bones}
    for part, name in pinned.items():
        if name and name not in numbers:
            kind = "ORG- bone" if rest.is_rigify else "bone"
            raise Error(
                f'The bone map of "{rest.name}" gives "{name}" as its '
                f"{part.replace('_', ' ')}, but it has no such {kind}. "
                "Choose another in Tune > Bone Map."
            )
    pins = {part: numbers.get(name) for part, name in pinned.items()}
    connected = frozenset(numbers.get(e.name, -1) for e in armature.data.bones if e.use_connect)
    return with_parts_found(Humanoid(rest, {}, skin, pins, connected))


def with_parts_found(body: Humanoid) -> Humanoid:
    body = _with_limbs(replace(body, parts={}, doubt=""))
    if len(body.both("thigh")) == 2:
        body = _adding(body, _hips(body))
    if _has_limbs(body) and "hips" in body.parts:
        body = _adding(body, _upper_trunk(body))
    for side in SIDES:
        if (hand := body.parts.get(f"{side}_hand")) is not None:
            body = _adding(body, {f"{side}_{p}": n for p, n in fingers_of(body.rest, hand).items()})
        if f"{side}_foot" in body.parts and f"{side}_toe" not in body.parts:
            body = _adding(body, _toe(body, side))
    return body


def _having(body: Humanoid, parts: Mapping[str, int]) -> Humanoid:
    pinned = {**parts, **body.pins}
    return replace(body, parts={part: node for part, node in pinned.items() if node is not None})


def _adding(body: Humanoid, parts: Mapping[str, int]) -> Humanoid:
    return _having(body, {**body.parts, **parts})


def _has_limbs(body: Humanoid, limb: Sequence[str] = (*ARM, *LEG)) -> bool:
    return not any(part.partition("_")[2] in limb for part in body.missing)


def _only(parts: Mapping[str, int], limb: Sequence[str]) -> dict[str, int]:
    return {part: node for part, node in parts.items() if part.partition("_")[2] in limb}


def other_side(parts: Mapping[str, int]) -> dict[str, int]:
    """With left and right exchanged."""
    opposite = dict(zip(SIDES, SIDES[::-1], strict=True))
    split = ((part.partition("_"), node) for part, node in parts.items())
    return {opposite.get(side, side) + bar + name: node for (side, bar, name), node in split}


def _with_limbs(blank: Humanoid) -> Humanoid:
    body = _sided(blank, _limbs_by_name(blank))
    is_animal = _has_limbs(body) and _is_animal(body)
    if not _has_limbs(body):
        first, cost = _guessed(blank, body, UP)
        guesses = [(first, cost)]
        if not first.doubt and (cost > _PLAUSIBLE_COST or not first.is_upright):
            others = (_guessed(blank, body, up) for up in _WRONG_UPS)
            # A spider or a bird, stood on end, is a little like a person.
            guesses += [(each, cost + 0.5) for each, cost in others if cost < _PLAUSIBLE_COST]
        if whole := [each for each in guesses if _has_limbs(each[0]) and each[0].is_upright]:
            return min(whole, key=lambda each: each[1])[0]
        is_animal = _has_limbs(first)
        body = first if is_animal else _having(first, first.parts | body.parts)
    arms = _only(body.parts, ARM[1:3]) if is_animal else {}
    return _having(body, {part: node for part, node in body.parts.items() if part not in arms})


def _guessed(blank: Humanoid, named: Humanoid, up: Floats) -> tuple[Humanoid, float]:
    """By shape, but for a pair of limbs that is named in full. It comes with its cost."""
    found, doubt, cost = limbs_by_shape(blank.rest, blank.skin, up, named.parts, blank.pins)
    for limb in (ARM, LEG):
        if _has_limbs(named, limb):
            found = {part: node for part, node in found.items() if part not in _only(found, limb)}
            found |= _only(named.parts, limb)
    body = _sided(blank, found)
    return (body, cost) if _has_limbs(body) else (replace(body, doubt=doubt), math.inf)


def _is_animal(body: Humanoid) -> bool:
    """A skeleton without a skin may rest in any pose, as those of motion capture do."""
    if body.stoop < _MAX_STOOP_DEGREES:
        return False
    arm, leg = body.reach("left", ARM), body.reach("left", LEG)
    return bool(body.skin) or (body.stoop < 135 and bool(degrees_between(arm, leg) < 50))


def _named(body: Humanoid, among: Sequence[int], endings: Sequence[str]) -> int | None:
    """The bone with the best of these endings. Of several, the topmost that moves skin."""
    rest, movers = body.rest, body.skin.movers
    plain = (n for n in among if not is_helper(rest.names[n]) and not is_appendage(rest.names[n]))
    stems = {node: stem_of(rest.names[node]) for node in plain}
    ranks = [
        (node not in movers, rank, node not in rest.deforming, len(rest.lineages[node]), node)
        for rank, ending in enumerate(endings)
        for node, stem in stems.items()
        if stem.endswith(ending)
    ]
    return min(ranks)[-1] if ranks else None


def _limbs_by_name(body: Humanoid) -> dict[str, int]:
    rest, found = body.rest, {}
    for side, sign in zip(SIDES, (1, -1), strict=True):
        free = [node for node in rest.bones if side_of(plain_words(rest.names[node])) == sign]
        for part, listed in LIMB_ENDINGS.items():
            endings = listed.split()
            # A shoulder is the upper arm only above an elbow, and a leg the thigh above a knee.
            if part == "upper_arm" and f"{side}_forearm" not in found:
                endings.remove("shoulder")
            shins = LIMB_ENDINGS["shin"].split()[:-1]
            if part == "thigh" and _named(body, free, shins) is None and len(free) > 3:
                endings.remove("leg")
            if (node := _named(body, free, endings)) is not None:
                found[f"{side}_{part}"] = node
                free = [n for n in free if stem_of(rest.names[n]) != stem_of(rest.names[node])]
        for part, following in LONG_BONES.items():
            near, far = found.get(f"{side}_{part}"), found.get(f"{side}_{following}")
            if near and far and length(rest.joints[near] - rest.joints[far]) < 1e-3 * rest.span:
                del found[f"{side}_{following}"]
        for limb in (ARM[1:], LEG[:3]):
            top, middle, end = (found.get(f"{side}_{part}") for part in limb)
            # Where a limb's bones hang on one another, one that stands apart is only named alike.
            if top and end and middle in rest.lineages[end] and top not in rest.lineages[end]:
                del found[f"{side}_{limb[0]}"], found[f"{side}_{limb[1]}"]
    return found


def _sided(blank: Humanoid, parts: dict[str, int]) -> Humanoid:
    """Sides may be named as the viewer sees them, or not at all, so toes and knees have a say."""
    body = replace(blank, parts=parts)
    if not _has_limbs(body) or body.stoop >= _MAX_STOOP_DEGREES:
        return _having(blank, parts)
    body = replace(blank, parts=parts | _loose_ends(body))
    legs, arms = _only(body.parts, LEG), _only(body.parts, ARM)
    is_leg_named, is_arm_named = (
        side_of(plain_words(body.rest.names[parts[part]])) == 1
        for part in ("left_thigh", "left_upper_arm")
    )
    # Arms are on the sides that the legs are on, but in the rest poses of some motion capture.
    if not body.is_upright and (body.skin or not (is_leg_named and is_arm_named)):
        crossed = other_side(legs) | arms if is_arm_named else legs | other_side(arms)
        body = replace(blank, parts=crossed)
    # Without feet, a shin that slants back is too little to set against names and Blender's custom.
    is_settled = is_leg_named and not body.both("foot") and unit(body.across("thigh"))[0] > 0.7
    if body.is_upright and not is_settled and forwardness(body) < -0.45:
        body = replace(blank, parts=other_side(body.parts))
    return _having(blank, body.parts)


def forwardness(body: Humanoid) -> float:
    """About 1 if its feet point the way that its sides say it faces, and -1 if the other way."""
    rest, forward = body.rest, unit(cross(body.across("thigh"), body.up))
    votes = []
    for side in SIDES:
        bones = body.long_bones(side, LEG)
        ankle = body.far_end(side, bones[-1])
        foot, toe = body.parts.get(f"{side}_foot"), body.parts.get(f"{side}_toe")
        points = body.skin.moved_by(body.parts[f"{side}_thigh"] if foot is None else foot)
        low = points[(points - ankle) @ body.up < 0.1 * body.leg_length]
        depths = (
            low - rest.joints[body.parts[f"{side}_{bones[-1]}"] if foot is None else foot]
        ) @ forward
        bend = unit(body.direction(side, bones[0])) - unit(body.direction(side, bones[-1]))
        by_knee = np.clip(bend @ forward / 0.3, -1.0, 1.0) * (foot is not None)
        by_toes = 0.0
        if len(depths):
            extent = max(float(np.ptp(depths)), 0.3 * body.leg_length)
            by_toes = (depths.min() + depths.max()) / extent / 0.45
        elif toe is not None:
            by_toes = (rest.joints[toe] - ankle) @ forward / (0.1 * body.leg_length)
        # The knees of a bird seem to bend backwards, so toes count for more.
        votes.append(np.clip(by_toes, -1.0, 1.0) + 0.5 * by_knee)
    return float(np.mean(votes))


def _loose_ends(body: Humanoid) -> dict[str, int]:
    """A hand or a foot that was its own IK target hangs on the root, and not on its limb."""
    rest, found = body.rest, {}
    for side in SIDES:
        for part in body.long_bones(side, ("forearm", "shin")):
            if (name := f"{side}_{LONG_BONES[part]}") not in body.parts:
                bone = body.parts[f"{side}_{part}"]
                gaps = np.linalg.norm(rest.joints - body.far_end(side, part), axis=1)
                taken = {n for each in body.parts.values() for n in rest.lineages[each]}
                near = [n for n in body.skin.influences if gaps[n] < 0.5 * gaps[bone]]
                if near := [n for n in near if n in rest.bones and n not in taken]:
                    found[name] = min(near, key=gaps.__getitem__)
    return found


def _hips(body: Humanoid) -> dict[str, int]:
    rest, middle = body.rest, body.middle("thigh")
    gaps = np.linalg.norm(rest.joints - middle, axis=1)
    width = length(body.across("thigh"))
    legs = (
        body.leg_length
        if _has_limbs(body, LEG) and body.both("shin") + body.both("upper_arm")
        else 4 * width
    )
    up = unit(middle - body.middle("shin")) if body.both("shin") else UP
    # A root is on the floor, a leg's length away.
    is_low = ((middle - rest.joints) @ up > 0.5 * legs) | (gaps > max(0.75 * legs, 1.5 * width))
    lineage = rest.lineages[rest.fork(*body.both("thigh"))]
    if above := [node for node in lineage if node in rest.bones and not is_low[node]]:
        # A Biped hangs its legs on the first bone of its spine.
        hips = _named(body, above[-2:], ("pelvis", "hips", "hip"))
        hips = above[-1] if hips is None else hips
    else:
        # Exported control rigs hang every limb on the root.
        free = [n for n in body_bones(rest, body.skin) if not is_low[n]]
        free = [n for n in free if n not in body.parts.values()]
        # With no pelvis at all, the foot of the spine stands in for one.
        spine = rest.lineages[rest.fork(*arms)] if len(arms := body.both("upper_arm")) > 1 else []
        near = [n for n in free if gaps[n] < 1.5 * width] or [n for n in free if n in spine]
        if not near:
            return {}
        hips = max(near, key=lambda n: sum(n in each for each in rest.lineages))
    low = [node for node in rest.lineages[hips][:-1] if is_low[node] and gaps[node] > 0.75 * legs]
    return {"hips": hips} | ({"root": low[-1]} if low else {})


def _upper_trunk(body: Humanoid) -> dict[str, int]:
    rest, hips, shoulders = body.rest, body.parts["hips"], body.middle("upper_arm")
    up = body.up if body.is_upright else unit(body.trunk)
    candidates = [node for node in rest.deforming if "forehead" not in rest.names[node].lower()]
    top = head = _named(body, candidates, ["head"])
    if top is None:
        top = crown_of(rest, body.skin, shoulders, body.across("upper_arm"), up)
    chain = [] if top is None else rest.between(hips, top)
    chain = [node for node in chain if node in rest.bones]
    heights = (rest.joints - shoulders) @ up
    fork = rest.fork(*body.both("upper_arm"))
    if fork in chain and _named(body, [fork], ["neck"]) is None and heights[fork] <= 0.0:
        chest = fork
    else:
        # A Biped hangs its arms on its neck, and other rigs on a control.
        below = [node for node in chain if heights[node] <= 0.0 and node != head]
        below = [node for node in below if _named(body, [node], ["neck"]) is None]
        chest = below[-1] if below else fork if fork in rest.deforming else hips
    above = chain[chain.index(chest) + 1 :] if chest in chain else chain
    # glTF may rest a bone with no weights on the origin. Turning that would swing the head away.
    lowest = -0.7 * length(body.trunk) if body.skin else -np.inf
    placed = list(itertools.takewhile(lambda node: heights[node] > lowest, above))
    above, head = placed, head if placed == above else None
    if not above:
        return {"chest": chest}
    head = head_among(rest, body.skin, above) if head is None else head
    return {"chest": chest, "head": head} | ({} if above[0] == head else {"neck": above[0]})


def _toe(body: Humanoid, side: str) -> dict[str, int]:
    """A toe that its name does not give away is the foot's only child."""
    rest, foot = body.rest, body.parts[f"{side}_foot"]
    children = [node for node in body_bones(rest, body.skin) if rest.parents[node] == foot]
    return {f"{side}_toe": children[0]} if len(children) == 1 else {}
