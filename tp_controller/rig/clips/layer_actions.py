"""Finds the actions that the user has layered over takes. They hold changes, so are no clips."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ...blender import anim_state
from ...blender.anim_state import AnimState

_suspended: list[AnimState] = []


@contextmanager
def counting_suspended(state: AnimState) -> Iterator[None]:
    """While a take is suspended, the active action over it is known only from its noted state."""
    _suspended.append(state)
    try:
        yield
    finally:
        _suspended.remove(state)


def layer_actions(is_take: Callable[[Any], bool]) -> set[Any]:
    """An action that is also used in any other way is not among them."""
    layers = {e.action for e in _suspended if e.notes["options"]["action_blend_type"] != "REPLACE"}
    others = set[Any]()
    owners: Any = (*bpy.data.objects, *bpy.data.shape_keys)
    for data in filter(None, (each.animation_data for each in owners)):
        strips = (strip for track in data.nla_tracks for strip in anim_state.strips_in(track))
        uses = [*((e.action, e.blend_type) for e in strips), (data.action, data.action_blend_type)]
        is_over_take = False
        for action, blend in uses:
            is_over_take |= action is not None and is_take(action)
            (layers if is_over_take and blend != "REPLACE" else others).add(action)
    return layers - others
