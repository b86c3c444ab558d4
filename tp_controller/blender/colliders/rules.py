"""Which objects collide, and whether they stop the camera too."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...physics.collision import Mask
from .geometry import Role
from .properties import collision_of
from .visibility import objects_of
from .volumes import volume_materials

_STRONGEST_FIRST = ("IGNORE", "NO_INSTANCES", "NO_CAMERA", "SOLID", "AUTO")
_HELPER_DISPLAYS = ("WIRE", "BOUNDS")
# Aiming at the character, as a turret does, is not being carried by it.
_CARRYING_CONSTRAINTS = ("CHILD_OF", "COPY_LOCATION", "COPY_TRANSFORMS", "ARMATURE")
_DEFORMER_TARGETS = {"ARMATURE": "object", "MESH_DEFORM": "object", "SURFACE_DEFORM": "target"}


def _strongest(*rules: str) -> str:
    return min(rules, key=_STRONGEST_FIRST.index)


def carriers_of(obj: Any) -> Iterator[Object | None]:
    yield obj.parent
    for constraint in obj.constraints:
        if constraint.type in _CARRYING_CONSTRAINTS and constraint.enabled and constraint.influence:
            for link in getattr(constraint, "targets", [constraint]):
                yield link.target
    for modifier in obj.modifiers:
        if modifier.type in _DEFORMER_TARGETS:
            yield getattr(modifier, _DEFORMER_TARGETS[modifier.type])


def _with_all_they_carry(characters: Iterable[Object], objects: list[Object]) -> set[int]:
    carried_by = defaultdict(list)
    for obj in objects:
        for carrier in filter(None, carriers_of(obj)):
            carried_by[carrier.session_uid].append(obj.session_uid)
    found = {obj.session_uid for obj in characters}
    waiting = list(found)
    while waiting:
        new = set(carried_by.pop(waiting.pop(), ())) - found
        found |= new
        waiting += new
    return found


def _collection_rules() -> dict[int, str]:
    """The rule that each object gets from the nearest collection that has one."""
    found: dict[int, str] = {}

    def spread(collection: Collection, rule: str) -> None:
        for obj in collection.objects:
            found[obj.session_uid] = _strongest(rule, found.get(obj.session_uid, "AUTO"))
        for child in collection.children:
            if collision_of(child) == "AUTO":
                spread(child, rule)

    for collection in bpy.data.collections:
        if collision_of(collection) != "AUTO":
            spread(collection, collision_of(collection))
    return found


class Rules:
    """Takes original objects, and remembers only their session ids."""

    def __init__(
        self, scene: Scene, characters: Iterable[Object], passable: Iterable[Object]
    ) -> None:
        objects = objects_of(scene)
        self.characters = _with_all_they_carry(characters, objects)
        self._rules = dict.fromkeys(self.characters, "IGNORE")
        self._rules.update((obj.session_uid, "IGNORE") for obj in passable)
        self._inherited = _collection_rules()
        self._volumes = frozenset(volume_materials(scene))
        self._bone_shapes = {
            bone.custom_shape.session_uid
            for obj in objects
            if obj.pose
            for bone in obj.pose.bones
            if bone.custom_shape
        }

    def of(self, obj: Object) -> str:
        uid = obj.session_uid
        if uid not in self._rules:
            own = collision_of(obj)
            self._rules[uid] = own if own != "AUTO" else self._inherited.get(uid, "AUTO")
        return self._rules[uid]

    def cast(self, owner: Object, source: Object) -> Role | None:
        """For geometry of `source` that `owner` shows or instances. None if it is not solid."""
        rules = (self.of(owner),) if owner == source else (self.of(owner), self.of(source))
        if "IGNORE" in rules or (rules[0] == "NO_INSTANCES" and owner != source):
            return None
        if "SOLID" not in rules and (self._is_helper(owner) or self._is_helper(source)):
            return None
        mask = Mask.CHARACTER if "NO_CAMERA" in rules else Mask.ALL
        volumes = frozenset() if "SOLID" in rules else self._volumes
        return Role(owner.session_uid, source.session_uid, source.name, owner.name, mask, volumes)

    def _is_helper(self, obj: Object) -> bool:
        return obj.display_type in _HELPER_DISPLAYS or obj.session_uid in self._bone_shapes
