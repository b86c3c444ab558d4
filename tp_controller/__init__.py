"""Third Person Controller: select a character, press Play, walk it through the scene."""


# Imports wait until they are needed, so that `sim` and the command line load without Blender.
def register() -> None:
    from . import ui
    from .scene import registration

    registration.register()
    ui.register()


def unregister() -> None:
    from . import ui
    from .scene import registration

    ui.unregister()
    registration.unregister()
