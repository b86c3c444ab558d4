"""A feel is a movement preset and a camera preset that share a name."""

import functools
import math
from pathlib import Path
from typing import Any

from bpy.types import Object

from ..errors import Error
from . import presets
from .properties import is_set_up, stored_on
from .stored_settings import notes_of

DEFAULT = "Default"


def feels() -> dict[str, tuple[Path, Path]]:
    """The default one, the others that are shipped, and then the user's own."""
    movement, camera = (
        {path.stem: path for path in (*presets.shipped(kind), *presets.saved(kind))}
        for kind in presets.KINDS
    )
    names = sorted((name for name in movement if name in camera), key=lambda name: name != DEFAULT)
    return {name: (movement[name], camera[name]) for name in names}


def settings_of_feel(name: str, rig: Object, height: float) -> dict[str, Any]:
    if (paths := feels().get(name)) is None:
        raise Error(f'There is no feel "{name}". Save a movement and a camera preset by that name.')
    return _settings(paths, rig, height)


def feel_of(rig: Object) -> str | None:
    """None once one of its settings has been changed."""
    if not rig.is_property_set("tp_controller"):
        return DEFAULT
    stored = stored_on(rig)
    # Changing the height by hand leaves the other lengths as they were measured.
    heights = {stored.height, notes_of(stored).get("height", stored.height)}
    # The user's own come first, since they hold every setting and the shipped ones only some.
    for name, paths in reversed(feels().items()):
        try:
            if any(_has(stored, _settings(paths, rig, height)) for height in heights):
                return name
        except Error:
            continue  # Choosing it says what is wrong with its file.
    return None


def _has(stored: object, settings: dict[str, Any]) -> bool:
    return all(
        math.isclose(getattr(stored, name), value, rel_tol=1e-3)
        if isinstance(value, float)
        else getattr(stored, name) == value
        for name, value in settings.items()
    )


def _settings(paths: tuple[Path, Path], rig: Object, height: float) -> dict[str, Any]:
    found: dict[str, Any] = {}
    for path in paths:
        found |= _read(path, path.exists() and path.stat().st_mtime_ns).scaled_to(height)
    # A character that was given a motion library goes on playing it.
    if is_set_up(rig) and stored_on(rig).motion_style == "matched":
        found.pop("motion_style", None)
    return found


@functools.lru_cache(maxsize=64)
def _read(path: Path, _modified: int) -> presets.Preset:
    """The sidebar asks at every redraw."""
    return presets.read(path)
