"""Runs in the Blender under test: what test_play.py observes, with inside_blender.py's names."""
# ruff: noqa: F821

import math

import bpy

ticks = []
heights = []


def watch(rig_name):
    """Keep every tick's snapshot, and where the rig stood before it: polling would miss some."""
    play = module("api").Play
    step = getattr(play.step, "unwatched", play.step)

    def watched(self, *arguments, **options):
        if rig := bpy.data.objects.get(rig_name):  # A later test may have opened another file.
            heights.append(rig.matrix_world.translation.z)
        ticks.append(step(self, *arguments, **options))
        return ticks[-1]

    watched.unwatched = step
    play.step = watched


def states():
    """The states so far, each run of ticks once."""
    return [
        tick.state
        for index, tick in enumerate(ticks)
        if not index or ticks[index - 1].state != tick.state
    ]


def at_rest():
    return (
        bool(ticks)
        and ticks[-1].state == "idle"
        and not any(round(v, 3) for v in ticks[-1].velocity)
    )


def eye():
    """The world matrix that the viewport was last drawn from."""
    return view().view_matrix.inverted()


def pose_rotations(rig):
    return [bone.matrix.to_quaternion() for bone in rig.pose.bones]


def largest_turn(rig, rotations):
    """How far, in radians, the bone that has turned most is from these rotations."""
    cosines = (abs(now.dot(then)) for now, then in zip(pose_rotations(rig), rotations, strict=True))
    return 2 * math.acos(min(1.0, *cosines))


def roles_shown():
    """The clips that have led the blend."""
    return sorted({role for tick in ticks for role, weight in tick.weights.items() if weight > 0.5})


def everything(rig):
    """All that Stop must put back."""
    animation = rig.animation_data
    space, scene = area().spaces.active, bpy.context.scene
    kinds = ("objects", "actions", "cameras", "meshes", "collections")
    return {
        "data": {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds},
        "transforms": {each.name: each.matrix_basis for each in scene.objects},
        "pose": {bone.name: bone.matrix_basis for bone in rig.pose.bones},
        "action": animation.action and animation.action.name,
        "tracks": [
            (track.name, track.mute, [(each.name, each.action.name) for each in track.strips])
            for track in animation.nla_tracks
        ],
        "frame": (scene.frame_current, scene.frame_subframe),
        "mode": bpy.context.mode,
        "active": bpy.context.view_layer.objects.active.name,
        "selected": sorted(each.name for each in bpy.context.selected_objects),
        "camera": scene.camera and (scene.camera.name, scene.camera.data.lens),
        "view": {
            name: getattr(view(), f"view_{name}")
            for name in ("perspective", "location", "rotation", "distance", "camera_zoom")
        },
        "space": (space.lens, space.clip_start, space.show_region_ui, space.overlay.show_overlays),
    }
