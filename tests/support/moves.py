"""Small scenes and short scripts for trying the move set through the public API."""

import itertools
import math

import bpy
import numpy as np

from support import rigs
from tp_controller import api

DT = 1 / 60
FORWARD, BACK, RIGHT, LEFT = (0, 1), (0, -1), (1, 0), (-1, 0)
GAITS = ("Idle", "Walk", "Run")
ATTACKS = ("Attack_1", "Attack_2", "Attack_3")


def block(x, y, z, name="Block"):
    low, high = np.array([x, y, z], float).T
    bpy.ops.mesh.primitive_cube_add(size=1, location=(low + high) / 2)
    made = bpy.context.object
    made.name, made.scale = name, high - low
    return made


def floor(y=(-100, 100)):
    return block((-100, 100), y, (-1, 0), "Floor")


def capsule(name="Capsule", at=(0, 0, 0), heading=0.0, **settings):
    """A character with no clips at all."""
    made = bpy.data.objects.new(name, None)
    bpy.context.collection.objects.link(made)
    made.location, made.rotation_euler.z = at, heading
    api.configure(made, **settings)
    return made


def mannequin(*clips, **settings):
    """With only these clips, which keeps a test quick, or with all of them."""
    rig = rigs.mannequin()
    tracks = rig.animation_data.nla_tracks
    unwanted = [track for track in tracks if clips and track.name not in clips]
    actions = [track.strips[0].action for track in unwanted]
    for track in unwanted:
        tracks.remove(track)
    bpy.data.batch_remove(actions)
    api.configure(rig, **{"foot_ik": False, **settings})
    return rig


def go(play, ticks, move=(0, 0), held=(), press=()):
    """The press belongs to the first tick."""
    first, rest = api.Command(move, held=held, pressed=press), api.Command(move, held=held)
    return [play.step(rest if tick else first) for tick in range(ticks)]


def until(play, is_done, move=(0, 0), held=(), most=900):
    seen = []
    while not seen or not is_done(seen[-1]):
        assert len(seen) < most, f"it is still in {seen[-1].state} at {seen[-1].position}"
        seen += go(play, 1, move, held)
    return seen


def states(snapshots):
    return [state for state, _ in itertools.groupby(each.state for each in snapshots)]


def seconds_in(snapshots, state):
    return DT * sum(each.state == state for each in snapshots)


def ticks_of(snapshots, event):
    return [tick for tick, s in enumerate(snapshots) for e in s.events if e.name == event]


def speed(snapshot):
    return math.hypot(*snapshot.velocity[:2])


def leading(snapshot):
    return max(snapshot.weights, key=snapshot.weights.get)
