import math

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Quaternion

from support import blockout
from support.rigs import IDLE, JUMP, RUN, WALK, add_clip, gait, hold, idle, joint, mannequin, stick
from tp_controller import api
from tp_controller.anim.roles import ROLES
from tp_controller.rig.clip_names import misfit, read_names
from tp_controller.rig.footsteps import mark_footsteps
from tp_controller.rig.identify import find_character


def best_role(label):
    name = read_names([label])[0]
    scores = {role: score for role in ROLES if (score := misfit(role, name)) is not None}
    return min(scores, key=scores.get, default=None)


@pytest.mark.parametrize(
    ("role", "labels"),
    [
        (
            "idle",
            [
                "IDLE",
                "Breathing Idle",
                "MM_Idle",
                "idle-loop",
                "Armature|Idle.001",
                "待机",
                "\uff49dle",
            ],
        ),
        (
            "walk",
            ["Walking", "MF_Walk_Fwd", "walkforward", "WalkCycle", "hero@walk01", "角色_走路"],
        ),
        ("run", ["Running", "Jog_Fwd_Loop", "ThirdPersonRun", "Slow Run", "跑步"]),
        ("sprint", ["Sprint_Loop", "Fast Run", "冲刺"]),
        ("jump", ["Jump_Start", "Jumping Up", "起跳", "Running Jump"]),
        ("fall", ["Falling Idle", "MM_Fall_Loop", "InAir", "下落"]),
        (
            "land",
            ["Jump_Land", "Hard Landing", "Falling To Landing", "ThirdPersonJump_End", "落地"],
        ),
        ("walk_back", ["Walking_Backwards", "walk_bwd", "向后走"]),
        ("run_left", ["Running_Strafe_Left", "Left Strafe", "Jog_L"]),
        ("walk_forward_right", ["Walk_Fwd_Right", "Walk_FR"]),
        ("crouch", ["Crouch_Idle_Loop", "Crouching Idle"]),
        ("brake", ["Run To Stop", "MM_Unarmed_Jog_Fwd_Stop", "M_Neutral_Run_Stop_F_Lfoot"]),
        (
            "start_walk",
            ["Start Walking", "Walk_Start", "Idle To Walk", "MM_Unarmed_Walk_Fwd_Start"],
        ),
        ("start_run", ["Idle To Sprint", "Jog_Fwd_Start", "M_Neutral_Run_Start_F_Lfoot"]),
        ("stop_walk", ["Stop Walking", "MM_Unarmed_Walk_Fwd_Stop"]),
        ("pivot_walk", ["Walking Turn 180", "WalkTurnAround", "Walk_Pivot"]),
        ("pivot_run", ["Running Turn 180", "M_Neutral_Run_Turn_L_180_Rfoot"]),
        ("turn_left", ["Left Turn", "Standing Turn 90 Left", "M_Neutral_Stand_Turn_090_L"]),
        ("turn_right", ["Right Turn 90", "MM_Unarmed_TurnRight_90"]),
        ("turn_around_left", ["MM_Unarmed_TurnLeft_180", "M_Neutral_Stand_Turn_180_L"]),
        ("dodge", ["Roll_RM", "Stand To Roll"]),
        ("hit", ["Hit Reaction", "Damage_take1", "受击"]),
        ("death", ["Dying", "Death01", "死亡"]),
        (
            None,
            ["A_TPose", "T-Pose", "Sit_Floor_Idle", "Swim_Fwd_Loop", "Crouch_Walk_Start"],
        ),
        (
            None,
            [
                "Death_A_Pose",
                "Lie_StandUp",
                "Crouch_TurnLeft_90",
                "Block_Hit",
                "Runway",
                "Wall Run",
            ],
        ),
    ],
)
def test_names(role, labels):
    assert {label: best_role(label) for label in labels} == dict.fromkeys(labels, role)


@pytest.mark.slow
@given(st.lists(st.text(max_size=60), max_size=5))
def test_any_text_can_be_read_as_a_name(labels):
    assert len(read_names(labels)) == len(labels)


@pytest.mark.parametrize(("rig", "ends"), [("Knight 2", "123"), ("Guard B", "ABC")])
def test_a_number_or_letter_in_the_rigs_name_leaves_the_order_of_attacks(rig, ends):
    names = read_names([f"Attack_{end}" for end in ends] + ["Idle"], [rig])
    assert [name.serial for name in names[:3]] == [(1,), (2,), (3,)]


def test_decoys_do_not_fill_a_role_that_is_missing(scene):
    rig = stick()
    for decoy in ("Jump_Idle", "Crouch_Idle_Loop", "T-Pose"):
        idle(rig, decoy)
    gait(rig, "Walking_Backwards", -1.0)
    report = api.set_up(rig)
    assert not report.clips.keys() & {"idle", "walk", "run"}
    assert any("No clip for idle, walk, run" in warning for warning in report.warnings)


def test_clips_with_no_telling_names_are_cast_by_how_they_move(scene):
    rig = mannequin()
    wanted = {}
    for number, action in enumerate(list(bpy.data.actions)):
        if action.name.lower() in ("idle", "walk", "run", "sprint"):
            wanted[action.name.lower()] = f"Take {number}"
        is_kept = action.name.lower() in (*wanted, "walk_back", "crouch_idle", "death", "run_left")
        action.name = f"Take {number}"
        if not is_kept:
            bpy.data.actions.remove(action)
    report = api.set_up(rig)
    assert report.clips == wanted
    assert sum("because it moves like one" in warning for warning in report.warnings) == 4


def test_a_walk_that_goes_backwards_is_not_believed(scene):
    rig = mannequin()
    bpy.data.actions.remove(bpy.data.actions["Walk"])
    bpy.data.actions["Walk_Back"].name = "Walk"
    report = api.set_up(rig)
    assert "walk" not in report.clips
    assert any("does not go forwards" in warning for warning in report.warnings)


def test_a_rig_takes_its_own_clips_before_a_neighbours(scene):
    first, second = stick("First"), stick("Second")
    gait(first, "Walk", 1.0)
    gait(second, "Walk", 1.6)
    assert api.set_up(second).clips == {"walk": "Walk.001"}
    assert api.set_up(first).clips == {"walk": "Walk"}


def test_a_neighbours_clip_is_taken_only_if_their_bones_rest_alike(scene):
    gait(stick("Neighbour"), "Walk", 1.0)
    rig = stick()
    assert "another rig's" in api.set_up(rig).warnings[0]
    rig.tp_controller.clips["walk"].action = None
    rig.tp_controller.clips["walk"].is_manual = False
    bpy.ops.object.mode_set(mode="EDIT")
    for bone in rig.data.edit_bones:
        bone.roll += 1.0
    bpy.ops.object.mode_set(mode="OBJECT")
    assert api.set_up(rig).clips == {}


def test_overrides_survive_set_up_and_measured_values_follow_the_rig(scene):
    rig = stick()
    gait(rig, "Walk", 1.4)
    stroll = gait(rig, "Amble", 1.0)
    api.set_up(rig)
    api.configure(rig, radius=0.3)
    rig.tp_controller.step_height = 0.25
    rig.tp_controller.clips["walk"].action = stroll
    rig.tp_controller.clips["run"].action = None
    api.configure_clip(rig, "walk", fade=0.3, frame_start=1, frame_end=13)
    rig.scale = (2, 2, 2)
    report, values = api.set_up(rig), api.settings(rig)
    assert report.clips["walk"] == "Amble"
    assert "run" not in report.clips
    assert (values.radius, values.step_height) == (0.3, 0.25)
    assert (values.height, values.gravity, values.walk_speed) == pytest.approx(
        (3.6, 19.62, 2.0), rel=1e-3
    )


@pytest.mark.parametrize(
    ("clips", "speeds"),
    [
        ({}, (2, 5, 8)),
        ({"Walk": 1.0}, (1.0, 1.5, 1.5)),
        ({"Run": 4.0}, (2.0, 4.0, 6.0)),
        ({"Walk": 1.0, "Jog": 3.0, "Run": 5.0}, (1.0, 3.0, 5.0)),
    ],
)
def test_a_missing_gait_borrows_the_nearest(scene, clips, speeds):
    rig = stick()
    for name, speed in clips.items():
        gait(rig, name, speed / 2, frames=12)
    values = api.settings(rig)
    assert (values.walk_speed, values.run_speed, values.sprint_speed) == pytest.approx(speeds)


def test_with_only_a_walk_it_stands_with_its_feet_together(scene):
    rig = stick(root=False)
    gait(rig, "Walk", 1.4, carrier="hips")
    with api.Play(rig) as play:
        hold(play, IDLE, 5)
        play.show()
        assert joint(rig, "foot.L")[:2] == pytest.approx((0.1, 0), abs=0.03)
        assert joint(rig, "foot.R")[:2] == pytest.approx((-0.1, 0), abs=0.03)


def test_a_whole_jump_starts_at_take_off_and_loses_its_flight(scene):
    def leap(share):
        if 0.4 < share < 0.8:
            return {
                ("hips", "location"): (0, -share, 25 * (share - 0.4) * (0.8 - share)),
                **feet(0),
            }
        dip = -0.3 * abs(math.sin(math.pi * (share / 0.4 if share <= 0.4 else (share - 0.8) / 0.2)))
        return {("hips", "location"): (0, -share, dip), **feet(-dip)}

    def feet(z):
        return {(foot, "location"): (0, 0, z) for foot in ("foot.L", "foot.R")}

    rig = stick(root=False)
    idle(rig)
    add_clip(rig, "Jump", 50, leap)
    with api.Play(rig) as play:
        lows = {}
        for command in [JUMP, *[IDLE] * 90]:
            snap = play.step(command)
            play.show()
            offset = joint(rig, "hips") - snap.position
            lows[snap.state] = min(lows.get(snap.state, 9), offset[2])
            assert offset[2] < 1.01
            assert abs(offset[1]) < 0.01
    assert min(lows["jump"], lows["fall"]) > 0.97
    assert lows["land"] < 0.75


@pytest.mark.slow_after_first
@pytest.mark.parametrize("turn", [0, 90, 180, 270])
def test_forward_is_measured_whichever_way_the_rig_was_built(scene, turn):
    rig = mannequin()
    for name in ("Walk", "Run", "Sprint"):
        bpy.data.actions.remove(bpy.data.actions[name])
    rig.rotation_euler.z = math.radians(turn)
    with bpy.context.temp_override(selected_editable_objects=[rig, *rig.children]):
        bpy.ops.object.transform_apply(rotation=True)
    with api.Play(rig) as play:
        velocity = hold(play, RUN, 90)[-1].velocity
    wanted = (5 * math.sin(math.radians(turn)), -5 * math.cos(math.radians(turn)), 0)
    assert velocity == pytest.approx(wanted, abs=0.02)


def test_a_clip_that_faces_the_other_way_is_turned_round(scene):
    rig = stick()
    gait(rig, "Walk", 1.4)
    about = {("root", "rotation_quaternion"): Quaternion((0, 0, 1), math.pi)}
    add_clip(rig, "Idle", 24, lambda s: {**about, ("head", "location"): (0, 0, 0.01 * s * (1 - s))})
    with api.Play(rig) as play:
        for command in (IDLE, WALK):
            hold(play, command, 30)
            play.show()
            assert joint(rig, "hand.L")[0] == pytest.approx(0.4, abs=0.05)


def test_the_facing_can_be_overridden(scene):
    crate = blockout.block("Crate", (1, 1, 2))
    api.configure(crate, facing_offset=math.pi)
    with api.Play(crate) as play:
        assert hold(play, RUN, 60)[-1].velocity[1] > 5


def test_a_plain_mesh_stands_on_its_underside(scene):
    bpy.ops.mesh.primitive_cube_add(size=3, location=(4, 0, 10))
    with api.Play(bpy.context.object) as play:
        assert play.step().position == pytest.approx((4, 0, 8.5), abs=1e-3)
        assert "virtual" in play.warnings[0]
    assert api.settings(bpy.context.object).height == pytest.approx(3)


def test_a_rig_imported_into_the_default_cube_gets_a_floor(scene):
    bpy.ops.mesh.primitive_cube_add(size=2)
    with api.Play(mannequin()) as play:
        snaps = hold(play, api.Command(move=(1, 0)), 200)
    assert snaps[-1].grounded
    assert snaps[-1].position[2] == pytest.approx(0, abs=1e-3)
    assert not any(event.name == "respawn" for snap in snaps for event in snap.events)


def test_the_capsule_can_stand_off_the_model(scene):
    rig = stick()
    rig.rotation_quaternion = Quaternion((0, 0, 1), math.pi / 2)
    api.configure(rig, offset_forward=0.5, offset_up=0.1)
    with api.Play(rig) as play:
        assert play.step().position == pytest.approx((0.5, 0, 0.1), abs=1e-4)
        play.show()
        assert rig.location[:] == pytest.approx((0, 0, 0), abs=1e-4)


def test_the_camera_can_look_at_a_bone(scene):
    rig = stick()
    add_clip(rig, "Idle", 24, lambda _: {("hand.L", "location"): (0, 0, -0.5)})
    api.configure(rig, look_bone="hand.L")
    with api.Play(rig) as play:
        camera = hold(play, IDLE, 90)[-1].camera
        play.show()
        seen = camera.inverted() @ (rig.matrix_world @ rig.pose.bones["hand.L"].head)
    assert seen.xy.length < 0.01


def test_the_character_is_found_from_any_part(scene):
    rig = mannequin()
    sword = blockout.block("Sword", parent=rig, parent_type="BONE", parent_bone="hand.R")
    gem = blockout.block("Gem", parent=sword)
    rig.parent = blockout.add("Import")
    level = blockout.add("Level")
    crate, _ = blockout.block("Crate", parent=level), blockout.block("Wall", parent=level)
    assert {find_character(part) for part in (rig, *rig.children, gem, rig.parent)} == {rig}
    assert find_character(crate) == crate


def footstep_ticks(rig):
    with api.Play(rig) as play:
        hold(play, WALK, 60)
        found = []
        for _ in range(120):
            snap = play.step(WALK)
            play.show()
            if any(event.name == "footstep" for event in snap.events):
                found.append(abs(joint(rig, "foot.L")[1] - joint(rig, "foot.R")[1]))
    return found


def test_footsteps_fall_on_the_contacts_and_can_be_edited_as_markers(scene):
    rig = stick()
    walk = gait(rig, "Walk", 1.4, phase=0.25)
    assert footstep_ticks(rig) == pytest.approx([0.7] * 4, abs=0.1)
    assert not walk.pose_markers
    assert mark_footsteps(rig, "walk", scene, bpy.context.view_layer) == 2
    assert [marker.frame for marker in walk.pose_markers] == [7, 19]
    walk.pose_markers.remove(walk.pose_markers[1])
    walk.pose_markers[0].frame = 13
    assert footstep_ticks(rig) == pytest.approx([0.0] * 2, abs=0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"raduis": 1}, 'Did you mean "radius"'),
        ({"radius": -1}, "Give a number from"),
        ({"radius": math.nan}, "Give a number from"),
        ({"radius": "wide"}, "Give a number from"),
        ({"slope_limit": 45}, "radians"),
        ({"foot_ik": "yes"}, "True or False"),
        ({"combo_length": 2.5}, "whole number"),
        ({"opponent": "angry"}, "none, stand, follow, chase"),
    ],
)
def test_a_wrong_setting_is_named_and_nothing_changes(scene, changes, message):
    empty = blockout.add("Empty")
    before = api.settings(empty)
    with pytest.raises(api.Error, match=message):
        api.configure(empty, height=3, **changes)
    assert api.settings(empty) == before


@pytest.mark.parametrize(
    ("role", "changes", "message"),
    [
        ("wlak", {}, "no clip role"),
        ("walk", {"action": "Nope"}, "no action 'Nope'"),
        ("walk", {"speed": 1}, 'no option "speed"'),
        ("walk", {"rate": 0}, "a number from"),
        ("walk", {"root_motion": "maybe"}, "auto, always"),
    ],
)
def test_a_wrong_clip_option_is_named(scene, role, changes, message):
    with pytest.raises(api.Error, match=message):
        api.configure_clip(stick(), role, **changes)


def test_what_cannot_play_says_why(scene):
    gone, flat, away = (
        blockout.add("Gone"),
        blockout.add("Flat"),
        bpy.data.objects.new("Away", None),
    )
    flat.scale.z = 0
    bpy.data.objects.remove(gone)
    cases = [
        (None, "Select a"),
        ("Rig", "not an object"),
        (gone, "deleted"),
        (flat, "scale of zero"),
    ]
    for part, message in [*cases, (away, "not in the current view layer")]:
        with pytest.raises(api.Error, match=message), api.Play(part):
            pass


def test_an_overlong_or_foreign_action_is_reported_and_the_rest_plays(scene):
    rig = stick()
    gait(rig, "Walk", 1.4)
    idle(rig).use_frame_range = True
    bpy.data.actions["Idle"].frame_end = 1e5
    api.configure_clip(rig, "run", action=bpy.data.actions.new("Nothing"))
    report = api.set_up(rig)
    assert report.clips == {"walk": "Walk"}
    assert "120 s at most" in " ".join(report.warnings)
    assert "moves no part of" in " ".join(report.warnings)


def test_settings_from_a_newer_version_are_refused_and_left_alone(scene):
    rig = stick()
    api.set_up(rig)
    rig.tp_controller.format_version = 99
    for call in (api.set_up, api.Play, api.settings, lambda part: api.configure(part, radius=1)):
        with pytest.raises(api.Error, match="newer version"):
            call(rig)
    assert (rig.tp_controller.format_version, rig.tp_controller.radius) == (99, pytest.approx(0.3))


@pytest.mark.parametrize(
    "fields", [{"move": (math.nan, 0)}, {"move": 1}, {"held": 3}, {"look": "ab"}]
)
def test_a_wrong_command_is_refused(fields):
    with pytest.raises(api.Error, match=next(iter(fields))):
        api.Command(**fields)


def test_a_pose_left_on_a_bone_that_only_another_clip_keys_is_not_measured(scene):
    rig = stick()
    idle(rig)
    gait(rig, "Walk", 1.4, carrier="hips")
    rig.pose.bones["hips"].location = (0, -3, -0.3)
    with api.Play(rig) as play:
        assert play.step().position == pytest.approx((0, 0, 0), abs=1e-4)
        play.show()
        assert joint(rig, "hips") == pytest.approx((0, 0, 1), abs=1e-4)
