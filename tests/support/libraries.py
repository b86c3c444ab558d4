"""Motion libraries that need no corpus: the mannequin's own play, recorded."""

import math
import tempfile
from functools import cache
from pathlib import Path

import bpy

from support.processes import run_in_new_blender
from tp_controller import api
from tp_controller.rig.motion_library import storage


def leg(seconds, *held, degrees=0.0, turn=0.0, push=1.0):
    """Commands towards a direction that turns by `turn` degrees a second."""
    angles = (math.radians(degrees + turn * tick / 60) for tick in range(round(seconds * 60)))
    return [api.Command((push * math.sin(e), push * math.cos(e)), held=held) for e in angles]


def course():
    """Starts, stops, corners, curves and reversals at a walk and at a run, and then a crouch."""
    rest = leg(1.2, push=0.0)
    commands = list(rest)
    for held in (("walk",), ()):
        commands += leg(2.5, *held) + leg(1.2, *held, degrees=90) + leg(1.5, *held, degrees=-90)
        commands += leg(2, *held, degrees=-90, turn=90) + rest + leg(1.5, *held, degrees=-90) + rest
    return commands + leg(3, "crouch", degrees=-90) + leg(1, "crouch", push=0.0)


def add_floor():
    mesh = bpy.data.meshes.new("Floor")
    mesh.from_pydata([(-99, -99, 0), (99, -99, 0), (99, 99, 0), (-99, 99, 0)], [], [(0, 1, 2, 3)])
    bpy.context.scene.collection.objects.link(bpy.data.objects.new("Floor", mesh))


def recorded(rig, commands):
    """The action of a take, baked at 30 frames a second. The scene keeps that rate."""
    with api.Play(rig) as play:
        for command in commands:
            play.step(command)
    bpy.context.scene.render.fps = 30
    return api.bake(play.take, rig).action


@cache
def _small():
    """It is made in another process, so that the caller's file gains nothing else."""
    tests = Path(__file__).parents[1]
    code = f"""
        import sys
        sys.path[:0] = {[str(tests), str(tests.parent)]!r}
        import tp_controller
        from support import libraries, lookalikes
        from tp_controller import api
        from tp_controller.rig.motion_library import storage
        tp_controller.register()
        lookalikes.new_file()
        rig = lookalikes.add_mannequin()
        libraries.add_floor()
        api.configure(rig, motion_style="natural")
        api.add_motion_library(rig, libraries.recorded(rig, libraries.course()))
        result = [each.hex() for each in storage.contents_of(rig).stretches]
    """
    with tempfile.TemporaryDirectory() as folder:
        return tuple(map(bytes.fromhex, run_in_new_blender(code, Path(folder))))


def small_library(rig):
    """Gives the character about half a minute of motion, and returns that. Its style stays."""
    storage.store(rig, storage.Contents(list(_small()), [], []), "Small Library")
    return storage.library_of(rig)
