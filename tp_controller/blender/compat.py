"""Everything that differs between Blender versions, such as the slots of actions from 4.4 on."""

from collections.abc import Iterator
from typing import Any

import bpy

HAS_SLOTS = bpy.app.version >= (4, 4, 0)


def channelbags(action: Any) -> Iterator[tuple[Any, Any]]:
    """(slot, channelbag) for each slot of the action. A channelbag has `fcurves` and `groups`.

    Before 4.4 there is one: its slot is None, and the action itself serves as its channelbag.
    """
    if not HAS_SLOTS:
        yield None, action
        return
    for layer in action.layers:
        for strip in layer.strips:
            for bag in strip.channelbags:
                yield bag.slot, bag


def new_channelbag(action: Any, owner: Any) -> tuple[Any, Any]:
    """Adds a slot for `owner`, and returns it with its channelbag, for `keyframes.add_curves`.

    Without `HAS_SLOTS` an action serves one owner only.
    """
    if not HAS_SLOTS:
        action.id_root = owner.id_type
        return None, action
    slot = action.slots.new(owner.id_type, owner.name)
    if not action.layers:
        action.layers.new("Layer").strips.new(type="KEYFRAME")
    return slot, action.layers[0].strips[0].channelbag(slot, ensure=True)


def new_curve(channelbag: Any, path: str, index: int, group: str = "") -> bpy.types.FCurve:
    """The Dope Sheet lists it under `group`."""
    curve = channelbag.fcurves.new(path, index=index)
    if group:
        curve.group = channelbag.groups.get(group) or channelbag.groups.new(group)
    return curve


def curve_sets(action: Any) -> Iterator[tuple[Any, Any]]:
    """(slot, F-Curves) for each slot of the action."""
    return ((slot, bag.fcurves) for slot, bag in channelbags(action))


def curve_set(action: Any, slot_handle: int | None) -> Any:
    """The collection of one slot's F-Curves, or None."""
    sets = curve_sets(action)
    return next((e for slot, e in sets if slot is None or slot_handle in (None, slot.handle)), None)


def curves_of(action: Any, slot_handle: int | None = None) -> Iterator[Any]:
    """The F-Curves of one slot, or of all."""
    for slot, curves in curve_sets(action):
        if slot is None or slot_handle in (None, slot.handle):
            yield from curves


def groups_of(action: Any) -> list[Any]:
    return [group for _, bag in channelbags(action) for group in bag.groups]


def id_type_of(action: Any, slot: Any) -> str | None:
    """The kind of data-block that the curves were made for, if they say."""
    kind = slot.target_id_type if HAS_SLOTS else action.id_root
    return kind if kind and kind != "UNSPECIFIED" else None


def new_action(name: str, owner: Any) -> tuple[bpy.types.Action, Any]:
    """An empty action that can animate `owner`, and the collection to add its F-Curves to."""
    action = bpy.data.actions.new(name)
    return action, new_channelbag(action, owner)[1].fcurves


def slot_of(user: Any) -> Any:
    """The slot that animation data or an NLA strip plays."""
    return user.action_slot if HAS_SLOTS else None


def slot_handle(user: Any) -> int | None:
    """A slot's number, which renaming and copying its action keep. 0 is no slot."""
    return user.action_slot_handle if HAS_SLOTS else None


def slot_with(action: Any, handle: int | None) -> Any:
    """An action from a Blender without slots gets one on opening, and None stands for that."""
    slots = action.slots if HAS_SLOTS else ()
    return next((slot for slot in slots if handle in (None, slot.handle)), None)


def assign(user: Any, action: Any, slot: Any = None) -> None:
    """Make animation data or an NLA strip play `action`. Blender may leave the slot empty."""
    user.action = action
    if HAS_SLOTS and action is not None and action.slots:
        user.action_slot = slot or user.action_slot or action.slots[0]


def _has_typed_inputs(modifier: Any) -> bool:
    """Older versions keep the inputs of a Geometry Nodes modifier as custom properties."""
    return hasattr(modifier, "properties")


def modifier_input(modifier: Any, identifier: str) -> Any:
    if _has_typed_inputs(modifier):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier.get(identifier)


def set_modifier_input(modifier: Any, identifier: str, value: Any) -> None:
    if _has_typed_inputs(modifier):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def modifier_input_path(modifier: Any, identifier: str) -> str:
    """The data path from the object, as its keys and drivers spell it."""
    if _has_typed_inputs(modifier):
        return f"{modifier.path_from_id()}.properties.inputs.{identifier}.value"
    return f'{modifier.path_from_id()}["{identifier}"]'


def refresh_context() -> None:
    """Call it before assigning to `context.window`, and after a scene has been the context's.

    In Blender 4.2, reading `context.tool_settings` or `layer_collection` makes that scene the owner
    of the context and of its window. Once the scene is gone, such an assignment uses freed memory.
    """
    _ = bpy.context.tool_settings
