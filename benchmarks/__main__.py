"""Runs every benchmark, or those named: python -m benchmarks [NAME ...]"""

import argparse
import importlib
import os
import pkgutil
import platform
import sys
import tempfile
import traceback
from pathlib import Path

import bpy
import numpy as np

from tp_controller.rig.disk_cache import FOLDER_VARIABLE


def main() -> None:
    found = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)])]
    modules = {
        name: importlib.import_module(f"{__package__}.{name}") for name in found if name[0] != "_"
    }
    names = [name for name, module in modules.items() if hasattr(module, "main")]
    parser = argparse.ArgumentParser(prog="python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(names))
    chosen = parser.parse_args().names or names
    if unknown := set(chosen) - set(names):
        parser.error(f"no benchmark {', '.join(sorted(unknown))}; there are {', '.join(names)}")
    print(f"Blender {bpy.app.version_string}, Python {platform.python_version()}, ", end="")
    print(f"numpy {np.__version__}, {platform.system()} {platform.machine()}")
    for name in chosen:
        print(f"\n## {name}\n", flush=True)
        # Each starts with nothing measured, and leaves the user's own measurements alone.
        with tempfile.TemporaryDirectory() as os.environ[FOLDER_VARIABLE]:
            modules[name].main()


if __name__ == "__main__":
    status = 1
    try:
        main()
        status = 0
    except Exception:
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(status)  # The bpy module can hang while exiting.
