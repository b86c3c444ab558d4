"""Measurements kept between runs of Blender. Whatever goes wrong here only costs time."""

import hashlib
import os
import re
import tempfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

from ..blender.user_folder import user_folder

FORMAT_VERSION = 1
"""Raise it when the same input is to give other numbers, or the same numbers another layout."""
FOLDER_VARIABLE = "TP_CONTROLLER_MEASUREMENTS"
MAX_BYTES = 512 * 2**20
_OUR_FILE = re.compile(r"[0-9a-f]{32}\.(npz|\w+\.part)")

Arrays = Mapping[str, NDArray[np.generic]]


def folder() -> Path:
    return Path(os.environ.get(FOLDER_VARIABLE) or user_folder("measurements"))


def load(key: bytes) -> Arrays | None:
    path = _path_of(key)
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        if arrays.pop("name").item() != path.name:
            return None
    except Exception:  # A damaged archive fails in zipfile, zlib or numpy, each in its own ways.
        return None
    with suppress(OSError):
        os.utime(path)
    return arrays


def save(key: bytes, arrays: Arrays) -> None:
    """Another Blender may be reading, so a file gets its name only when it is whole."""
    if sum(each.nbytes for each in arrays.values()) > MAX_BYTES // 4:
        return
    path = _path_of(key)
    with suppress(OSError):
        path.parent.mkdir(parents=True, exist_ok=True)
        handle, partial = tempfile.mkstemp(".part", f"{path.stem}.", path.parent)
        try:
            with open(handle, "wb") as file:
                np.savez(file, name=path.name, **arrays)
            os.replace(partial, path)
        finally:
            Path(partial).unlink(missing_ok=True)
        _trim()


def _trim() -> None:
    """Deletes the files that were used longest ago, until the rest fit in `MAX_BYTES`."""
    with suppress(OSError), os.scandir(folder()) as entries:
        ours = [each for each in entries if _OUR_FILE.fullmatch(each.name)]
        total = 0
        for entry in sorted(ours, key=lambda each: -each.stat().st_mtime):
            if (total := total + entry.stat().st_size) > MAX_BYTES:
                with suppress(OSError):
                    os.unlink(entry)


def _path_of(key: bytes) -> Path:
    versions = repr((FORMAT_VERSION, bpy.app.version, bpy.app.build_hash)).encode()
    return folder() / f"{hashlib.blake2b(versions + key, digest_size=16).hexdigest()}.npz"
