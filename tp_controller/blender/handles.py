"""References to Blender data that survive renaming, and tell when the data is gone."""

from typing import Any

import bpy

from ..errors import Error

_COLLECTIONS = {
    "ACTION": "actions",
    "ARMATURE": "armatures",
    "KEY": "shape_keys",
    "OBJECT": "objects",
    "SCENE": "scenes",
}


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
            block = next((each for each in blocks if each.session_uid == self.uid), None)
            if block is not None:
                self.name = block.name
        return block

    def view_layer(self, name: str) -> Any:
        """For the handle of a scene."""
        if (scene := self.get()) is None:
            raise Error(f'The scene "{self.name}" was deleted during play. Undo brings it back.')
        return scene.view_layers.get(name) or scene.view_layers[0]
