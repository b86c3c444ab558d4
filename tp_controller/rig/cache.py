"""Measurements kept between plays. Each key is a digest of all that its value depends on."""

import hashlib
from collections import OrderedDict
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from ..maths.arrays import Floats
from . import disk_cache, progress

Value = TypeVar("Value")

MAX_BYTES = 256 * 2**20

_entries: OrderedDict[bytes, tuple[Any, int]] = OrderedDict()
_total_bytes = 0


def digest_of(*contents: object) -> bytes:
    """Arrays count by their bytes, and anything else by its `repr`."""
    digest = hashlib.blake2b(digest_size=16)
    for each in contents:
        digest.update(each.tobytes() if isinstance(each, np.ndarray) else repr(each).encode())
    return digest.digest()


def digest_within(key: bytes, arrays: Sequence[Floats], tolerance: float) -> bytes:
    """A digest that is the same for numbers within `tolerance`, which rounding cannot promise."""
    numbers = np.concatenate([each.ravel() for each in arrays])
    seen: list[Floats] = cached(digest_of(key, len(numbers)), list, lambda _: 8 * numbers.nbytes)
    match = next((each for each in seen if np.abs(each - numbers).max() <= tolerance), None)
    if match is None:
        seen[:] = [numbers, *seen[:7]]
    return digest_of(key, numbers if match is None else match)


def cached(key: bytes, make: Callable[[], Value], size: Callable[[Value], int]) -> Value:
    global _total_bytes
    if key not in _entries:
        made = make()
        _entries[key] = (made, size(made))
        _total_bytes += _entries[key][1]
        while _total_bytes > MAX_BYTES and len(_entries) > 1:
            _total_bytes -= _entries.popitem(last=False)[1][1]
    _entries.move_to_end(key)
    return _entries[key][0]


def stored(
    key: bytes,
    label: str,
    make: Callable[[], Value],
    pack: Callable[[Value], disk_cache.Arrays],
    unpack: Callable[[Any], Value],
    size: Callable[[Value], int],
) -> Value:
    """Like `cached`, and kept on disk as well. `unpack` raises if the arrays make no sense.

    Making the value is a step of progress, called `label`.
    """
    if key in _entries:
        return cached(key, make, size)
    if (arrays := disk_cache.load(key)) is not None:
        with suppress(KeyError, ValueError, TypeError, IndexError):
            return cached(key, lambda: unpack(arrays), size)

    def make_and_save() -> Value:
        made = make()
        disk_cache.save(key, pack(made))
        return made

    return progress.step(key, label, lambda: cached(key, make_and_save, size))


def forget() -> None:
    """As a restart of Blender does: what is on disk stays."""
    global _total_bytes
    _entries.clear()
    _total_bytes = 0
