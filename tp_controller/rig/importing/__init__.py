"""Import Clips: animation from FBX, glTF, BVH and .blend files, fitted to a character."""

from .clips import ImportReport, import_clips
from .files import checked_paths

__all__ = ["ImportReport", "checked_paths", "import_clips"]
