"""The mannequin as Blender data: an armature, its skin, and an action for each clip."""

from collections.abc import Iterator
from typing import cast

import bpy
import numpy as np
from mathutils import Quaternion, Vector

from .actions import RATE, stash, write_curves
from .body import body
from .clips import CLIPS
from .curves import Array
from .palette import painted_mesh
from .pose import Clip, solve
from .skeleton import BONES

_LEG_BONES = ("root", "hips", "thigh", "shin", "foot", "toe")


def _armature(collection: bpy.types.Collection) -> bpy.types.Object:
    armature = bpy.data.armatures.new("Mannequin")
    armature.display_type = "WIRE"
    rig = bpy.data.objects.new("Mannequin", armature)
    collection.objects.link(rig)
    cast(bpy.types.ViewLayer, bpy.context.view_layer).objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for name, (parent, head, tail) in BONES.items():
        bone = armature.edit_bones.new(name)
        bone.head, bone.tail = head, tail
        upright = abs(bone.vector.normalized().z) > 0.7
        bone.align_roll((0, -1, 0) if upright else (0, 0, 1))
        bone.use_deform = parent is not None
        if parent:
            bone.parent = armature.edit_bones[parent]
            bone.use_connect = BONES[parent].tail == head
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def _skin(rig: bpy.types.Object, collection: bpy.types.Collection) -> None:
    surface = body()
    points = [point.tolist() for point in surface.points]
    mesh = painted_mesh("Mannequin Body", points, surface.faces, surface.colours)
    mesh.shade_smooth()
    skin = bpy.data.objects.new(mesh.name, mesh)
    collection.objects.link(skin)
    groups = {name: skin.vertex_groups.new(name=name) for name in BONES if name != "root"}
    for index, weights in enumerate(surface.weights):
        for name, weight in weights.items():
            groups[name].add([index], weight, "REPLACE")
    skin.parent = rig
    cast(bpy.types.ArmatureModifier, skin.modifiers.new("Armature", "ARMATURE")).object = rig


def _channels(rig: bpy.types.Object, clip: Clip) -> Iterator[tuple[str, str, Array]]:
    """Bone, property and its value at every sample."""
    samples = []
    for index in range(round(clip.seconds * RATE) + 1):
        try:
            samples.append(solve(clip.pose_at(index / RATE)))
        except ValueError as error:
            raise ValueError(f"{clip.name} at {index / RATE:.3f} s: {error}") from error
    for name, (parent, head, _) in BONES.items():
        rest = cast(bpy.types.Armature, rig.data).bones[name].matrix_local.to_quaternion()
        undone = [s.turns[parent].inverted() if parent else Quaternion() for s in samples]
        turns = [undo @ s.turns[name] for s, undo in zip(samples, undone, strict=True)]
        local = np.array([rest.inverted() @ turn @ rest for turn in turns])
        # q and -q are one rotation, but curves between them are not.
        flips = np.sign([local[0, 0], *(local[1:] * local[:-1]).sum(axis=1)])
        yield name, "rotation_quaternion", local * np.cumprod(flips)[:, None]
        if name in ("root", "hips"):
            origins = [s.head_of(name) if parent else Vector(head) for s in samples]
            moments = zip(samples, origins, undone, strict=True)
            offsets = [undo @ (s.places[name] - origin) for s, origin, undo in moments]
            yield name, "location", np.array([rest.inverted() @ offset for offset in offsets])


def build_mannequin(collection: bpy.types.Collection) -> None:
    rig = _armature(collection)
    _skin(rig, collection)
    for clip in CLIPS:
        channels = list(_channels(rig, clip))
        action = bpy.data.actions.new(clip.name)
        for bone, prop, values in channels:
            # An error in a leg moves a planted foot; nobody sees one in an arm.
            tolerance = 0.0002 if bone.startswith(_LEG_BONES) else 0.001
            write_curves(action, f'pose.bones["{bone}"].{prop}', bone, values, tolerance)
            if clip is CLIPS[0]:  # Greet the user standing, not in a T-pose.
                setattr(cast(bpy.types.Pose, rig.pose).bones[bone], prop, values[0])
        stash(rig, action)
