"""Shows characters for a while as they were before their takes."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from bpy.types import Object, ViewLayer

from ..blender.handles import Handle
from .assignment import (
    assigned_parts,
    earlier_of,
    frame_of,
    lift,
    notes_on,
    plays_its_take,
    put_back,
    store,
    stored,
    swap,
    values_of,
)
from .migration import upgrade_all
from .properties import all_takes, assignment_on
from .take_list import check_version


@contextmanager
def lifted(view_layer: ViewLayer, rigs: Iterable[Object]) -> Iterator[None]:
    """That is how to measure and to play them. Their takes stay on, with the user's layers."""
    upgrade_all()
    rigs = list(rigs)
    for take in all_takes():
        if any(each.is_on and each.rig in rigs for each in take.performers):
            check_version(take)
    parts = (part for rig in rigs if plays_its_take(rig) for part in assigned_parts(rig))
    owners = [each for each in dict.fromkeys(parts) if not each.library and plays_its_take(each)]
    if not owners:
        yield
        return
    place, layer_name, frame = Handle(view_layer.id_data), view_layer.name, frame_of(view_layer)
    found = [(owner, notes_on(owner)["values"]) for owner in owners]
    shown = [(Handle(owner), values_of(owner, e["numbers"], frame)) for owner, e in found]
    try:
        for owner in owners:
            swap(owner, lift(owner), earlier_of(owner))
        put_back(found, view_layer)
        yield
    finally:
        found = [(owner, each) for handle, each in shown if (owner := handle.get())]
        for owner, _ in found:
            if state := stored(assignment_on(owner), "lifted"):
                swap(owner, earlier_of(owner), state)
                store(assignment_on(owner), "lifted", None)
        if place.get() is not None:
            put_back(found, place.view_layer(layer_name))
