"""Small constrained rigs, and their poses as the sampler and as Blender's timeline give them."""

from contextlib import closing, contextmanager

import bpy
import numpy as np

from tp_controller.blender import compat
from tp_controller.rig.clips.sources import ActionBinder
from tp_controller.rig.hierarchy import RigHierarchy
from tp_controller.rig.sampler import PoseSampler
from tp_controller.rig.takeover import Takeover

FRAMES = 13


def add_rig(parents, seed=0):
    """`parents` names each bone's parent. At 60 frames a second, a sample is a frame."""
    random, scene = np.random.default_rng(seed), bpy.context.scene
    scene.render.fps = 60
    rig = bpy.data.objects.new("Rig", bpy.data.armatures.new("Rig"))
    scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, parent in parents.items():
        bone = rig.data.edit_bones.new(name)
        bone.parent = rig.data.edit_bones[parent] if parent else None
        bone.head = bone.parent.tail if parent else random.uniform(-1, 1, 3)
        bone.tail, bone.roll = np.add(bone.head, random.uniform(0.1, 0.4, 3)), random.uniform(0, 6)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def constrain(rig, bone, kind, to=None, **options):
    constraint = rig.pose.bones[bone].constraints.new(kind)
    if to is not None:
        constraint.target, constraint.subtarget = rig, to
    for name, value in options.items():
        setattr(constraint, name, value)
    return constraint


def drive(rig, path, index, expression, source_path, source=None):
    curve = rig.driver_add(path, index)
    variable = curve.driver.variables.new()
    variable.name, curve.driver.expression = "x", expression
    variable.targets[0].id, variable.targets[0].data_path = source or rig, source_path
    return curve


def add_clip(rig, keys):
    """`keys` has (frames, width) numbers for each data path."""
    action, curves = compat.new_action("Clip", rig)
    for path, rows in keys.items():
        for index, column in enumerate(np.transpose(rows)):
            points = curves.new(path, index=index).keyframe_points
            for frame, value in enumerate(column, 1):
                points.insert(frame, value).interpolation = "LINEAR"
    return action


@contextmanager
def evaluations():
    """A list that grows each time that the sampler has Blender evaluate a pose."""
    calls, real = [], PoseSampler.evaluate
    PoseSampler.evaluate = lambda self: (calls.append(None), real(self))
    try:
        yield calls
    finally:
        PoseSampler.evaluate = real


def sampled(rig, action):
    """(frames, bones, 4, 4), and how many evaluations that took."""
    layer = bpy.context.view_layer
    layer.update()
    hierarchy = RigHierarchy(rig)
    bound = ActionBinder(hierarchy).of(action, by_force=True)
    with (
        evaluations() as calls,
        Takeover(layer) as takeover,
        closing(PoseSampler(hierarchy, bpy.context.scene, takeover)) as sampler,
    ):
        return sampler.sample(bound).poses[:, 1 : 1 + len(rig.pose.bones)], len(calls)


def played(rig, action, frames=range(1, FRAMES + 1)):
    """The same from the timeline. It leaves the rig in the last pose."""
    compat.assign(rig.animation_data_create(), action)
    poses = []
    for frame in frames:
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        poses.append([np.array(bone.matrix) for bone in rig.pose.bones])
    rig.animation_data.action = None
    return np.array(poses)
