"""The README's first command, where there is a Blender and a screen."""

import os
import shlex
import sys
from pathlib import Path

from window.harness import Window, windowed_blender


class OpenedByRunCommand(Window):
    def _start_blender(self, arguments, variables):
        # The real Blender, which also answers our questions when it is given a window.
        launcher, blender = self.folder / "blender", shlex.quote(windowed_blender())
        launcher.write_text(
            f'#!/bin/sh\n[ "$1" = --python ] && set -- {shlex.join(arguments)} "$@"\n'
            f'exec {blender} "$@"\n'
        )
        launcher.chmod(0o755)
        command = [sys.executable, "tools/run.py", "--blender", str(launcher)]
        return self.start(command, {**os.environ, **variables})


def test_it_opens_on_the_playground_one_click_from_playing_and_leaves_no_profile():
    with OpenedByRunCommand() as window:
        window.wait_until("region('UI').active_panel_category == 'Controller'")
        window.wait_for_redraw()
        assert window.run("bpy.context.object.name") == "Mannequin"
        x, y, _, depth = window.run(
            "view().perspective_matrix @ bpy.context.object.location.to_4d()"
        )
        assert 0 < depth < 15 and abs(x) < depth and abs(y) < depth, "the mannequin is in view"

        window.click(*window.find_button("tp_controller.play"))
        window.wait_until("playing()")
        window.tap("Escape")
        window.wait_until("not playing()")

        profile = Path(window.run("bpy.utils.resource_path('USER')"))
        assert profile.is_relative_to(window.folder) and profile.is_dir()
        window.run("bpy.app.timers.register(lambda: bpy.ops.wm.quit_blender() and None)")
        assert window.process.wait(60) == 0
        assert not profile.exists()
        assert "Traceback" not in window.log(), window.log()
