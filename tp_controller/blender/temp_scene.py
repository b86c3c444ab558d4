"""A temporary scene that holds only some of the user's objects.

Blender evaluates just those and what they depend on. So a rig is posed without its skins, and a
platform moves without the cost of the rest of the scene.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, Self, TypeVar

import bpy
from bpy.types import ID, Depsgraph, Object, Scene, ViewLayer

from .frames import evaluate_at, set_frame
from .handles import Handle

_TAG = "~tp_controller"  # Sorts last, so that `bpy.data.scenes[0]` stays the user's.
_SUFFIX = f".!{_TAG}"  # Sorts before ".001", so that Pick Instance finds the same order.
_MAX_NAME_BYTES = 43  # Leaves room for the suffix, and for a number after it.
_MARK = "tp_controller_stage"
_UNMARKED_IN_0_1_0 = re.compile(rf"{_TAG} (stage|import)(\.\d+)?")
_TIMING_AND_SIMPLIFY = (
    *("frame_map_old", "frame_map_new"),
    *("use_simplify", "simplify_subdivision", "simplify_child_particles"),
)
_EVENTS = ("frame_change_pre", "frame_change_post", "depsgraph_update_pre", "depsgraph_update_post")

_Block = TypeVar("_Block", bound=ID)


class TempScene:
    """Link objects to it, `evaluate` it, and end with `remove` or by leaving a `with` block.

    It keeps no reference to Blender data, so it may outlive the call that makes it.
    """

    def __init__(self, model: Scene, purpose: str = "colliders", *, blank: bool = False) -> None:
        """It has the frame rate, frame, Time Stretching and Simplify of `model`.

        A `blank` one, for importers to work in, has only the frame rate. `purpose` ends its name.
        """
        scene = bpy.data.scenes.new(f"{_TAG} {purpose}")
        self._handle = Handle(scene)
        self._owns_blocks = False
        scene[_MARK] = scene.session_uid
        for name in ("fps", "fps_base", *(() if blank else _TIMING_AND_SIMPLIFY)):
            setattr(scene.render, name, getattr(model.render, name))
        if not blank:
            with _handlers_muted():
                set_frame(scene, model.frame_float)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.remove()

    @property
    def scene(self) -> Scene:
        return self._handle.get()

    @property
    def view_layer(self) -> ViewLayer:
        return self.scene.view_layers[0]

    def link(self, obj: Object) -> None:
        self.scene.collection.objects.link(obj)

    def unlink(self, obj: Object) -> None:
        self.scene.collection.objects.unlink(obj)

    def own(self, block: _Block, name: str) -> _Block:
        """Takes a new object, collection or node tree, to go with the scene. It sorts as `name`."""
        self._owns_blocks = True
        block[_MARK] = self._handle.uid
        block.name = name.encode()[:_MAX_NAME_BYTES].decode(errors="ignore") + _SUFFIX
        return block

    def evaluate(self, frame: float | None = None) -> Depsgraph | None:
        """Without calling other add-ons' handlers. None if somebody has deleted the scene."""
        if (scene := self._handle.get()) is None:
            return None
        layer = scene.view_layers[0]
        with _handlers_muted():
            if frame is None:
                layer.update()
            else:
                evaluate_at(scene, frame)
        return layer.depsgraph

    def remove(self) -> None:
        """Further calls do nothing."""
        uid = self._handle.uid
        _remove_scenes([each for each in _tagged(bpy.data.scenes) if each.get(_MARK) == uid])
        if self._owns_blocks:
            _remove_owned(uid)


def remove_leftovers() -> None:
    """Deletes every temporary scene, so call it only while none is in use.

    A file that was saved during play may hold one, and so may an undo step.
    """
    scenes = _tagged(bpy.data.scenes)
    _remove_scenes([e for e in scenes if _MARK in e or _UNMARKED_IN_0_1_0.fullmatch(e.name)])
    _remove_owned(None)


@contextmanager
def _handlers_muted() -> Iterator[None]:
    """Other add-ons' handlers expect the user's scene. Ours opt in with `hears_temp_scenes`."""
    lists = [getattr(bpy.app.handlers, name) for name in _EVENTS]
    saved = [(handlers, handlers[:]) for handlers in lists if handlers]
    for handlers, everyone in saved:
        handlers[:] = [each for each in everyone if getattr(each, "hears_temp_scenes", False)]
    try:
        yield
    finally:
        for handlers, everyone in saved:
            handlers[:] = everyone


def _tagged(blocks: Any) -> list[Any]:
    return [block for block in blocks if _TAG in block.name and not block.library]


def _remove_scenes(doomed: list[Scene]) -> None:
    if not doomed:
        return
    # The user may have switched to one of them, or have deleted every other scene.
    scenes = bpy.data.scenes
    home = next((each for each in scenes if each not in doomed), None) or scenes.new("Scene")
    for manager in bpy.data.window_managers:
        for window in manager.windows:
            if window.scene in doomed:
                window.scene = home
    for scene in doomed:
        scenes.remove(scene)


def _remove_owned(scene_uid: int | None) -> None:
    """What one temporary scene owns or, with None, what any does."""
    kinds = (bpy.data.objects, bpy.data.collections, bpy.data.node_groups)
    marked = (block for kind in kinds for block in _tagged(kind) if _MARK in block)
    if blocks := [block for block in marked if scene_uid in (None, block[_MARK])]:
        bpy.data.batch_remove(blocks)
