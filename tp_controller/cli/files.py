"""Opens and saves .blend files, with failures as one line."""

import tempfile
from pathlib import Path

import bpy

from ..errors import Error
from .console import blender_silenced


def check_writable(path: Path) -> None:
    """Makes the folder, and fails before any work is done if it cannot be written to."""
    try:
        if path.is_dir():
            raise Error(f"{path} is a folder. Give the name of a file.")
        path.parent.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=path.parent).close()
    except OSError as error:
        raise Error(
            f"Cannot write to {path.parent}: {error.strerror}. Choose another folder."
        ) from None


def open_blend(path: Path) -> None:
    if not path.is_file():
        raise Error(f"There is no file {path}.")
    try:
        with blender_silenced():
            bpy.ops.wm.open_mainfile(filepath=str(path.absolute()), use_scripts=False)
    except RuntimeError as error:
        raise Error(f"Cannot open {path} as a .blend file: {_cause(error)}") from None


def save_blend(path: Path) -> None:
    try:
        with blender_silenced():
            bpy.ops.wm.save_as_mainfile(filepath=str(path.absolute()), copy=True, compress=True)
    except RuntimeError as error:
        raise Error(f"Cannot write {path}: {_cause(error)}") from None
    print(f"Wrote {path}", flush=True)


def _cause(error: RuntimeError) -> str:
    return str(error).strip().removeprefix("Error: ")
