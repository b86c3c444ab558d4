"""glTF without a skin, and text files as editors and other tools save them."""

import codecs
import json
import struct
from dataclasses import replace

import bpy
import numpy as np
import pytest

from support import lookalikes
from support.inventory import inventory
from support.limbs import LIMBS, limb_error
from support.lookalikes import MIXAMO, NAMINGS, add_mannequin, joints, new_file, poses
from tp_controller import api

SHARES = [0.0, 0.25, 0.5, 1.0]
BONES = [name for name in NAMINGS["mixamo"] if name != "root"]


def without_skin(document):
    for key in ("skins", "meshes"):
        document.pop(key, None)
    for node in document["nodes"]:
        node.pop("skin", None), node.pop("mesh", None)
    return json.dumps(document).encode()


@pytest.fixture(scope="module")
def files(registered, tmp_path_factory):
    folder = tmp_path_factory.mktemp("100% clips")
    lookalikes.build(replace(MIXAMO, prefix="", fps=24), "Walk")
    bpy.ops.export_anim.bvh(filepath=str(folder / "walk.bvh"), frame_start=1, frame_end=25)
    bpy.ops.export_scene.gltf(filepath=str(folder / "walk.glb"))
    whole = (folder / "walk.glb").read_bytes()
    end = 20 + int.from_bytes(whole[12:16], "little")
    text = without_skin(json.loads(whole[20:end]))
    text += b" " * (-len(text) % 4)
    sizes = struct.pack("<II", 20 + len(text) + len(whole) - end, len(text))
    (folder / "walk.glb").write_bytes(whole[:8] + sizes + b"JSON" + text + whole[end:])

    new_file()
    rig = add_mannequin()
    bpy.data.batch_remove([each for each in bpy.data.actions if each.name not in ("Walk", "Run")])
    for track in [each for each in rig.animation_data.nla_tracks if not each.strips[0].action]:
        rig.animation_data.nla_tracks.remove(track)
    lookalikes.play(rig, bpy.data.actions["Run"])
    for frame, size in zip(bpy.data.actions["Run"].frame_range, (1.0, 1.5), strict=True):
        rig.pose.bones["hand.L"].scale = [size] * 3
        rig.pose.bones["hand.L"].keyframe_insert("scale", frame=frame)
    played = {name: poses(rig, bpy.data.actions[name], SHARES) for name in ("Run", "Walk")}
    bpy.ops.export_scene.gltf(filepath=str(folder / "pack.gltf"), export_format="GLTF_SEPARATE")
    document = json.loads((folder / "pack.gltf").read_bytes())
    head = next(at for at, node in enumerate(document["nodes"]) if node["name"] == "head")
    (folder / "head.gltf").write_text(json.dumps(document | {"skins": [{"joints": [head]}]}))
    text = without_skin(document)
    (folder / "pack.gltf").write_bytes(codecs.BOM_UTF8 + text)
    return folder, played


@pytest.mark.slow
@pytest.mark.parametrize("file", ["pack.gltf", "head.gltf"])
def test_each_animation_of_a_gltf_without_a_whole_skin_is_a_clip(files, scene, file):
    folder, played = files
    rig = add_mannequin(clips=False)
    before = inventory()

    report = api.import_clips(rig, folder / file)

    assert (sorted(report.actions), report.warnings) == (["Run", "Walk"], [])
    assert inventory() == before | {"actions": ["Run", "Walk"]}
    walk = np.array([[pose[bone].translation for bone in BONES] for pose in played["Walk"]])
    assert np.abs(joints(rig, bpy.data.actions["Walk"], SHARES, BONES) - walk).max() < 0.005
    first, last = poses(rig, bpy.data.actions["Run"], [0.0, 1.0])
    assert first["hand.L"].to_scale()[:] == pytest.approx([1.0] * 3, abs=0.01)
    assert last["hand.L"].to_scale()[:] == pytest.approx([1.5] * 3, abs=0.03)


@pytest.mark.slow
def test_a_glb_without_a_skin_in_centimetres_fits_another_humanoid(files, scene):
    folder, played = files
    rig = add_mannequin(clips=False)
    action = bpy.data.actions[api.import_clips(rig, folder / "walk.glb").actions[0]]
    limbs = LIMBS["mannequin"]
    assert limb_error(played["Walk"], limbs, poses(rig, action, SHARES), limbs) < 1.0
    assert api.settings(rig).walk_speed == pytest.approx(1.5, abs=0.05)


def test_a_bvh_is_read_however_it_is_laid_out(files, scene, tmp_path):
    folder, played = files
    text = (folder / "walk.bvh").read_text()
    skeleton, motion = text.split("MOTION")
    on_one_line = " ".join(skeleton.split()).replace("HIERARCHY ", "HIERARCHY\n")
    forms = {
        "windows": "\ufeff" + text.replace(" ", "\t").replace("\n", " \r\n\r\n"),
        "terse": f"{on_one_line}\nMOTION{motion.replace(': ', ':')}".replace("\n", "\r"),
    }
    rig, limbs = add_mannequin(clips=False), LIMBS["mannequin"]
    for name, content in forms.items():
        (path := tmp_path / f"{name}.bvh").write_bytes(content.encode())
        action = bpy.data.actions[api.import_clips(rig, path).actions[0]]
        assert limb_error(played["Walk"], limbs, poses(rig, action, SHARES), limbs) < 1.0, name
    (tmp_path / "commas.bvh").write_text(text.replace(".", ","))
    with pytest.raises(api.Error, match="Frame Time is 0,04"):
        api.import_clips(rig, tmp_path / "commas.bvh")


def test_a_bvh_joint_that_turns_right_round_does_not_spin_between_frames(scene, tmp_path):
    joint = "{{\nOFFSET 0 {} 0\nCHANNELS 3 Zrotation Xrotation Yrotation\n"
    text = (
        f"HIERARCHY\nROOT a\n{joint.format(0)}JOINT b\n{joint.format(1)}JOINT c\n{joint.format(1)}"
    )
    text += "End Site\n{\nOFFSET 0 1 0\n}\n}\n}\n}\nMOTION\nFrames: 19\nFrame Time: 0.1\n"
    text += "".join(f"0 0 0 {20 * frame} 0 0 0 0 0\n" for frame in range(19))
    (tmp_path / "turn.bvh").write_text(text)
    bpy.ops.import_anim.bvh(filepath=str(tmp_path / "turn.bvh"))
    rig = lookalikes.strip(bpy.context.object)

    action = bpy.data.actions[api.import_clips(rig, tmp_path / "turn.bvh").actions[0]]

    shares = np.linspace(0.0, 1.0, 73)
    expected = np.stack([-np.sin(2 * np.pi * shares), np.cos(2 * np.pi * shares)], axis=1)
    played = joints(rig, action, shares, ["b", "c"])
    assert (played[:, 1] - played[:, 0])[:, ::2] == pytest.approx(expected, abs=0.01)
