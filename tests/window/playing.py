"""What the interface's window tests share."""

from pathlib import Path

_HERE = Path(__file__).parent
WATCHING = (_HERE / "watching.py").read_text("utf-8")
VIRTUAL_PAD = (_HERE.parent / "support/virtual_pad.py").read_text("utf-8")
STAGE = """
bpy.data.objects.remove(bpy.data.objects["Cube"])
bpy.ops.mesh.primitive_plane_add(size=2000)
bpy.ops.object.empty_add()
"""
"""A bare capsule on a wide floor: quick to load and to draw."""


def prepare(window, scene=STAGE):
    window.run(WATCHING)
    window.run(scene)
    window.run("""
        rig = bpy.context.object
        watch(rig.name)
        api = module("api")
        def ui_state(): return module("ui.state").ui_state()
        def speed(): return math.hypot(*ticks[-1].velocity[:2])
        def events(name): return sum(e.name == name for tick in ticks for e in tick.events)
        def help_keys(): return {what: key for key, what in module("ui.overlays.hud").controls_help(ui_state().view)}
        def leftovers():
            handlers = bpy.app.handlers
            lists = (handlers.save_pre, handlers.load_pre, handlers.undo_pre, handlers.redo_pre)
            return {
                "handlers": [len(each) for each in lists],
                "operators": main_window().modal_operators.keys(),
                "undo_steps": bpy.context.preferences.edit.undo_steps,
                "data": [len(bpy.data.actions), len(bpy.data.scenes)],
            }
        def view_state():
            space = area().spaces.active
            return [
                view().view_perspective, view().view_rotation, view().view_location,
                view().view_distance, view().is_orthographic_side_view, space.lens,
                space.clip_start, space.clip_end, space.show_gizmo, space.overlay.show_overlays,
                space.lock_object, space.lock_cursor, space.show_region_ui,
            ]
    """)  # noqa: E501


def play(window):
    window.run("ticks.clear(); bpy.ops.tp_controller.play('INVOKE_DEFAULT')")
    window.wait_until("playing() and len(ticks) > 5 and at_rest()")


def stop(window):
    window.tap("Escape")
    window.wait_until("not playing()")


def wait_ticks(window, count):
    window.wait_until(f"len(ticks) >= {window.run('len(ticks)') + count}")


def free_cursor(window):
    window.tap("Tab")
    window.wait_until("main_window().modal_operators.keys() == ['TP_CONTROLLER_OT_play']")


def open_panels(window, *names):
    """Show only these sub-panels, open. Python cannot unfold a panel, so new copies are made."""
    window.run(f"""
        for each in globals().get("copies", ())[::-1]:
            bpy.utils.unregister_class(each)
        copies = []
        for panel in {names!r}:
            original = getattr(bpy.types, "TP_CONTROLLER_PT_" + panel)
            members = {{k: v for k, v in vars(original).items() if k not in ("bl_rna", "__dict__")}}
            members.update(bl_category="Test", bl_parent_id="", bl_options=set())
            copies.append(type("TEST_PT_" + panel, original.__bases__, members))
            bpy.utils.register_class(copies[-1])
    """)
    window.show_sidebar("Test")


def unfold(window, *names):
    """The real sidebar, with these panels and their parents open and all others folded.

    Blender remembers by its name whether a panel is open, so they are registered under new ones.
    That lasts as long as the window.
    """
    window.run(f"""
        if "sidebar" not in globals():
            classes = module("ui").CLASSES
            tabbed = [each for each in classes if getattr(each, "bl_category", "")]
            sidebar = {{e.__name__: (e, getattr(e, "bl_parent_id", "")) for e in tabbed}}
            generation = 0
        generation += 1
        opened = ["TP_CONTROLLER_PT_" + name for name in {names!r}]
        for name in opened:
            opened += filter(None, [sidebar[name][1]])
        for panel, _ in reversed(sidebar.values()):
            bpy.utils.unregister_class(panel)
        for name, (panel, parent) in sidebar.items():
            panel.bl_idname = f"{{name}}_{{generation}}"
            panel.bl_parent_id = parent and f"{{parent}}_{{generation}}"
            panel.bl_options = set() if name in opened else {{"DEFAULT_CLOSED"}}
            bpy.utils.register_class(panel)
    """)
    window.show_sidebar()
