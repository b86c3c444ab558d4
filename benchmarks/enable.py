"""How long enabling the installed extension takes, each time in a new Blender."""

import statistics
import tempfile
from pathlib import Path

from support.processes import run_in_new_blender
from tools import blender_app, build

RUNS = 7
_ENABLE = """
    import time
    import bpy, addon_utils

    start = time.perf_counter()
    assert addon_utils.enable("bl_ext.user_default.tp_controller", default_set=True)
    result = time.perf_counter() - start
    addon_utils.disable("bl_ext.user_default.tp_controller")
"""


def main() -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        profile = blender_app.profile_environment(folder / "profile")
        profile.pop("PYTHONDONTWRITEBYTECODE", None)
        install = f"""
            import bpy
            result = list(bpy.ops.extensions.package_install_files(
                filepath={str(build.build_for_this_machine(folder))!r},
                repo="user_default",
                enable_on_install=False,
            ))
        """
        run_in_new_blender(install, folder, profile)
        first, *later = (run_in_new_blender(_ENABLE, folder, profile) for _ in range(RUNS + 1))
    print("| Enabling | Milliseconds |\n|---|---|")
    print(f"| The first time, when Python compiles it | {first * 1e3:.0f} |")
    print(f"| From then on | {statistics.median(later) * 1e3:.0f} |")
