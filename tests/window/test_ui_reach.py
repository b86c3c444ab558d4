"""Show Reach colours the viewport, and its colours can be taken off again."""

import numpy as np


def green_share(window):
    pixels = np.array(window.screenshot().crop(window.box()).convert("RGB"), int)
    return np.mean(pixels[..., 1] > pixels[..., [0, 2]].max(axis=2) + 30)


def test_the_floor_is_green_until_reach_is_hidden(window):
    window.run("""
        bpy.data.objects.remove(bpy.data.objects["Cube"])
        bpy.ops.mesh.primitive_plane_add(size=12)
        bpy.ops.tp_controller.add_mannequin()
    """)
    assert green_share(window) < 0.01
    window.run("bpy.ops.tp_controller.show_reach()")
    assert green_share(window) > 0.1
    window.run("bpy.ops.tp_controller.hide_reach()")
    assert green_share(window) < 0.01
