"""The paths of the files that ship with the add-on."""

from pathlib import Path

_PACKAGE = Path(__file__).parents[1]

PLAYGROUND_BLEND = _PACKAGE / "assets" / "playground.blend"
PLAYGROUND_FPS = 24
"""That file has no scene to say so."""
FOOTSTEP_SOUNDS = sorted((_PACKAGE / "assets").glob("footstep_*.wav"))
FREE_LIBRARY_LIST = _PACKAGE / "assets" / "free_library.txt"
"""A line for each file to download: its SHA-256, size and name."""
PRESETS_FOLDER = _PACKAGE / "presets"
