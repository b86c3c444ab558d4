"""Watches the feet of a playing rig in Blender's own evaluated pose."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Vector

from support import blockout
from tp_controller import api
from tp_controller.anim.modifiers.foot_ik import FootIK
from tp_controller.anim.modifiers.foot_ik.foot import FootState
from tp_controller.rig.hierarchy import RigHierarchy

TICK = 1 / 60


def hold(seconds, move=(0, 0), held=(), pressed=(), look=(0, 0)):
    first = api.Command(move=move, held=set(held), pressed=set(pressed), look=look)
    return [first] + [api.Command(move=move, held=set(held), look=look)] * (round(seconds * 60) - 1)


def walk(seconds, move=(0, 1), **more):
    return hold(seconds, move, {"walk"}, **more)


def run(seconds, move=(0, 1), **more):
    return hold(seconds, move, **more)


def sprint(seconds, move=(0, 1), **more):
    return hold(seconds, move, {"sprint"}, **more)


@dataclass
class Track:
    snapshots: list
    balls: np.ndarray
    """(ticks, feet, 3)"""
    soles: np.ndarray
    """(ticks, feet, corners, 3)"""
    joints: dict
    """Each bone's head, (ticks, 3)."""
    locked: np.ndarray
    """(ticks, feet): what foot placement believes. Checks should not rest on it alone."""
    size: float

    @property
    def speeds(self):
        return np.array([np.hypot(*each.velocity[:2]) for each in self.snapshots])

    @property
    def ball_speeds(self):
        """Between each tick and the next."""
        return np.linalg.norm(np.diff(self.balls[..., :2], axis=0), axis=2) / TICK

    def planted(self, band=0.004):
        """On flat ground: the ball is as low as when standing, at both ends of the tick."""
        low = self.balls[..., 2] < self.balls[0, :, 2] + band * self.size
        return low[1:] & low[:-1]


def watch(rig, commands, each_tick=None):
    balls, soles, heads, locked, snapshots = [], [], [], [], []
    with api.Play(rig) as play:
        instance, hierarchy = play._session.instances[0], RigHierarchy(rig)
        feet = instance.animation_set.profile.feet

        def place(spot):
            node = hierarchy.skeleton.nodes[spot.node]
            matrix = hierarchy.objects[node.owner].matrix_world
            if node.bone is not None:
                matrix = matrix @ hierarchy.target(spot.node).matrix
            return (matrix @ Vector(spot.offset))[:]

        bones = list(rig.pose.bones) if rig.pose else []
        for tick, command in enumerate(commands):
            snapshots.append(play.step(command))
            play.show()
            balls.append([place(foot.ball) for foot in feet])
            soles.append([[place(spot) for spot in (foot.outline * 2)[:8]] for foot in feet])
            heads.append([(rig.matrix_world @ bone.head)[:] for bone in bones])
            foot_ik = [each for each in instance.pipeline.modifiers if isinstance(each, FootIK)]
            placed = foot_ik[0].feet.feet if foot_ik else ()
            locked.append([foot.state is FootState.PLANTED for foot in placed])
            if each_tick:
                each_tick(tick, play)
        size = instance.tuning.size
    joints = {bone.name: np.array([row[i] for row in heads]) for i, bone in enumerate(bones)}
    return Track(snapshots, np.array(balls), np.array(soles), joints, np.array(locked), size)


def with_and_without(rig, commands):
    tracks = []
    for is_on in (True, False):
        api.configure(rig, foot_ik=is_on)
        tracks.append(watch(rig, commands))
    api.configure(rig, foot_ik=True)
    return tracks


STAIRS = [(1 + 0.32 * step, 0.18 * (step + up)) for step in range(10) for up in (0, 1)]
"""As in the playground, like the two ramps: (distance ahead, height)."""
RAMP_20 = [(1, 0), (1 + 1.8 / np.tan(np.radians(20)), 1.8)]
RAMP_40 = [(1, 0), (1 + 1.8 / np.tan(np.radians(40)), 1.8)]


def add_hill(ascent, size=1.0):
    """Up, 1.5 m along, and down the same way. Returns a function from y to the ground's height."""
    across = 2 * ascent[-1][0] + 1.5
    descent = [(across - ahead, height) for ahead, height in reversed(ascent)]
    line = np.array([(-5, 0), *ascent, *descent, (80, 0)], dtype=float) * size
    corners = [(x * size, -ahead, height) for ahead, height in line for x in (-20, 20)]
    faces = [(i, i + 1, i + 3, i + 2) for i in range(0, len(corners) - 2, 2)]
    mesh = bpy.data.meshes.new("Hill")
    mesh.from_pydata(corners, [], faces)
    blockout.add("Hill", mesh)
    aheads = line[:, 0] + np.arange(len(line)) * 1e-9
    return lambda y: np.interp(-y, aheads, line[:, 1])


def sole_gaps(track, ground):
    """(ticks, feet): from the ground up to the part of the sole that is nearest to it."""
    return (track.soles[..., 2] - ground(track.soles[..., 1])).min(axis=2) / track.size


def standing_still(track):
    """(ticks, feet): the ball rests, judged from its motion alone."""
    moves = np.linalg.norm(np.diff(track.balls, axis=0), axis=2) / TICK
    rests = moves < 0.02 * track.speeds.max()
    return np.pad(rests[1:] & rests[:-1], ((1, 1), (0, 0)))


def touching(track):
    """(ticks, feet): some part of the sole rests, as in a contact too brief for the ball to."""
    points = np.concatenate([track.balls[:, :, None], track.soles], axis=2)
    moves = np.linalg.norm(np.diff(points, axis=0), axis=3).min(axis=2) / TICK
    return np.pad(moves < 0.02 * track.speeds.max(), ((1, 0), (0, 0)))


def jerks(track):
    """For each tick, the largest change of any joint's step from the tick before."""
    joints = np.array(list(track.joints.values()))
    return np.linalg.norm(np.diff(joints, 2, axis=1), axis=2).max(axis=0) / track.size


def wander():
    """Starts, blends, turns and stops."""
    return [
        *hold(0.2),
        *walk(1.2),
        *walk(1.0, (1, 0)),
        *run(1.0, (1, 0), look=(0.02, 0)),
        *walk(0.8, (1, 0)),
        *hold(1.2),
        *walk(0.7, (-1, 0)),
        *hold(1.5),
    ]
