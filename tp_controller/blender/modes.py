"""Edit Mode shows no poses and hides fresh geometry, so it is left for a while."""

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import bpy

from .handles import Handle, ViewLayerHandle


def set_mode(view_layer: Any, mode: str) -> bool:
    """Sets the active object's mode, in any view layer. Returns False if Blender refuses."""
    context: Any = bpy.context
    mode_set: Any = bpy.ops.object.mode_set
    active = view_layer.objects.active
    override = {"scene": view_layer.id_data, "view_layer": view_layer, "active_object": active}
    with nullcontext() if context.view_layer == view_layer else context.temp_override(**override):
        return bool(mode_set.poll() and mode_set(mode=mode) == {"FINISHED"})


@contextmanager
def object_mode(view_layer: bpy.types.ViewLayer) -> Iterator[None]:
    active = view_layer.objects.active
    if active is None or active.mode != "EDIT" or not set_mode(view_layer, "OBJECT"):
        yield
        return
    handle, layer_handle = Handle(active), ViewLayerHandle(view_layer)
    try:
        yield
    finally:
        layer = layer_handle.get()
        if layer and layer.objects.active == handle.get():
            set_mode(layer, "EDIT")
