"""Makes a take's actions: one a character where actions have slots, and else one a part."""

import uuid
from typing import Any

from ..blender import compat
from ..rig.clips.sources import GENERATED_MARK

TAKE = "take"
PROPERTY_GROUP, LENS_GROUP = "Properties", "Lens"
"""The groups of a take's curves that are not transforms."""
_IDENTITY = "tp_controller_take_id"


def give_identity(action: Any) -> None:
    if _IDENTITY not in action and action.library is None:
        action[_IDENTITY] = uuid.uuid4().hex


def is_same_take(one: Any, other: Any) -> bool:
    """A copy of a take's action plays that take, though it is the user's and not the take's."""
    if one is None or other is None:
        return False
    return bool(one == other or one.get(_IDENTITY, 0) == other.get(_IDENTITY, 1))


class Actions:
    def __init__(self, made: list[Any]) -> None:
        """Each new action is added to `made`."""
        self._made = made
        self._action: Any = None

    def add(self, owner: Any) -> tuple[Any, Any, "Curves"]:
        """The action, the slot and the curves with which to animate `owner`."""
        if compat.HAS_SLOTS and self._action is not None:
            slot = self._action.slots.new(owner.id_type, owner.name)
            bag = self._action.layers[0].strips[0].channelbag(slot, ensure=True)
            return self._action, slot, Curves(bag)
        action: Any = compat.new_action("Take", owner)[0]
        self._made.append(action)
        self._action = action
        action[GENERATED_MARK], action.use_fake_user = TAKE, True
        give_identity(action)
        if not compat.HAS_SLOTS:
            return action, None, Curves(action)
        return action, action.slots[0], Curves(action.layers[0].strips[0].channelbags[0])


class Curves:
    def __init__(self, home: Any) -> None:
        self._home = home
        self._group: Any = None

    def begin_group(self, name: str) -> None:
        """Later curves are listed under this name in the Dope Sheet."""
        self._group = self._home.groups.get(name) or self._home.groups.new(name)

    def new(self, path: str, index: int) -> Any:
        curve = self._home.fcurves.new(path, index=index)
        curve.group = self._group
        return curve
