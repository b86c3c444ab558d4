"""Check style, types and the direction of imports."""

from __future__ import annotations

import argparse
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent))

from tools.environment import (
    ROOT,
    ToolError,
    dependency_group,
    environment,
    find_python,
    run_tool,
    say,
)

CHECKS = (["ruff", "check"], ["ruff", "format", "--check"], ["mypy"], ["lint-imports"])


def main() -> int:
    argparse.ArgumentParser(description=__doc__).parse_args()
    # The stubs are for Blender 4.2, and so are the Python and the numpy that go with them.
    base_python = find_python("3.11") or find_python("3.12")
    if base_python is None:
        raise ToolError("The checks need Python 3.11 or 3.12. Install either, and run this again.")
    # An environment of its own: the stubs and the real bpy would overwrite each other.
    programs = environment("lint", base_python, dependency_group("lint")).parent
    failed = []
    for program, *arguments in CHECKS:
        title = " ".join([program, *arguments])
        say(f"== {title}")
        if subprocess.call([str(programs / program), *arguments], cwd=ROOT):
            failed.append(title)
    if failed:
        raise ToolError(f"These failed: {', '.join(failed)}.")
    return 0


if __name__ == "__main__":
    run_tool(main)
