"""Third Person Controller: select a character, press Play, walk it through the scene."""

import atexit


# Imports wait until they are needed, so that `sim` and the command line load without Blender.
def register() -> None:
    import bpy

    from . import ui
    from .scene import registration

    if registration.is_registered():
        return
    registration.register()
    ui.register()
    if not bpy.app.binary_path:
        # Blender as a Python module hangs at exit while classes are still registered.
        atexit.register(unregister)


def unregister() -> None:
    from . import ui
    from .scene import registration

    atexit.unregister(unregister)
    if registration.is_registered():
        ui.unregister()
        registration.unregister()
