"""Suspends takes, to show characters for a while as they were before them."""

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from bpy.types import Object, ViewLayer

from ..blender import anim_state
from ..blender.handles import Handle, ViewLayerHandle
from ..rig.clips.layer_actions import counting_suspended
from . import assignment
from .assignment import assigned_parts, earlier_of, plays_its_take
from .migration import upgrade_all
from .properties import all_takes, assignment_on
from .take_list import check_version


@contextmanager
def takes_suspended(view_layer: ViewLayer, rigs: Iterable[Object]) -> Iterator[None]:
    """Measure and play characters inside this. Their takes stay on, with the user's layers."""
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
    layer_handle, frame = ViewLayerHandle(view_layer), assignment.frame_of(view_layer)
    before = [(owner, assignment.info_of(owner)["values"]) for owner in owners]
    shown = [(Handle(e), assignment.save_values(e, saved["numbers"], frame)) for e, saved in before]
    try:
        with ExitStack() as noted:
            for owner in owners:
                noted.enter_context(counting_suspended(now := assignment.save_take_state(owner)))
                anim_state.silence(owner, now)
                anim_state.resume(owner, earlier_of(owner))
            assignment.restore_values(before, view_layer)
            yield
    finally:
        surviving = [(owner, values) for handle, values in shown if (owner := handle.get())]
        for owner, _ in surviving:
            if state := assignment.stored_state(assignment_on(owner), "lifted"):
                anim_state.silence(owner, earlier_of(owner))
                anim_state.resume(owner, state)
                assignment.store_state(assignment_on(owner), "lifted", None)
        if layer := layer_handle.get():
            assignment.restore_values(surviving, layer)
