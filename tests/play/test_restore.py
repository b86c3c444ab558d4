"""Whatever state the file is in, a rig plays, and the file is as it was afterwards."""

import bpy
import numpy as np
import pytest

from support import blockout
from support.corpus import RIGS, load_rig
from support.fingerprint import curves_of, differences, fingerprint
from support.rigs import (
    JUMP,
    RUN,
    WALK,
    add_clip,
    gait,
    hold,
    idle,
    joint,
    mannequin,
    skin_points,
    stick,
)
from tp_controller import api


def assign(rig, name):
    data = rig.animation_data
    data.action = bpy.data.actions[name]
    if hasattr(data, "action_slot"):
        data.action_slot = data.action.slots[0]


def unkeyed_edits(rig):
    assign(rig, "Run")
    bpy.context.scene.frame_set(7, subframe=0.5)
    rig.pose.bones["foot.L"].location.x += 0.25
    rig.pose.bones["head"].scale = (2, 2, 2)


def live_tracks(rig):
    for track in rig.animation_data.nla_tracks:
        track.mute = False
    rig.animation_data.nla_tracks[1].is_solo = True
    rig.animation_data.nla_tracks.active = rig.animation_data.nla_tracks[0]


def nla_off(rig):
    rig.animation_data.use_nla = False
    assign(rig, "Idle")
    rig.animation_data.action_influence = 0.3
    rig.animation_data.action_blend_type = "ADD"


def rest_position(rig):
    rig.data.pose_position = "REST"


def pose_mode(rig):
    bpy.ops.object.mode_set(mode="POSE")


def edit_mode(rig):
    bpy.ops.object.mode_set(mode="EDIT")


def scaled_parent(rig):
    rig.parent = blockout.add("Holder", location=(3, 1, 0), rotation_euler=(0, 0, 1))
    rig.parent.scale = (0.01,) * 3
    rig.scale = (100,) * 3


def moving_parent(rig):
    rig.parent = blockout.add("Cart")
    blockout.key(rig.parent, "location", {1: (0, 0, 0), 100: (50, 0, 0)})


def pinned(rig):
    rig.constraints.new("COPY_LOCATION").target = blockout.add("Pin", location=(2, 2, 0))


def driven(rig):
    rig.driver_add("location", 0).driver.expression = "2"
    driver = rig.pose.bones["hand.R"].driver_add("location", 2).driver
    target = driver.variables.new().targets[0]
    target.id, target.data_path = rig, 'pose.bones["foot.L"].location[2]'
    driver.type = "SUM"


def deltas(rig):
    rig.delta_location = (1, 2, 0)
    rig.delta_rotation_quaternion = (0.8, 0, 0, 0.6)


def hidden(rig):
    blockout.block("Hat", (0.2, 0.2, 1.8), parent=rig)
    rig.hide_set(True)


def awkward_names(rig):
    rig.name = 'a "b" \\ c.d 骑士'
    rig.data.bones["foot.L"].name = 'x"]\\.左脚'
    bpy.data.actions["Walk"].name = 'Walk "\\ 走'
    for action in bpy.data.actions:
        for curve in curves_of(action):
            curve.data_path = curve.data_path.replace(
                "foot.L", bpy.utils.escape_identifier('x"]\\.左脚')
            )


STATES = [
    *(unkeyed_edits, live_tracks, nla_off, rest_position, pose_mode, edit_mode, scaled_parent),
    *(moving_parent, pinned, driven, deltas, hidden, awkward_names),
]


@pytest.fixture
def rig(scene):
    rig = stick()
    idle(rig)
    gait(rig, "Walk", 1.4)
    gait(rig, "Run", 2.4, frames=16)
    return rig


def assert_walks(rig, play):
    reaches = []
    hold(play, WALK, 60)
    for _ in range(12):
        snap = hold(play, WALK, 5)[-1]
        play.show()
        assert joint(rig, "hips") - snap.position == pytest.approx((0, 0, 1), abs=0.04)
        reaches.append(joint(rig, "foot.R") - snap.position)
    assert np.linalg.norm(np.ptp(reaches, axis=0)) == pytest.approx(0.7, abs=0.12)
    assert np.linalg.norm(snap.velocity) == pytest.approx(1.4, rel=0.01)


@pytest.mark.slow_after_first
@pytest.mark.parametrize("prepare", STATES)
def test_it_plays_and_is_put_back(rig, prepare):
    prepare(rig)
    before = fingerprint()
    api.set_up(rig)
    assert not differences(before)
    with api.Play(rig) as play:
        assert_walks(rig, play)
    assert not differences(before)


def test_an_exception_puts_it_back_too(rig):
    unkeyed_edits(rig)
    before = fingerprint()
    with pytest.raises(ZeroDivisionError), api.Play(rig) as play:
        assert_walks(rig, play)
        raise ZeroDivisionError
    assert not differences(before)
    with api.Play(rig) as play:
        assert_walks(rig, play)


def test_drivers_on_bones_stay_live(rig):
    driven(rig)
    with api.Play(rig) as play:
        for _ in range(8):
            hold(play, WALK, 11)
            play.show()
            bones = rig.pose.bones
            assert bones["hand.R"].location.z == pytest.approx(bones["foot.L"].location.z)


def test_tweak_mode_comes_back(rig):
    track = rig.animation_data.nla_tracks[1]
    track.mute, track.select = False, True
    rig.animation_data.nla_tracks.active = track
    track.strips[0].select = True
    rig.animation_data.use_tweak_mode = True
    before = fingerprint()
    with api.Play(rig) as play:
        assert_walks(rig, play)
    assert not differences(before)


def test_a_skin_that_is_not_parented_comes_along(scene):
    rig = mannequin()
    skins = list(rig.children)
    for skin in skins:
        skin.parent = None
    before = fingerprint()
    with api.Play(skins[0]) as play:
        snap = hold(play, RUN, 100)[-1]
        play.show()
        assert skin_points(skins).mean(axis=0)[:2] == pytest.approx(snap.position[:2], abs=0.3)
    assert not differences(before)


def test_the_top_of_a_hierarchy_is_what_moves_when_it_is_given(rig):
    scaled_parent(rig)
    before = fingerprint()
    with api.Play(rig.parent) as play:
        assert_walks(rig, play)
        assert rig.parent.location[:] == pytest.approx(play.show().position, abs=1e-3)
    assert not differences(before)


def test_shape_keys_and_custom_properties_play(rig):
    head = blockout.block("Face", (0.2, 0.2, 1.8), parent=rig)
    head.shape_key_add(name="Basis")
    smile = head.shape_key_add(name='Smile "wide"')
    keys = head.data.shape_keys
    blockout.key(smile, "value", {1: 0.8, 25: 0.8})
    if hasattr(keys.animation_data, "action_slot"):
        walk = bpy.data.actions["Walk"]
        bag = walk.layers[0].strips[0].channelbag(walk.slots.new("KEY", keys.name), ensure=True)
        bag.fcurves.new(smile.path_from_id("value")).keyframe_points.insert(1, 0.8)
        bpy.data.actions.remove(keys.animation_data.action)
    else:
        keys.animation_data.action.name = f"{keys.name}|Walk"
        keys.animation_data.action.use_fake_user = True
    keys.animation_data_clear()
    smile.value = 0.1
    rig.pose.bones["head"]['mood "x"'] = 0.25
    walk = bpy.data.actions["Walk"]
    curves = (
        walk.layers[0].strips[0].channelbags[0].fcurves
        if getattr(walk, "layers", None)
        else walk.fcurves
    )
    curves.new('pose.bones["head"]["mood \\"x\\""]').keyframe_points.insert(1, 0.75)
    before = fingerprint()
    with api.Play(rig) as play:
        for _ in range(40):
            weight = play.step(WALK).weights.get("walk", 0)
            play.show()
            assert smile.value == pytest.approx(0.1 + 0.7 * weight, abs=1e-4)
            assert rig.pose.bones["head"]['mood "x"'] == pytest.approx(
                0.25 + 0.5 * weight, abs=1e-4
            )
    assert not differences(before)


def linked_rig(rig, tmp_path):
    library = blockout.collection("Hero")
    library.objects.link(rig)
    bpy.data.libraries.write(str(tmp_path / "hero.blend"), {library})
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    with bpy.data.libraries.load(str(tmp_path / "hero.blend"), link=True) as (_, wanted):
        wanted.collections = ["Hero"]
    return wanted.collections[0]


def test_a_linked_rig_is_refused_with_the_fix(rig, tmp_path):
    hero = linked_rig(rig, tmp_path)
    for part in (blockout.instance(hero), hero.objects[0]):
        with pytest.raises(api.Error, match="Library Override > Make"):
            api.Play(part)


def test_a_library_override_plays_and_keeps_its_settings(rig, tmp_path):
    context = bpy.context
    hero = linked_rig(rig, tmp_path)
    instancer = blockout.instance(hero)
    made = hero.override_hierarchy_create(context.scene, context.view_layer, do_fully_editable=True)
    bpy.data.objects.remove(instancer)
    rig = made.objects[0]
    api.configure(rig, radius=0.45)
    api.configure_clip(rig, "run", rate=0.5)
    before = fingerprint()
    with api.Play(rig) as play:
        assert_walks(rig, play)
    assert not differences(before)
    api.configure_clip(rig, "sprint", action="Walk")
    rig.tp_controller_bones.parts.add().bone = "hips"
    for _ in range(3):  # Each save compares the override with its library afresh.
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "shot.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "shot.blend"))
    rig = bpy.context.scene.objects[0]
    assert rig.tp_controller_bones.parts[0].bone == "hips"
    assert rig.tp_controller.clips["sprint"].action.name == "Walk"
    assert api.set_up(rig).clips["run"] == "Run"
    assert (api.settings(rig).radius, api.settings(rig).run_speed) == pytest.approx((0.45, 1.8))


def test_an_object_that_had_no_animation_data_gets_none(scene):
    empty = blockout.add("Empty", location=(1, 2, 3))
    before = fingerprint()
    with api.Play(empty) as play:
        snap = hold(play, RUN, 90)[-1]
        play.show()
        assert empty.location[:] == pytest.approx(snap.position, abs=1e-5)
    assert snap.velocity == pytest.approx((0, -5, 0), abs=1e-3)
    assert not differences(before)


def test_a_clip_edited_between_plays_is_picked_up(rig):
    assert api.settings(rig).walk_speed == pytest.approx(1.4)
    for curve in curves_of(bpy.data.actions["Walk"]):
        if curve.data_path == 'pose.bones["root"].location':
            for point in curve.keyframe_points:
                point.co.y *= 2
    with api.Play(rig) as play:
        assert hold(play, WALK, 90)[-1].velocity[1] == pytest.approx(-2.8, rel=1e-3)


def test_edits_during_play_apply_at_once_and_are_kept(rig):
    wave = add_clip(rig, "Wave", 24, lambda s: {("hand.L", "location"): (0.5, 0, s * (1 - s))})
    before = fingerprint()
    with api.Play(rig) as play:
        hold(play, RUN, 90)
        api.configure(rig, run_speed=9)
        assert play.step(RUN).velocity[1] == pytest.approx(-9, rel=1e-3)
        api.configure_clip(rig, "run", action=wave)
        snap = play.step(RUN)
        play.show()
        assert rig.pose.bones["hand.L"].location.x == pytest.approx(0.5)
        assert rig.location[:] == pytest.approx(snap.position, abs=1e-4)
    assert not differences(before)
    assert (api.settings(rig).run_speed, api.set_up(rig).clips["run"]) == (9, "Wave")


@pytest.mark.slow
@pytest.mark.parametrize("name", RIGS)
def test_corpus_rigs_are_put_back(scene, name):
    rig = load_rig(name)
    before = fingerprint()
    with api.Play(rig) as play:
        for command in (RUN, JUMP, RUN):
            hold(play, command, 20)
            play.show()
    assert not differences(before)
