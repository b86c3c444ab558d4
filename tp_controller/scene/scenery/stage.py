"""A temporary scene that holds only some of the user's objects.

Blender evaluates just those and what they depend on. That gives hidden colliders a shape, and
moves platforms without paying for the rest of the scene.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, TypeVar

import bpy
from bpy.types import ID, Depsgraph, Object, Scene

_NAME = "~tp_controller colliders"  # sorts last, so that `bpy.data.scenes[0]` stays the user's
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


class Stage:
    def __init__(self, model: Any) -> None:
        scene = bpy.data.scenes.new(_NAME)
        self._stands_for: dict[int, int] = {}
        for name in _RENDER_SETTINGS:
            setattr(scene.render, name, getattr(model.render, name))
        for name, value in model.items():  # for drivers that read the active scene
            if isinstance(value, int | float) or hasattr(value, "to_list"):
                scene[name] = value
        scene.frame_end, scene.frame_start = model.frame_end, model.frame_start
        scene.gravity, scene.camera = model.gravity, model.camera
        scene.frame_float = model.frame_float
        self._uid = scene[_MARK] = scene.session_uid

    @property
    def scene(self) -> Scene | None:
        return find(bpy.data.scenes, self._uid)

    def add(self, obj: Object, even_if_disabled: bool = False) -> None:
        if even_if_disabled and obj.hide_viewport:
            obj = self._stand_in(obj)
        self._objects().link(obj)

    def add_members(self, instancer: Any, members: list[Object], reveal: bool = False) -> None:
        """Adds a collection instance as if its collection held only these objects."""
        collection = self._marked(bpy.data.collections.new(_NAME))
        collection.instance_offset = instancer.instance_collection.instance_offset
        for member in members:
            collection.objects.link(self._stand_in(member) if reveal else member)
        stand_in = self._stand_in(instancer)
        stand_in.instance_collection = collection
        self._objects().link(stand_in)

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
                scene.frame_set(math.floor(frame), subframe=frame % 1)
        return layer.depsgraph

    def clear(self) -> None:
        objects = self._objects()
        for obj in objects[:]:
            objects.unlink(obj)

    def remove(self) -> None:
        _remove_marked(self._uid)

    def _objects(self) -> Any:
        return find(bpy.data.scenes, self._uid).collection.objects

    def _marked(self, block: Block) -> Block:
        block[_MARK] = self._uid
        return block

    def _stand_in(self, obj: Object) -> Object:
        # A copy shares its mesh, parent and animation, and can be changed without harm.
        copy: Any = self._marked(obj.copy())
        copy.name = _NAME
        copy.hide_viewport = False
        self._stands_for[copy.session_uid] = obj.session_uid
        return copy


def _remove_marked(uid: int | None) -> None:
    def marked(blocks: Any) -> list[Any]:
        named = (block for block in blocks if block.name.startswith(_NAME) and not block.library)
        return [block for block in named if _MARK in block and uid in (None, block[_MARK])]

    if stages := marked(bpy.data.scenes):
        _step_off(stages)
    for blocks in (bpy.data.scenes, bpy.data.objects, bpy.data.collections):
        for block in marked(blocks):
            blocks.remove(block)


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
