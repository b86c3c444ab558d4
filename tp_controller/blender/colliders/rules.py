"""Which objects collide, and whether they stop the camera too."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from ...physics.collision import Mask
from .mesh_instances import ColliderSpec
from .motion import carriers_of
from .properties import collision_of
from .visibility import objects_of
from .volumes import volume_materials

_STRONGEST_FIRST = ("IGNORE", "NO_INSTANCES", "NO_CAMERA", "SOLID", "AUTO")
_HELPER_DISPLAYS = ("WIRE", "BOUNDS")


def objects_by_uid() -> dict[int, Any]:
    return {obj.session_uid: obj for obj in bpy.data.objects}


def _strongest(*settings: str) -> str:
    return min(settings, key=_STRONGEST_FIRST.index)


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


def _inherited_settings() -> dict[int, str]:
    """The Collision that each object gets from the nearest collection that has one."""
    found: dict[int, str] = {}

    def spread(collection: Collection, setting: str) -> None:
        for obj in collection.objects:
            found[obj.session_uid] = _strongest(setting, found.get(obj.session_uid, "AUTO"))
        for child in collection.children:
            if collision_of(child) == "AUTO":
                spread(child, setting)

    for collection in bpy.data.collections:
        if collision_of(collection) != "AUTO":
            spread(collection, collision_of(collection))
    return found


class CollisionRules:
    """Takes original objects, and remembers only their session ids."""

    def __init__(
        self, scene: Scene, characters: Iterable[Object], passable: Iterable[Object]
    ) -> None:
        objects = objects_of(scene)
        self.characters = _with_all_they_carry(characters, objects)
        self._settings = dict.fromkeys(self.characters, "IGNORE")
        self._settings.update((obj.session_uid, "IGNORE") for obj in passable)
        self._inherited = _inherited_settings()
        self._volumes = frozenset(volume_materials(scene))
        self._bone_shapes = {
            bone.custom_shape.session_uid
            for obj in objects
            if obj.pose
            for bone in obj.pose.bones
            if bone.custom_shape
        }

    def setting_of(self, obj: Object) -> str:
        """The Collision in force: the object's own, or else its collection's."""
        uid = obj.session_uid
        if uid not in self._settings:
            own = collision_of(obj)
            self._settings[uid] = own if own != "AUTO" else self._inherited.get(uid, "AUTO")
        return self._settings[uid]

    def spec_of(self, owner: Object, source: Object) -> ColliderSpec | None:
        """For geometry of `source` that `owner` shows or instances. None if it is not solid."""
        settings = self.setting_of(owner), self.setting_of(source)
        if "IGNORE" in settings or (settings[0] == "NO_INSTANCES" and owner != source):
            return None
        if "SOLID" not in settings and (self._is_helper(owner) or self._is_helper(source)):
            return None
        mask = Mask.CHARACTER if "NO_CAMERA" in settings else Mask.ALL
        volumes = frozenset() if "SOLID" in settings else self._volumes
        return ColliderSpec(
            owner.session_uid, source.session_uid, source.name, owner.name, mask, volumes
        )

    def _is_helper(self, obj: Object) -> bool:
        return obj.display_type in _HELPER_DISPLAYS or obj.session_uid in self._bone_shapes
