"""Movement and camera presets, as versioned JSON files."""

import json
import re
from pathlib import Path
from typing import Any, NamedTuple

import bpy

from ..errors import Error
from ..settings.camera import CameraTuning
from ..settings.declaration import checked, settings_of
from ..settings.tuning import STANDARD_HEIGHT, MovementTuning, Tuning
from .assets import PRESETS_FOLDER
from .stored_settings import as_typed

FORMAT = "tp_controller preset"
FORMAT_VERSION = 1
KINDS = {"movement": MovementTuning, "camera": CameraTuning}

_TOP_KEYS = ("format", "version", "height", "settings")
# These mean nothing on another character.
_RIG_SPECIFIC = ("look_bone", "look_at", "foot_ik", "scene_camera", "eye_offset")
_MAX_FILE_BYTES = 1 << 20
_NOT_A_FILE_NAME = re.compile(r'[<>:"/\\|?*\x00-\x1f]|^\.|^(con|prn|aux|nul|com\d|lpt\d)$', re.I)


class Preset(NamedTuple):
    height: float
    """The height of the character that the values were chosen for."""
    settings: dict[str, Any]

    def scaled_to(self, height: float) -> dict[str, Any]:
        about, factor = settings_of(Tuning), height / self.height
        return {
            name: checked(Tuning, name, value * factor) if about[name].scales else value
            for name, value in self.settings.items()
        }


def read(path: Path) -> Preset:
    try:
        with path.open("rb") as file:
            return _parse(file.read(_MAX_FILE_BYTES + 1))
    except OSError as error:
        raise Error(f"{path} cannot be read: {error.strerror}. Choose a preset file.") from None
    except Error as error:
        raise Error(f"{path.name}: {error}") from None


def write(path: Path, kind: str, tuning: Tuning) -> None:
    names = [name for name in settings_of(KINDS[kind]) if name not in _RIG_SPECIFIC]
    document = {
        "format": FORMAT,
        "version": FORMAT_VERSION,
        "height": as_typed(tuning.height),
        "settings": {name: as_typed(getattr(tuning, name)) for name in names},
    }
    if path.is_dir():
        raise Error(f"{path} is a folder. Give the preset a file name.")
    partial = path.with_name(f"{path.name}.part")  # So that a full disk spoils no earlier file.
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            partial.write_text(json.dumps(document, indent=2) + "\n", "utf-8")
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        raise Error(f"{path} cannot be written: {error.strerror}. Choose another place.") from None


def shipped(kind: str) -> list[Path]:
    return _presets_in(PRESETS_FOLDER / kind)


def saved(kind: str) -> list[Path]:
    """The presets that the user has saved."""
    return _presets_in(_user_folder(kind))


def save(kind: str, name: str, tuning: Tuning) -> None:
    name = name.strip()
    if not name or _NOT_A_FILE_NAME.search(name):
        raise Error(f'"{name}" cannot name a preset. Use letters, digits and spaces.')
    if name.casefold() in (path.stem.casefold() for path in (*shipped(kind), *saved(kind))):
        raise Error(f'There is already a preset "{name}". Choose another name.')
    write(_user_folder(kind) / f"{name}.json", kind, tuning)


def remove(kind: str, name: str) -> None:
    try:
        for path in saved(kind):
            if path.stem == name:
                path.unlink()
    except OSError as error:
        raise Error(f"{error.filename} cannot be deleted: {error.strerror}.") from None


def _user_folder(kind: str) -> Path:
    return Path(bpy.utils.user_resource("SCRIPTS"), "presets", "tp_controller", kind)


def _presets_in(folder: Path) -> list[Path]:
    visible = (path for path in folder.glob("*.json") if not path.name.startswith("."))
    return sorted(visible, key=lambda path: path.stem.casefold())


def _parse(data: bytes) -> Preset:
    document = _decode(data)
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise Error(f'The key "format" is not "{FORMAT}". Choose a file that Export wrote.')
    version = document.get("version")
    if isinstance(version, bool) or version != FORMAT_VERSION:
        is_newer = isinstance(version, int) and version > FORMAT_VERSION
        fix = "Update the add-on to read it" if is_newer else f"Give the number {FORMAT_VERSION}"
        raise Error(f'The key "version" is {json.dumps(version)}. {fix}.')
    for key in document:
        if key not in _TOP_KEYS:
            import difflib  # Here, so that enabling the add-on does not wait for it.

            close = difflib.get_close_matches(key.lower(), _TOP_KEYS, n=1)
            fix = f'Did you mean "{close[0]}"?' if close else 'Settings belong inside "settings".'
            raise Error(f'The key "{key}" is not part of a preset. {fix}')
    settings = document.get("settings")
    if not isinstance(settings, dict) or not settings:
        raise Error('The key "settings" holds none. Give some, such as {"gravity": 20}.')
    values = {name: checked(Tuning, name, value) for name, value in settings.items()}
    for name in values:
        if not any(name in settings_of(group) for group in KINDS.values()):
            raise Error(f'The setting "{name}" is not one of movement or camera. Remove it.')
    height = checked(Tuning, "height", document.get("height", STANDARD_HEIGHT))
    return Preset(float(height), values)


def _decode(data: bytes) -> object:
    if len(data) > _MAX_FILE_BYTES:
        raise Error("It is far too large for a preset. Choose a file that Export wrote.")
    try:
        return json.loads(data, object_pairs_hook=_without_repeats)  # Finds UTF-8, 16 or 32.
    except json.JSONDecodeError as error:
        position = f"Line {error.lineno}, column {error.colno}"
        raise Error(f"{position} is not valid JSON ({error.msg}). Correct it there.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise Error(f"Line {line} is not Unicode text. Save the file as UTF-8.") from None
    except (ValueError, RecursionError):
        raise Error("It is not a preset. Choose a file that Export wrote.") from None


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    found: dict[str, object] = {}
    for key, value in pairs:
        if key in found:
            raise Error(f'The key "{key}" is there twice. Remove one.')
        found[key] = value
    return found
