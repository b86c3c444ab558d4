"""A clip file dropped on the viewport, through Blender's own handling of a drop."""


def test_a_dropped_clip_goes_to_the_selected_character(window):
    window.run(f"""
        bpy.ops.tp_controller.add_mannequin()
        rig, folder = bpy.context.object, {str(window.folder)!r}
        module("api").set_up(rig)
        module("blender.compat").assign(rig.animation_data, bpy.data.actions["Walk"])
        bpy.ops.export_anim.bvh(filepath=folder + "/Stroll.bvh", frame_start=1, frame_end=20)
        rig.animation_data.action = None
    """)
    objects = window.run("bpy.data.objects.keys()")
    window.run("""
        bpy.ops.wm.drop_import_file(
            "INVOKE_DEFAULT", directory=folder, files=[{"name": "Stroll.bvh"}]
        )
    """)
    window.wait_until("'Stroll' in bpy.data.actions")
    assert "Stroll" in window.run("rig.animation_data.nla_tracks.keys()")
    assert window.run("bpy.data.objects.keys()") == objects
