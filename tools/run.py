"""Open Blender on the playground, in a throwaway profile. With no Blender or screen, film it."""

from __future__ import annotations

import argparse
import os
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools import blender_app
from tools.build import build_for_this_machine
from tools.environment import ROOT, ToolError, run_tool, say
from tools.headless import module_command, run_within

VIDEO_TIME_LIMIT = 1800


def has_screen() -> bool:
    if sys.platform in ("win32", "darwin"):
        return "SSH_CONNECTION" not in os.environ
    return bool(os.environ.get("DISPLAY") or os.environ.get("WAYLAND_DISPLAY"))


def open_window(blender: str) -> int | None:
    """Blender's exit status once the user closes it, or None if it never got a window."""
    with tempfile.TemporaryDirectory(prefix="tp_controller-") as name:
        folder = Path(name)
        profile, opened = folder / "profile", folder / "opened"
        say(f"Installing the extension in a throwaway profile of {blender} ...")
        blender_app.install_extension(blender, build_for_this_machine(folder), profile)
        say("Opening Blender. Press Play in the sidebar's Controller tab; Esc stops.")
        script = ROOT / "tools/open_playground.py"
        status = subprocess.call(
            [blender, "--python", str(script), "--", str(opened)],
            env=blender_app.profile_environment(profile),
        )
        return status if opened.exists() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--blender", metavar="PATH", help=f"default: ${blender_app.SETTING}, PATH, the usual places"
    )
    parser.add_argument("--headless", action="store_true", help="write the video in any case")
    parser.add_argument("--out", type=Path, default=ROOT / "out", metavar="DIR", help="for video")
    options = parser.parse_args()
    # A Blender that was named and is wrong is an error, not a reason for a video.
    chosen = blender_app.chosen_blender(options.blender)
    if chosen:
        os.environ[blender_app.SETTING] = chosen

    if not options.headless:
        reason = "There is no screen."
        if has_screen():
            try:
                blender = chosen or blender_app.find_blender()
            except ToolError as error:
                reason = str(error)
            else:
                status = open_window(blender)
                if status is not None:
                    return status
                reason = "Blender could not open a window."
        say(f"{reason}\nA scripted tour of the playground will be filmed instead.")
    demo = ["demo", "--headless", "--out", str(options.out.resolve())]
    return run_within(VIDEO_TIME_LIMIT, module_command("tp_controller.cli", demo))


if __name__ == "__main__":
    run_tool(main)
