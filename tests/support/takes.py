"""Plays, watches what Blender shows, and compares that with what a baked take shows."""

import math
from dataclasses import dataclass

import bpy
import numpy as np

from tp_controller import api


def save_small_scene(path):
    """The mannequin, set up and at 30 frames a second, on a floor."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = api.add_playground()
    bpy.data.batch_remove([each for each in bpy.data.objects if each not in family(rig)])
    bpy.ops.mesh.primitive_plane_add(size=200)
    set_rate(bpy.context.scene, 30)
    api.set_up(rig)
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    return path


def everything(ticks=240):
    """Input with turns, a jump, a dodge, attacks, a hit and a respawn."""
    presses = {30: "jump", 100: "dodge", 150: "attack", 165: "attack", 200: "hurt", 222: "respawn"}
    return [
        api.Command(
            move=(math.sin(tick / 25), math.cos(tick / 40)) if tick > 5 else (0, 0),
            look=(0.04 * math.sin(tick / 50), 0.004),
            held=["sprint"] if 60 < tick < 95 else [],
            pressed=[presses[tick]] if tick in presses else [],
        )
        for tick in range(ticks)
    ]


def run(ticks=60, **command):
    return [api.Command(move=(0.3, 1), look=(0.01, 0), **command)] * ticks


def takes():
    return bpy.context.scene.tp_controller_takes


def record(rig, commands=None, **options):
    with api.Play(rig) as play:
        for command in commands or run(20):
            play.step(command)
    return api.bake(play.take, rig, **options)


def copy_of(rig, name, y=0.0):
    """A linked duplicate."""
    twin = rig.copy()
    twin.name, twin.location.y = name, y
    bpy.context.scene.collection.objects.link(twin)
    for child in rig.children:
        skin = child.copy()
        skin.parent = skin.modifiers[0].object = twin
        bpy.context.scene.collection.objects.link(skin)
    return twin


def set_rate(scene, rate):
    scene.render.fps = round(rate)
    scene.render.fps_base = 1.0 if rate == round(rate) else 1.001
    return scene.render.fps / scene.render.fps_base


def matrices(objects):
    """The world matrix of each of these objects and of all their bones."""
    found = []
    for each in objects:
        found.append(each.matrix_world)
        found += [
            each.matrix_world @ bone.matrix for bone in (each.pose.bones if each.pose else ())
        ]
    return np.array(found, dtype=np.float64)


def family(rig):
    return [rig, *rig.children_recursive]


@dataclass
class Seen:
    take: object
    poses: np.ndarray
    cameras: np.ndarray
    snapshots: list


def watch(rig, commands, objects=None, seed=0, during=None):
    """Plays the commands, and notes what is shown at the time of each whole frame."""
    scene = bpy.context.scene
    ticks_a_frame = 60 * scene.render.fps_base / scene.render.fps
    objects = objects or family(rig)
    poses, cameras, snapshots = [], [], []
    with api.Play(rig, seed=seed) as play:
        for tick in range(len(commands) + 1):
            if tick:
                if during:
                    during(play, tick)
                snapshots.append(play.step(commands[tick - 1]))
            while (time := len(poses) * ticks_a_frame) <= tick + 1e-9:
                cameras.append(np.array(play.show(min(time - tick + 1 + 1e-12, 1.0)).camera))
                poses.append(matrices(objects))
    return Seen(play.take, np.array(poses), np.array(cameras), snapshots)


def played_back(objects, first, count):
    poses = []
    for frame in range(first, first + count):
        bpy.context.scene.frame_set(frame)
        poses.append(matrices(objects))
    return np.array(poses)


def gap(one, other):
    """The largest distance, and the largest angle in degrees, between two stacks of matrices."""
    one, other = (np.asarray(each, dtype=np.float64).reshape(-1, 4, 4) for each in (one, other))
    distance = np.linalg.norm(one[:, :3, 3] - other[:, :3, 3], axis=1).max()
    a, b = (
        m[:, :3, :3] / np.linalg.norm(m[:, :3, :3], axis=1, keepdims=True) for m in (one, other)
    )
    chord = np.linalg.norm(a - b, axis=(1, 2)).max() / math.sqrt(8)
    return float(distance), math.degrees(2 * math.asin(min(chord, 1.0)))


def assert_same(one, other, size=1.0):
    distance, degrees = gap(one, other)
    assert distance < 0.001 * size and degrees < 0.1, (distance, degrees)


def assert_plays_as_seen(seen, objects, first=1, size=1.0):
    assert_same(played_back(objects, first, len(seen.poses)), seen.poses, size)
    camera = bpy.context.scene.camera
    assert_same(played_back([camera], first, len(seen.poses)), seen.cameras, size)


def curves_of(action):
    if not hasattr(action, "layers"):
        return list(action.fcurves)
    bags = (bag for layer in action.layers for strip in layer.strips for bag in strip.channelbags)
    return [curve for bag in bags for curve in bag.fcurves]


def key_count(action):
    return sum(len(curve.keyframe_points) for curve in curves_of(action))
