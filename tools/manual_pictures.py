"""Take the manual's screenshots again, by following its tutorials in a real window."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent


def main() -> int:
    tests = [str(ROOT / "tools/test.py"), "--window", "tests/window/test_tutorials.py"]
    environment = {**os.environ, "TP_CONTROLLER_PICTURES": str(ROOT / "docs/images")}
    return subprocess.call([sys.executable, *tests, *sys.argv[1:]], cwd=ROOT, env=environment)


if __name__ == "__main__":
    sys.exit(main())
