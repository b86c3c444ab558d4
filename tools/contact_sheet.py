"""Render clips as rows of poses, to judge them or to compare rigs.

    python -m tools.contact_sheet sheet.png playground.blend:Walk,Run other.glb:Walk_Loop

Needs bpy and Pillow. Rigs are taken to face -Y and are drawn at one height.
"""

import argparse
import tempfile
from math import radians
from pathlib import Path
from typing import Any, cast

import bpy
from mathutils import Matrix, Vector
from PIL import Image, ImageDraw  # type: ignore[import-not-found, unused-ignore]

# Degrees that the rig is turned, and that it is tipped towards the camera.
VIEWS = {"side": (90, 0), "front": (0, 0), "back": (180, 15), "quarter": (40, 10)}
CELL_HEIGHT = 1.25  # in heights of the rig
BELOW_FLOOR = 0.08


def load_rig(path: Path) -> bpy.types.Object:
    """The file's first armature, alone in a new scene with its meshes."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    if path.suffix == ".blend":
        libraries: Any = bpy.data.libraries
        with libraries.load(str(path)) as (source, target):
            target.objects, target.actions = source.objects, source.actions
        for obj in bpy.data.objects:
            bpy.data.scenes[0].collection.objects.link(obj)
    elif path.suffix == ".fbx":
        bpy.ops.import_scene.fbx(filepath=str(path))
    else:
        bpy.ops.import_scene.gltf(filepath=str(path))
    rig = next((obj for obj in bpy.data.objects if obj.type == "ARMATURE"), None)
    if rig is None:
        raise SystemExit(f"{path} has no armature.")
    for obj in bpy.data.objects:
        obj.hide_render = True
    bpy.data.scenes[0].view_layers[0].update()
    (rig.animation_data or rig.animation_data_create()).use_nla = False
    return rig


def _meshes(rig: bpy.types.Object) -> list[bpy.types.Object]:
    return [obj for obj in rig.children_recursive if obj.type == "MESH"]


def _rest_height(rig: bpy.types.Object) -> float:
    heights = [
        (obj.matrix_world @ vertex.co).z
        for obj in _meshes(rig)
        for vertex in cast(bpy.types.Mesh, obj.data).vertices
    ]
    return float(max(heights) - min(heights))


def _freeze(rig: bpy.types.Object, placement: Matrix) -> list[bpy.types.Object]:
    """Copies of the posed meshes, with the root's travel taken out."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    root = rig.matrix_world @ cast(bpy.types.Pose, rig.pose).bones[0].head
    centred = placement @ Matrix.Translation((-root.x, -root.y, 0))
    copies = []
    for obj in _meshes(rig):
        mesh = bpy.data.meshes.new_from_object(obj.evaluated_get(depsgraph))
        copy = bpy.data.objects.new("Pose", mesh)
        copy.matrix_world = centred @ obj.matrix_world
        bpy.data.scenes[0].collection.objects.link(copy)
        copies.append(copy)
    return copies


def _render(size: tuple[int, int], width: float) -> Image.Image:
    scene: Any = bpy.data.scenes[0]
    if scene.camera is None:
        scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
        scene.collection.objects.link(scene.camera)
    scene.camera.location = (width / 2, -10, CELL_HEIGHT / 2 - BELOW_FLOOR)
    scene.camera.rotation_euler = (radians(90), 0, 0)
    lens = scene.camera.data
    lens.type, lens.sensor_fit, lens.ortho_scale = "ORTHO", "HORIZONTAL", width
    scene.render.engine = "BLENDER_WORKBENCH"
    scene.render.film_transparent = True
    scene.render.resolution_x, scene.render.resolution_y = size
    scene.display.render_aa = "FXAA"
    scene.view_settings.view_transform = "Standard"
    with tempfile.TemporaryDirectory() as folder:
        scene.render.filepath = str(Path(folder) / "row.png")
        bpy.ops.render.render(write_still=True)
        return Image.open(scene.render.filepath).convert("RGBA")


def render_row(
    rig: bpy.types.Object, clip: str, view: str, poses: int, cell: tuple[int, int]
) -> Image.Image:
    """Evenly spaced poses from the clip's first frame to its last."""
    action = bpy.data.actions.get(clip)
    if action is None:
        raise SystemExit(f"No action {clip!r}. There are: {', '.join(bpy.data.actions.keys())}")
    animation = cast(bpy.types.AnimData, rig.animation_data)
    animation.action = action
    if getattr(action, "slots", None):
        animation.action_slot = action.slots[0]
    yaw, tip = VIEWS[view]
    turned = Matrix.Rotation(radians(tip), 4, "X") @ Matrix.Rotation(radians(yaw), 4, "Z")
    turned @= Matrix.Scale(1 / _rest_height(rig), 4)
    pitch = CELL_HEIGHT * cell[0] / cell[1]
    first, last = action.frame_range
    copies = []
    for index in range(poses):
        frame, subframe = divmod(first + (last - first) * index / max(poses - 1, 1), 1)
        bpy.data.scenes[0].frame_set(int(frame), subframe=subframe)
        copies += _freeze(rig, Matrix.Translation(Vector((pitch * (index + 0.5), 0, 0))) @ turned)
    figures = _render((cell[0] * poses, cell[1]), pitch * poses)
    bpy.data.batch_remove([copy.data for copy in copies])

    row = Image.new("RGB", figures.size, (108, 120, 138))
    draw = ImageDraw.Draw(row)
    draw.rectangle((0, cell[1] * (1 - BELOW_FLOOR / CELL_HEIGHT), *row.size), fill=(78, 88, 104))
    row.paste(figures, mask=figures)
    draw.text((4, 2), f"{clip}, {view}, {(last - first) / bpy.data.scenes[0].render.fps:.2f} s")
    return row


def main() -> None:
    parser = argparse.ArgumentParser(description="Render clips as rows of poses.")
    parser.add_argument("out", type=Path)
    parser.add_argument("clips", nargs="+", metavar="FILE:ACTION[,ACTION...]")
    parser.add_argument("--views", nargs="+", choices=VIEWS, default=["side", "front"])
    parser.add_argument("--poses", type=int, default=11)
    parser.add_argument("--cell", type=int, nargs=2, default=(170, 280), metavar="PIXELS")
    args = parser.parse_args()
    rows = []
    for source in args.clips:
        path, _, clips = source.rpartition(":")
        rig = load_rig(Path(path).resolve())
        for clip in clips.split(","):
            rows += [render_row(rig, clip, view, args.poses, args.cell) for view in args.views]
    sheet = Image.new("RGB", (rows[0].width, rows[0].height * len(rows)))
    for index, row in enumerate(rows):
        sheet.paste(row, (0, index * row.height))
    sheet.save(args.out)


if __name__ == "__main__":
    main()
