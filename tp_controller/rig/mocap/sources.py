"""What a library is made from: files, the files in folders, and actions."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from bpy.types import Action

from ... import checks
from ...errors import Error
from ..importing import checked_paths

Source = Path | Action
_SUFFIXES = (".bvh", ".fbx", ".glb", ".gltf")


def checked_sources(given: Any) -> list[Source]:
    """From one path or action, or any number of them. Each comes once."""
    is_many = isinstance(given, Iterable) and not isinstance(given, str | bytes)
    sources: list[Source] = []
    for each in given if is_many else [given]:
        if isinstance(each, Action) and _exists(each):
            sources.append(each)
        elif isinstance(each, str | bytes | os.PathLike) and each:
            path = checked_paths(each)[0]
            sources += _files_in(path) if os.path.isdir(path) else [path]
        else:
            checks.refuse("What to add", each, 'a file, a folder or an action, such as "Walk.bvh"')
    if not sources:
        raise Error("No file or action was given. Choose at least one.")
    return list(dict.fromkeys(sources))


def _exists(action: Action) -> bool:
    try:
        return bool(action.name)
    except ReferenceError:
        return False


def _files_in(folder: Path) -> list[Path]:
    try:
        found = [each for each in folder.iterdir() if each.suffix.lower() in _SUFFIXES]
    except OSError as error:
        raise Error(
            f'The folder "{folder}" cannot be opened ({error.strerror}). Check its permissions.'
        ) from error
    # macOS leaves a hidden file of the same suffix beside each one.
    if files := sorted(each for each in found if not each.name.startswith(".")):
        return files
    raise Error(
        f'The folder "{folder}" has no BVH, FBX or glTF file. Choose the folder that the files '
        "are in, and unpack any that are compressed."
    )
