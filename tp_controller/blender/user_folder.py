"""Where the add-on may write. The folder that it is installed in may be read-only."""

from pathlib import Path

import bpy

_PACKAGE = str(__package__).removesuffix(".blender")


def user_folder(name: str) -> Path:
    """It may not exist yet."""
    try:
        return Path(bpy.utils.extension_path_user(_PACKAGE, path=name))
    except ValueError:  # The add-on was registered by a script, and not as an extension.
        return Path(bpy.utils.user_resource("DATAFILES"), "tp_controller", name)
