"""Run the tests on real Blender, installing it locally first. Other arguments go to pytest."""

from __future__ import annotations

import argparse
import shutil
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import ToolError, dependency_group, run_tool
from tools.headless import BLENDERS, module_command, run_within

WINDOW_PROGRAMS = ("Xvfb", "openbox", "xdotool")
IN_PARALLEL = ("-n", "auto", "--maxprocesses", "6", "--dist", "loadfile")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument(
        "--blender", choices=BLENDERS, help="default: the first of 4.5, newest, installed that runs"
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument("--slow", action="store_true", help="run the slow tests instead")
    instead.add_argument("--window", action="store_true", help="run the window tests instead")
    parser.add_argument("--time-limit", type=float, default=1800, metavar="SECONDS")
    options, for_pytest = parser.parse_known_args()

    if options.window:
        missing = [program for program in WINDOW_PROGRAMS if not shutil.which(program)]
        if missing:
            raise ToolError(
                f"The window tests need Linux with {', '.join(missing)}. On Debian and Ubuntu: "
                "`sudo apt-get install xvfb openbox xdotool`."
            )
        for_pytest = ["-m", "window", *for_pytest]
    elif options.slow:
        for_pytest = ["-m", "slow and not window", *for_pytest]
    command = module_command("pytest", for_pytest, options.blender, dependency_group("test"))
    # Only a Python can start more of itself, and a window drawn in software wants every core.
    if command[1] == "-m" and not options.window:
        command[3:3] = IN_PARALLEL
    return run_within(options.time_limit, command)


if __name__ == "__main__":
    run_tool(main)
