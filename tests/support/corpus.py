"""Third-party rigs and levels, which live beside the checkout and not in it."""

from pathlib import Path

import bpy
import pytest

CORPUS = Path(__file__).resolve().parents[3] / "shared" / "corpus"

RIGS = {
    "quaternius-ual": "AnimationLibrary_Godot_Standard.gltf",
    "kaykit-knight": "Knight.glb",
    "tps-red-robot": "red_robot.blend",
    "ozz-pab": "arnaud.fbx",
    "boxman-blend": "boxman.blend",
    "fox": "Fox.glb",
    "kenney-platformer": "character.glb",
}
LEVELS = {
    "recast-dungeon": ("dungeon.obj", (12.75, 40.25, 10.0)),
    "recast-nav-test": ("nav_test.obj", (17.25, 8.25, -2.37)),
    "zdm2": ("zdm2.glb", (0.25, -0.75, -3.62)),
}


def corpus_file(*parts):
    if not CORPUS.is_dir():
        pytest.skip(f"the third-party corpus is not at {CORPUS}")
    return CORPUS.joinpath(*parts)


def load(path):
    """Bring a file in as a user would, with default options. Returns the new objects."""
    if path.suffix == ".blend":
        bpy.ops.wm.open_mainfile(filepath=str(path), load_ui=False, use_scripts=False)
        return list(bpy.context.scene.objects)
    before = set(bpy.data.objects)
    importers = {".fbx": bpy.ops.import_scene.fbx, ".obj": bpy.ops.wm.obj_import}
    importers.get(path.suffix, bpy.ops.import_scene.gltf)(filepath=str(path))
    return [each for each in bpy.data.objects if each not in before]


def load_rig(name):
    """The armature, or the top object where there is none."""
    objects = load(corpus_file("rigs", name, RIGS[name]))
    armatures = [each for each in objects if each.type == "ARMATURE"]
    return armatures[0] if armatures else next(each for each in objects if each.parent is None)


def load_level(name):
    """Returns a place for the feet."""
    file, spawn = LEVELS[name]
    load(corpus_file("levels", name, file))
    return spawn


def load_character(name):
    """The rig, with the clips imported that come as files of their own beside it."""
    from tp_controller import api

    rig = load_rig(name)
    files = corpus_file("rigs", name).glob("*.fbx")
    if clips := sorted(path for path in files if path.name != RIGS[name]):
        api.import_clips(rig, clips)
    return rig
