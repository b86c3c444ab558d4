"""A small, messy shot, what a user does to it, and the whole file as plain data to compare."""

import bpy
import numpy as np
from mathutils import Quaternion

from support import blockout, rigs
from support.fingerprint import curves_of
from tp_controller import api
from tp_controller.blender.sequencer import strips_of

_TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "scale")


def walker(name="Hero", x=0.0):
    rig = rigs.stick(name)
    rig.location.x = x
    rigs.idle(rig, f"{name} Idle")
    rigs.gait(rig, f"{name} Walk", 1.4)
    api.set_up(rig)
    return rig


def keyed(owner, path, keys, name, index=-1):
    """Gives `owner` a new active action with these {frame: value} keys."""
    owner.animation_data_create().action = None
    for frame, value in keys.items():
        if index < 0:
            setattr(owner, path, value)
        else:
            getattr(owner, path)[index] = value
        owner.keyframe_insert(path, index=index, frame=frame)
    owner.animation_data.action.name = name
    return owner.animation_data.action


def messy_shot():
    """The hero has some of everything that a take sets aside, with live and muted lookalikes."""
    scene = bpy.context.scene
    scene.frame_end = 8
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    scene.camera = blockout.add("Main", bpy.data.cameras.new("Main"), location=(5, 5, 5))
    hero = walker()
    data = hero.animation_data
    data.nla_tracks[1].mute = False
    keyed(hero, "location", {1: 0.0, 20: 2.0}, "Mine", index=0)
    data.action_influence, data.action_extrapolation = 0.8, "HOLD_FORWARD"
    for name, x, is_enabled in (("Left", 30, True), ("Right", -30, False)):
        limit = hero.constraints.new("LIMIT_DISTANCE")
        limit.target = blockout.add(name, location=(x, 0, 0))
        limit.name, limit.distance, limit.enabled = name, 100, is_enabled
    hero.driver_add("scale", 2).driver.expression = "1"
    scene.frame_set(1)
    hero.pose.bones["hand.L"].location.z = 0.2
    return hero


def push_down(rig):
    data = rig.animation_data
    action, data.action = data.action, None
    track = data.nla_tracks.new()
    track.name = f"Layer {action.name}"
    return track.strips.new(action.name, int(action.frame_range[0]), action)


def polish(rig, name="Polish", blend="COMBINE", angle=1.3):
    """Pushes the active action down, and keys a layer over it."""
    push_down(rig)
    rig.animation_data.action_blend_type = blend
    hips = rig.pose.bones["hips"]
    hips.rotation_quaternion = Quaternion((1, 0, 0), angle)
    hips.keyframe_insert("rotation_quaternion", frame=5)
    rig.animation_data.action.name = f"Layer {name}"
    return rig.animation_data.action


def move_track(rig, index, above):
    """Python cannot reorder tracks, so this makes the same track again in the other place."""
    tracks = rig.animation_data.nla_tracks
    old, new = tracks[index], tracks.new(prev=tracks[above])
    strips = [(each.name, each.frame_start, each.action) for each in old.strips]
    name, new.mute = old.name, old.mute
    tracks.remove(old)
    new.name = name
    for strip_name, start, action in strips:
        new.strips.new(strip_name, int(start), action).name = strip_name


def duplicate(rig, linked):
    """As Alt+D or Shift+D."""
    for each in bpy.context.view_layer.objects:
        each.select_set(each == rig or each in rig.children_recursive)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.duplicate(linked=linked)
    return bpy.context.view_layer.objects.active


def inside(scene):
    return bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0])


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))


def delete_all_takes():
    for scene in bpy.data.scenes:
        with inside(scene):
            while bpy.ops.tp_controller.delete_take.poll():
                bpy.ops.tp_controller.delete_take()


def keys_of(action):
    rows = []
    for curve in curves_of(action):
        numbers = np.empty(2 * len(curve.keyframe_points), dtype=np.float32)
        curve.keyframe_points.foreach_get("co", numbers)
        rows.append((curve.data_path, curve.array_index, numbers.tolist()))
    return rows


def _name(block):
    return block and block.name


def animation_of(owner):
    if (data := owner.animation_data) is None:
        return None
    slot = getattr(data, "action_slot", None)
    return {
        "action": (_name(data.action), slot and slot.identifier),
        "options": [
            *(data.use_nla, data.use_tweak_mode, data.action_influence),
            *(data.action_blend_type, data.action_extrapolation),
        ],
        "tracks": [
            (t.name, t.mute, t.is_solo, [(_name(s.action), s.blend_type) for s in t.strips])
            for t in data.nla_tracks
        ],
        "drivers": [(each.data_path, each.mute) for each in data.drivers],
    }


def object_data(obj):
    posed = (obj, *(obj.pose.bones if obj.pose else ()))
    return {
        "animation": animation_of(obj),
        "constraints": [
            (e.name, e.enabled, _name(getattr(e, "target", None))) for e in obj.constraints
        ],
        "values": {
            "" if each == obj else each.name: [
                np.round(getattr(each, n), 5).tolist() for n in _TRANSFORMS
            ]
            for each in posed
        },
        "rest": getattr(obj.data, "pose_position", None),
        "collections": sorted(each.name for each in obj.users_collection),
    }


def whole_file():
    bpy.context.view_layer.update()
    found = {("object", each.name): object_data(each) for each in bpy.data.objects}
    found |= {("action", e.name): (keys_of(e), e.use_fake_user) for e in bpy.data.actions}
    found |= {("keys", each.name): animation_of(each) for each in bpy.data.shape_keys}
    found |= {kind: getattr(bpy.data, kind).keys() for kind in ("cameras", "sounds")}
    for scene in bpy.data.scenes:
        found["scene", scene.name] = {
            "camera": _name(scene.camera),
            "range": (scene.frame_start, scene.frame_end),
            "markers": sorted((each.frame, each.name) for each in scene.timeline_markers),
            "strips": scene.sequence_editor and [each.name for each in strips_of(scene, True)],
            "takes": [each.name for each in scene.tp_controller_takes.all],
        }
    return found
