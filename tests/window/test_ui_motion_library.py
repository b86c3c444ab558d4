"""Get Free Library in a real window, against a server on this machine."""

import hashlib

import numpy as np

from support.captures import walk, write_bvh
from support.file_server import serving
from window.playing import STAGE, play, prepare, stop

PREPARE = """
    bpy.ops.tp_controller.add_mannequin()
    rig, free = bpy.context.object, module("rig.mocap.free_library")
    real = free.ADDRESS, free.files
    free.ADDRESS, free.files = {address!r}, lambda: [free.RemoteFile(*{listed!r})]
    __import__("os").environ["no_proxy"] = "127.0.0.1"
    bpy.context.preferences.system.use_online_access = True
    def working(): return main_window().modal_operators.keys()
"""


def confirm(window):
    window.run('bpy.ops.tp_controller.get_free_library("INVOKE_DEFAULT")')
    window.wait_for_redraw()
    window.tap("Return")


def test_esc_cancels_a_stalled_download_and_a_second_try_adds_it(window, tmp_path):
    content = write_bvh(tmp_path / "Walk.bvh", walk(4)).read_bytes()
    listed = ("Walk.bvh", len(content), hashlib.sha256(content).hexdigest())
    with serving(files := {"Walk.bvh": None}) as (address, asked):
        window.run(PREPARE.format(address=address, listed=listed))
        try:
            confirm(window)
            window.wait_until("working()")
            window.tap("Escape")
            window.wait_until("not working()")
            assert asked == ["Walk.bvh"]
            assert window.run("len(bpy.data.texts)") == 0

            files["Walk.bvh"] = content
            confirm(window)
            window.wait_until("rig.tp_controller.motion_style == 'matched' and not working()")
            assert window.run("rig.tp_controller.motion_library.name") == "O3DE Locomotion"
        finally:
            window.run("""
                bpy.context.preferences.system.use_online_access = False
                free.ADDRESS, free.files = real
            """)


def test_matched_path_is_drawn_in_play(window, tmp_path):
    prepare(window, STAGE + "bpy.ops.tp_controller.add_mannequin()")
    path = write_bvh(tmp_path / "Walk.bvh", walk(6))
    window.run(f"""
        api.add_motion_library(rig, {str(path)!r})
        api.configure(rig, motion_style="matched", walk_by_default=True)
    """)

    def green_pixels():
        red, green, blue = np.array(window.screenshot().crop(window.box()), int)[..., :3].T
        return int(((green > red + 60) & (green > blue + 40)).sum())

    play(window)
    with window.holding("d"):
        window.wait_until("ticks[-1].weights == {'matched': 1.0} and abs(ticks[-1].heading) > 1.4")
        without = green_pixels()
        window.run("ui_state().switches.add('matching')")
        drawn = green_pixels()
        window.run("ui_state().switches.discard('matching')")
    stop(window)
    assert drawn > without + 50
