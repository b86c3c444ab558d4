"""Run the benchmarks beside Jolt, installing both locally first. Arguments name benchmarks."""

from __future__ import annotations

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import dependency_group, run_tool
from tools.headless import module_command, run_within

JOLT = "culverin==0.15.0"  # has wheels for Python 3.13 only, hence the newest Blender
TIME_LIMIT = 3600


def main() -> int:
    packages = [*dependency_group("test"), JOLT]
    return run_within(TIME_LIMIT, module_command("benchmarks", sys.argv[1:], "newest", packages))


if __name__ == "__main__":
    run_tool(main)
