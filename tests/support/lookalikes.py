"""Files and rigs with the traits of Mixamo's, Unreal's and others', made from our mannequin."""

import math
from dataclasses import dataclass, replace

import bpy
import numpy as np
from mathutils import Matrix, Vector

from tp_controller.blender import compat
from tp_controller.blender.assets import PLAYGROUND_BLEND

SPEEDS = {"walk": 1.5, "run": 4.5}
DURATIONS = {"Idle": 0.4, "Walk": 1.0, "Run": 0.7}
"""The idle is hurried, to keep its files small."""


def _naming(trunk, limbs, pattern, sides):
    trunk_bones = ("root", "hips", "spine", "chest", "upper_chest", "neck", "head")
    limb_bones = ("shoulder", "upper_arm", "forearm", "hand", "fingers", "fingertips", "thumb")
    limb_bones += ("thigh", "shin", "foot", "toe")
    return dict(zip(trunk_bones, trunk.split(), strict=True)) | {
        f"{bone}.{side}": pattern.format(side=word, name=name)
        for bone, name in zip(limb_bones, limbs.split(), strict=True)
        for side, word in zip("LR", sides, strict=True)
    }


NAMINGS = {
    "mixamo": _naming(
        "Root Hips Spine Spine1 Spine2 Neck Head",
        "Shoulder Arm ForeArm Hand HandMiddle1 HandMiddle2 HandThumb1 UpLeg Leg Foot ToeBase",
        "{side}{name}",
        ("Left", "Right"),
    ),
    "unreal": _naming(
        "root pelvis spine_01 spine_02 spine_03 neck_01 head",
        "clavicle upperarm lowerarm hand middle_01 middle_02 thumb_01 thigh calf foot ball",
        "{name}_{side}",
        "lr",
    ),
    "vrm": _naming(
        "Root Hips Spine Chest UpperChest Neck Head".replace(" ", " J_Bip_C_"),
        "Shoulder UpperArm LowerArm Hand Middle1 Middle2 Thumb1 UpperLeg LowerLeg Foot ToeBase",
        "J_Bip_{side}_{name}",
        "LR",
    ),
    "biped": _naming(
        "Bip01 Bip01_Pelvis Bip01_Spine Bip01_Spine1 Bip01_Spine2 Bip01_Neck Bip01_Head",
        "Clavicle UpperArm Forearm Hand Finger1 Finger11 Finger0 Thigh Calf Foot Toe0",
        "Bip01 {side} {name}",
        "LR",
    ),
}
NAMINGS["unknown"] = {bone: f"j{(n * 7) % 29}" for n, bone in enumerate(NAMINGS["mixamo"])}


def new_file():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)


def add_mannequin(clips=True):
    """Without the course. The scene must be at the asset's 24 frames a second."""
    with bpy.data.libraries.load(str(PLAYGROUND_BLEND)) as (offered, wanted):
        wanted.objects = offered.objects
    rig = next(each for each in wanted.objects if each.type == "ARMATURE")
    parts = [rig, *(each for each in wanted.objects if each.parent == rig)]
    bpy.data.batch_remove([each for each in wanted.objects if each not in parts])
    for each in parts:
        bpy.context.scene.collection.objects.link(each)
    if not clips:
        strip(rig)
    bpy.data.orphans_purge(do_recursive=True)
    bpy.context.view_layer.update()
    return rig


def own_actions(rig):
    data = rig.animation_data
    strips = [strip for track in data.nla_tracks for strip in track.strips] if data else []
    return {user.action for user in (data, *strips) if user and user.action}


def strip(rig):
    """Take away its clips, and leave it at rest."""
    actions = own_actions(rig)
    if rig.animation_data:
        rig.animation_data.action = None
        for track in list(rig.animation_data.nla_tracks):
            rig.animation_data.nla_tracks.remove(track)
    bpy.data.batch_remove(actions)
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    return rig


def edit_bones(rig, change):
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    change(rig.data.edit_bones)
    bpy.ops.object.mode_set(mode="OBJECT")


def rename(rig, names, prefix=""):
    bones = [(bone, names.get(bone.name, bone.name)) for bone in rig.data.bones]
    for index, (bone, _) in enumerate(bones):
        bone.name = f"renaming {index}"
    for bone, name in bones:
        bone.name = prefix + name


def play(rig, action):
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix()
    data = rig.animation_data or rig.animation_data_create()
    data.action = None
    compat.assign(data, action)


def poses(rig, action, shares):
    """World matrices of the bones by name, at each share of the clip, as Blender plays it."""
    play(rig, action)
    start, end = action.frame_range
    found = []
    for share in shares:
        frame, subframe = divmod(start + share * (end - start), 1.0)
        bpy.context.scene.frame_set(int(frame), subframe=subframe)
        found.append({bone.name: rig.matrix_world @ bone.matrix for bone in rig.pose.bones})
    return found


def joints(rig, action, shares, names):
    """(shares, names, 3) in the world."""
    return np.array([[p[name].translation for name in names] for p in poses(rig, action, shares)])


def add_rigify(full=False):
    import addon_utils

    on_load = bpy.app.handlers.load_post[:]
    addon_utils.enable("rigify", default_set=True)
    try:
        add = "armature_human_metarig_add" if full else "armature_basic_human_metarig_add"
        getattr(bpy.ops.object, add)()
        metarig = bpy.context.object
        bpy.ops.pose.rigify_generate()
        rig = bpy.context.object
        bpy.data.objects.remove(metarig)
    finally:
        addon_utils.disable("rigify", default_set=True)
        # Blender 5's Rigify leaves a handler behind, which then fails on every file that is opened.
        bpy.app.handlers.load_post[:] = on_load
    return rig


@dataclass(frozen=True)
class Style:
    """How a tool writes one file."""

    naming: str = "mixamo"
    prefix: str = "mixamorig:"
    unit: float = 0.01
    """The scale of the armature's object."""
    tilt: float = 90.0
    yaw: float = 0.0
    root: str = ""
    """"" for none, "bone", or "object" where the armature's object is the root."""
    under_empty: bool = False
    in_place: bool = False
    rests_in_clip: bool = False
    """The rest pose is a frame of the clip."""
    sunk: float = 0.0
    """How far the rest pose is below the floor."""
    end_empty: bool = False
    fps: int = 30


MIXAMO = Style()
UNREAL = Style(naming="unreal", prefix="", tilt=0.0, root="object")


def build(style, clip=None):
    """In a new file: the mannequin rebuilt in that style, with its skin or else with one clip."""
    new_file()
    model = add_mannequin()
    scene = bpy.context.scene
    count = round(DURATIONS[clip] * style.fps) if clip else 0
    frames = poses(model, bpy.data.actions[clip], np.linspace(0, 1, count + 1)) if clip else []
    strip(model)
    rest = {bone.name: bone.matrix_local.copy() for bone in model.data.bones}
    if style.in_place:
        frames = [{n: f["root"].inverted() @ m for n, m in f.items()} for f in frames]
    if style.rests_in_clip and frames:
        frame = frames[len(frames) // 4]
        rest = {name: frame["root"].inverted() @ matrix for name, matrix in frame.items()}

    turn = Matrix.Rotation(math.radians(style.yaw), 4, "Z")
    home = Matrix.Rotation(math.radians(style.tilt), 4, "X") @ Matrix.Scale(style.unit, 4)
    inside = home.inverted() @ turn

    def local(matrix):
        place, rotation, _ = (inside @ matrix).decompose()
        return Matrix.LocRotScale(place, rotation, None)

    def rebuild(bones):
        for bone in bones:
            bone.use_connect = False
        for bone in bones:
            bone.length /= style.unit
            bone.matrix = local(Matrix.Translation((0, 0, -style.sunk)) @ rest[bone.name])
        if style.root != "bone":
            bones.remove(bones["root"])

    edit_bones(model, rebuild)
    for skin in model.children:
        skin.data.transform(inside @ Matrix.Translation((0, 0, -style.sunk)))
    model.matrix_world = home
    model.name = "root" if style.root == "object" else "Armature"
    if clip:
        bpy.data.batch_remove(list(model.children))
        scene.render.fps, scene.frame_start, scene.frame_end = style.fps, 1, count + 1
        _key(model, style, frames, local, turn, home)
    rename(model, NAMINGS[style.naming], style.prefix)
    _add_empties(model, style, clip)
    bpy.context.view_layer.update()
    return model


def _key(rig, style, frames, local, turn, home):
    for number, frame in enumerate(frames, 1):
        travel = frame["root"] if style.root == "object" else Matrix()
        rig.matrix_basis = turn @ travel @ turn.inverted() @ home
        for path in ("location", "rotation_euler", "scale"):
            rig.keyframe_insert(path, frame=number)
        wanted = {name: local(travel.inverted() @ matrix) for name, matrix in frame.items()}
        for bone in rig.pose.bones:
            mount = bone.bone.matrix_local
            if bone.parent:
                mount = wanted[bone.parent.name] @ bone.parent.bone.matrix_local.inverted() @ mount
            bone.matrix_basis = mount.inverted() @ wanted[bone.name]
            for path in ("location", "rotation_quaternion"):
                bone.keyframe_insert(path, frame=number)
    bpy.context.scene.frame_set(1)


def _add_empties(rig, style, clip):
    collection = bpy.context.scene.collection
    if style.under_empty:
        holder = bpy.data.objects.new("SK_Mannequin", None)
        collection.objects.link(holder)
        holder.matrix_world = rig.matrix_world
        rig.parent, rig.matrix_basis = holder, Matrix()
    if style.end_empty and clip:
        end = bpy.data.objects.new(f"{style.prefix}HeadTop_End", None)
        collection.objects.link(end)
        end.parent, end.parent_type = rig, "BONE"
        end.parent_bone = style.prefix + NAMINGS[style.naming]["head"]
        for frame in (1, 9):
            end.location = Vector((0.0, frame * 0.01, 0.0))
            end.keyframe_insert("location", frame=frame)


def write_fbx(path, style, clip=None):
    """A character with its skin, or one clip without. Leaves Blender in a scratch file."""
    build(style, clip)
    # The exporter names the take after the scene.
    bpy.context.scene.name = "Unreal Take" if style.naming == "unreal" else "mixamo.com"
    bpy.ops.export_scene.fbx(
        filepath=str(path),
        add_leaf_bones=False,
        bake_anim=clip is not None,
        bake_anim_use_all_actions=False,
        bake_anim_use_nla_strips=False,
        bake_anim_simplify_factor=0.0,
    )
    return path


def write_set(folder, character, clips, files):
    """A character and a file for each clip. `clips` is the change of style for those."""
    style = replace(character, **{"under_empty": False, **clips})
    paths = [write_fbx(folder / name, style, clip) for clip, name in files.items()]
    return write_fbx(folder / "Character.fbx", character), paths
