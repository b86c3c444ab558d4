"""Import Clips: animation from FBX, glTF, BVH and .blend files, fitted to a character."""

from .clips import ImportReport, import_clips

__all__ = ["ImportReport", "import_clips"]
