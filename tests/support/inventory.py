"""What a file holds, to show that an operation left it alone."""

import bpy


def inventory():
    """Every data-block's name by kind, and the state that importers like to change."""
    context, scene = bpy.context, bpy.context.scene
    kinds = [about.identifier for about in bpy.data.bl_rna.properties if about.type == "COLLECTION"]
    found = {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds if kind != "all_ids"}
    rigs = [each for each in scene.objects if each.pose]
    return found | {
        "scene": (scene.name, scene.render.fps, scene.render.fps_base),
        "frames": (scene.frame_start, scene.frame_end, scene.frame_current),
        "selected": sorted(each.name for each in scene.objects if each.select_get()),
        "active": (context.view_layer.objects.active, context.mode),
        "places": [[tuple(row) for row in each.matrix_basis] for each in scene.objects],
        "poses": [[tuple(map(tuple, b.matrix_basis)) for b in each.pose.bones] for each in rigs],
        "playing": [each.animation_data and each.animation_data.action for each in rigs],
    }
