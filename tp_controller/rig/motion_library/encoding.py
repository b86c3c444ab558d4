"""A stretch as bytes: whole numbers, stored as their changes from frame to frame, and deflated."""

import struct
import zlib
from collections.abc import Iterable

import numpy as np

from ...anim.matching.body import PARTS
from ...anim.matching.library import Stretch

_HEADER = struct.Struct("<I3i")
"""The number of frames, and where the pelvis starts."""
_SIZE = struct.Struct("<I")
_ROTATION_STEPS, _STEPS_A_METRE = 2048, 2000
_WIDTH = 4 * len(PARTS) + 3


def encoded(stretch: Stretch) -> bytes:
    rotations = stretch.rotations.astype(float)
    flips = np.where((rotations[1:] * rotations[:-1]).sum(axis=-1, keepdims=True) < 0.0, -1, 1)
    rotations[1:] *= np.cumprod(flips, axis=0)
    pelvis = np.rint(stretch.pelvis.astype(float) * _STEPS_A_METRE).astype(int)
    turns = np.rint(rotations * _ROTATION_STEPS).astype(int).reshape(len(stretch), -1)
    changes = np.diff(np.hstack([turns, pelvis - pelvis[0]]), axis=0, prepend=0)
    # With the sign in the lowest bit, the high bytes are nearly all zero, and deflate to nothing.
    folded = np.ascontiguousarray(((changes << 1) ^ (changes >> 31)).T, dtype="<u2")
    planes = folded.view(np.uint8).reshape(-1, 2).T
    return _HEADER.pack(len(stretch), *pelvis[0]) + zlib.compress(planes.tobytes())


def frames_in(packed: bytes) -> int:
    return int(_HEADER.unpack_from(packed)[0])


def decoded(packed: bytes) -> Stretch:
    """Raises ValueError, struct.error or zlib.error if it is damaged."""
    count, *start = _HEADER.unpack_from(packed)
    planes = zlib.decompressobj().decompress(packed[_HEADER.size :], 2 * _WIDTH * count + 1)
    low, high = np.frombuffer(planes, np.uint8).reshape(2, _WIDTH, count).astype(np.int32)
    folded = low | (high << 8)
    numbers = np.cumsum((folded >> 1) ^ -(folded & 1), axis=1).T
    rotations = np.ascontiguousarray(numbers[:, :-3], dtype=np.float32).reshape(count, -1, 4)
    sizes = np.linalg.norm(rotations, axis=-1, keepdims=True)
    if not sizes.all():
        raise ValueError("A rotation is zero")
    pelvis = np.ascontiguousarray((numbers[:, -3:] + start) / _STEPS_A_METRE, dtype=np.float32)
    return Stretch(rotations / sizes, pelvis)


def joined(stretches: Iterable[bytes]) -> bytes:
    return b"".join(_SIZE.pack(len(each)) + each for each in stretches)


def split(data: bytes) -> list[bytes]:
    stretches, end = [], 0
    while end < len(data):
        start = end + _SIZE.size
        end = start + _SIZE.unpack_from(data, end)[0]
        stretches.append(data[start:end])
    return stretches
