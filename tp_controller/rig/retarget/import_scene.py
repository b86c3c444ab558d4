"""A scene to load other files into, which leaves nothing behind."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import bpy
from bpy.types import Action, Scene

from ...blender import compat
from ...blender.temp_scene import TempScene
from ...blender.unkeyed import UnkeyedEdits


class ImportScene:
    def __init__(self, model: Scene) -> None:
        self._known = {block.session_uid for block in _all_blocks()}
        self.temp = TempScene(model, "import", blank=True)
        self.scene, self.view_layer = self.temp.scene, self.temp.view_layer
        self.kept: list[Action] = []

    def new(self, blocks: Any) -> list[Any]:
        return [each for each in blocks if each.session_uid not in self._known]

    @contextmanager
    def current(self) -> Iterator[None]:
        """Importers work in the window's scene, and change its frame rate and selection."""
        context: Any = bpy.context
        with ExitStack() as undo:
            compat.refresh_context()
            undo.callback(compat.refresh_context)
            if (window := context.window) is not None:
                # Coming back applies the animation again, and leaves a camera's view.
                undo.callback(UnkeyedEdits().restore)
                undo.callback(window.view_layer.update)
                for holder, name in _camera_views(window.screen):
                    undo.callback(setattr, holder, name, getattr(holder, name))
                undo.callback(setattr, window, "view_layer", window.view_layer)
                undo.callback(setattr, window, "scene", window.scene)
                window.scene = self.scene
            with context.temp_override(scene=self.scene, view_layer=self.view_layer):
                try:
                    yield
                finally:
                    # An importer that fails may do so while it is building bones.
                    active = self.view_layer.objects.active
                    if active is not None and active.mode != "OBJECT":
                        bpy.ops.object.mode_set(mode="OBJECT")

    def append_rigs(self, path: Path) -> None:
        """The armatures and actions of a .blend, at its frame rate, with no code that could run."""
        libraries: Any = bpy.data.libraries
        with libraries.load(str(path)) as (offered, wanted):
            wanted.objects, wanted.actions = offered.objects, offered.actions
            wanted.scenes = offered.scenes
        for block in self.new(_all_blocks()):
            _disarm(block)
        scenes = self.new(bpy.data.scenes)
        scenes.remove(self.scene)
        if scenes:
            home = max(scenes, key=lambda each: any(o.type == "ARMATURE" for o in each.objects))
            render = self.scene.render
            render.fps, render.fps_base = home.render.fps, home.render.fps_base
        for each in self.new(bpy.data.objects):
            if each.type in ("ARMATURE", "EMPTY"):
                each.hide_viewport = False
                self.temp.link(each)


@contextmanager
def import_scene(model: Scene) -> Iterator[ImportScene]:
    """Every data-block that is made inside is removed again, unless it is added to `kept`."""
    imported = ImportScene(model)
    try:
        yield imported
    except BaseException:
        imported.kept.clear()
        raise
    finally:
        made = [block for block in imported.new(_all_blocks()) if block not in imported.kept]
        # Shape keys go with their meshes, and a library takes along what is linked from it.
        apart = (bpy.types.Key, bpy.types.Library)
        bpy.data.batch_remove([block for block in made if not isinstance(block, apart)])
        for library in imported.new(bpy.data.libraries):
            bpy.data.libraries.remove(library)


def _camera_views(screen: Any) -> Iterator[tuple[Any, str]]:
    for space in (space for area in screen.areas for space in area.spaces):
        if space.type == "VIEW_3D":
            for view in filter(None, (space.region_3d, *space.region_quadviews)):
                if view.view_perspective == "CAMERA":
                    yield view, "view_perspective"
            yield space, "camera"


def _all_blocks() -> Iterator[Any]:
    for about in bpy.data.bl_rna.properties:
        if about.type == "COLLECTION" and about.identifier != "all_ids":
            yield from getattr(bpy.data, about.identifier)


def _disarm(block: Any) -> None:
    """Remove drivers that need Python. Blender works out plain arithmetic without it."""
    for owner in (block, getattr(block, "node_tree", None)):
        if (data := getattr(owner, "animation_data", None)) is not None:
            for curve in list(data.drivers):
                if curve.driver.type == "SCRIPTED" and not curve.driver.is_simple_expression:
                    data.drivers.remove(curve)
