"""Measurements kept between plays. Keys are digests of content, so an edit is never missed."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, TypeVar

Value = TypeVar("Value")

MOST_BYTES = 96 * 2**20

_entries: OrderedDict[bytes, tuple[Any, int]] = OrderedDict()


def remembered(key: bytes, make: Callable[[], Value], size: Callable[[Value], int]) -> Value:
    if key not in _entries:
        made = make()
        _entries[key] = (made, size(made))
        total = sum(taken for _, taken in _entries.values())
        while total > MOST_BYTES and len(_entries) > 1:
            total -= _entries.popitem(last=False)[1][1]
    _entries.move_to_end(key)
    value: Value = _entries[key][0]
    return value


def forget() -> None:
    _entries.clear()
