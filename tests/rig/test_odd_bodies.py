"""Set Up finds the front, the feet, the head and the skin of a body that is built oddly."""

import math

import bpy
import pytest

from support import blockout, builds, lookalikes
from support.fingerprint import curves_of
from support.rigs import IDLE, WALK, add_clip, gait, hold, idle, joint, mannequin, stick
from tp_controller import api
from tp_controller.rig.borrowing import borrow_clips


@pytest.mark.parametrize("harm", ["no mesh", "no modifier", "other groups"])
def test_a_rig_that_moves_no_mesh_says_so(scene, harm):
    rig = mannequin()
    bpy.data.batch_remove(bpy.data.actions)
    for body in rig.children:
        if harm == "other groups":
            for group in body.vertex_groups:
                group.name += "_old"
        else:
            body.modifiers.clear() if harm == "no modifier" else bpy.data.objects.remove(body)
    assert "move no mesh" in api.set_up(rig).warnings[-1]


@pytest.mark.parametrize("name", ["Dead Man Running Left, the final version of it (copy)", "Walk"])
def test_a_rigs_name_may_hold_any_words(scene, name):
    rig = stick(name)
    idle(rig, f"{name}|Idle")
    gait(rig, f"{name}_Walk" if len(name) > 4 else name, 1.4)
    assert set(api.set_up(rig).clips) == {"idle", "walk"}
    assert not any("because" in each for each in api.set_up(rig).warnings)


@pytest.mark.parametrize("names", ["swapped", "meaningless"])
@pytest.mark.parametrize("clips", [{"Idle"}, {"Idle", "Walk", "Run"}])
def test_the_body_says_where_the_front_is(scene, names, clips):
    rig = mannequin()
    bpy.data.batch_remove([each for each in bpy.data.actions if each.name not in clips])
    renamed = {
        bone.name: f"b{index}" if names == "meaningless" else bone.name[:-1] + "rl"[is_right]
        for index, bone in enumerate(rig.data.bones)
        for is_right in [bone.name.endswith(".R")]
        if bone.name[-2] == "."
    }
    paths = [(e, e.data_path) for action in bpy.data.actions for e in curves_of(action)]
    for old, new in renamed.items():
        rig.data.bones[old].name = new
    for curve, path in paths:
        name = path.split('"')[1]
        curve.data_path = path.replace(f'"{name}"', f'"{renamed.get(name, name)}"')
    rig.rotation_euler.z = 1.0
    assert set(api.set_up(rig).clips.values()) == clips
    with api.Play(rig) as play:
        assert play.step(IDLE).heading == pytest.approx(1.0, abs=1e-4)


def test_an_idle_with_a_foot_in_the_air_still_has_two_feet(scene):
    rig = stick()
    add_clip(rig, "Idle", 24, lambda s: {("foot.L", "location"): (0, 0, 0.1 + 0.01 * s * (1 - s))})
    gait(rig, "Walk", 1.4, carrier=None)
    with api.Play(rig) as play:
        snaps = hold(play, WALK, 180)[-120:]
    assert sum(event.name == "footstep" for snap in snaps for event in snap.events) == 4


def _unweight_legs(body):
    for group in [
        e for e in body.vertex_groups if e.name.startswith(("thigh", "shin", "foot", "toe"))
    ]:
        body.vertex_groups.remove(group)


def _hang_on_a_bone(body):
    body.modifiers.clear()
    body.parent_type, body.parent_bone = "BONE", "hips"


def _scramble_weights(body):
    body.vertex_groups["hand.L"].add(list(range(0, len(body.data.vertices), 7)), 50.0, "REPLACE")


def _lay_on_its_side(body):
    body.rotation_euler.y = math.pi / 2


def _add_stiff_copy(body):
    bpy.context.collection.objects.link(copy := body.copy())
    copy.name, copy.modifiers[0].use_vertex_groups = "Coat", False


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("harm", "text"),
    [
        (_unweight_legs, 'The legs of "Mannequin" move no mesh'),
        (_hang_on_a_bone, 'The legs of "Mannequin" move no mesh'),
        (_scramble_weights, '"Run" tears the skin'),
        (_lay_on_its_side, 'The bones of "Mannequin" rest outside its skin'),
        (_add_stiff_copy, '"Coat" does not follow the bones'),
    ],
)
def test_a_skin_that_does_not_follow_is_reported_in_every_play(scene, harm, text):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Run")])
    harm(rig.children[0])
    assert text in " ".join(api.set_up(rig).warnings)
    with api.Play(rig) as play:
        assert text in " ".join(play.warnings)


def test_a_hem_on_the_floor_does_not_hide_the_feet(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    hem = blockout.block("Hem", (0.1, 0.1, 0.01), location=(0, 0.3, 0.01), parent=rig)
    hem.vertex_groups.new(name="hips").add(list(range(8)), 1.0, "REPLACE")
    hem.modifiers.new("Armature", "ARMATURE").object = rig
    with api.Play(rig) as play:
        snaps = hold(play, WALK, 180)[-120:]
    assert sum(event.name == "footstep" for snap in snaps for event in snap.events) == 4


def test_a_cage_inside_the_body_is_not_in_its_way_and_a_crate_is(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    blockout.block("Floor", (20, 20, 1), location=(0, 0, -1))
    blockout.block("Cage", (0.3, 0.2, 0.6), location=(0, 0, 0.8))
    blockout.block("Crate", (1, 1, 1), location=(0, -2.5, 0))
    with api.Play(rig) as play:
        assert play.step(IDLE).position == pytest.approx((0, 0, 0), abs=1e-3)
        stop = hold(play, WALK, 180)[-1].position[1]
        assert [each for each in play.warnings if '"Cage"' in each and "not solid" in each]
    assert stop == pytest.approx(-2 + api.settings(rig).radius, abs=0.03)


def test_a_stray_vertex_on_the_floor_is_no_foot(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    rig.children[0].data.vertices.add(1)
    assert not any('"Walk"' in each for each in api.set_up(rig).warnings)


def test_a_head_bone_that_rests_on_the_origin_is_left_as_it_is_posed(scene):
    rig = lookalikes.add_mannequin(clips=False)

    def add_joint(bones):
        bones["head"].name, bones["skull"].use_connect = "skull", False
        joint_ = bones.new("Head")
        joint_.head, joint_.tail, joint_.parent = (0, 0, 0), (0, 0.1, 0), bones["neck"]
        bones["skull"].parent = joint_

    lookalikes.edit_bones(rig, add_joint)
    place = rig.data.bones["skull"].head_local.copy()
    rig.pose.bones["Head"].location = place
    rig.pose.bones["skull"].location = -place @ rig.data.bones["skull"].matrix_local.to_3x3()
    borrow_clips(rig, None, scene, bpy.context.view_layer, roles=["idle"])
    with api.Play(rig) as play:
        play.step()
        play.show()
        assert math.dist(joint(rig, "skull"), place) < 0.1


def test_a_footless_leg_with_a_bent_knee_does_not_point_backwards(scene):
    rig = lookalikes.add_mannequin(clips=False)
    for side in "LR":
        builds.merge(rig, [f"toe.{side}", f"foot.{side}"], f"shin.{side}")
        builds.turn(rig, f"thigh.{side}", "X", -30)
        builds.turn(rig, f"shin.{side}", "X", 55)
        builds.merge(
            rig, [e.name for e in rig.data.bones[f"shoulder.{side}"].children_recursive], "hips"
        )
    lookalikes.rename(rig, {name: f"j{n}" for n, name in enumerate(rig.pose.bones.keys())})
    with api.Play(rig) as play:
        assert play.step(IDLE).heading == pytest.approx(0, abs=1e-4)


def test_legs_that_hang_on_a_root_behind_the_body_leave_it_in_its_capsule(scene):
    rig = lookalikes.add_mannequin(clips=False)

    def rehang(bones):
        bones["root"].head = (0, 0.8, 0.9)
        for side in "LR":
            bones[f"thigh.{side}"].parent = bones["root"]

    lookalikes.edit_bones(rig, rehang)
    with api.Play(rig) as play:
        position = play.step(IDLE).position
        play.show()
        assert math.dist(joint(rig, "hips")[:2], position[:2]) < 0.1
