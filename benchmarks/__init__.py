"""Speed and memory measurements. A module that has a `main()` is a benchmark."""

import sys
from pathlib import Path

import bpy  # noqa: F401  (mathutils can only be imported after it)

# The benchmarks share their levels with the tests.
sys.path.append(str(Path(__file__).resolve().parent.parent / "tests"))
