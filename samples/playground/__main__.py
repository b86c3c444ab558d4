"""Write the playground's assets: python -m samples.playground [FOLDER]

Run it with the bpy of Blender 4.2, so that every supported Blender opens the result.
"""

import argparse
from pathlib import Path

import bpy

from .course import build_course
from .footsteps import write_footsteps
from .mannequin import build_mannequin

ASSETS = Path(__file__).parents[2] / "tp_controller" / "assets"


def write_playground(path: Path) -> None:
    bpy.ops.wm.read_factory_settings(use_empty=True)
    playground = bpy.data.collections.new("Playground")
    course = bpy.data.collections.new("Course")
    bpy.data.scenes[0].collection.children.link(playground)
    playground.children.link(course)
    build_mannequin(playground)
    build_course(course)
    bpy.data.libraries.write(str(path), {playground}, compress=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Write the playground's assets.")
    parser.add_argument("folder", nargs="?", type=Path, default=ASSETS)
    folder = parser.parse_args().folder.resolve()
    folder.mkdir(parents=True, exist_ok=True)
    write_playground(folder / "playground.blend")
    write_footsteps(folder)


if __name__ == "__main__":
    main()
