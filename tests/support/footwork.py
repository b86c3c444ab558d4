"""Watches the feet of a playing rig in Blender's own evaluated pose."""

from dataclasses import dataclass

import bpy
import numpy as np
from mathutils import Vector

from tp_controller import api
from tp_controller.scene.figure import Figure

TICK = 1 / 60


def hold(seconds, move=(0, 0), held=(), pressed=(), look=(0, 0)):
    first = api.Command(move=move, held=set(held), pressed=set(pressed), look=look)
    return [first] + [api.Command(move=move, held=set(held), look=look)] * (round(seconds * 60) - 1)


def walk(seconds, move=(0, 1), **more):
    return hold(seconds, move, {"walk"}, **more)


def run(seconds, move=(0, 1), **more):
    return hold(seconds, move, **more)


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
        puppet, figure = play._session.puppets[0], Figure(rig)
        feet = puppet.repertoire.stance.body.feet

        def place(spot):
            node = figure.nodes[spot.node]
            matrix = figure.objects[node.owner].matrix_world
            if node.bone is not None:
                matrix = matrix @ figure.target(spot.node).matrix
            return (matrix @ Vector(spot.offset))[:]

        bones = list(rig.pose.bones) if rig.pose else []
        for tick, command in enumerate(commands):
            snapshots.append(play.step(command))
            play.show()
            balls.append([place(foot.anchor) for foot in feet])
            soles.append([[place(spot) for spot in (foot.sole * 2)[:8]] for foot in feet])
            heads.append([(rig.matrix_world @ bone.head)[:] for bone in bones])
            placed = puppet._placer.feet.feet if puppet._placer else ()
            locked.append([foot.is_planted for foot in placed])
            if each_tick:
                each_tick(tick, play)
        size = puppet.tuning.size
    joints = {bone.name: np.array([row[i] for row in heads]) for i, bone in enumerate(bones)}
    return Track(snapshots, np.array(balls), np.array(soles), joints, np.array(locked), size)


def with_and_without(rig, commands):
    tracks = []
    for is_on in (True, False):
        api.configure(rig, foot_ik=is_on)
        tracks.append(watch(rig, commands))
    api.configure(rig, foot_ik=True)
    return tracks


def surface_under(points, rig):
    """The height of the scene's own meshes under each point, by Blender's ray cast."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    own = {rig, *rig.children_recursive}
    levels = []
    for x, y, z in np.reshape(points, (-1, 3)).tolist():
        start = Vector((x, y, z + 0.3))
        while True:
            found, point, _, _, part, _ = bpy.context.scene.ray_cast(depsgraph, start, (0, 0, -1))
            if not found or part.original not in own:
                break
            start = point - Vector((0, 0, 1e-4))
        levels.append(point.z if found else -np.inf)
    return np.reshape(levels, np.shape(points)[:-1])
