"""A temporary scene that holds only some of the user's objects.

Blender evaluates just those and what they depend on. That gives hidden colliders a shape, and
moves platforms without paying for the rest of the scene.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeVar

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

from .frames import evaluate_at, set_frame

if TYPE_CHECKING:  # registering imports this module, and must not import numpy
    from .colliders.geometry import Casting, Role
    from .colliders.motion import Motion

_NAME = "~tp_controller colliders"  # sorts last, so that `bpy.data.scenes[0]` stays the user's
_SIGN = "~tp_controller"  # in the name of all that a stage owns
_SUFFIX = f".!{_SIGN}"  # sorts before ".001", so that Pick Instance finds the same order
_NAME_BYTES = 43  # leaves room for the suffix, and for a number after it
_MARK = "tp_controller_stage"
_RENDER_SETTINGS = (
    "fps",
    "fps_base",
    "frame_map_old",
    "frame_map_new",
    "use_simplify",
    "simplify_subdivision",
    "simplify_child_particles",
)
_EVENTS = ("frame_change_pre", "frame_change_post", "depsgraph_update_pre", "depsgraph_update_post")

Block = TypeVar("Block", bound=ID)


def find(blocks: Any, uid: int) -> Any:
    """The data-block with a session id, or None if it was deleted. Renaming and undo keep ids."""
    return next((block for block in blocks if block.session_uid == uid), None)


@contextmanager
def _unheard() -> Iterator[None]:
    """Keeps the stage from other add-ons' handlers, which expect to be given the user's scene."""
    lists = [getattr(bpy.app.handlers, name) for name in _EVENTS]
    saved = [(handlers, handlers[:]) for handlers in lists if handlers]
    for handlers, everyone in saved:
        handlers[:] = [each for each in everyone if getattr(each, "hears_stage", False)]
    try:
        yield
    finally:
        for handlers, everyone in saved:
            handlers[:] = everyone


class TempScene:
    def __init__(self, model: Any) -> None:
        scene = bpy.data.scenes.new(_NAME)
        self._stands_for: dict[int, int] = {}
        self._no_owners: set[int] = set()
        self._no_sources: set[int] = set()
        for name in _RENDER_SETTINGS:
            setattr(scene.render, name, getattr(model.render, name))
        for name, value in model.items():  # for drivers that read the active scene
            if isinstance(value, int | float) or hasattr(value, "to_list"):
                scene[name] = value
        scene.frame_end, scene.frame_start = model.frame_end, model.frame_start
        scene.gravity, scene.camera = model.gravity, model.camera
        with _unheard():
            set_frame(scene, model.frame_float)
        self._uid = scene[_MARK] = scene.session_uid

    @property
    def scene(self) -> Scene | None:
        return find(bpy.data.scenes, self._uid)

    @property
    def depsgraph(self) -> Depsgraph:
        """As it was last evaluated."""
        return find(bpy.data.scenes, self._uid).view_layers[0].depsgraph

    @property
    def replaced(self) -> set[int]:
        """The session ids of the user's objects that have a stand-in."""
        return set(self._stands_for.values())

    def own(self, block: Block, name: str) -> Block:
        """Takes a new data-block, to be deleted with the stage. It sorts as `name` would."""
        block[_MARK] = self._uid
        block.name = name.encode()[:_NAME_BYTES].decode(errors="ignore") + _SUFFIX
        return block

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
        self._objects().link(obj)
        if only_instanced:
            self._no_owners.add(obj.session_uid)

    def unlink(self, uids: set[int]) -> None:
        """Takes these of the user's objects off, or their stand-ins."""
        objects = self._objects()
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

    def evaluate(self, frame: float | None = None) -> Depsgraph | None:
        """None if somebody has deleted the stage."""
        scene = self.scene
        if scene is None:
            return None
        layer = scene.view_layers[0]
        with _unheard():
            if frame is None:
                layer.update()
            else:
                evaluate_at(scene, frame)
        return layer.depsgraph

    def watch(self, motion: Motion, frame: float) -> None:
        """Notes what going to a frame changes. An object with a stand-in is judged by that."""
        replaced = self.replaced
        motion.watch(
            lambda: self.evaluate(frame),
            lambda obj: None if obj.session_uid in replaced else self.real_uid(obj),
        )

    def clear(self) -> None:
        objects = self._objects()
        for obj in objects[:]:
            objects.unlink(obj)

    def remove(self) -> None:
        _remove_marked(self._uid)

    def _objects(self) -> Any:
        return find(bpy.data.scenes, self._uid).collection.objects


def _keep_off_disk(copy: Any) -> None:
    """A copy is not baked, so it would simulate again, over the files of the user's bake."""
    holders = [*copy.particle_systems, *copy.modifiers]
    for modifier in copy.modifiers:
        if canvas := getattr(modifier, "canvas_settings", None):
            holders += canvas.canvas_surfaces
    for cache in filter(None, (getattr(each, "point_cache", None) for each in holders)):
        # Assigning the property would delete those files; writing in bulk does not.
        cache.point_caches.foreach_set("use_disk_cache", [False] * len(cache.point_caches))


def _remove_marked(uid: int | None) -> None:
    def marked(blocks: Any, sign: str) -> list[Any]:
        named = (block for block in blocks if sign in block.name and not block.library)
        return [block for block in named if _MARK in block and uid in (None, block[_MARK])]

    data: Any = bpy.data
    if stages := marked(data.scenes, _NAME):
        _step_off(stages)
    for stage in stages:
        data.scenes.remove(stage)
    kinds = (data.objects, data.collections, data.node_groups)
    if blocks := [block for kind in kinds for block in marked(kind, _SIGN)]:
        data.batch_remove(blocks)


def _step_off(stages: list[Any]) -> None:
    """The user may have switched to a stage, or have deleted every other scene."""
    scenes = bpy.data.scenes
    home = next((each for each in scenes if each not in stages), None) or scenes.new("Scene")
    for manager in bpy.data.window_managers:
        for window in manager.windows:
            if window.scene in stages:
                window.scene = home


def remove_leftovers() -> None:
    """Deletes every stage, as a file saved or an undo step pushed during play may hold one."""
    _remove_marked(None)
