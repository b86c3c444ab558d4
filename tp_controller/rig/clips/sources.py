"""Which actions can play on a character, and which of its parts each slot animates."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import bpy
from bpy.types import Action

from ...anim.skeleton import ROOT, Channel
from ...blender import anim_state, compat
from ...blender.properties import stored_on
from ..bone_names import COPY_NUMBER
from ..hierarchy import RigHierarchy
from ..identify import is_skin
from .layer_actions import layer_actions

GENERATED_MARK = "tp_controller_generated"
BORROWED_MARK = "tp_controller_borrowed"
BONE_PATH = re.compile(r'pose\.bones\["(?:[^"\\]|\\.)*"\]')
MIN_SHARED_BONES_FRACTION = 0.5
"""The fraction of an action's bones that a rig must have before the action is offered to it."""


@dataclass(frozen=True)
class BoundAction:
    """An action, with the part of a character that each of its slots animates."""

    action: Any
    label: str
    """The action's name without the object's name that importers add."""
    bindings: tuple[tuple[int, Any], ...]
    """(index of the owner, F-Curves)."""
    frames: tuple[float, float]
    closeness: int
    """2: the character uses it. 1: nothing does. 0: another object does."""

    @property
    def key(self) -> tuple[object, ...]:
        """Equal for two that play the same."""
        return (self.action, self.frames, tuple(curves[0] for _, curves in self.bindings))

    @property
    def is_borrowed(self) -> bool:
        return is_borrowed(self.action)

    def markers(self, fps: float) -> list[tuple[float, str]]:
        """The pose markers within its frames, by seconds from its start."""
        start, end = self.frames
        inside = (e for e in self.action.pose_markers if start - 0.5 <= e.frame <= end + 0.5)
        return [((marker.frame - start) / fps, marker.name) for marker in inside]


class ActionBinder:
    def __init__(self, hierarchy: RigHierarchy) -> None:
        self._hierarchy = hierarchy
        self._used: dict[tuple[Any, Any], list[int]] = {}
        for index, owner in enumerate(hierarchy.owners):
            for use in uses_of(owner):
                self._used.setdefault(use, []).append(index)
        self._bones: dict[int, set[str]] = {}
        for node in hierarchy.skeleton.nodes:
            if node.bone is not None:
                self._bones.setdefault(node.owner, set()).add(node.prefix[:-1])

    def all(self) -> list[BoundAction]:
        """One for each clip, however many actions it is spread over."""
        found: dict[frozenset[tuple[int, Any]], BoundAction] = {}
        listed = {row.action for row in stored_on(self._hierarchy.root).clips}
        layers = layer_actions(is_generated) - listed
        for action in (e for e in bpy.data.actions if not is_generated(e) and e not in layers):
            if (bound := self.of(action)) and self._suits(bound):
                found.setdefault(frozenset((o, c[0]) for o, c in bound.bindings), bound)
        return list(found.values())

    def _suits(self, bound: BoundAction) -> bool:
        """Another rig's clip twists this one, unless their bones rest alike."""
        if bound.closeness:
            return True
        owners = (self._hierarchy.owners[index] for index, _ in bound.bindings)
        own = next((owner for owner in owners if getattr(owner, "pose", None)), None)
        others = [
            each for each in self._used_elsewhere[bound.action] if getattr(each, "pose", None)
        ]
        return own is None or not others or any(_rest_alike(own.data, e.data) for e in others)

    def of(self, action: Any, slot_name: str = "", by_force: bool = False) -> BoundAction | None:
        """`by_force` is for an action that the user chose: one bone in common is enough."""
        bindings = dict(self._bind(action, slot_name, by_force))
        if not bindings:
            return None
        label = self._label(action, min(bindings))
        start, end = action.frame_range
        for other, owner in self._namesakes.get(label, ()):
            if other != action and owner not in bindings:
                bindings = dict(self._bind(other, "", False)) | bindings
                start, end = min(start, other.frame_range[0]), max(end, other.frame_range[1])
        closeness = 2 if self._is_own(action) else 0 if action in self._used_elsewhere else 1
        return BoundAction(action, label, tuple(sorted(bindings.items())), (start, end), closeness)

    def _bind(self, action: Action, slot_name: str, by_force: bool) -> Iterator[tuple[int, Any]]:
        sets = [(slot, curves) for slot, curves in compat.curve_sets(action) if len(curves)]
        if slot_name and compat.HAS_SLOTS:
            sets = [
                pair for pair in sets if slot_name in (pair[0].name_display, pair[0].identifier)
            ]
        taken: set[int] = set()
        # Slots that the character already uses come first, so that a guess never displaces one.
        for slot, curves in sorted(sets, key=lambda pair: (action, pair[0]) not in self._used):
            owners = self._used.get((action, slot)) or self._guess(action, slot, curves, by_force)
            for owner in owners:
                if owner not in taken and self._hierarchy.owners[owner].library is None:
                    taken.add(owner)
                    yield owner, curves

    def _guess(self, action: Action, slot: Any, curves: Any, by_force: bool) -> list[int]:
        owners = self._hierarchy.owners
        bones = {found[0] for curve in curves if (found := BONE_PATH.match(curve.data_path))}
        if bones:
            fits = {owner: len(bones & own) / len(bones) for owner, own in self._bones.items()}
            best = max(fits, key=fits.__getitem__, default=None)
            minimum = 1e-9 if by_force else MIN_SHARED_BONES_FRACTION
            return [best] if best is not None and fits[best] >= minimum else []
        kind = compat.id_type_of(action, slot)
        alike = [index for index, owner in enumerate(owners) if kind in (None, owner.id_type)]
        if by_force or action not in self._used_elsewhere or self._is_own(action):
            for index in alike:
                if slot is not None and slot.name_display == owners[index].name:
                    return [index]
                if slot is None and self._label(action, index) != action.name:
                    return [index]
            if kind == "KEY":
                return [i for i in alike if _has_shape_key(owners[i], curves[0].data_path)][:1]
            if ROOT in alike and len(list(compat.curve_sets(action))) == 1:
                return [ROOT]
        return []

    def _is_own(self, action: Action) -> bool:
        return any(used == action for used, _ in self._used)

    def _label(self, action: Action, owner: int) -> str:
        name: str = action.name
        if is_borrowed(action):
            return name.rpartition("|")[2]
        own = re.escape(COPY_NUMBER.sub("", self._hierarchy.owners[owner].name))
        number = r"(?:\.\d{3,})?"
        found = re.fullmatch(rf"(?:{own}{number}\|)+(.+)|(.+)_{own}{number}", name, re.DOTALL)
        return (found[1] or found[2]) if found else name

    @cached_property
    def _namesakes(self) -> dict[str, list[tuple[Any, int]]]:
        """Without slots, a clip that moves several parts is an action a part, named alike."""
        groups: dict[str, list[tuple[Any, int]]] = {}
        for (action, _), owners in self._used.items():
            groups.setdefault(self._label(action, owners[0]), []).append((action, owners[0]))
        names = {owner.name: index for index, owner in enumerate(self._hierarchy.owners)}
        for action in bpy.data.actions:
            if (owner := names.get(action.name.partition("|")[0])) is not None:
                groups.setdefault(self._label(action, owner), []).append((action, owner))
        return groups

    @cached_property
    def _used_elsewhere(self) -> dict[Any, set[Any]]:
        """The other data-blocks that use each action."""
        own = set(self._hierarchy.owners)
        users: dict[Any, set[Any]] = {}
        for each in (*bpy.data.objects, *bpy.data.shape_keys):
            for action, _ in () if each in own else uses_of(each):
                users.setdefault(action, set()).add(each)
        return users


def _rest_alike(one: Any, other: Any) -> bool:
    pairs = [(bone, other.bones[bone.name]) for bone in one.bones if bone.name in other.bones]
    dots = (a.matrix.to_quaternion().dot(b.matrix.to_quaternion()) for a, b in pairs)
    sizes = [sum(bone.length for bone in side) for side in zip(*pairs, strict=True)] or [0.0, 1.0]
    # End bones' directions are made up by importers, so a few may differ.
    is_alike = sum(abs(dot) > 0.99 for dot in dots) >= 0.9 * len(pairs)
    return is_alike and math.isclose(*sizes, rel_tol=0.25)


def uses_of(owner: Any, playing_only: bool = False) -> Iterator[tuple[Any, Any]]:
    """(action, slot) of the active action and of each NLA strip."""
    data = owner.animation_data
    users = anim_state.users_in(data)
    if playing_only and data:
        users = [data, *(e for t in data.nla_tracks if not t.mute for e in anim_state.strips_in(t))]
    return ((user.action, compat.slot_of(user)) for user in users if user.action is not None)


def is_generated(action: Any) -> bool:
    """The in-place actions of play, and recorded takes, are never clips."""
    return GENERATED_MARK in action


def is_borrowed(action: Any) -> bool:
    return BORROWED_MARK in action


def _has_shape_key(keys: Any, path: str) -> bool:
    return any(block.path_from_id("value") == path for block in keys.key_blocks)


def props_of(
    hierarchy: RigHierarchy, playing: Iterable[Channel], clips: Iterable[BoundAction]
) -> frozenset[int]:
    """The owners that the user animates and no clip does, such as a propeller or a face.

    What poses the bones is no prop.
    """
    posing: set[object] = {each for each in hierarchy.attachments if not is_skin(each)}
    for bone in hierarchy.root.pose.bones if hierarchy.root.pose else ():
        for name in ("target", "pole_target"):
            posing.update(getattr(each, name, None) for each in bone.constraints)
    played = {ROOT, *(owner for bound in clips for owner, _ in bound.bindings)}
    animated = {owner for owner, _ in playing}
    return frozenset(each for each in animated - played if hierarchy.owners[each] not in posing)


def moves_only_a_prop(hierarchy: RigHierarchy, bound: BoundAction) -> bool:
    """It animates a single part, and leaves the skeleton or some other shape where it is."""
    owners = [index for index, _ in bound.bindings]
    if len(owners) > 1 or owners == [ROOT]:
        return False
    part = hierarchy.owners[owners[0]]
    moved = {part, *getattr(part, "children_recursive", ())}
    return any(e.type in ("ARMATURE", "MESH") and e not in moved for e in hierarchy.objects)
