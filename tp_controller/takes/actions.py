"""Makes a take's actions: one for each character, or without slots one for each data-block."""

import uuid
from typing import Any

import bpy
from bpy.types import ID, Action

from ..blender import compat
from ..rig.clips.sources import GENERATED_MARK

PROPERTY_GROUP, LENS_GROUP = "Properties", "Lens"
"""The groups of a take's curves that are not transforms."""
_TAKE = "take"
_IDENTITY = "tp_controller_take_id"


def is_made_by_take(action: Any) -> bool:
    return bool(action.get(GENERATED_MARK) == _TAKE)


def give_identity(action: Any) -> None:
    if _IDENTITY not in action and action.library is None:
        action[_IDENTITY] = uuid.uuid4().hex


def is_same_take(one: Any, other: Any) -> bool:
    """A copy of a take's action plays that take, though it is the user's and not the take's."""
    if one is None or other is None:
        return False
    return bool(one == other or one.get(_IDENTITY, 0) == other.get(_IDENTITY, 1))


def share_identity(take: Any, other: Any) -> None:
    """Makes `other` a part of that take, which goes off and comes on with it."""
    other[_IDENTITY] = take[_IDENTITY]


def new_take_action(owner: ID, made: list[Any], name: str = "Take") -> tuple[Action, Any, Any]:
    """An action for `owner` alone, with its slot and its channelbag."""
    action, slot, channelbag = TakeActions(made).add(owner)
    action.name = name
    return action, slot, channelbag


class TakeActions:
    def __init__(self, made: list[Any]) -> None:
        """Each new action is added to `made`."""
        self._made = made
        self._action: Action | None = None

    def add(self, owner: ID) -> tuple[Action, Any, Any]:
        """The action, the slot and the channelbag with which to animate `owner`."""
        if self._action is None or not compat.HAS_SLOTS:
            self._action = action = bpy.data.actions.new("Take")
            self._made.append(action)
            action[GENERATED_MARK], action.use_fake_user = _TAKE, True
            give_identity(action)
        slot, channelbag = compat.new_channelbag(self._action, owner)
        return self._action, slot, channelbag
