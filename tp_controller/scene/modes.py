"""Edit Mode shows no poses and hides fresh geometry, so it is left for a while."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from .handles import Handle


@contextmanager
def object_mode(view_layer: bpy.types.ViewLayer) -> Iterator[None]:
    mode_set: Any = bpy.ops.object.mode_set
    active = view_layer.objects.active
    if active is None or active.mode != "EDIT" or not mode_set.poll():
        yield
        return
    handle = Handle(active)
    mode_set(mode="OBJECT")
    try:
        yield
    finally:
        if bpy.context.object == handle.get() and mode_set.poll():
            mode_set(mode="EDIT")
