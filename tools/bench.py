"""Run the benchmarks beside Jolt, installing both locally first."""

from __future__ import annotations

import argparse
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import RELEASES, dependency_group, run_tool
from tools.headless import module_command, run_within

JOLT = "culverin==0.15.0"  # has wheels for Python 3.13 only, hence the newest Blender
TIME_LIMIT = 3600


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help="default: all in benchmarks/")
    parser.add_argument("--blender", choices=RELEASES, default="newest", help="Jolt needs newest")
    options = parser.parse_args()
    packages = [*dependency_group("test"), *([JOLT] if options.blender == "newest" else [])]
    command = module_command("benchmarks", options.names, options.blender, packages)
    return run_within(TIME_LIMIT, command)


if __name__ == "__main__":
    run_tool(main)
