"""Edit Mode shows no poses and hides fresh geometry, so it is left for a while."""

from collections.abc import Iterator
from contextlib import contextmanager

import bpy

from .handles import Handle


@contextmanager
def object_mode(view_layer: bpy.types.ViewLayer) -> Iterator[None]:
    active = view_layer.objects.active
    if active is None or active.mode != "EDIT" or not bpy.ops.object.mode_set.poll():
        yield
        return
    handle = Handle(active)
    bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if bpy.context.object == handle.get() and bpy.ops.object.mode_set.poll():
            bpy.ops.object.mode_set(mode="EDIT")
