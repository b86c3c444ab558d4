"""Finds the controls of any rig, by nudging its bones and seeing what the body does."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from mathutils import Quaternion, Vector

from ...anim.skeleton import ROOT, TRANSFORMS, Skeleton, lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import (
    length,
    rotation_of,
    rotation_row,
    unit,
)
from .links import BoneLinks
from .live_rig import LiveRig

_NUDGE_RADIANS = 0.2
_NUDGE_SPANS = 0.02
_SAME_JOINT_SPANS = 0.02
_MAX_PIVOT_SPANS = 0.12
"""A control that turns a bone from further off is there for something else, as a master is."""
_MAX_PLAIN_CANDIDATES = 200
"""Of more bones than this, only those with a custom shape are tried."""
_AIMING = ("IK", "DAMPED_TRACK", "TRACK_TO", "LOCKED_TRACK", "STRETCH_TO")


@dataclass
class Control:
    bone: int
    """The bone of the body that it moves rigidly with."""
    is_placed: bool = False
    """Its location is keyed, and not only its rotation."""
    hinge: tuple[int, int | None] | None = None
    """The middle and end joints, if it chooses where an IK limb bends. The end may be a tail."""
    is_pole: bool = False
    turned_by: int | None = None
    moved_by: int | None = None
    """The nearest of the other controls that carry its rotation, and its position."""


class _Effect(NamedTuple):
    """Of turning one bone."""

    turned: set[int]
    """The nodes that turn with it."""
    carried: set[int]
    """The nodes whose heads swing round with it."""


def influencers(live: LiveRig, bones: Iterable[int]) -> set[int]:
    """The bones, and all in the armature that can move them in any setting of its switches."""
    found, waiting = set(), list(bones)
    while waiting:
        if (node := waiting.pop()) in found or node not in live.bones:
            continue
        found.add(node)
        waiting.append(live.hierarchy.skeleton.nodes[node].parent or ROOT)
        for constraint in live.bones[node].constraints:
            waiting += _inputs(live, constraint)
    return found


def _inputs(live: LiveRig, constraint: Any) -> list[int]:
    holders = getattr(constraint, "targets", [constraint])
    return [*(_target(live, each) for each in holders), _pole(live, constraint)]


def _target(live: LiveRig, constraint: Any) -> int:
    is_own = getattr(constraint, "target", None) == live.rig
    return live.numbers.get(getattr(constraint, "subtarget", ""), ROOT) if is_own else ROOT


def _pole(live: LiveRig, constraint: Any) -> int:
    is_own = getattr(constraint, "pole_target", None) == live.rig
    return live.numbers.get(constraint.pole_subtarget, ROOT) if is_own else ROOT


def candidates(live: LiveRig, links: BoneLinks) -> list[int]:
    """The bones that may be controls."""
    skeleton = live.hierarchy.skeleton
    paths = (curve.data_path for curve in live.rig.animation_data.drivers if not curve.mute)
    driven = filter(None, (skeleton.transforms.get((ROOT, path)) for path in paths))
    found = influencers(live, links.by_bone) - {node for node, name in driven if name != "scale"}
    shaped = {node for node in found if live.bones[node].custom_shape}
    if len(found) > _MAX_PLAIN_CANDIDATES and len(shaped) > len(links.by_bone) / 2:
        found = shaped | (found & links.by_bone.keys())
    return sorted(found)


def turned(live: LiveRig, node: int, radians: float = _NUDGE_RADIANS) -> dict[str, Floats]:
    """A turn across the bone, since limbs often leave out or share out a twist along it."""
    about, locks = live.hierarchy.skeleton.nodes[node], live.bones[node].lock_rotation
    axis = Vector((not locks[0] or locks[2], 0.0, 0.6 * (not locks[2])))
    rest = TRANSFORMS[about.rotation_property]
    row = rotation_row(Quaternion(axis, radians), about.rotation_mode, rest)
    return {about.rotation[1]: np.array([row])}


class Prober:
    """For the rig as it is held. `controls` is the result."""

    def __init__(
        self, live: LiveRig, links: BoneLinks, skeleton: Skeleton, among: list[int]
    ) -> None:
        self._live, self._links, self._skeleton, self._among = live, links, skeleton, among
        self._span, self._body = live.rest.span, set(links.by_bone)
        self.neutral: Floats = live.poses({})[0].astype(np.float64)
        """The evaluated rig with its controls at rest, which need not be its rest pose."""
        self._heads, self._axes = self.neutral[:, :3, 3], rotation_of(self.neutral)
        self._lineages = self._body_lineages()
        self._reaches = self._find_reaches()
        self._effects = self._turn(among, _NUDGE_RADIANS)
        # A limit may stop a bone one way.
        stuck = [node for node in among if not self._effects[node].turned]
        limited = [e for e in stuck if any("LIMIT" in c.type for c in live.bones[e].constraints)]
        self._effects |= self._turn(limited, -_NUDGE_RADIANS)
        self._slides: dict[int, tuple[set[int], set[int]]] = {}
        self.controls: dict[int, Control] = {}
        self._loose = set(self._body)
        """The bones of the body that no control poses yet."""
        self._add_turning()
        self._add_aiming()
        for bone in sorted(self._loose.intersection(among)):
            # It need not carry the next joint, as with a shin whose foot hangs on the root.
            if bone in self._effects[bone].turned:
                self.controls.setdefault(bone, Control(bone))
        for node, control in self.controls.items():
            self._find_carriers(node, control)
            bone = live.bones[node]
            control.is_placed &= not (bone.bone.use_connect or all(bone.lock_location))

    def _body_lineages(self) -> dict[int, list[int]]:
        """The hips and the root are each placed for themselves, but the one is under the other."""
        given, rest = self._links.parents, self._live.rest
        placed = {bone for bone in self._body if given[bone] is None}
        parents = list(given)
        for bone in placed:
            parents[bone] = next((e for e in rest.lineages[bone][-2::-1] if e in placed), None)
        lineages = lineages_of(parents)
        return {bone: [e for e in lineages[bone] if e in self._body] for bone in self._body}

    def _find_reaches(self) -> dict[int, set[int]]:
        """For each candidate, the nodes that matter and that it might move."""
        skeleton, live = self._skeleton, self._live
        matter = influencers(live, self._body)
        moved: dict[int, set[int]] = {node: set() for node in (ROOT, *live.bones)}
        for node in matter:
            moved[skeleton.nodes[node].parent or ROOT].add(node)
            for constraint in live.bones[node].constraints:
                if constraint.enabled and constraint.influence:
                    chain = self._chain(node, constraint)
                    for each in (*_inputs(live, constraint), *chain):
                        moved[each].update(chain)
        reaches = {}
        for candidate in self._among:
            reaches[candidate] = found = {candidate}
            while new := set().union(*map(moved.__getitem__, found)) - reaches[candidate]:
                reaches[candidate], found = reaches[candidate] | new, new
        return reaches

    def _turn(self, nodes: list[int], radians: float) -> dict[int, _Effect]:
        """Bones that cannot move the same thing are tried in one evaluation, as fingers are."""
        groups: list[tuple[list[int], set[int]]] = []
        for node in sorted(nodes, key=lambda each: -len(self._reaches[each])):
            group = next((e for e in groups if e[1].isdisjoint(self._reaches[node])), None)
            if group is None:
                groups.append(group := ([], set()))
            group[0].append(node)
            group[1].update(self._reaches[node])
        effects: dict[int, _Effect] = {}
        for members, _ in groups:
            rows = {p: row for e in members for p, row in turned(self._live, e, radians).items()}
            pose = self._live.poses(rows)[0]
            turns = rotation_of(pose) @ self._axes.swapaxes(1, 2)
            effects |= {node: self._effect(node, turns, pose[:, :3, 3]) for node in members}
        return effects

    def _effect(self, node: int, turns: Floats, heads: Floats) -> _Effect:
        if (size := length(turns[node] - np.eye(3))) < _NUDGE_RADIANS:
            return _Effect(set(), set())
        is_turned = np.linalg.norm(turns - turns[node], axis=(1, 2)) < 0.35 * size
        expected = (self._heads - self._heads[node]) @ turns[node].T + heads[node]
        miss, way = (np.linalg.norm(expected - each, axis=1) for each in (heads, self._heads))
        is_carried = miss < 0.2 * way + is_turned * 1e-4 * self._span
        return _Effect(*(_nodes(each) & self._reaches[node] for each in (is_turned, is_carried)))

    def _slide(self, node: int) -> tuple[set[int], set[int]]:
        """The nodes that go along when it is moved, and the bones of the body that this turns."""
        if node not in self._slides:
            about, locks = self._skeleton.nodes[node], self._live.bones[node].lock_location
            size = _NUDGE_SPANS * self._span / self._live.rest.scales[ROOT]
            row = unit(np.array([[0.5, 0.4, 0.7]]) * np.logical_not(locks)) * size
            pose = self._live.poses({about.location[1]: row})[0]
            moves = pose[:, :3, 3] - self._heads
            goes_along = np.linalg.norm(moves - moves[node], axis=1) < 0.5 * length(moves[node])
            is_turned = np.linalg.norm(unit(pose[:, :3, 1]) - self._axes[:, :, 1], axis=1) > 2e-3
            is_free = length(moves[node]) > 0.3 * _NUDGE_SPANS * self._span
            self._slides[node] = (_nodes(goes_along & is_free), _nodes(is_turned) & self._body)
        return self._slides[node]

    def _looks(self, node: int) -> int:
        """How much it looks like something that an animator is meant to use."""
        bone = self._live.bones[node]
        collections = bone.bone.collections
        is_shown = not collections or any(each.is_visible for each in collections)
        return 2 * bool(bone.custom_shape) + (is_shown and not bone.bone.hide)

    def _is_at(self, node: int, point: Floats, spans: float = _SAME_JOINT_SPANS) -> bool:
        return length(self._heads[node] - point) < spans * self._span

    def _add_turning(self) -> None:
        """A control belongs to the bone from which all that it turns branches out."""
        offers: dict[int, list[int]] = {}
        for node, effect in sorted(self._effects.items()):
            lineages = [self._lineages[bone] for bone in effect.turned & self._body]
            if shared := [e[0] for e in zip(*lineages, strict=False) if len(set(e)) == 1]:
                # A twist bone or a tweak turns its bone, but leaves the next joint behind.
                following = [b for b, e in self._lineages.items() if e[-2:-1] == shared[-1:]]
                if not following or not effect.carried.isdisjoint(following):
                    offers.setdefault(shared[-1], []).append(node)
        chosen = {b: max(nodes, key=lambda e: self._rank(e, b)) for b, nodes in offers.items()}
        for bone, node in chosen.items():
            link, above = self._links.by_bone[bone], self._lineages[bone][-2:-1]
            is_carried = any(
                e in chosen and node in self._effects[chosen[e]].carried for e in above
            )
            is_on_joint = is_carried and self._is_at(node, self._heads[bone], 1e-3)
            is_placed = link.is_placed or link.slides_on is not None or not is_on_joint
            self.controls[node] = Control(bone, is_placed)
        self._loose -= chosen.keys()

    def _rank(self, node: int, bone: int) -> tuple[float, ...]:
        effect, posed = self._effects[node], self._live.bones[node]
        is_fixed = posed.bone.use_connect or any(posed.lock_location)
        is_along = float(self._axes[node, :, 1] @ self._axes[bone, :, 1]) > 0.99
        return (
            self._is_at(node, self._heads[bone], _MAX_PIVOT_SPANS),
            not (is_fixed and self._links.parents[bone] is None),
            len(effect.turned & self._body) + len(effect.carried & self._body),
            not all(posed.lock_rotation),
            self._looks(node),
            is_along and self._is_at(node, self._heads[bone]),
            len(self._reaches[node]),
        )

    def _add_aiming(self) -> None:
        """What IK and tracking constraints point the other bones at. Whole limbs come first."""
        live = self._live
        aims = [
            (self._chain(node, constraint), constraint)
            for node in sorted(influencers(live, self._loose))
            for constraint in live.bones[node].constraints
            if constraint.type in _AIMING and constraint.enabled and constraint.influence > 0.5
        ]
        for chain, constraint in sorted(aims, key=lambda aim: -len(aim[0])):
            if any(self._bone_at(self._heads[node], self._loose) for node in chain):
                self._add_aim(chain, constraint)

    def _chain(self, node: int, constraint: Any) -> list[int]:
        if constraint.type != "IK":
            return [node]
        bones = self._skeleton.lineages[node][1 : None if constraint.use_tail else -1]
        return bones[-constraint.chain_count :]

    def _bone_at(self, point: Floats, among: set[int]) -> int | None:
        near = (bone for bone in sorted(among) if self._is_at(bone, point))
        return min(near, key=lambda bone: length(self._heads[bone] - point), default=None)

    def _handle(self, target: int, still: list[int]) -> int | None:
        """The control that takes a target along and leaves those others where they are."""
        able = influencers(self._live, [target]).intersection(self._among)
        moved = {node: self._slide(node)[0] for node in sorted(able)}
        return max(
            (node for node, each in moved.items() if target in each and each.isdisjoint(still)),
            key=lambda node: (self._looks(node), node in self.controls, len(moved[node])),
            default=None,
        )

    def _add_aim(self, chain: list[int], constraint: Any) -> None:
        live, heads, target = self._live, self._heads, _target(self._live, constraint)
        handle = self._handle(target, chain[:1])
        if handle is None or not (aimed := self._slide(handle)[1] & self._loose):
            return
        self._loose -= aimed
        bones = [self._bone_at(heads[node], aimed) for node in chain]
        last = max(filter(None, bones), key=lambda e: len(self._lineages[e]), default=min(aimed))
        end = self._bone_at(heads[target], self._body - aimed)
        if handle not in self.controls and end in (below := self._effects[handle].turned):
            # It turns the foot as well, so the machinery between the two is left alone.
            self.controls = {
                e: c for e, c in self.controls.items() if c.bone != end or e not in below
            }
        self.controls.setdefault(handle, Control(end or last)).is_placed = True
        if constraint.type != "IK":
            return
        top, hinge = bones[0], None if last == bones[0] else (last, end)
        pole = self._handle(_pole(live, constraint), [chain[0], target])
        if pole is not None and top is not None:
            self.controls.setdefault(pole, Control(top, True, hinge, is_pole=True))
        # The solver starts from the chain's own rotations, which decide the way that it bends.
        is_straight = self._axes[chain[0], :, 1] @ self._axes[chain[-1], :, 1] > 0.9999
        for node, bone in zip(chain, bones, strict=True):
            if bone is not None and (pole is None or is_straight or node == bone):
                bends = hinge if bone == top and pole is not None else None
                is_placed = bone == top and self._is_left_behind(node, bone)
                self.controls.setdefault(node, Control(bone, is_placed, bends))

    def _is_left_behind(self, node: int, bone: int) -> bool:
        """By the control of the part above, as an arm is that hangs on the hips."""
        owners = {each.bone: e for e, each in self.controls.items() if e in self._effects}
        above = [owners[each] for each in self._lineages[bone][:-1] if each in owners]
        return bool(above) and node not in self._effects[above[-1]].carried

    def _find_carriers(self, node: int, control: Control) -> None:
        nodes = self._skeleton.nodes
        subject = above = nodes[node].parent or ROOT
        if not hangs_on_parent(self._live.bones[node]):
            subject = node
        else:
            while above != ROOT and above not in self.controls and self._skeleton.is_free(above):
                above = nodes[above].parent or ROOT
            if above in self.controls:
                control.turned_by = control.moved_by = above
                return
        own = self._effects.get(node, _Effect(set(), set()))
        others = {e: self._effects[e] for e in self.controls if e in self._effects}
        others = {e: each for e, each in others.items() if e != node and e not in own.turned}
        nearest = sorted(others, key=lambda e: len(others[e].turned) + len(others[e].carried))
        control.turned_by = next((e for e in nearest if subject in others[e].turned), None)
        control.moved_by = next((e for e in nearest if node in others[e].carried), None)


def hangs_on_parent(bone: Any) -> bool:
    """Whether its channels count from its parent, although a limit or IK may then change it."""
    kinds = (each.type for each in bone.constraints if each.enabled and each.influence)
    return bone.bone.use_inherit_rotation and all(e == "IK" or "LIMIT" in e for e in kinds)


def _nodes(mask: Floats) -> set[int]:
    return set(np.flatnonzero(mask).tolist())
