"""References to Blender data that survive renaming, and tell when the data is gone."""

from typing import Any

import bpy
from bpy.types import Scene, ViewLayer

from ..errors import Error

_COLLECTIONS = {
    "ACTION": "actions",
    "ARMATURE": "armatures",
    "KEY": "shape_keys",
    "OBJECT": "objects",
    "SCENE": "scenes",
}


def find(blocks: Any, uid: int) -> Any:
    """The data-block with a session id, or None if it was deleted. Renaming and undo keep ids."""
    return next((block for block in blocks if block.session_uid == uid), None)


class Handle:
    def __init__(self, block: Any) -> None:
        self._collection = _COLLECTIONS[block.id_type]
        self.uid: int = block.session_uid
        self.name: str = block.name

    def get(self) -> Any:
        """The data-block, looked up afresh, or None if it was deleted."""
        blocks = getattr(bpy.data, self._collection)
        block = blocks.get(self.name)
        if block is None or block.session_uid != self.uid:
            block = find(blocks, self.uid)
            if block is not None:
                self.name = block.name
        return block


class ViewLayerHandle:
    """Holds a view layer and its scene across calls.

    A view layer has no identity but its name, so the scene's first replaces one that is renamed.
    """

    def __init__(self, view_layer: ViewLayer) -> None:
        self._scene, self._name = Handle(view_layer.id_data), view_layer.name

    def get(self) -> ViewLayer | None:
        """None if the scene was deleted. For cleaning up, which must not fail."""
        scene = self._scene.get()
        return scene and (scene.view_layers.get(self._name) or scene.view_layers[0])

    @property
    def view_layer(self) -> ViewLayer:
        """Raises an Error for the user if the scene was deleted, as `scene` does."""
        if (layer := self.get()) is None:
            name = self._scene.name
            raise Error(f'The scene "{name}" was deleted during play. Undo brings it back.')
        return layer

    @property
    def scene(self) -> Scene:
        scene: Any = self.view_layer.id_data
        return scene
