"""Parts are found from the body, whatever its names say and whatever else hangs on it."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from support.builds import SIGNS, add_chains, make_up_tails, merge
from support.lookalikes import add_mannequin, edit_bones, rename
from tp_controller import api
from tp_controller.rig.borrowing import find_bones

LIMB = ("upper_arm", "forearm", "hand", "thigh", "shin", "foot")
EXPECTED = {"hips": "hips", "head": "head"} | {
    f"{side}_{part}": f"{part}.{side[0].upper()}" for side in ("left", "right") for part in LIMB
}
NAMINGS = {
    "mmd": ("{side}{name}", "左右", "腕 ひじ 手首 足 ひざ 足首"),
    "mmd_tools": ("{name}.{side}", "LR", "腕 ひじ 手首 足D ひざD 足首D"),
    "cats": ("{side} {name}", ("Left", "Right"), "arm elbow wrist leg knee ankle"),
    "daz": ("{side}{name}", "lr", "ShldrBend ForearmBend Hand ThighBend Shin Foot"),
    "creator": ("CC_Base_{side}_{name}", "LR", "Upperarm Forearm Hand Thigh Calf Foot"),
    "makehuman": ("{name}.{side}", "LR", "upperarm01 lowerarm01 wrist upperleg01 lowerleg01 foot"),
    "source": ("ValveBiped.Bip01_{side}_{name}", "LR", "UpperArm Forearm Hand Thigh Calf Foot"),
    "r15": ("{side}{name}", ("Left", "Right"), "UpperArm LowerArm Hand UpperLeg LowerLeg Foot"),
}


def found(rig, names=None):
    """Under the names that the bones had before `names` were given to them."""
    find_bones(rig, bpy.context.view_layer)
    before = {new: old for old, new in (names or {}).items()}
    rows = rig.tp_controller_bones.parts
    return {part: before.get(rows[part].bone, rows[part].bone) for part in EXPECTED}


def scramble(rig, random):
    numbers = random.permutation(len(rig.data.bones))
    names = {b.name: f"Bone.{n:03}" for b, n in zip(rig.data.bones, numbers, strict=True)}
    rename(rig, names)
    return names


def second_arms(rig):
    joints = [rig.data.bones[f"{name}.L"].head_local for name in (*LIMB[:3], "fingers")]
    chains = [[(s * x, y, z - 0.15) for x, y, z in joints] for s in SIGNS.values()]
    return add_chains(rig, [("upper_chest", chain) for chain in chains], skinned=True)


def without_fingers(rig):
    for side in SIGNS:
        merge(rig, [f"{n}.{side}" for n in ("fingertips", "fingers", "thumb")], f"hand.{side}")


def test_names_decide_between_limbs_that_shape_cannot_tell_apart(scene):
    rig = add_mannequin(clips=False)
    second_arms(rig)
    without_fingers(rig)
    for naming, (pattern, sides, words) in NAMINGS.items():
        names = {
            f"{part}.{side}": pattern.format(side=word, name=name)
            for part, name in zip(LIMB, words.split(), strict=True)
            for side, word in zip("LR", sides, strict=True)
        }
        rename(rig, names)
        assert found(rig, names) == EXPECTED, naming
        rename(rig, {new: old for old, new in names.items()})


def test_limbs_in_doubt_are_refused_until_one_is_chosen(scene):
    rig = add_mannequin(clips=False)
    second_arms(rig)
    without_fingers(rig)
    names = scramble(rig, np.random.default_rng(0))
    with pytest.raises(api.Error, match=r"in doubt: its arms could start at .* Bone Map"):
        api.borrow_clips(rig)
    assert not bpy.data.actions
    found(rig)
    rig.tp_controller_bones.parts["left_upper_arm"].bone = names["upper_arm.L"]
    assert found(rig, names) == EXPECTED


def appendages(random):
    def line(start, end, count=None):
        return np.linspace(start, end, (count or random.integers(3, 8)) + 1)

    def pair(parent, points):
        return [(parent, (points * (sign, 1, 1)).tolist()) for sign in SIGNS.values()]

    def near(*point):
        return np.array(point) + random.uniform(-0.03, 0.03, 3)

    chains = pair("head", line(near(0.13, 0.08, 1.72), near(0.35, 0.15, -0.05)))
    chains += pair("upper_chest", line(near(0.12, 0.16, 1.45), near(0.3, 0.35, 0.05)))
    chains += pair("upper_chest", line(near(0.1, 0.17, 1.38), near(1.3, 0.5, 1.7), 3))
    for angle in np.radians((25, 90, 155)):
        around = np.array([math.sin(angle), math.cos(angle), 0.0])
        chains += pair("hips", line(0.16 * around + (0, 0, 1), 0.4 * around + (0, 0, 0.03), 4))
    return [
        *chains,
        ("hips", line((0, 0.12, 0.95), near(0, 1.5, 0.0)).tolist()),
        ("hand.R", line((-0.8, 0, 1.42), near(-1.0, -1.6, 1.4), 2).tolist()),
    ]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("seed", range(6))
def test_hair_wings_skirts_and_controls_are_not_taken_for_limbs(scene, seed):
    rig, random = add_mannequin(clips=False), np.random.default_rng(seed)
    add_chains(rig, appendages(random), skinned=True)
    add_chains(rig, [("head", [(0, -3, 2.6), (0, -3, 2.8)])], skinned=False)
    make_up_tails(rig, random)
    names = scramble(rig, random)
    lying = Matrix.Rotation(math.pi / 2 * (seed % 3 == 2), 4, "X")
    turned = Matrix.Rotation(math.pi / 2 * random.integers(4), 4, "Z")
    rig.matrix_world = lying @ turned @ Matrix.Scale(10 ** random.uniform(-1.5, 1.6), 4)
    assert found(rig, names) == EXPECTED


def test_hair_is_not_animated_for_want_of_arms(scene):
    rig, random = add_mannequin(clips=False), np.random.default_rng(0)
    for side in SIGNS:
        top = rig.data.bones[f"shoulder.{side}"]
        merge(rig, [bone.name for bone in (*top.children_recursive, top)], "upper_chest")
    add_chains(rig, appendages(random)[:2], skinned=True)
    scramble(rig, random)
    with pytest.raises(api.Error, match=r"not a humanoid.*left upper arm"):
        api.borrow_clips(rig)


def test_a_spider_is_not_stood_on_end(scene):
    rig = add_mannequin(clips=False)
    bpy.data.batch_remove(list(rig.children))
    edit_bones(rig, lambda bones: [bones.remove(e) for e in list(bones) if e.name != "root"])
    body = add_chains(rig, [("root", [(0, 0.2, 0.1), (0, 0, 0.1), (0, -0.2, 0.1)])], skinned=False)
    reaches = ((0.12, 0.12), (0.7, 0.65), (1.3, 0.5), (1.55, 0.0))
    for sign in SIGNS.values():
        angles = np.radians((28, 55, 88, 125))
        legs = [[(sign * r * np.sin(a), -r * np.cos(a), z) for r, z in reaches] for a in angles]
        add_chains(rig, [(body[1], leg) for leg in legs], skinned=True)
    with pytest.raises(api.Error, match=r"not a humanoid|in doubt"):
        api.borrow_clips(rig)


@pytest.mark.parametrize("evidence", ["skin", "toes"])
def test_sides_that_are_named_as_the_viewer_sees_them_are_put_right(scene, evidence):
    rig = add_mannequin(clips=False)
    if evidence == "toes":
        bpy.data.batch_remove(list(rig.children))
    for side in SIGNS if evidence == "skin" else ():
        merge(rig, [f"toe.{side}"], f"foot.{side}")
    names = {bone.name: bpy.utils.flip_name(bone.name) for bone in rig.pose.bones}
    rename(rig, names)
    assert found(rig, names) == EXPECTED


@pytest.mark.slow
def test_shins_that_slant_back_to_wheels_do_not_turn_it_round(scene):
    rig = add_mannequin(clips=False)
    for side in SIGNS:
        merge(rig, [f"toe.{side}", f"foot.{side}"], f"shin.{side}")
    for vertex in rig.children[0].data.vertices:
        vertex.co.y += 0.6 * max(0.5 - vertex.co.z, 0.0)
    api.borrow_clips(rig)
    assert rig.tp_controller_bones.parts["left_thigh"].bone == "thigh.L"


def test_of_two_legs_with_like_names_the_one_with_skin_is_taken(scene):
    """MikuMikuDance has the skin on copies of its legs, which an export leaves unconstrained."""
    rig = add_mannequin(clips=False)
    legs = {"thigh": "足", "shin": "ひざ", "foot": "足首"}

    def change(bones):
        for side, word in zip("LR", "左右", strict=True):
            above = bones["hips"]
            for part, name in legs.items():
                bone, model = bones.new(word + name), bones[f"{part}.{side}"]
                bone.head, bone.tail, bone.parent, above = model.head, model.tail, above, bone

    edit_bones(rig, change)
    sides = zip("LR", "左右", strict=True)
    names = {f"{p}.{side}": f"{word}{name}D" for side, word in sides for p, name in legs.items()}
    rename(rig, names)
    assert found(rig, names) == EXPECTED


def test_arms_that_hang_to_the_floor_are_not_taken_for_the_only_legs(scene):
    rig = add_mannequin(clips=False)
    without_fingers(rig)
    for side in SIGNS:
        merge(rig, [f"{name}.{side}" for name in ("toe", "foot")], f"shin.{side}")
        merge(rig, [f"{name}.{side}" for name in LIMB[2::-1]], "upper_chest")
    arms = {}
    for side, sign in SIGNS.items():
        joints = [(0.45 * sign, 0, z) for z in (1.35, 0.8, 0.25)]
        arms[side] = add_chains(rig, [(f"shoulder.{side}", joints)], skinned=True)
        claws = [[joints[-1], (0.45 * sign, y, 0.03)] for y in (-0.15, -0.12, -0.1)]
        add_chains(rig, [(arms[side][-1], claw) for claw in claws], skinned=True)
    names = scramble(rig, np.random.default_rng(0))
    parts = found(rig, names)
    assert (parts["left_thigh"], parts["left_upper_arm"]) == ("thigh.L", arms["L"][0])


def test_a_palm_is_the_hand_where_no_bone_is_named_so(scene):
    rig = add_mannequin(clips=False)
    names = {f"hand.{side}": f"palm.{side}" for side in SIGNS}
    rename(rig, names)
    groups = rig.children[0].vertex_groups
    for side in SIGNS:
        groups.remove(groups[f"palm.{side}"])
        wrist = rig.data.bones[f"palm.{side}"].head_local.copy()
        add_chains(rig, [("upper_chest", [wrist, wrist * 1.05])], skinned=True)
    assert found(rig, names) == EXPECTED
