"""Characters for tests: the mannequin alone, and a stick figure with clips made from formulas."""

import math

import bpy
import numpy as np
from mathutils import Matrix, Quaternion, Vector

from support.fingerprint import curves_of
from tp_controller import api
from tp_controller.blender.assets import PLAYGROUND_BLEND

IDLE = api.Command()
WALK = api.Command(move=(0, 1), held={"walk"})
RUN = api.Command(move=(0, 1))
SPRINT = api.Command(move=(0, 1), held={"sprint"})
JUMP = api.Command(pressed={"jump"})


def hold(play, command, ticks):
    return [play.step(command) for _ in range(ticks)]


def mannequin():
    """Without the course, in a scene at its own 24 frames a second."""
    with bpy.data.libraries.load(str(PLAYGROUND_BLEND)) as (source, wanted):
        wanted.objects = [name for name in source.objects if name.startswith("Mannequin")]
    for each in wanted.objects:
        bpy.context.collection.objects.link(each)
    bpy.context.view_layer.update()
    return next(each for each in wanted.objects if each.type == "ARMATURE")


def joint(rig, name):
    return np.array(rig.matrix_world @ rig.pose.bones[name].head)


def skin_points(objects):
    depsgraph = bpy.context.evaluated_depsgraph_get()
    clouds = []
    for each in objects:
        if each.type == "MESH" and each.visible_get():
            vertices = each.evaluated_get(depsgraph).data.vertices
            points = np.empty((len(vertices), 3), dtype=np.float32)
            vertices.foreach_get("co", points.ravel())
            matrix = np.array(each.matrix_world)
            clouds.append(points @ matrix[:3, :3].T + matrix[:3, 3])
    return np.concatenate(clouds)


def stick(name="Stick", root=True, origin_height=0.0):
    """1.8 m tall, with no mesh. The feet hang from the hips, so they can be keyed by place."""
    bones = {"hips": ((0, 0, 1.0), "root" if root else None), "head": ((0, 0, 1.6), "hips")}
    for side, x in (("L", 0.1), ("R", -0.1)):
        bones[f"foot.{side}"] = ((x, 0, 0.0), "hips")
        bones[f"hand.{side}"] = ((4 * x, 0, 1.2), "hips")
    if root:
        bones = {"root": ((0, 0, 0), None), **bones}
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, (head, parent) in bones.items():
        bone = rig.data.edit_bones.new(bone_name)
        bone.head = Vector(head) - Vector((0, 0, origin_height))
        bone.tail = bone.head + Vector((0, 0, 0.2) if bone_name == "head" else (0, 0.2, 0))
        bone.parent = parent and rig.data.edit_bones[parent]
    bpy.ops.object.mode_set(mode="OBJECT")
    rig.location.z = origin_height
    rig.rotation_mode = "QUATERNION"
    return rig


def add_clip(rig, name, frames, pose_at):
    """`pose_at(share)` gives {(bone name or None, property): value}. It is keyed and stashed."""
    data = rig.animation_data_create()
    data.action = None
    before = {}
    for frame in range(frames + 1):
        for (bone, path), value in pose_at(frame / frames).items():
            target = rig.pose.bones[bone] if bone else rig
            old = getattr(target, path)
            before.setdefault((target, path), tuple(old) if hasattr(old, "__len__") else old)
            setattr(target, path, value)
            target.keyframe_insert(path, frame=1 + frame)
    action = data.action
    action.name = name
    for curve in curves_of(action):
        for point in curve.keyframe_points:
            point.interpolation = "LINEAR"
    track = data.nla_tracks.new()
    track.strips.new(name, 1, action)
    track.mute = True
    data.action = None
    for (target, path), value in before.items():
        setattr(target, path, value)
    return action


def foot_at(phase, stride):
    """Planted for half of a cycle, while the body covers half a stride."""
    phase %= 1.0
    if phase <= 0.5:
        return Vector((0, stride * (phase - 0.25), 0))
    return Vector((0, stride * (0.75 - phase), 0.12 * math.sin(math.tau * (phase - 0.5))))


def gait(rig, name, stride, frames=24, carrier="root", path=None, phase=0.0, cycles=1):
    """`carrier` is a bone, "object", or None for in place. `path(share)` is (x, y, yaw)."""
    path = path or (lambda share: (0.0, -stride * cycles * share, 0.0))
    lift = rig.location.z

    def pose_at(share):
        turn = share * cycles + phase
        sway = Vector((0.03 * math.sin(math.tau * turn), 0, 0.02 * math.cos(2 * math.tau * turn)))
        pose = {
            ("foot.L", "location"): foot_at(turn, stride) - sway,
            ("foot.R", "location"): foot_at(turn + 0.5, stride) - sway,
            ("hips", "location"): sway,
        }
        if carrier:
            x, y, yaw = path(share)
            place = Vector((x, y, 0))
            bone = None if carrier == "object" else carrier
            if carrier == "hips" or (carrier == "object" and lift):
                place += Matrix.Rotation(yaw, 3, "Z") @ sway
                pose["hips", "location"] = Vector()
            pose[bone, "location"] = place + Vector((0, 0, 0 if bone else lift))
            pose[bone, "scale"] = (1, 1, 1)
            pose[bone, "rotation_quaternion"] = Quaternion((0, 0, 1), yaw)
        return pose

    return add_clip(rig, name, frames, pose_at)


def idle(rig, name="Idle"):
    def breathe(share):
        return {("head", "location"): (0, 0.01 * math.sin(math.tau * share), 0)}

    return add_clip(rig, name, 48, breathe)
