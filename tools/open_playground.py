"""Runs inside the Blender that run.py opens: the playground in view, beside the Play button."""

import sys
from pathlib import Path
from typing import Any

import bpy

TAB = "Controller"
SKY = (0.22, 0.36, 0.58)


def viewport() -> dict[str, Any]:
    """Context members for the first window's 3D Viewport."""
    context: Any = bpy.context
    window = context.window_manager.windows[0]
    area = next(each for each in window.screen.areas if each.type == "VIEW_3D")
    region = next(each for each in area.regions if each.type == "WINDOW")
    return {"window": window, "area": area, "region": region}


def add_playground() -> None:
    context: Any = bpy.context
    operators: Any = bpy.ops
    bpy.data.batch_remove(list(bpy.data.objects))
    with context.temp_override(**viewport()):
        operators.tp_controller.add_playground()
        context.space_data.show_region_ui = True
        context.space_data.shading.background_type = "VIEWPORT"
        context.space_data.shading.background_color = SKY
    bpy.app.timers.register(show_tab)


def show_tab() -> float | None:
    sidebar = next(each for each in viewport()["area"].regions if each.type == "UI")
    try:
        sidebar.active_panel_category = TAB
    except (AttributeError, TypeError):
        return 0.1  # A sidebar learns its tabs by being drawn.
    sidebar.tag_redraw()
    return None


def main() -> None:
    context: Any = bpy.context
    Path(sys.argv[-1]).touch()  # Tells run.py that there is a window.
    context.preferences.view.show_splash = False
    bpy.app.timers.register(add_playground)


if __name__ == "__main__":
    main()
