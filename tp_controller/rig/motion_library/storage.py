"""Keeps a character's motion library in the .blend."""

import hashlib
import json
import struct
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ...anim.matching.library import MotionLibrary
from ...blender.motion_libraries import DAMAGED, FORMAT_VERSION, KEY, complaint, why_unreadable
from ...blender.properties import stored_on
from ...errors import Error
from . import encoding

_MAX_DECODED = 8
_NOTE = (
    "This holds a motion library of Third Person Controller. Editing these lines changes nothing."
)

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
        digest = stored["digest"]
        library = _decoded.pop(digest, None) or _library_in(contents_of(rig))
    _decoded[digest] = library
    if len(_decoded) > _MAX_DECODED:
        del _decoded[next(iter(_decoded))]
    return library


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
    before = block_of(rig)
    text = next((each for each in bpy.data.texts if _holds(each, data)), None)
    is_new = text is None
    if text is None:
        text = bpy.data.texts.new(name)
        text.use_fake_user = False
        text.from_string("\n".join([_NOTE, *contents.credits]))
        text[KEY] = {
            "version": FORMAT_VERSION,
            "digest": _digest_of(data),
            "data": data,
            "sources": json.dumps(contents.sources),
            "credits": json.dumps(contents.credits),
        }
    stored_on(rig).motion_library = text
    if before is not None and not before.users and not before.library:
        bpy.data.texts.remove(before)
    if is_new:
        text.name = name


def _holds(text: Any, data: bytes) -> bool:
    return not text.library and not why_unreadable(text) and text[KEY].get("data") == data


def _library_in(contents: Contents) -> MotionLibrary:
    return MotionLibrary(tuple(map(encoding.decoded, contents.stretches)))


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
