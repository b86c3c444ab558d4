"""Third Person Controller: select a character, press Play, walk it through the scene."""

import atexit
import gc
from types import ModuleType


# Imports wait until they are needed, so that `sim` and the command line load without Blender.
def register() -> None:
    import bpy

    from .blender.garbage import gc_paused

    # Importing makes no garbage, and a full search for some would take as long as all the rest.
    with gc_paused():
        from . import registration, ui

    if registration.is_registered():
        return
    registration.register()
    ui.register()
    if not bpy.app.binary_path:
        atexit.unregister(_let_bpy_exit)
        atexit.register(_let_bpy_exit)


def unregister() -> None:
    from . import registration, ui

    if registration.is_registered():
        ui.unregister()
        registration.unregister()


def _let_bpy_exit() -> None:
    """Blender as a Python module hangs or crashes at exit while anything still refers to it."""
    unregister()
    # 4.2 never lets go of property callbacks, and through their globals they refer to bpy.
    # Python empties the globals of a module that is still alive, so each is made to hold itself.
    prefix = f"{__package__}."
    for each in gc.get_objects():
        if type(each) is ModuleType and vars(each).get("__name__", "").startswith(prefix):
            vars(each)["_kept_until_exit"] = each
