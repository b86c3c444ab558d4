"""Runs in the Blender under test: answers the harness's requests, which arrive as files."""

import ast
import importlib
import json
import os
import sys
import traceback
from pathlib import Path

import bpy
import mathutils

MAILBOX = Path(os.environ["TP_CONTROLLER_MAILBOX"])
EXTENSION = "bl_ext.user_default.tp_controller"
redraws = 0


def module(name):
    """A module of the installed extension, such as "api"."""
    return importlib.import_module(f"{EXTENSION}.{name}")


def main_window():
    return bpy.context.window_manager.windows[0]


def area():
    """The largest 3D Viewport."""
    viewports = [each for each in main_window().screen.areas if each.type == "VIEW_3D"]
    return max(viewports, key=lambda each: each.width * each.height, default=None)


def region(kind="WINDOW"):
    return next(each for each in area().regions if each.type == kind)


def view():
    return area().spaces.active.region_3d


def playing():
    return any(each.bl_idname == "TP_CONTROLLER_OT_play" for each in main_window().modal_operators)


def redraw_all():
    for each in main_window().screen.areas:
        each.tag_redraw()
    return redraws


def count_redraw():
    global redraws
    redraws += 1


def under_pointer():
    """The operator call or data path of the sidebar's highlighted button, or ""."""
    with bpy.context.temp_override(region=region("UI")):
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
        elif bpy.ops.ui.copy_data_path_button.poll():
            bpy.ops.ui.copy_data_path_button()
        else:
            return ""
    return bpy.context.window_manager.clipboard


def evaluate(source):
    """Run statements. Where the last is an expression, return its value."""
    tree = ast.parse(source)
    last = tree.body.pop() if tree.body and isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, "<test>", "exec"), globals())
    return last and eval(compile(ast.Expression(last.value), "<test>", "eval"), globals())


def evaluate_in_viewport(source):
    if area() is None:
        return evaluate(source)
    with bpy.context.temp_override(window=main_window(), area=area(), region=region()):
        return evaluate(source)


def plain(value):
    if isinstance(value, mathutils.Matrix):
        return [list(row) for row in value]
    try:
        return list(value)
    except TypeError:
        return repr(value)


def answer_request():
    request = MAILBOX / "request.json"
    if request.exists():
        source, in_viewport = json.loads(request.read_text("utf-8"))
        request.unlink()
        try:
            value = evaluate_in_viewport(source) if in_viewport else evaluate(source)
            answer = json.dumps({"value": value}, default=plain)
        except Exception:
            answer = json.dumps({"error": traceback.format_exc()})
        (MAILBOX / "answer.part").write_text(answer, "utf-8")
        (MAILBOX / "answer.part").replace(MAILBOX / "answer.json")
    return 0.01


sys.stdout.reconfigure(line_buffering=True)
preferences = bpy.context.preferences
preferences.view.show_splash = False
preferences.view.show_tooltips = False
preferences.view.smooth_view = 0
preferences.system.viewport_aa = "OFF"  # Drawing is done in software.
bpy.types.SpaceView3D.draw_handler_add(count_redraw, (), "WINDOW", "POST_PIXEL")
bpy.app.timers.register(answer_request, persistent=True)
