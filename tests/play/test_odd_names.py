"""Quotes, backslashes, dots and Chinese characters, in the name of everything."""

import os
from dataclasses import replace

import bpy
import numpy as np
import pytest

from support import lookalikes, moves
from support.fingerprint import differences, fingerprint
from support.takes import assert_plays_as_seen, assert_same, family, run, set_rate, watch
from tp_controller import api
from tp_controller.play.replay import Replay
from tp_controller.takes import recovery_log

ODD = "骑士\"].a['\\"
"""It would end a data path early, and as a prefix it puts a backslash before other letters."""
ODD_FILE = "骑士 '1'.v2" if os.name == "nt" else "骑士 \"1\" '2'.v2"


def make_odd(rig):
    for bone in rig.data.bones:
        bone.name = ODD + bone.name
    for block in (*bpy.data.objects, *bpy.data.actions, *bpy.data.armatures, *bpy.data.scenes):
        block.name = f"{ODD} {block.name} \\"
    bpy.context.view_layer.name = ODD


def on_a_slope():
    lookalikes.new_file()
    rig = moves.mannequin("Idle", "Walk", "Run", foot_ik=True)
    bpy.data.orphans_purge(do_recursive=True)
    moves.floor().rotation_euler.y = 0.25
    rig.location.z = 0.05
    return rig


@pytest.mark.slow
def test_set_up_play_bake_and_reopen_do_as_with_plain_names(scene, tmp_path):
    rig = on_a_slope()
    plain_clips = api.set_up(rig).clips
    plain = watch(rig, run(40))
    assert plain.snapshots[-1]._presentation.player.modified

    make_odd(rig := on_a_slope())
    assert api.set_up(rig).clips == {role: f"{ODD} {name} \\" for role, name in plain_clips.items()}
    before = fingerprint()
    seen = watch(rig, run(40))
    assert not differences(before)
    assert_same(seen.poses, plain.poses)

    api.bake(seen.take, rig, markers=True, root_bone=True)
    name, path = rig.name, str(tmp_path / f"{ODD_FILE}.blend")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    rig = bpy.data.objects[name]
    bpy.ops.tp_controller.delete_take()
    assert not differences(before)
    api.bake(seen.take, rig)
    assert_plays_as_seen(seen, family(rig))


def test_a_lost_recording_is_recovered(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery_log, "folder", lambda: tmp_path / ODD_FILE)
    make_odd(rig := on_a_slope())
    scene = bpy.context.scene
    set_rate(scene, 30)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / f"{ODD_FILE}.blend"))
    seen = watch(rig, run(20))
    recovery_log.RecoveryLog(seen.take._recording.inputs).write()
    (lost,) = recovery_log.lost_in(scene)
    Replay.of_lost(lost.read(), scene).run(scene, bpy.context.view_layer, lambda _: None)
    assert_plays_as_seen(seen, family(rig))


def walk_of(rig, action):
    return lookalikes.joints(rig, bpy.data.actions[action], [0, 0.3], rig.pose.bones.keys())


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["blend", "fbx", "glb"])
def test_import(scene, tmp_path, suffix):
    style = replace(lookalikes.MIXAMO, prefix=ODD)
    rig = lookalikes.build(style, "Walk")
    action = rig.animation_data.action
    rig.name, action.name = ODD, "Action"
    wanted, name = walk_of(rig, action.name), f"{ODD_FILE} walk"
    path = str(tmp_path / f"{name}.{suffix}")
    if suffix == "blend":
        bpy.ops.wm.save_as_mainfile(filepath=path, copy=True)
    elif suffix == "fbx":
        bpy.ops.export_scene.fbx(filepath=path, add_leaf_bones=False, bake_anim_simplify_factor=0)
    else:
        bpy.ops.export_scene.gltf(filepath=path)
    lookalikes.strip(rig)
    assert api.import_clips(rig, path).actions == [name]
    assert api.set_up(rig).clips["walk"] == name
    assert np.abs(walk_of(rig, name) - wanted).max() < 0.005


def test_borrow(scene):
    lender, rig = moves.mannequin("Idle", "Walk"), lookalikes.add_mannequin(clips=False)
    make_odd(lender)
    lookalikes.rename(rig, lookalikes.NAMINGS["unreal"], ODD)
    given, borrowed = api.set_up(lender).clips, api.borrow_clips(rig, lender).clips
    assert borrowed.keys() == given.keys() and borrowed["walk"] != given["walk"]
    assert np.abs(walk_of(rig, borrowed["walk"]) - walk_of(lender, given["walk"])).max() < 0.005
