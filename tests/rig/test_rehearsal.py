"""Set Up measures what it chooses, and says what is wrong. Check Clips gives the figures."""

import math

import bpy
import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Quaternion, Vector

from support import lookalikes
from support.fingerprint import curves_of, fingerprint
from support.raw_takes import played
from support.rigs import WALK, add_clip, foot_at, gait, hold, idle, joint, mannequin, stick
from tp_controller import api
from tp_controller.anim.clip import Clip
from tp_controller.anim.profile import RigProfile
from tp_controller.anim.roles import GAITS, ROLES
from tp_controller.rig.clips.fallbacks import with_fallbacks
from tp_controller.rig.clips.prepare import PreparedClip
from tp_controller.rig.set_up_warnings import Fix, open_warnings


def walk_with(rig, name, extra):
    def pose_at(share):
        feet = {("foot.L", "location"): foot_at(share, 1.4)}
        return {**feet, ("foot.R", "location"): foot_at(share + 0.5, 1.4), **extra(share)}

    return add_clip(rig, name, 24, pose_at)


FAULTS = {
    "tips over by 180 degrees": lambda s: {
        ("hips", "rotation_quaternion"): Quaternion((1, 0, 0), math.tau * s)
    },
    "floats 30 cm above the floor": lambda _: {("hips", "location"): (0, 0, 0.3)},
    "sinks 20 cm into the floor": lambda _: {("hips", "location"): (0, 0, -0.2)},
    "slides its feet by 2.6 m a second": lambda s: {("root", "location"): (0, -4 * s, 0)},
    "pulls the body out of shape": lambda _: {("head", "location"): (0, 3, 0)},
}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_clip_that_fails_gives_way_whatever_its_name(scene, fault):
    rig = stick()
    idle(rig)
    walk_with(rig, "Walk", FAULTS[fault])
    assert any('"Walk"' in each and fault in each for each in api.set_up(rig).warnings)
    gait(rig, "clip_7", 1.4)
    report = api.set_up(rig)
    assert report.clips["walk"] == "clip_7"
    assert any('"Walk" is not used' in each and fault in each for each in report.warnings)
    first, *others = api.check_clips(rig)
    assert (first.action, first.role) == ("Walk", None)
    assert fault in " ".join(first.warnings)
    assert not any(each.warnings for each in others)


def test_a_gait_off_the_floor_is_put_on_it(scene):
    rig = stick()
    idle(rig)
    walk_with(rig, "Walk", FAULTS["floats 30 cm above the floor"])
    assert played(rig, WALK)["floor"] == pytest.approx(0, abs=0.005)


def test_the_users_own_choice_is_kept_with_a_warning(scene):
    rig = stick()
    gait(rig, "Walk", 1.4)
    api.configure_clip(rig, "walk", action=gait(rig, "Moonwalk", -1.4))
    report = api.set_up(rig)
    assert report.clips["walk"] == "Moonwalk"
    assert any('"Moonwalk"' in each for each in report.warnings)


@pytest.mark.parametrize("name", ["Eating", "Action.004"])
def test_feet_that_only_paw_the_ground_are_no_gait(scene, name):
    rig = stick()
    idle(rig)
    add_clip(rig, name, 24, lambda share: {("foot.L", "location"): foot_at(share, 1.0)})
    report = api.set_up(rig)
    assert report.clips == {"idle": "Idle"}
    assert f'Found but not used: "{name}".' in report.warnings


def test_check_clips_gives_the_figures_of_the_formulas(scene):
    rig = stick()
    idle(rig)
    gait(rig, "Walk", 1.4, path=lambda share: (0, -1.6 * share, 0))
    add_clip(rig, "Sit", 12, lambda s: {("hips", "location"): (0, 0, -0.1 - 0.25 * s)})
    rig.scale = (2, 2, 2)
    api.set_up(rig)
    before = fingerprint()
    checks = {check.action: check for check in api.check_clips(rig)}
    assert fingerprint() == before
    assert {name: e.role for name, e in checks.items()} == {
        "Idle": "idle",
        "Walk": "walk",
        "Sit": None,
    }
    walk, sit = checks["Walk"], checks["Sit"]
    figures = (walk.duration, walk.speed, walk.foot_slide, walk.loop_seam, walk.floor_contact)
    assert figures == pytest.approx((1.0, 3.2, 0.4, 0, 0), abs=2e-3)
    figures = (sit.duration, sit.speed, sit.loop_seam, sit.floor_contact)
    assert figures == pytest.approx((0.5, 0, 0.5, -0.7), abs=2e-3)


def test_the_mannequin_has_nothing_doubtful(scene):
    rig = mannequin()
    assert api.set_up(rig).warnings == []
    checks = api.check_clips(rig)
    assert {check.action for check in checks} == set(bpy.data.actions.keys())
    assert not any(check.warnings for check in checks)


def test_connected_hips_are_carried_by_their_parent(scene):
    rig = stick()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    bones["root"].tail, bones["hips"].use_connect = bones["hips"].head, True
    bpy.ops.object.mode_set(mode="OBJECT")
    idle(rig)
    turned = {("hips", "rotation_quaternion"): Quaternion((0, 0, 1), 0.8)}
    walk_with(
        rig, "Walk", lambda s: {**turned, ("hips", "location"): Vector((0, 0, 0.01 * s * (1 - s)))}
    )
    seen = played(rig, WALK)
    assert (seen["speed"], seen["askew"]) == pytest.approx((1.4, 0), abs=0.1)


def test_a_guess_gives_way_to_a_borrowed_clip_and_a_true_gait_does_not(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    bpy.data.actions["Idle"].name, bpy.data.actions["Walk"].name = "animation_0", "animation_1"
    assert api.set_up(rig).clips == {"idle": "animation_0", "walk": "animation_1"}
    rig.name = "The Running Dead, who sit and swim and fall about"
    clips = api.borrow_clips(rig).clips
    assert clips["walk"] == "animation_1"
    assert [clips[e].rpartition("|")[2] for e in ("idle", "run", "death")] == [
        "Idle",
        "Run",
        "Death",
    ]


@given(st.dictionaries(st.sampled_from(GAITS), st.tuples(st.floats(0.05, 20), st.booleans())))
def test_gaits_are_always_in_order_and_own_ones_keep_their_speed(gaits):
    prepared = {
        role: PreparedClip(Clip(role, 0, 1, True, speed=speed), None, True, None, is_borrowed)
        for role, (speed, is_borrowed) in gaits.items()
    }
    speeds = with_fallbacks(prepared, ROLES, Clip(), RigProfile(1.8, None))[1]
    assert speeds["walk"] < speeds["run"] <= speeds["sprint"]
    own = {role: gaits[role][0] for role in GAITS if role in gaits and not gaits[role][1]}
    if list(own.values()) == sorted(set(own.values())):
        assert {role: speeds[role] for role in own} == pytest.approx(own)


def test_clips_that_shrink_the_character_are_reported(scene):
    rig = stick()
    add_clip(
        rig, "Idle", 24, lambda s: {("root", "scale"): (0.01, 0.01, 0.01 + 1e-4 * s * (1 - s))}
    )
    assert "Its clips make it 0.01 times the size" in " ".join(api.set_up(rig).warnings)


def test_a_limb_that_comes_apart_is_reported_with_the_gap(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Walk")])
    lookalikes.edit_bones(rig, lambda bones: setattr(bones["forearm.L"], "use_connect", False))
    lookalikes.play(rig, bpy.data.actions["Walk"])
    rig.pose.bones["forearm.L"].location.y = 0.3
    rig.pose.bones["forearm.L"].keyframe_insert("location")
    assert (
        '"Walk", used for walk, pulls the body out of shape by 30 cm.' in api.set_up(rig).warnings
    )


def test_a_run_with_a_side_in_its_name_is_no_strafe_if_it_goes_forwards(scene):
    rig = stick()
    gait(rig, "Run", 2.4)
    gait(rig, "Run_SwordRight", 2.4)
    report = api.set_up(rig)
    assert report.clips == {"run": "Run"}
    assert '"Run_SwordRight" is not used for run_right: it goes forwards.' in report.warnings


def test_borrowing_leaves_a_flawed_clip_of_its_own_to_the_warnings_button(scene):
    rig = mannequin()
    bpy.data.batch_remove([bpy.data.actions["Jump"]])
    for curve in (e for e in curves_of(bpy.data.actions["Walk"]) if '"root"' in e.data_path):
        for point in curve.keyframe_points if curve.data_path.endswith("location") else ():
            point.co.y *= 2
    report = api.borrow_clips(rig)
    assert (report.clips["walk"], report.clips["jump"]) == ("Walk", "Mannequin|Jump")
    assert [e.role for e in open_warnings(rig.tp_controller) if e.fix is Fix.REPLACE] == ["walk"]
    bpy.context.view_layer.objects.active = rig
    bpy.ops.tp_controller.borrow_role(role="walk")
    assert api.set_up(rig).clips["walk"] == "Mannequin|Walk"


def test_a_run_whose_feet_give_no_course_is_turned_by_its_body(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name != "Idle"])

    def swing(share):
        angle = 0.5 * math.sin(math.tau * share)
        legs = {"hips": 0.0, "thigh.L": angle, "thigh.R": -angle}
        pose = {(b, "rotation_quaternion"): Quaternion((1, 0, 0), a) for b, a in legs.items()}
        return {**pose, ("root", "rotation_quaternion"): Quaternion((0, 0, 1), math.pi / 2)}

    add_clip(rig, "Run", 16, swing)
    with api.Play(rig) as play:
        snap = hold(play, api.Command(move=(0, 1)), 60)[-1]
        play.show()
        x, y, _ = joint(rig, "thigh.L") - joint(rig, "thigh.R")
        assert '"Run", used for run, slides its feet' in " ".join(play.warnings)
    assert math.degrees(math.atan2(y, x) - snap.heading) == pytest.approx(0, abs=5)


def test_a_run_in_slow_motion_is_reported_until_its_rate_is_raised(scene):
    rig = mannequin()
    bpy.data.batch_remove([e for e in bpy.data.actions if e.name not in ("Idle", "Run")])
    scene.render.fps = 6
    assert "no faster than a walk" in " ".join(api.set_up(rig).warnings)
    api.configure_clip(rig, "run", rate=4)
    assert "no faster" not in " ".join(api.set_up(rig).warnings)


def test_an_idle_that_takes_the_body_apart_is_checked_against_the_scene(scene):
    rig = lookalikes.add_mannequin(clips=False)
    lookalikes.edit_bones(rig, lambda bones: setattr(bones["head"], "use_connect", False))
    add_clip(rig, "Idle", 8, lambda s: {("head", "location"): (0, 0.5 + 0.01 * s * (1 - s), 0)})
    assert "out of the shape that it has in the scene" in " ".join(api.set_up(rig).warnings)


def test_a_toe_that_dips_as_it_lands_does_not_hide_the_stance(scene):
    def foot(phase):
        place = foot_at(phase, 1.4)
        if not 0.05 < phase % 1.0 < 0.9:
            place.y, place.z = foot_at(0.05, 1.4).y, -0.04
        return place

    rig = stick()
    idle(rig)
    feet = {"foot.L": 0.0, "foot.R": 0.5}
    add_clip(rig, "Walk", 24, lambda s: {(e, "location"): foot(s + at) for e, at in feet.items()})
    assert api.settings(rig).walk_speed == pytest.approx(1.4, abs=0.02)


@pytest.mark.parametrize(("way", "roles"), [((0, 1, 0), {"idle", "walk"}), ((1, 0, 0), {"idle"})])
def test_stiff_legs_that_swing_sideways_are_not_guessed_to_walk(scene, way, roles):
    rig = stick()
    idle(rig)

    def swing(share):
        reach = Vector(way) * 0.3 * math.sin(math.tau * share)
        return {("foot.L", "location"): reach, ("foot.R", "location"): -reach}

    add_clip(rig, "clip_7", 24, swing)
    assert set(api.set_up(rig).clips) == roles


def test_a_tail_that_sweeps_the_floor_is_no_foot(scene):
    rig = stick()

    def add_tail(bones):
        tail = bones.new("tail")
        tail.head, tail.tail, tail.parent = (0, 0.8, 0), (0, 1, 0), bones["hips"]

    lookalikes.edit_bones(rig, add_tail)
    idle(rig)
    walk_with(rig, "Walk", lambda s: {("tail", "location"): (math.sin(math.tau * s), 0, 0)})
    assert api.settings(rig).walk_speed == pytest.approx(1.4, abs=0.02)
