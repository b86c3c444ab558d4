"""A character parented to a vehicle, a mount or another character is the one that plays."""

import bpy
import pytest

from support import blockout, rigs
from support.fingerprint import differences, fingerprint
from support.shots import animation_of, walker
from support.takes import assert_plays_as_seen, record, run, watch
from tp_controller import api
from tp_controller.rig.identify import find_character


def armature(name, bones, **properties):
    rig = blockout.add(name, bpy.data.armatures.new(name), **properties)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in bones:
        rig.data.edit_bones.new(bone).tail = (0, 0.5, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def truck():
    rig = armature("Truck", ["body", *(f"wheel {number}" for number in range(20))])
    blockout.block("Bed", (6, 16, 1), parent=rig)
    blockout.key(rig, "location", {1: (0, 0, 0), 100: (10, 0, 0)})
    return rig


def mount():
    rig = walker("Mount")
    blockout.block("Saddle", (6, 16, 1), parent=rig)
    rig.animation_data.action = bpy.data.actions["Mount Idle"]
    return rig


def rider_on(carrier, bone=None):
    """Never set up, so only its bones and clips say that it is a character."""
    rider = rigs.stick("Rider")
    rigs.idle(rider)
    rigs.gait(rider, "Walk", 1.4)
    blockout.block("Body", (0.5, 0.3, 1.8), parent=rider)
    rider.parent, rider.location.z = carrier, 1.0
    if bone:
        rider.parent_type, rider.parent_bone = "BONE", carrier.pose.bones[0].name
    bpy.context.scene.frame_set(1)
    return rider


@pytest.mark.parametrize("on_bone", [False, True])
@pytest.mark.parametrize("make", [truck, mount])
def test_the_rider_plays_and_its_carrier_goes_on(scene, make, on_bone):
    carrier = make()
    rider = rider_on(carrier, on_bone)
    assert {find_character(each) for each in (rider, *rider.children)} == {rider}
    assert {find_character(each) for each in carrier.children if each != rider} == {carrier}
    before, animation = fingerprint(), animation_of(carrier)
    seen = watch(rider, run(60), [rider, carrier])
    assert not differences(before)
    assert all(e.position[2] == pytest.approx(1.0, abs=0.01) for e in seen.snapshots)
    api.bake(seen.take, rider)
    assert animation_of(carrier) == animation
    assert_plays_as_seen(seen, [rider, carrier])


def test_the_carriers_unkeyed_edits_outlast_set_up_and_play(scene):
    carrier = truck()
    rider = rider_on(carrier)
    carrier.location.x = 3.0
    before = fingerprint()
    api.set_up(rider)
    assert not differences(before)
    watch(rider, run(5))
    assert not differences(before)


@pytest.mark.parametrize("root_bone", [False, True])
def test_a_mount_that_is_played_carries_its_rider_who_keeps_its_own_animation(scene, root_bone):
    carrier = walker("Mount")
    rider = rider_on(carrier)
    rider.animation_data.action = bpy.data.actions["Idle"]
    assert set(api.set_up(carrier).clips.values()) == {"Mount Idle", "Mount Walk"}
    seen = watch(carrier, run(60), [rider])
    baked = api.bake(seen.take, carrier, root_bone=root_bone)
    assert ['"Rider" rides' in each for each in baked.warnings] == [True] * root_bone
    assert rider.animation_data.action.name == "Idle"
    assert_plays_as_seen(seen, [rider])


def test_a_carrier_that_plays_a_take_stays_solid_for_its_rider(scene):
    blockout.block("Floor", (80, 80, 1), location=(0, 0, -1))
    carrier = mount()
    record(carrier, [rigs.WALK] * 120)
    rider = rider_on(carrier)
    with api.Play(rider) as play:
        _, y, z = rigs.hold(play, rigs.IDLE, 100)[-1].position
    assert y < -0.5 and z == pytest.approx(1.0, abs=0.01)


def test_an_opponent_that_carries_the_player_sits_out(scene):
    carrier = mount()
    api.configure(carrier, opponent="chase")
    with api.Play(rider_on(carrier)) as play:
        assert not play.step().opponents
        assert any('is parented to "Mount"' in each for each in play.warnings)


def robot(**properties):
    """A character of plain objects. Returns its top and its limbs."""
    top = blockout.add("Robot", **properties)
    limbs = [blockout.block(f"Limb {number}", (0.1, 0.1, 1), parent=top) for number in range(4)]
    for each in limbs:
        blockout.key(each, "rotation_euler", {1: (0, 0, 0), 9: (0.1, 0, 0)})
        each.animation_data.action.name = f"{each.name}|Walk"
    return top, limbs


def cart():
    made = blockout.block("Cart")
    blockout.key(made, "location", {1: (0, 0, 0), 100: (10, 0, 0)})
    return made


@pytest.mark.parametrize("make", [truck, mount, cart])
def test_a_figure_of_plain_objects_rides(scene, make):
    carrier = make()
    top, limbs = robot(parent=carrier, location=(0, 0, 1))
    assert {find_character(each) for each in (top, *limbs)} == {top}
    assert find_character(carrier) == carrier


def test_a_figure_of_plain_objects_carries_a_rig(scene):
    top, limbs = robot()
    rider = rider_on(limbs[0])
    assert {find_character(each) for each in (top, *limbs)} == {top}
    assert find_character(rider) == rider
    action = record(rider).action
    record(top)
    assert rider.animation_data.action == action


def a_rigged_hat(body):
    return armature("Hat", [f"feather {number}" for number in range(30)], parent=body)


def a_garment(body):
    garment = rigs.stick("Coat")
    garment.parent = body
    return garment


def a_deform_rig(body):
    rig = a_garment(body)
    rig.location.x = 2
    for bone in rig.pose.bones:
        follow = bone.constraints.new("COPY_TRANSFORMS")
        follow.target, follow.subtarget = body, bone.name
    return rig


@pytest.mark.parametrize("make", [a_rigged_hat, a_garment, a_deform_rig])
def test_a_rigged_part_still_belongs_to_its_character(scene, make):
    body = rigs.stick()
    assert find_character(make(body)) == body
