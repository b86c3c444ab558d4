"""The mannequin with the traits of other people's characters."""

import itertools
import math

import bpy
import numpy as np
from mathutils import Matrix, Vector

from support.lookalikes import edit_bones, play
from support.rigs import skin_points

SIGNS = {"L": 1, "R": -1}


def vertices_of(rig, *bones):
    """The numbers of those that these bones move most."""
    skin = rig.children[0]
    groups = {skin.vertex_groups[bone].index for bone in bones}
    heaviest = (max(v.groups, key=lambda each: each.weight).group for v in skin.data.vertices)
    return [index for index, group in enumerate(heaviest) if group in groups]


def skin_over(rig, action, count=12):
    """(count, vertices, 3) in the world, through the clip as Blender plays it."""
    play(rig, action)
    clouds = []
    for frame in np.linspace(*action.frame_range, count):
        bpy.context.scene.frame_set(int(frame), subframe=frame % 1)
        clouds.append(skin_points(rig.children))
    return np.array(clouds)


def merge(rig, bones, into):
    """Removes bones, and gives their skin to another."""
    skin = rig.children[0]
    for group in filter(None, map(skin.vertex_groups.get, bones)):
        members = ((v.index, g) for v in skin.data.vertices for g in v.groups)
        for index, weight in [(i, g.weight) for i, g in members if g.group == group.index]:
            skin.vertex_groups[into].add([index], weight, "ADD")
        skin.vertex_groups.remove(group)
    edit_bones(rig, lambda edited: [edited.remove(edited[name]) for name in bones])


def turn(rig, name, axis, degrees):
    """Poses a bone about one of the world's axes."""
    bpy.context.view_layer.update()
    bone = rig.pose.bones[name]
    about = Matrix.Translation(bone.head)
    bone.matrix = (
        about @ Matrix.Rotation(math.radians(degrees), 4, axis) @ about.inverted() @ bone.matrix
    )


def rest_as_posed(rig):
    bpy.context.view_layer.update()
    matrices = {bone.name: bone.matrix.copy() for bone in rig.pose.bones}
    for skin in rig.children:
        skin.data.vertices.foreach_set("co", skin_points([skin]).ravel())

    def change(bones):
        for bone in bones:
            bone.use_connect = False
        for bone in bones:
            bone.matrix = matrices[bone.name]

    edit_bones(rig, change)
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    for skin in rig.children:
        skin.data.update()
    bpy.context.view_layer.update()


def make_up_tails(rig, random):
    def change(bones):
        for bone in bones:
            bone.use_connect = False
        for bone in bones:
            bone.tail = bone.head + Vector(random.normal(size=3)).normalized() * 0.5
            bone.roll = random.uniform(-math.pi, math.pi)

    edit_bones(rig, change)


def add_chains(rig, chains, skinned):
    """`chains` has a parent and the joints of each. Their skin is a few points about each bone."""
    made = []

    def change(bones):
        for parent, points in chains:
            above = bones[parent]
            for head, tail in itertools.pairwise(points):
                bone = bones.new("Extra")
                bone.head, bone.tail, bone.parent = head, tail, above
                made.append((bone.name, head, tail))
                above = bone

    edit_bones(rig, change)
    if skinned:
        mesh = bpy.data.meshes.new("Extras")
        ends = np.array([(head, tail) for _, head, tail in made])
        mesh.from_pydata((ends[:, :, None] + 0.02 * np.eye(3)).reshape(-1, 3).tolist(), [], [])
        skin = bpy.data.objects.new("Worn", mesh)
        bpy.context.scene.collection.objects.link(skin)
        skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
        for index, (name, _, _) in enumerate(made):
            skin.vertex_groups.new(name=name).add(range(6 * index, 6 * index + 6), 1.0, "REPLACE")
    return [name for name, _, _ in made]
