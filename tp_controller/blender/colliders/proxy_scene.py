"""The temporary scene in which colliders are evaluated."""

from collections.abc import Callable
from typing import Any

from bpy.types import Object

from ..temp_scene import TempScene
from .geometry import Casting, Role
from .motion import Motion


class ProxyScene(TempScene):
    def __init__(self, model: Any) -> None:
        super().__init__(model)
        self._stands_for: dict[int, int] = {}
        self._no_owners: set[int] = set()
        self._no_sources: set[int] = set()
        scene: Any = self.scene
        for name, value in model.items():  # for drivers that read the active scene
            if name not in scene and (isinstance(value, int | float) or hasattr(value, "to_list")):
                scene[name] = value
        scene.frame_end, scene.frame_start = model.frame_end, model.frame_start
        scene.gravity, scene.camera = model.gravity, model.camera

    @property
    def replaced(self) -> set[int]:
        """The session ids of the user's objects that have a stand-in."""
        return set(self._stands_for.values())

    def copy(self, obj: Object) -> Object:
        """A copy shares its mesh, parent and animation, and can be changed without harm."""
        copy: Any = self.own(obj.copy(), obj.name)
        if copy.rigid_body or copy.rigid_body_constraint:  # Blender has put it in the user's world
            for collection in copy.users_collection:
                collection.objects.unlink(copy)
        _keep_off_disk(copy)
        self._stands_for[copy.session_uid] = obj.session_uid
        return copy

    def link(self, obj: Object, only_instanced: bool = False) -> None:
        super().link(obj)
        if only_instanced:
            self._no_owners.add(obj.session_uid)

    def drop(self, uids: set[int]) -> None:
        """Takes these of the user's objects off, or their stand-ins."""
        objects = self.scene.collection.objects
        for obj in [each for each in objects if self.real_uid(each) in uids]:
            objects.unlink(obj)

    def hide_own_faces(self, obj: Object) -> None:
        self._no_sources.add(obj.session_uid)

    def matcher(self, cast: Callable[[int, int], Role | None]) -> Casting:
        """For listing the stage's pieces. `cast` is given the session ids of the user's objects."""

        def cast_real(owner: Object, source: Object) -> Role | None:
            if owner.session_uid in self._no_owners or source.session_uid in self._no_sources:
                return None
            return cast(self.real_uid(owner), self.real_uid(source))

        return cast_real

    def real_uid(self, obj: Object) -> int:
        """The session id of the user's object that this one is, or stands in for."""
        return self._stands_for.get(obj.session_uid, obj.session_uid)

    def watch(self, motion: Motion, frame: float) -> None:
        """Notes what going to a frame changes. An object with a stand-in is judged by that."""
        replaced = self.replaced
        motion.watch(
            lambda: self.evaluate(frame),
            lambda obj: None if obj.session_uid in replaced else self.real_uid(obj),
        )

    def clear(self) -> None:
        objects = self.scene.collection.objects
        for obj in objects[:]:
            objects.unlink(obj)


def _keep_off_disk(copy: Any) -> None:
    """A copy is not baked, so it would simulate again, over the files of the user's bake."""
    holders = [*copy.particle_systems, *copy.modifiers]
    for modifier in copy.modifiers:
        if canvas := getattr(modifier, "canvas_settings", None):
            holders += canvas.canvas_surfaces
    for cache in filter(None, (getattr(each, "point_cache", None) for each in holders)):
        # Assigning the property would delete those files; writing in bulk does not.
        cache.point_caches.foreach_set("use_disk_cache", [False] * len(cache.point_caches))
