"""The Bone Map corrects the profile: checked on the bones that Blender evaluates in play."""

import random

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Quaternion, Vector

from support import moves, rigs
from support.fingerprint import differences, fingerprint
from support.lookalikes import add_rigify, edit_bones
from tp_controller import api
from tp_controller.rig.bone_map import pinned_bones

pytestmark = pytest.mark.usefixtures("scene")


def pin(rig, **bones):
    """As the panel does it: Find Bones, and then a choice in some of the rows."""
    bpy.context.view_layer.objects.active = rig
    bpy.ops.tp_controller.find_bones()
    for part, bone in bones.items():
        rig.tp_controller_bones.parts[part].bone = bone


def add_bone(rig, name, head, parent=None):
    def add(bones):
        bone = bones.new(name)
        bone.head, bone.tail = head, Vector(head) + Vector((0, 0.1, 0))
        bone.parent = parent and bones[parent]

    edit_bones(rig, add)


def joints_after(rig, ticks, move=(0, 0), press=()):
    with api.Play(rig) as play:
        moves.go(play, 30, move)
        moves.go(play, ticks, move, press=press)
        play.show()
        return {bone.name: rigs.joint(rig, bone.name) for bone in rig.pose.bones}


def with_hanging_tail():
    """Its tail and its origin are 20 cm under the soles, so it seems to stand on that."""
    rig = moves.mannequin("Idle", foot_ik=True)
    add_bone(rig, "tail", (0, 0.3, 0.9), "hips")
    mesh = bpy.data.meshes.new("Tail")
    mesh.from_pydata([(-0.05, 0.3, 0.9), (0.05, 0.3, 0.9), (0, 0.3, -0.2)], [], [(0, 1, 2)])
    tail = bpy.data.objects.new("Tail", mesh)
    bpy.context.collection.objects.link(tail)
    tail.parent = tail.modifiers.new("Armature", "ARMATURE").object = rig
    tail.vertex_groups.new(name="tail").add([0, 1, 2], 1.0, "REPLACE")
    for part in (rig, *rig.children):
        part.data.transform(Matrix.Translation((0, 0, 0.2)))
    rig.location.z -= 0.2
    return rig


def test_pinned_feet_stand_on_the_floor_and_are_placed_on_a_step():
    moves.floor()
    rig = with_hanging_tail()
    ankle = rig.data.bones["foot.L"].head_local.z + rig.location.z
    pin(rig)
    assert joints_after(rig, 10)["foot.L"][2] == pytest.approx(ankle + 0.2, abs=0.02)

    # These are the bones that were found by name, so it is choosing them that counts.
    pin(rig, left_foot="foot.L", right_foot="foot.R")
    moves.block((0.02, 1), (-1, 1), (0, 0.1), "Step")
    joints = joints_after(rig, 30)

    assert joints["foot.L"][2] == pytest.approx(ankle + 0.1, abs=0.01)
    assert joints["foot.R"][2] == pytest.approx(ankle, abs=0.01)
    assert api.settings(rig).height == pytest.approx(1.8, abs=0.03)


def test_an_edit_to_the_map_applies_during_play_and_is_undone_by_finding_afresh():
    moves.floor()
    rig = with_hanging_tail()
    pin(rig)
    with api.Play(rig) as play:
        heights = []
        for foot in (None, "foot.L"):
            if foot:
                rig.tp_controller_bones.parts["left_foot"].bone = foot
            moves.go(play, 20)
            play.show()
            heights.append(rigs.joint(rig, "foot.L")[2])
    assert heights[0] - heights[1] == pytest.approx(0.2, abs=0.02)
    bpy.ops.tp_controller.find_bones(afresh=True)
    assert joints_after(rig, 10)["foot.L"][2] == pytest.approx(heights[0], abs=0.01)


def test_a_pinned_pelvis_gives_the_root_motion():
    """Body and feet travel side by side, and a banner that stays behind has the most bones."""
    rig = rigs.stick()
    edit_bones(rig, lambda by: [setattr(by[f"foot.{e}"], "parent", by["root"]) for e in "LR"])
    for index in range(6):
        parent = f"banner{index - 1}" if index else "root"
        add_bone(rig, f"banner{index}", (0, 0.2, 1 + 0.1 * index), parent)
    rig.data.bones["hips"].name = "body"
    rigs.idle(rig)
    travelling = ("body", "foot.L", "foot.R")
    rigs.add_clip(rig, "Walk", 24, lambda at: {(e, "location"): (0, -at, 0) for e in travelling})

    def worst_gap():
        with api.Play(rig) as play:
            gaps = []
            for _ in range(120):
                position = play.step(rigs.WALK).position
                play.show()
                gaps.append(abs(rigs.joint(rig, "body")[1] - position[1]))
        return max(gaps)

    api.configure_clip(rig, "walk", action="Walk")
    assert worst_gap() > 0.5
    pin(rig, hips="body")
    assert worst_gap() < 0.05
    assert api.settings(rig).walk_speed == pytest.approx(1.0, rel=0.01)


def test_the_upper_body_follows_a_pinned_chest():
    """A hunched back is no higher than the hips, while a banner on the hips is."""
    rig = rigs.stick()
    add_bone(rig, "back", (0, -0.3, 0.95), "hips")
    add_bone(rig, "banner", (0, 0.2, 1.5), "hips")
    rigs.idle(rig)
    swing = Quaternion((1, 0, 0), 1.0)
    keys = {(bone, "rotation_quaternion"): swing for bone in ("back", "banner")}
    rigs.add_clip(rig, "Attack", 24, lambda at: keys | {("head", "location"): (0, 0.1 * at, 0)})
    api.configure(rig, upper_body_attacks=True)

    def swung():
        with api.Play(rig) as play:
            moves.go(play, 15, press="attack")
            play.show()
            return {e.name for e in rig.pose.bones if e.matrix_basis.to_quaternion().angle > 0.9}

    assert swung() == {"banner"}
    pin(rig, chest="back")
    assert swung() == {"back"}


def test_pinned_sides_say_which_way_it_faces():
    rig = rigs.stick()
    rigs.idle(rig)
    pin(rig)
    sides = {"left_foot": "foot.R", "right_foot": "foot.L"}
    pin(rig, left_hand="hand.R", right_hand="hand.L", **sides)
    with api.Play(rig) as play:
        assert abs(play.step(rigs.IDLE).heading) == pytest.approx(np.pi)


def test_a_map_that_was_only_filled_in_changes_nothing():
    moves.floor()
    rig = moves.mannequin("Idle", "Run", "Attack_1", foot_ik=True, upper_body_attacks=True)
    before = joints_after(rig, 12, moves.FORWARD, "attack")
    pin(rig)
    pin(rig)
    after = joints_after(rig, 12, moves.FORWARD, "attack")
    assert all(row.bone == row.found for row in rig.tp_controller_bones.parts)
    assert np.array_equal(list(before.values()), list(after.values()))


@pytest.mark.slow_after_first
@pytest.mark.parametrize(
    ("bones", "fault"),
    [
        ({"hips": "gone"}, 'gives "gone" as its hips'),
        ({"hips": "root"}, '"root", are not where the legs meet'),
        ({"hips": "head"}, '"head", are not where the legs meet'),
        ({"left_foot": "hand.L"}, '"hand.L" is not at the bottom of the left leg'),
        ({"left_foot": "foot.R"}, "does not give two separate legs"),
        ({"left_foot": "", "left_shin": ""}, "does not give two separate legs"),
        ({"chest": "shin.L"}, '"shin.L", is not above the legs'),
    ],
)
def test_a_map_that_makes_no_sense_gives_a_warning_and_is_left_out(bones, fault):
    moves.floor()
    rig = moves.mannequin("Idle", "Run", foot_ik=True)
    before = joints_after(rig, 12, moves.FORWARD)
    pin(rig, **bones)
    assert [e for e in api.set_up(rig).warnings if fault in e and "Tune > Bone Map" in e]
    after = joints_after(rig, 12, moves.FORWARD)
    assert np.allclose(list(before.values()), list(after.values()), atol=1e-4)


def test_both_arms_pinned_to_one_bone_divide_nothing_by_zero(recwarn):
    rig = moves.mannequin("Idle")
    rig.data.bones["head"].name = "top_of_spine"
    pin(rig, left_upper_arm="upper_arm.R")
    api.set_up(rig)
    assert not [each for each in recwarn if each.category is RuntimeWarning]


def test_an_override_keeps_just_its_pins_when_it_is_reopened(tmp_path):
    """Blender sets an override's values anew on opening, which must not count as choosing them."""
    library, path = str(tmp_path / "library.blend"), str(tmp_path / "shot.blend")
    bpy.data.libraries.write(library, {rigs.mannequin()})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(library, link=True) as (offered, wanted):
        wanted.objects = offered.objects
    bpy.context.collection.objects.link(wanted.objects[0])
    rig = wanted.objects[0].override_create(remap_local_usages=True)
    rig.override_library.is_system_override = False
    pin(rig, left_foot="foot.L")
    bpy.ops.wm.save_as_mainfile(filepath=path)
    bpy.ops.wm.open_mainfile(filepath=path)
    assert pinned_bones(bpy.context.scene.objects[0]) == {"left_foot": "foot.L"}


def test_a_map_from_a_newer_version_does_not_stop_play():
    rig = moves.mannequin("Idle")
    pin(rig, hips="spine")
    rig.tp_controller_bones.format_version = 99
    assert any("newer version" in warning for warning in api.set_up(rig).warnings)


@pytest.mark.slow
@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(3))
def test_any_map_plays(seed):
    moves.floor()
    rig = moves.mannequin("Idle", "Attack_1", foot_ik=True, upper_body_attacks=True)
    pin(rig)
    api.set_up(rig)
    chance, rows = random.Random(seed), list(rig.tp_controller_bones.parts)
    found = [row.bone for row in rows]
    for _ in range(20):
        for row, bone in zip(rows, found, strict=True):
            row.bone = row.found = bone
        for row in chance.sample(rows[:21], chance.choice([1, 2, 4, 12])):
            row.bone = chance.choice(["", *rig.pose.bones.keys()])
        api.set_up(rig)
        before = fingerprint()
        assert np.isfinite(list(joints_after(rig, 3, press="attack").values())).all()
        assert not differences(before)


def test_the_upper_body_of_a_control_rig_leaves_its_legs_to_foot_placement():
    """Rigify's FK legs hang on bones that are higher than its pelvis."""
    moves.floor()
    moves.block((0.02, 1), (-1, 1), (0, 0.1), "Step")
    rig = add_rigify()
    rigs.add_clip(rig, "Idle", 8, lambda _: {("torso", "location"): (0, 0, -0.05)})
    kick = ("thigh_fk.L", "rotation_quaternion")
    rigs.add_clip(rig, "Attack", 8, lambda at: {kick: Quaternion((1, 0, 0), -at)})
    for side in "LR":
        rig.pose.bones[f"thigh_parent.{side}"]["IK_FK"] = 1.0
    rig.update_tag()
    api.configure(rig, upper_body_attacks=True)
    joints = joints_after(rig, 30)
    assert joints["DEF-foot.L"][2] - joints["DEF-foot.R"][2] == pytest.approx(0.1, abs=0.02)
