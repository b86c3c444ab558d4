"""Reads a file into the import scene with Blender's own importers, or says why not.

Messages go on from the file's name.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ... import checks
from ...errors import Error
from ..retarget.import_scene import ImportScene
from .bvh import keep_signs_continuous, readable_bvh
from .gltf import readable_gltf

_FPS = 60
"""The frame rate for formats that count in seconds."""
_FBX_MAGIC = b"Kaydara FBX Binary"
_FBX_MODEL = b"\0\1ModelS\4\0\0\0"
"""The end of a node's name, and the start of its kind where that has four letters."""
_DAMAGED = "it is damaged or cut short. Download or export it again."


def checked_paths(paths: Any) -> list[Path]:
    """From one path or any number of them."""
    try:
        listed = [paths] if isinstance(paths, str | bytes | os.PathLike) else paths
        return [Path(os.fsdecode(each)) for each in listed]
    except (TypeError, ReferenceError):
        checks.refuse("What to import", paths, 'a path or a list of paths, such as ["Walk.fbx"]')


def read_file(path: Path, imported: ImportScene) -> None:
    """Afterwards the import scene's frame rate is the one that the new actions count in."""
    reader = _READERS.get(path.suffix.lower())
    try:
        if not path.is_file():
            raise Error(
                "it is a folder. Choose the files in it."
                if path.is_dir()
                else "there is no such file. Check its path."
            )
        if reader is None:
            raise Error(
                "it is not an FBX, glTF, BVH or .blend file. Export the clip as one of those."
            )
        with path.open("rb") as file:
            start = file.read(4096)
    except OSError as error:
        raise Error(f"it cannot be opened ({error.strerror}). Check its permissions.") from error
    if not start:
        raise Error("it is empty. Download or export it again.")
    if start.startswith(b"version https://git-lfs"):
        raise Error("it is only a Git LFS pointer. Run `git lfs pull` to get the file itself.")
    reader(path, start, imported)


def _run_add_on(
    imported: ImportScene, operator: Any, add_on: str, path: Path, **options: object
) -> None:
    try:
        operator.get_rna_type()
    except KeyError:
        raise Error(f'its importer is off. Enable "{add_on}" in Preferences > Add-ons.') from None
    _run(imported, operator, path, **options)


def _run(imported: ImportScene, operator: Any, path: Path, **options: object) -> None:
    imported.scene.render.fps, imported.scene.render.fps_base = _FPS, 1.0
    with imported.current():
        try:
            outcome = operator(filepath=str(path), **options)
        except RuntimeError as error:
            raise Error(f"{_DAMAGED} The importer says: {_gist(error)}") from error
    if "FINISHED" not in outcome:
        raise Error(_DAMAGED)


def _gist(error: Exception) -> str:
    """The last line of a traceback, or the whole of a report."""
    lines = [line.strip() for line in str(error).splitlines()]
    lines = [line for line in lines if line and not line.startswith("Location:")]
    return lines[-1].removeprefix("Error: ")[:200] if lines else "nothing"


def _read_fbx(path: Path, start: bytes, imported: ImportScene) -> None:
    if not start.startswith(_FBX_MAGIC):
        if b"FBX" in start and b"\0" not in start:
            return _read_any_fbx(path, imported, "an ASCII FBX file")
        raise Error(f"it is not an FBX file, or {_DAMAGED}")
    version = int.from_bytes(start[23:27], "little")
    if 0 < version < 7100 and len(start) > 27:
        return _read_any_fbx(path, imported, f"FBX {version / 1000:.1f}")
    options = {"use_custom_normals": False, "use_image_search": False, "use_custom_props": False}
    with _rewritten(path, _with_bones(path.read_bytes())) as source:
        _run_add_on(imported, bpy.ops.import_scene.fbx, "FBX format", source, **options)
    # It counts frames at the rounded rate, although it gives the scene the exact one.
    imported.scene.render.fps_base = 1.0
    return None


def _with_bones(fbx: bytes) -> bytes | None:
    """Some tools write a clip's joints as plain nodes, of which Blender would make empties."""
    if b"LimbNode" in fbx or _FBX_MODEL + b"Null" not in fbx:
        return None
    # This older word for a bone is as long, so no offset in the file changes.
    return fbx.replace(_FBX_MODEL + b"Null", _FBX_MODEL + b"Limb")


def _read_any_fbx(path: Path, imported: ImportScene, kind: str) -> None:
    """With the importer that came in 4.5, for what the older one, an add-on, cannot read."""
    if bpy.app.version < (4, 5, 0):
        raise Error(
            f"it is {kind}, which Blender reads only from 4.5 on. "
            "Use a newer Blender, or export it as binary FBX, 2011 or later."
        )
    operators: Any = bpy.ops.wm
    _run(imported, operators.fbx_import, path, use_custom_normals=False, use_custom_props=False)


@contextmanager
def _rewritten(path: Path, content: bytes | None) -> Iterator[Path]:
    """A temporary file of the same name with that content, or without any the file itself."""
    if content is None:
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        (copy := Path(folder, path.name)).write_bytes(content)
        yield copy


def _read_gltf(path: Path, start: bytes, imported: ImportScene) -> None:
    if start.startswith(b"glTF") and int.from_bytes(start[8:12], "little") > path.stat().st_size:
        raise Error(_DAMAGED)
    try:
        content = readable_gltf(path)
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise Error(f"it is not a glTF file, or {_DAMAGED}") from None
    with _rewritten(path, content) as source:
        operator = bpy.ops.import_scene.gltf
        _run_add_on(imported, operator, "glTF 2.0 format", source, import_pack_images=False)


def _read_bvh(path: Path, _start: bytes, imported: ImportScene) -> None:
    options = {"use_fps_scale": True, "rotate_mode": "QUATERNION"}
    operators: Any = bpy.ops
    add_on = "BioVision Motion Capture (BVH) format"
    with _rewritten(path, readable_bvh(path)) as source:
        _run_add_on(imported, operators.import_anim.bvh, add_on, source, **options)
    for action in imported.new(bpy.data.actions):
        keep_signs_continuous(action)


def _read_blend(path: Path, _start: bytes, imported: ImportScene) -> None:
    if bpy.data.filepath and Path(bpy.data.filepath).resolve() == path.resolve():
        raise Error("it is the file that is open. Use Borrow Clips to take another rig's clips.")
    try:
        imported.append_rigs(path)
    except (OSError, RuntimeError) as error:
        raise Error(f"it is from a newer Blender, or {_DAMAGED}") from error


_READERS: dict[str, Callable[[Path, bytes, ImportScene], None]] = {
    ".fbx": _read_fbx,
    ".glb": _read_gltf,
    ".gltf": _read_gltf,
    ".bvh": _read_bvh,
    ".blend": _read_blend,
}
