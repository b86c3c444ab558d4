"""Keep this version's public surface and sample files, which every later one is tested against."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import run_tool
from tools.headless import module_command, run_within

OLDEST = "4.2"  # Every later Blender opens its files.


def main() -> int:
    return run_within(600, module_command("tests.release.keep", [], OLDEST))


if __name__ == "__main__":
    run_tool(main)
