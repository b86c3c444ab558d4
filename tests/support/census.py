"""Counts of all that a play could leak."""

import gc
from typing import NamedTuple

import bpy


class Census(NamedTuple):
    blocks: int
    handlers: int
    objects: int
    """Python's, as far as its collector tracks them."""


def census() -> Census:
    kinds = [e.identifier for e in bpy.data.bl_rna.properties if e.type == "COLLECTION"]
    blocks = sum(len(getattr(bpy.data, kind)) for kind in kinds if kind != "all_ids")
    lists = (getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers))
    handlers = sum(len(each) for each in lists if isinstance(each, list))
    # A tuple is only let go of by the pass after the one that let go of its items.
    for _ in range(3):
        gc.collect()
    return Census(blocks, handlers, len(gc.get_objects()))
