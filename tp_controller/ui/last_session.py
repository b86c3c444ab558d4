"""Keeps working data out of the file that Recover Last Session opens.

A Blender without the `exit_pre` handler writes it on quitting, before it cancels any operator.
"""

import contextlib
from pathlib import Path
from typing import Any

import bpy

from .editing import modified_at


class LastSession:
    def __init__(self) -> None:
        from ..takes.recovery_log import LAST_SESSION

        self._path = Path(bpy.app.tempdir).parent / LAST_SESSION
        self._written_at = modified_at(self._path)

    def write_again(self) -> None:
        """If Blender has written it meanwhile. Call it on quitting, once all has been put back."""
        if modified_at(self._path) == self._written_at:
            return
        # Saving straight over it would keep it as a backup.
        fresh = self._path.with_name(f"{Path(bpy.app.tempdir).name}_{self._path.name}")
        save: Any = bpy.ops.wm.save_as_mainfile
        with contextlib.suppress(OSError, RuntimeError):
            save(filepath=str(fresh), copy=True, compress=False)
            fresh.replace(self._path)
