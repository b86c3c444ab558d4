"""Each camera mode, as Blender evaluates and projects it."""

import math

import bpy
import numpy as np
import pytest
from mathutils import Matrix, Vector

from support import blockout, cameras, fingerprint, moves
from support.cameras import in_picture, on_each_frame, switch
from support.rigs import RUN, hold
from support.takes import assert_same, played_back, record, takes, watch
from tp_controller import api
from tp_controller.game.cameras.requests import ViewChoice
from tp_controller.play.camera_choices import choice_after, choice_of_view, choices_in_play

ops = bpy.ops.tp_controller
POINTS = [(0, 0, 0), (1, -2, 1.5), (-2, 1, 0.3)]


@pytest.fixture
def capsule(scene):
    scene.render.fps = 30
    moves.floor()
    return moves.capsule()


def course(snapshot):
    return math.atan2(snapshot.velocity[1], snapshot.velocity[0])


def test_first_person_is_at_the_face_and_a_take_never_shows_the_head(rig):
    api.configure(rig, camera_mode="first_person")
    presses = {60: ["jump"], 130: ["dodge"]}
    commands = [
        api.Command((0, tick > 10), (0.06 * (tick > 90), 0), ["sprint"], presses.get(tick, ()))
        for tick in range(200)
    ]
    baked = record(rig, commands)
    skin = next(each for each in rig.children if each.type == "MESH")
    group = skin.vertex_groups["head"].index
    head = [e.index for e in skin.data.vertices if any(g.group == group for g in e.groups)][::7]

    def measure():
        mesh = skin.evaluated_get(bpy.context.evaluated_depsgraph_get()).data
        points = [skin.matrix_world @ mesh.vertices[index].co for index in head]
        x, y, depth = np.array([in_picture(baked.camera, each) for each in points]).T
        seen = (abs(x - 0.5) < 0.5) & (abs(y - 0.5) < 0.5) & (depth > 0)
        return seen.sum(), math.dist(baked.camera.location, np.mean(points, axis=0))

    seen, distance = on_each_frame(1, baked.frame_end, measure).T
    assert not seen.any()
    assert distance[0] < 0.25 and np.median(distance) < 0.3


def test_first_person_stays_out_of_a_wall_that_the_character_runs_into(capsule):
    api.configure(capsule, camera_mode="first_person", eye_offset=0.5)
    moves.block((-9, 9), (-4, -3), (0, 5))
    with api.Play(capsule) as play:
        ys = [each.camera.translation.y for each in hold(play, RUN, 90)]
        crouched = hold(play, api.Command(held=["crouch"]), 60)[-1]
    assert -2.96 < min(ys) < -2.9 and 1.0 < crouched.camera.translation.z < 1.25


def plain(scene):
    return cameras.camera(lens=35)


def dutch_and_shifted(scene):
    scene.render.resolution_x, scene.render.resolution_y = 1080, 1920
    return cameras.camera(rotation=(1.2, 0.4, 3.0), shift_x=0.1, shift_y=-0.2)


def from_above(scene):
    return cameras.camera(location=(0, 0, 20), rotation=(0, 0, 0.7), type="ORTHO", ortho_scale=14)


def on_a_dolly(scene):
    made = cameras.camera(sensor_fit="VERTICAL")
    made.parent = blockout.add("Dolly", scale=(1.5, 1.5, 1.5))
    blockout.key(made.parent, "rotation_euler", {1: (0, 0, 0), 30: (0, 0, 1)})
    blockout.key(made.data, "lens", {1: 20, 30: 40})
    return made


def tracking(scene):
    made, target = cameras.camera(), blockout.add("Target")
    blockout.key(target, "location", {1: (0, 0, 0), 30: (5, 0, 1)})
    made.constraints.new("TRACK_TO").target = target
    return made


@pytest.mark.parametrize("make", [plain, dutch_and_shifted, from_above, on_a_dolly, tracking])
def test_a_scene_camera_is_seen_through_moved_by_and_left_as_it_is(scene, capsule, make):
    scene.camera = own = make(scene)
    api.configure(capsule, camera_mode="scene")
    api.set_up(capsule)
    bpy.context.view_layer.update()
    before = fingerprint.fingerprint()
    seen = watch(capsule, [api.Command()] * 50 + [RUN] * 30)
    assert not fingerprint.differences(before)
    assert_same(played_back([own], 1, 41)[:, 0, :, :], seen.cameras)

    ahead = own.matrix_world @ Vector((0, 0, -9))
    moved = ahead + 0.01 * Vector(seen.snapshots[-1].velocity)
    x, y, _ = np.subtract(in_picture(own, moved), in_picture(own, ahead))
    assert y > 0 and (abs(x) < 0.02 * y or make is dutch_and_shifted), "forward is up the picture"

    copy = api.bake(seen.take, capsule).camera
    assert scene.camera == own
    both = on_each_frame(1, 41, lambda: [[in_picture(c, p) for p in POINTS] for c in (own, copy)])
    assert both[:, 0] == pytest.approx(both[:, 1], abs=1e-3)


def test_a_camera_that_tracks_the_player_is_up_to_date_on_every_tick(rig):
    bpy.context.scene.camera = own = cameras.camera()
    track = own.constraints.new("TRACK_TO")
    track.target, track.subtarget = rig, "head"
    api.configure(rig, camera_mode="scene")
    baked = record(rig, [api.Command(move=(1, 0.3))] * 60)
    assert_same(played_back([own], 1, 31), played_back([baked.camera], 1, 31))


def test_markers_cut_on_their_frame_and_a_held_move_keeps_its_course(scene, capsule):
    wide, top = cameras.camera("Wide"), from_above(scene)
    reverse = cameras.camera("Reverse", (9, -5, 2), (1.4, 0, math.pi / 2))
    reverse.hide_viewport, scene.camera = True, wide
    for frame, each in ((5, wide), (16, reverse), (50, top)):
        scene.timeline_markers.new("Cut", frame=frame).camera = each
    api.configure(capsule, camera_mode="scene")
    with api.Play(capsule) as play:
        held = hold(play, RUN, 60)
        hold(play, api.Command(), 2)
        again = hold(play, RUN, 35)
        hold(play, RUN, 10)
    assert [course(each) for each in held[10:]] == pytest.approx([-math.pi / 2] * 50, abs=1e-5)
    assert abs(course(again[-1])) == pytest.approx(math.pi, abs=0.02)
    assert scene.camera == wide
    copy, reverse.hide_viewport = api.bake(play.take, capsule).camera, False
    both = on_each_frame(
        1, 54, lambda: [[in_picture(c, p) for p in POINTS] for c in (scene.camera, copy)]
    )
    assert both[:, 0] == pytest.approx(both[:, 1], abs=1e-3)


def test_a_cut_in_a_cameras_keys_keeps_the_course_too(scene, capsule):
    scene.camera = cameras.camera()
    turns = {1: (1.3, 0, math.pi), 15: (1.3, 0, 1)}
    blockout.key(scene.camera, "rotation_euler", turns, "CONSTANT")
    api.configure(capsule, camera_mode="scene")
    with api.Play(capsule) as play:
        assert course(hold(play, RUN, 60)[-1]) == pytest.approx(-math.pi / 2, abs=1e-5)


def test_any_camera_can_be_named_and_a_missing_one_is_reported(scene, capsule):
    api.configure(capsule, camera_mode="scene", scene_camera='Side "B"')
    with api.Play(capsule) as play:
        assert play.step().camera.translation[:] == pytest.approx((0, 6, 2.5), abs=0.01)
    assert 'no camera "Side "B""' in play.warnings[0] and "Add one" in play.warnings[1]
    scene.camera, side = cameras.camera(), cameras.camera('Side "B"', (7, 0, 1))
    with api.Play(capsule) as play:
        side.name = "Renamed"
        assert play.step().camera.translation[:] == (7, 0, 1)
        bpy.data.objects.remove(side)
        assert play.step().camera.translation[:] == (0, 9, 3)


def test_the_chosen_camera_can_be_renamed_before_a_play_and_a_punch_in(scene, capsule):
    scene.camera, side = cameras.camera(), cameras.camera("Side", (7, 0, 1))
    api.configure(capsule, camera_mode="scene", scene_camera="Side")
    side.name = "Wide"
    with api.Play(capsule) as play:
        assert hold(play, RUN, 30)[-1].camera.translation[:] == (7, 0, 1)
    api.bake(play.take, capsule, frame_start=1)
    side.name = "Master"
    scene.frame_set(8)
    with api.Play(capsule, resume=True) as play:
        assert play.step().camera.translation[:] == (7, 0, 1)


def test_a_tripod_stays_and_pans_and_the_character_runs_straight_past_it(capsule):
    api.configure(capsule, camera_mode="tripod")
    with api.Play(capsule) as play:
        ticks = hold(play, api.Command(move=(0.4, -1)), 150)
        hold(play, api.Command(zoom=0.1), 60)
    assert np.ptp([course(each) for each in ticks[20:]]) < 1e-5 and ticks[-1].position[1] > 9
    baked = api.bake(play.take, capsule)
    assert np.ptp(played_back([baked.camera], 1, 106)[:, 0, :3, 3], axis=0).max() < 1e-5
    at = on_each_frame(1, 106, lambda: in_picture(baked.camera, (*capsule.location[:2], 1.5)))
    assert abs(at[:, :2] - 0.5).max() < 0.2 and at[-1, :2] == pytest.approx(0.5, abs=0.01)
    assert baked.camera.data.lens == pytest.approx(18 / math.tan(math.pi / 6) * 1.12**6, rel=0.1)


@pytest.mark.parametrize("size", [(1920, 1080), (1080, 1920), (2390, 1000)])
def test_a_group_keeps_everybody_in_the_picture(scene, capsule, size):
    scene.render.resolution_x, scene.render.resolution_y = size
    walker = moves.capsule("Walker", (5, 0, 0))
    record(walker, [api.Command(move=(-1, 0), held=["walk"])] * 200)
    giant = moves.capsule("Giant", (-4, -3, 0), opponent="stand", height=5.0)
    moves.capsule("Far", (70, 70, 0), opponent="stand")
    api.configure(capsule, camera_mode="group", group_range=20.0)
    baked = record(capsule, [api.Command((0, 0.5), (0.01, -0.002))] * 200)

    def measure():
        heights = ((capsule, 1.8), (walker, 1.8), (giant, 5.0))
        ends = [(*each.location[:2], z) for each, height in heights for z in (0, height)]
        return [in_picture(baked.camera, each) for each in ends]

    at = on_each_frame(1, baked.frame_end, measure)
    widest = abs(at[:, :, :2] - 0.5).max(axis=(1, 2))
    assert widest.max() < 0.5 and widest.min() > 0.25 and at[:, :, 2].min() > 0


def test_switching_modes_cuts_keeps_the_course_and_replays(scene, capsule):
    scene.render.fps, scene.camera = 24, cameras.camera(rotation=(1.3, 0, 2))
    moves.capsule("Other", (4, -6, 0), opponent="stand")
    modes = ["tripod", "group", "first_person", "scene", "orbit"]
    with api.Play(capsule) as play:
        ticks = hold(play, RUN, 21)
        for mode in modes:
            switch(play, mode)
            ticks += hold(play, RUN, 21)
    assert np.ptp([course(each) for each in ticks[15:]]) < 1e-5
    assert api.settings(capsule).camera_mode == "orbit"
    baked = api.bake(play.take, capsule)
    first = played_back([capsule, baked.camera], 1, baked.frame_end)
    played = np.array([each.camera.translation for each in ticks])
    for frame in np.arange(1.5, baked.frame_end - 1, 0.5):  # Motion blur sees between frames too.
        scene.frame_set(int(frame), subframe=frame % 1)
        assert np.linalg.norm(played - baked.camera.location, axis=1).min() < 0.1, frame
    ops.replay_take()
    assert_same(played_back([capsule, takes().all[1].camera], 1, baked.frame_end), first)


def test_the_key_goes_through_the_views_that_the_scene_has(scene, capsule):
    def tour(has_others):
        choices = choices_in_play(bpy.context.view_layer, capsule, has_others)
        seen = [ViewChoice("orbit")]
        while (after := choice_after(seen[-1], choices)) != seen[0]:
            seen.append(after)
        return [each.camera or each.mode for each in seen]

    own = record(capsule).camera
    assert tour(False) == ["orbit", "tripod", "first_person"]
    assert choice_of_view(own, capsule, bpy.context.view_layer) is None
    scene.camera, side = cameras.camera(), cameras.camera("Side: left")
    assert tour(True) == ["orbit", "tripod", "group", "first_person", "scene", "Side: left"]
    request = choice_of_view(side, capsule, bpy.context.view_layer).request
    assert ViewChoice.of_request(request) == ("scene", "Side: left")


def test_the_lens_is_in_millimetres_and_the_focus_on_the_subject(capsule):
    capsule.tp_controller.lens = 85
    api.configure(capsule, camera_mode="tripod", use_focus=True, f_stop=1.4)
    baked = record(capsule, [api.Command(move=(0.5, 1))] * 90)
    lens = baked.camera.data
    assert (lens.lens, lens.dof.aperture_fstop) == pytest.approx((85, 1.4)) and lens.dof.use_dof
    focus, depth = on_each_frame(
        1,
        baked.frame_end,
        lambda: (
            lens.dof.focus_distance,
            in_picture(baked.camera, (*capsule.location[:2], 1.5))[2],
        ),
    ).T
    assert focus == pytest.approx(depth, abs=0.01) and np.ptp(depth) > 5
    ops.delete_take()
    assert not bpy.data.actions and not bpy.data.cameras


@pytest.mark.parametrize(
    ("has_own", "is_by_hand", "asks", "takes_over"),
    [
        (True, True, False, False),
        (False, True, False, True),
        (True, True, True, True),
        (True, False, False, True),
    ],
)
def test_a_recording_by_hand_leaves_the_scenes_camera(
    scene, capsule, has_own, is_by_hand, asks, takes_over
):
    scene.camera = own = cameras.camera() if has_own else None
    takes().replace_camera = asks
    with api.Play(capsule) as play:
        if is_by_hand:
            cameras.by_hand(play)
        hold(play, RUN, 10)
    api.bake(play.take, capsule)
    assert scene.camera == (takes().all[0].camera if takes_over else own)
    ops.replay_take()
    assert scene.camera == (takes().all[1].camera if takes_over else own)
    ops.switch_take()
    assert scene.camera == own


def test_first_person_goes_ahead_of_a_long_nose(rig):
    nose = blockout.block("Nose", (0.05, 0.6, 0.05))
    nose.parent, nose.parent_type, nose.parent_bone = rig, "BONE", "head"
    bpy.context.view_layer.update()
    nose.matrix_world = Matrix.Translation((0, -0.3, 1.65))
    api.configure(rig, camera_mode="first_person")
    with api.Play(rig) as play:
        assert -0.7 < play.step().camera.translation.y < -0.6
