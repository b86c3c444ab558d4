"""The `tp-controller` command."""

import argparse
import importlib.util
import sys
from collections.abc import Sequence
from pathlib import Path

from ..errors import Error


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="tp-controller", description="Third Person Controller without a window."
    )
    commands = parser.add_subparsers(dest="command", required=True)
    about = "play a scripted tour of the playground and write DIR/tour.mp4 and DIR/tour.blend"
    demo = commands.add_parser("demo", help=about, description=about)
    demo.add_argument("--headless", action="store_true", required=True, help="open no window")
    demo.add_argument("--out", type=Path, default=Path("out"), metavar="DIR", help="default: out")
    about = "play a character by a script of input, and write what happened"
    simulate = commands.add_parser("simulate", help=about, description=about)
    simulate.add_argument("file", type=Path, metavar="FILE.blend")
    simulate.add_argument("--rig", required=True, metavar="NAME", help="the object to play")
    simulate.add_argument("--script", required=True, type=Path, metavar="INPUT.json")
    for flag, name, text in (
        ("--save", "OUT.blend", "the file with the play baked as a take"),
        ("--trace", "OUT.jsonl", "one line of JSON a tick"),
        ("--video", "OUT.mp4", "the take through its camera"),
    ):
        simulate.add_argument(flag, type=Path, metavar=name, help=text)
    simulate.add_argument("--overwrite", action="store_true", help="let --save replace FILE.blend")
    return parser


def _require_bpy() -> None:
    if "bpy" not in sys.modules and importlib.util.find_spec("bpy") is None:
        raise Error(
            "Blender's Python module is not installed. In the project's folder, with Python 3.11 "
            'or 3.13, run: pip install ".[headless]"'
        )
    try:
        importlib.import_module("bpy")
    except ImportError as error:
        raise Error(
            f"Blender's Python module does not load: {error}. On Linux it needs the X11 and "
            "OpenGL libraries, also with no screen. On Debian and Ubuntu: sudo apt-get install "
            "libegl1 libgl1 libsm6 libxfixes3 libxi6 libxkbcommon0 libxrender1 libxxf86vm1"
        ) from None


def main(arguments: Sequence[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    try:
        _require_bpy()
        if options.command == "demo":
            from .demo import render_demo

            print(f"Wrote {render_demo(options.out)}", flush=True)
        else:
            from .simulate import Outputs, simulate

            outputs = Outputs(options.save, options.trace, options.video, options.overwrite)
            simulate(options.file, options.rig, options.script, outputs)
    except Error as error:
        print("Error:", *str(error).splitlines(), file=sys.stderr, flush=True)
        return 1
    except KeyboardInterrupt:
        print("Interrupted.", file=sys.stderr, flush=True)
        return 130
    return 0
