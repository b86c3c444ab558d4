"""What a character carries is no foot, stays in its hand, and keeps out of the floor."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from support.builds import add_chains, rest_as_posed, skin_over, turn
from support.lookalikes import add_mannequin, edit_bones, poses, rename
from support.rigs import IDLE, WALK, add_clip, hold, skin_points
from tp_controller import api
from tp_controller.rig.borrowing import borrow_clips


def give_sword(rig, reach):
    """It lies along the right hand, skinned to a bone of its own, whose name this returns."""
    hand = rig.data.bones["hand.R"]
    along = (hand.tail_local - hand.head_local).normalized()
    ends = [hand.tail_local.copy(), hand.tail_local + along * reach]
    return add_chains(rig, [("hand.R", ends)], skinned=True)[0]


def borrowed(rig, role):
    rename(rig, {"chest": "ribs"})  # So that it is not the lender's own skeleton.
    report = borrow_clips(rig, None, bpy.context.scene, bpy.context.view_layer, roles=[role])
    return bpy.data.actions[report.clips[role]]


def test_a_sword_that_reaches_under_the_feet_is_not_stood_on(scene):
    rig = add_mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    speed = api.settings(rig).walk_speed
    give_sword(rig, 1.3)
    assert not any('"Walk"' in each for each in api.set_up(rig).warnings)
    assert api.settings(rig).walk_speed == pytest.approx(speed)
    with api.Play(rig) as play:
        floor = play.step(IDLE).position[2]
        play.show()
        body, sword = (skin_points([e])[:, 2].min() - floor for e in rig.children)
    assert sword < -0.3
    assert body == pytest.approx(0.0, abs=0.01)


def test_a_long_sword_is_tilted_out_of_the_floor_in_a_borrowed_walk(scene):
    rig = add_mannequin(clips=False)
    give_sword(rig, 1.3)
    sword = skin_over(rig, borrowed(rig, "walk"), 25)[:, -6:]
    assert sword[..., 2].min() == pytest.approx(0.0, abs=0.02)
    assert sword[..., 0].max() < -0.1
    assert np.linalg.norm(np.diff(sword, axis=0), axis=2).max() < 0.5


def test_a_sword_that_only_its_keys_hold_in_the_hand_stays_there_in_a_borrowed_walk(scene):
    rig = add_mannequin(clips=False)
    sword = give_sword(rig, 0.3)
    grip = rig.data.bones["hand.R"].matrix_local.inverted() @ rig.data.bones[sword].matrix_local
    aside = Matrix.Translation((-1.0, 0.0, 0.0))

    def lay_aside(bones):
        bones[sword].parent = None
        bones[sword].transform(aside)

    edit_bones(rig, lay_aside)
    bpy.data.meshes["Extras"].transform(aside)

    def pose_at(share):
        rig.pose.bones["forearm.R"].matrix_basis = Matrix()
        turn(rig, "forearm.R", "X", -20 * math.sin(math.pi * share))
        bpy.context.view_layer.update()
        rig.pose.bones[sword].matrix = rig.pose.bones["hand.R"].matrix @ grip
        names = ("location", "rotation_quaternion")
        bones = (rig.pose.bones[each] for each in (sword, "forearm.R"))
        return {(e.name, name): Vector(getattr(e, name)) for e in bones for name in names}

    add_clip(rig, "Idle", 12, pose_at)
    for pose in poses(rig, borrowed(rig, "walk"), np.linspace(0.0, 1.0, 5)):
        assert np.array(pose["hand.R"].inverted() @ pose[sword]) == pytest.approx(
            np.array(grip), abs=0.02
        )


def test_hands_that_hang_to_the_floor_are_no_feet(scene):
    rig = add_mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    hands = poses(rig, bpy.data.actions["Idle"], [0.0])[0]
    for name in ("hand.L", "hand.R"):
        hand, under = rig.data.bones[name], hands[name].translation * Vector((1, 1, 0))
        tip = hand.matrix_local @ hands[name].inverted() @ (under + Vector((0, 0, 0.02)))
        add_chains(rig, [(name, [hand.tail_local.copy(), tip])], skinned=True)
    with api.Play(rig) as play:
        snaps = hold(play, WALK, 180)[-120:]
        assert not any('"Walk"' in each for each in play.warnings)
    assert sum(event.name == "footstep" for snap in snaps for event in snap.events) == 4


def test_a_clip_that_rests_in_its_own_pose_turns_the_ends_of_chains_too(scene, tmp_path):
    rig = add_mannequin(clips=False)
    tips = [(0.5 + 0.02 * each, 0.0, 1.0) for each in range(8)]
    names = add_chains(rig, [("hand.L", [Vector(e), Vector(e) * 1.05]) for e in tips], True)
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "hero.blend"), copy=True)
    for name in names:
        turn(rig, name, "Y", 80)
    wanted = {name: rig.pose.bones[name].matrix_basis.to_quaternion() for name in names}
    turn(rig, "forearm.R", "X", -30)
    rest_as_posed(rig)
    add_clip(rig, "Idle", 8, lambda s: {("hips", "location"): (0, 0.01 * s * (1 - s), 0)})
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "Idle.blend"), copy=True)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "hero.blend"))
    rig = bpy.data.objects["Mannequin"]

    api.import_clips(rig, tmp_path / "Idle.blend")

    poses(rig, bpy.data.actions["Idle"], [0.0])
    for name in names:
        turned = rig.pose.bones[name].matrix_basis.to_quaternion()
        assert abs(turned.dot(wanted[name])) == pytest.approx(1.0, abs=1e-4)
