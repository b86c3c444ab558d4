"""The controls in a few words, for the device in hand and as they are really bound."""

from collections.abc import Iterable

from .actions import ACTIONS, Group, actions_in
from .bindings import Bindings
from .names import Family, input_label


def help_items(
    bindings: Bindings, pad: Family | None, actions: Iterable[str]
) -> list[tuple[str, str]]:
    """(input, what it does) for each of `actions`, which may also hold "Move" and "Look".

    With a `pad`, an action that only has a key is shown with that key.
    """
    items = []
    for action in actions:
        if action == "Move":
            items.append((_directions(bindings, pad, "Move"), action))
        elif action == "Look":
            items.append((_directions(bindings, pad, "Look") or "Mouse", action))
        else:
            items.append((_label(bindings, pad, action), ACTIONS[action].label))
    return [item for item in items if item[0]]


def _label(bindings: Bindings, pad: Family | None, action: str) -> str:
    if pad and (name := bindings.get(action, "pad")):
        return input_label(name, pad)
    keys = bindings.keys(action) or (["ESC"] if action == "stop" else [])
    return input_label(keys[0]) if keys else ""


def _directions(bindings: Bindings, pad: Family | None, group: Group) -> str:
    labels = [_label(bindings, pad, action) for action in actions_in(group)[:4]]
    for whole in ("Left Stick", "Right Stick", "D-pad", ""):
        if labels == [f"{whole} {way}".strip() for way in ("Up", "Left", "Down", "Right")]:
            return whole or "Arrows"
    return ("" if all(len(label) == 1 for label in labels) else " / ").join(filter(None, labels))
