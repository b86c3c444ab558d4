"""Take the README's picture: the extension playing in a real window. Needs Pillow."""

import argparse
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path[:0] = [str(ROOT), str(ROOT / "tests")]

from window.harness import Window  # noqa: E402

SCENE = """
    import runpy
    preferences.system.viewport_aa = "FXAA"
    runpy.run_path("tools/open_playground.py")["add_playground"]()
    rig = bpy.context.object
    area().spaces.active.shading.show_shadows = True
    bpy.context.scene.display.light_direction = (0.35, 0.88, -0.3)
    module("ui.display").switched_on.discard("status")  # Its frame time would be software's.
"""
# Few frames are drawn in software, so the picture is of the first good one past a mark.
IN_STRIDE = """
    reach = [bone.head.y for bone in rig.pose.bones]
    rig.matrix_world.translation.length > 1.5 and max(reach) - min(reach) > 0.95
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path, nargs="?", default=ROOT / "docs/images/play.png")
    options = parser.parse_args()
    with Window(size=(1280, 720)) as window:
        window.run(SCENE)
        window.click_button("tp_controller.play")
        window.wait_until("playing()")
        with window.holding("w", "a"):
            window.wait_until(IN_STRIDE)
            picture = window.grab()
    options.out.parent.mkdir(parents=True, exist_ok=True)
    picture.save(options.out, optimize=True)


if __name__ == "__main__":
    main()
