"""Keeps a character's motion library in the .blend."""

import hashlib
import json
import struct
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ...anim.matching.database import coverage_of
from ...anim.matching.library import MotionLibrary
from ...blender.motion_libraries import (
    DAMAGED,
    FORMAT_VERSION,
    KEY,
    GaitSummary,
    Summary,
    complaint,
    why_unreadable,
)
from ...blender.properties import stored_on
from ...errors import Error
from . import encoding

_MAX_DECODED = 8
_NOTE = "This is a motion library of Third Person Controller. Editing this text changes nothing."

_decoded: dict[str, MotionLibrary] = {}
"""By digest, with the one that was used last at the end."""


class Contents(NamedTuple):
    stretches: list[bytes]
    sources: list[str]
    """The SHA-256 of each file that has been added."""
    credits: list[str]


def block_of(rig: Object) -> Any:
    # Merely reading the group would add it to the object.
    return stored_on(rig).motion_library if rig.is_property_set("tp_controller") else None


def library_of(rig: Object) -> MotionLibrary | None:
    """The same content gives the same object. One that cannot be read is an Error."""
    if (text := block_of(rig)) is None:
        return None
    with _reading(text) as stored:
        return _library(stored["digest"], lambda: contents_of(rig))


def contents_of(rig: Object) -> Contents:
    if (text := block_of(rig)) is None:
        return Contents([], [], [])
    with _reading(text) as stored:
        if _digest_of(data := stored["data"]) != stored["digest"]:
            raise ValueError("The digest differs")
        sources, credited = (list(json.loads(stored[name])) for name in ("sources", "credits"))
        return Contents(encoding.split(data), sources, credited)


def assign(rig: Object, library: MotionLibrary, name: str) -> None:
    """In place of the one that it has."""
    store(rig, Contents(list(map(encoding.encoded, library.stretches)), [], []), name)


def store(rig: Object, contents: Contents, name: str) -> None:
    """A library is never changed, since others may share it. An equal one is used again."""
    data = encoding.joined(contents.stretches)
    values = {
        "version": FORMAT_VERSION,
        "digest": (digest := _digest_of(data)),
        "data": data,
        "sources": json.dumps(contents.sources),
        "credits": json.dumps(contents.credits),
    }
    before, equal = block_of(rig), next((e for e in bpy.data.texts if _holds(e, values)), None)
    if (text := equal) is None:
        summary = _summary_of(_library(digest, lambda: contents))
        text = bpy.data.texts.new(name)
        text.use_fake_user = False
        text.from_string("\n\n".join([_NOTE, *contents.credits]))
        text[KEY] = {**values, "summary": json.dumps(summary)}
    stored_on(rig).motion_library = text
    if before is not None and not before.users and not before.library:
        bpy.data.texts.remove(before)
    if equal is None:
        text.name = name  # The one before may have had it until now.


def _holds(text: Any, values: dict[str, object]) -> bool:
    is_usable = not text.library and not why_unreadable(text)
    return is_usable and all(text[KEY].get(name) == value for name, value in values.items())


def _library(digest: str, read: Callable[[], Contents]) -> MotionLibrary:
    known = _decoded.pop(digest, None)
    _decoded[digest] = known or MotionLibrary(tuple(map(encoding.decoded, read().stretches)))
    if len(_decoded) > _MAX_DECODED:
        del _decoded[next(iter(_decoded))]
    return _decoded[digest]


def _summary_of(library: MotionLibrary) -> Summary:
    gaits, lacks = coverage_of(library)
    figures = {
        gait: GaitSummary(each.seconds, each.slowest, each.fastest, each.turn_rate)
        for gait, each in gaits.items()
    }
    return Summary(library.seconds, figures, lacks)


def _digest_of(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


@contextmanager
def _reading(text: Any) -> Iterator[Any]:
    if reason := why_unreadable(text):
        raise Error(reason)
    try:
        yield text[KEY]
    except (KeyError, TypeError, ValueError, struct.error, zlib.error):
        raise Error(complaint(text, DAMAGED)) from None
