"""Everything about a file that play must leave as it was found, as plain data to compare."""

import bpy
import numpy as np

_TRANSFORMS = ("location", "rotation_quaternion", "rotation_euler", "rotation_axis_angle", "scale")
_KINDS = ("objects", "actions", "scenes", "meshes", "collections", "cameras", "armatures")


def curves_of(action):
    if not getattr(action, "layers", None):
        return list(getattr(action, "fcurves", ()))
    return [curve for bag in action.layers[0].strips[0].channelbags for curve in bag.fcurves]


def _keys(curve):
    numbers = np.empty(len(curve.keyframe_points) * 2, dtype=np.float32)
    curve.keyframe_points.foreach_get("co", numbers)
    return curve.data_path, curve.array_index, numbers.tobytes()


def _animation(owner):
    data = owner.animation_data
    if data is None:
        return None
    slot = getattr(data, "action_slot", None)
    return (
        data.action and data.action.name,
        slot and slot.identifier,
        (data.use_nla, data.use_tweak_mode, data.action_influence, data.action_blend_type),
        data.nla_tracks.active and data.nla_tracks.active.name,
        [
            (t.name, t.mute, t.is_solo, t.select, [(s.name, s.frame_start) for s in t.strips])
            for t in data.nla_tracks
        ],
        [(driver.data_path, driver.mute) for driver in data.drivers],
    )


def _posed(item):
    numbers = {key: value for key, value in item.items() if isinstance(value, int | float)}
    constraints = [(each.name, each.enabled, each.influence) for each in item.constraints]
    transform = [tuple(getattr(item, name)) for name in _TRANSFORMS]
    return item.rotation_mode, transform, constraints, numbers


def fingerprint():
    context = bpy.context
    context.view_layer.update()
    found = {
        "blocks": {kind: getattr(bpy.data, kind).keys() for kind in _KINDS},
        "frame": (context.scene.frame_current, context.scene.frame_subframe),
        "active": context.view_layer.objects.active and context.view_layer.objects.active.name,
        "handlers": {
            name: len(handlers)
            for name in dir(bpy.app.handlers)
            if isinstance(handlers := getattr(bpy.app.handlers, name), list)
        },
    }
    for action in bpy.data.actions:
        keys = hash(tuple(map(_keys, curves_of(action))))
        found["action", action.name] = keys, len(action.pose_markers), action.use_fake_user
    for keys in bpy.data.shape_keys:
        found["keys", keys.name] = _animation(keys), [block.value for block in keys.key_blocks]
    for each in context.view_layer.objects:
        found["object", each.name] = (
            _posed(each),
            (each.mode, each.select_get(), each.hide_get(), each.hide_viewport),
            (each.parent and each.parent.name, each.parent_type, each.parent_bone),
            np.array(each.matrix_parent_inverse).tolist(),
            (np.round(each.matrix_world, 4) + 0.0).tolist() if each.visible_get() else None,
            getattr(each.data, "pose_position", None),
        )
        found["animation", each.name] = _animation(each)
        if each.pose:
            found["pose", each.name] = [_posed(bone) for bone in each.pose.bones]
    return found


def differences(before):
    """The entries of a fingerprint that no longer hold, each as (then, now)."""
    now = fingerprint()
    keys = before.keys() | now.keys()
    return {key: (before.get(key), now.get(key)) for key in keys if before.get(key) != now.get(key)}
