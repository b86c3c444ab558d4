"""Looking, judged by the way that the head faces in Blender's own evaluated pose."""

import itertools
import math
import random

import bpy
import numpy as np
import pytest
from mathutils import Quaternion, Vector

from support import corpus, lookalikes, rigs
from support import footwork as fw
from support.fingerprint import differences, fingerprint
from support.takes import copy_of
from tp_controller import api
from tp_controller.blender import presets
from tp_controller.game.game import Game
from tp_controller.play.replay import Replay
from tp_controller.takes.properties import takes_of


def empty(location, name="Target"):
    target = bpy.data.objects.new(name, None)
    bpy.context.collection.objects.link(target)
    target.location = location
    return target


def around(yaw, pitch=0.0, distance=30.0):
    """Degrees to the left and up, for a character on the origin."""
    yaw, pitch = math.radians(yaw), math.radians(pitch)
    level = distance * math.cos(pitch)
    return (level * math.sin(yaw), -level * math.cos(yaw), 1.55 + distance * math.sin(pitch))


def turn_of(rig, name="head"):
    """From the bone's rest, which faces -Y, to its pose in the world."""
    bone = rig.pose.bones[name]
    return (rig.matrix_world @ bone.matrix @ bone.bone.matrix_local.inverted()).to_quaternion()


def angles(turn):
    x, y, z = turn @ Vector((0, -1, 0))
    return math.degrees(math.atan2(x, -y)), math.degrees(math.asin(z))


def miss(rig, point, name="head"):
    towards = Vector(point) - Vector(rigs.joint(rig, name))
    return math.degrees((turn_of(rig, name) @ Vector((0, -1, 0))).angle(towards))


def degrees(turn):
    return math.degrees(2 * math.asin(min(Vector(turn[1:]).length, 1.0)))


def watch(rig, commands, see, before=lambda tick, play: None):
    seen = []
    with api.Play(rig) as play:
        for tick, command in enumerate(commands):
            before(tick, play)
            play.step(command)
            play.show()
            seen.append(see())
    return seen


def added(rig, commands, names=("head",), **options):
    """For each tick and bone, the rotation in the world that looking adds to the clips."""
    tracks = []
    for strength in (1.0, 0.0):
        api.configure(rig, look_strength=strength, head_lead=strength)
        tracks.append(watch(rig, commands, lambda: [turn_of(rig, e) for e in names], **options))
    api.configure(rig, look_strength=1.0, head_lead=1.0)
    ticks = zip(*tracks, strict=True)
    return [[on @ off.inverted() for on, off in zip(*each, strict=True)] for each in ticks]


@pytest.mark.slow_after_first
@pytest.mark.parametrize("yaw, pitch", [(0, 30), (60, -35), (-90, 10)])
def test_the_head_faces_the_object(rig, yaw, pitch):
    rig.rotation_euler.z, rig.location.x = 0.7, 3.0
    point = Vector(around(yaw + 40, pitch, 2.0)) + rig.location
    api.configure(rig, look_at=empty(point))
    before = fingerprint()
    assert np.mean(watch(rig, fw.hold(1), lambda: miss(rig, point))) < 4
    assert not differences(before)


@pytest.mark.slow
def test_the_turn_is_shared_and_limited(rig):
    api.configure(rig, look_at=(target := empty(around(120))))
    names = ("hips", "upper_chest", "neck", "head")
    hips, chest, neck, head = map(degrees, added(rig, fw.hold(0.2), names)[-1])
    assert (hips, chest, head) == pytest.approx((0, 30, 100), abs=3) and 50 < neck < 75
    for pitch, limit in ((80, 40), (-80, -50)):
        target.location = around(0, pitch)
        shown = watch(rig, fw.hold(0.2), lambda: angles(turn_of(rig))[1])[-1]
        assert shown == pytest.approx(limit, abs=4)
    target.location = around(60)
    api.configure(rig, look_strength=0.5)
    assert watch(rig, fw.hold(0.2), lambda: angles(turn_of(rig))[0])[-1] == pytest.approx(30, abs=4)


def test_the_clips_own_nod_still_shows(scene):
    rig = lookalikes.add_mannequin(clips=False)
    rig.pose.bones["head"].rotation_mode = "XYZ"
    nod = ("head", "rotation_euler")
    rigs.add_clip(rig, "Idle", 24, lambda at: {nod: (0.2 * math.sin(math.tau * at), 0, 0)})
    api.configure(rig, look_at=empty(around(50, 10)))
    yaws, pitches = np.array(watch(rig, fw.hold(2), lambda: angles(turn_of(rig)))).T
    assert np.ptp(pitches) == pytest.approx(math.degrees(0.4), abs=2)
    assert (yaws.mean(), pitches.mean()) == pytest.approx((50, 10), abs=1.5)


def test_an_idle_that_looks_all_round_still_finds_the_target(scene):
    rig = lookalikes.add_mannequin(clips=False)
    rig.pose.bones["head"].rotation_mode = "XYZ"
    glance = ("head", "rotation_euler")
    rigs.add_clip(rig, "Idle", 96, lambda at: {glance: (0, 0.8 * math.sin(math.tau * at), 0)})
    api.configure(rig, look_at=empty(around(0)))
    assert 10 < max(watch(rig, fw.hold(2), lambda: miss(rig, around(0)))) < 18


def test_an_idle_that_looks_aside_does_not_hide_where_the_face_is(scene):
    rig = lookalikes.add_mannequin(clips=False)
    rig.pose.bones["head"].rotation_mode = "XYZ"
    rigs.add_clip(rig, "Idle", 8, lambda _: {("head", "rotation_euler"): (0, 0.9, 0)})
    api.configure(rig, look_at=empty(around(0)))
    assert watch(rig, fw.hold(0.1), lambda: miss(rig, around(0)))[-1] < 2


def test_a_side_on_stance_leaves_the_neck_less_to_turn(scene):
    rig = lookalikes.add_mannequin(clips=False)
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    twists = {("chest", "rotation_euler"): (0, -0.7, 0), ("head", "rotation_euler"): (0, 0.7, 0)}
    rigs.add_clip(rig, "Idle", 8, lambda _: twists)
    api.configure(rig, look_at=empty(around(100)))

    def neck():
        return angles(turn_of(rig))[0] - angles(turn_of(rig, "upper_chest"))[0]

    assert watch(rig, fw.hold(0.1), neck)[-1] == pytest.approx(70, abs=2)


def test_a_clip_that_lies_down_does_not_look(rig):
    rig.pose.bones["hips"].rotation_mode = "QUATERNION"
    lying = {("hips", "rotation_quaternion"): Quaternion((1, 0, 0), 1.5)}
    api.configure_clip(rig, "crouch", action=rigs.add_clip(rig, "Lie", 8, lambda _: lying))
    api.configure(rig, look_at=empty(around(40)))
    turns = added(rig, fw.hold(0.1) + fw.hold(0.8, held={"crouch"}))
    assert degrees(turns[0][0]) > 35 and degrees(turns[-1][0]) < 1


def test_a_target_that_passes_behind_is_given_up(rig):
    api.configure(rig, look_at=(target := empty(around(90))))

    def circle(tick, _):
        target.location = around(90 + tick)

    yaws = np.array(watch(rig, fw.hold(3.5), lambda: angles(turn_of(rig))[0], circle))
    assert yaws[25] > 90 and np.abs(yaws[80:150]).max() < 8 and yaws[195] < -70


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(3))
def test_any_targets_and_moves_stay_smooth_and_within_the_limits(rig, seed):
    chance, commands, points = random.Random(seed), [], []
    api.configure(rig, look_at=(target := empty((0, 0, 0))))
    while len(commands) < 300:
        move = chance.choice([(0, 0), (0, 1), (1, 0), (0, -1)])
        held, pressed = chance.choice([[], ["walk"], ["strafe"]]), ["attack", "jump", "dodge", "x"]
        commands += fw.hold(0.4, move, held, {chance.choice(pressed)} - {"x"})
    while len(points) < len(commands):
        point = around(chance.uniform(-180, 180), chance.uniform(-90, 90), chance.uniform(0, 6))
        points += [point] * chance.randint(1, 40)

    def jump_about(tick, _):
        target.location = rig.location * (tick > 0) + Vector(points[tick])

    def in_own_space():
        own = rig.matrix_world.to_quaternion().inverted()
        return own @ turn_of(rig), own @ turn_of(rig, "upper_chest"), rigs.joint(rig, "foot.L")

    on = watch(rig, commands, in_own_space, jump_about)
    api.configure(rig, look_strength=0, head_lead=0)
    off = watch(rig, commands, in_own_space, jump_about)
    assert np.array([e[2] for e in on]) == pytest.approx(np.array([e[2] for e in off]), abs=1e-5)
    heads, chests = ([a[i] @ b[i].inverted() for a, b in zip(on, off, strict=True)] for i in (0, 1))
    # The largest yaw with the largest pitch makes 109 degrees for the head and 32 for the chest.
    assert 60 < max(map(degrees, heads)) < 109 and max(map(degrees, chests)) < 32
    speeds = np.array([degrees(b @ a.inverted()) * 60 for a, b in itertools.pairwise(heads)])
    assert speeds.max() < 400
    # From rest, or at a reversal, it takes more than a tick to get to that speed.
    assert np.abs(np.diff(speeds)).max() < 270


@pytest.mark.slow_after_first
@pytest.mark.parametrize("upper_body", [False, True])
def test_the_chest_stays_out_of_an_attack(rig, upper_body):
    api.configure(rig, look_at=empty(around(60)), upper_body_attacks=upper_body)
    commands = fw.hold(0.1) + fw.hold(0.35, pressed={"attack"})
    turns = added(rig, commands, ("upper_chest", "head"))
    assert degrees(turns[0][0]) > 15
    assert degrees(turns[-1][0]) < 1 and degrees(turns[-1][1]) > 20


@pytest.mark.slow_after_first
@pytest.mark.parametrize("cause", ["dodge", "hurt", "death"])
def test_it_fades_out(rig, cause):
    api.configure(rig, look_at=empty(around(40)))

    def strike(tick, play):
        if tick == 6 and cause != "dodge":
            play.damage(1e6 if cause == "death" else 1)

    commands = fw.hold(0.1) + fw.hold(0.3, (0, 0), pressed={cause} & {"dodge"})
    turns = added(rig, commands, before=strike)
    assert degrees(turns[0][0]) > 35 and degrees(turns[-1][0]) < 2


def test_the_head_leads_a_turn(rig, monkeypatch):
    step, ahead = Game.step, [0.3] * 30 + [-math.pi] * 30 + [0.0] * 60
    ticks = iter(ahead * 2)

    def steered(game, intent):
        step(game, intent)
        game.player.turn_ahead = next(ticks)

    monkeypatch.setattr(Game, "step", steered)
    turns = added(rig, fw.hold(2), ("upper_chest", "head"))
    chest, head = np.array([[angles(each)[0] for each in tick] for tick in turns]).T
    # In a circle of 2 radians a second, this is 0.1 to 0.2 s.
    assert 0.2 < math.radians(head[29]) < 0.4 and 0 < chest[29] < head[29] / 2
    assert head[59] == pytest.approx(-60, abs=1) and abs(head[-1]) < 1e-3


def test_a_locked_foe_comes_before_the_object_and_looks_back(rig):
    foe = copy_of(rig, "Foe", y=-3)
    foe.scale, foe.rotation_euler.z = (2, 2, 2), math.pi
    api.configure(foe, opponent="follow")
    api.configure(rig, look_at=empty(around(70)))

    def misses():
        return miss(rig, rigs.joint(foe, "head")), miss(foe, rigs.joint(rig, "head"))

    seen = watch(rig, fw.hold(0.7) + fw.hold(1, held={"strafe"}), misses)
    assert seen[40][0] > 50 and seen[40][1] < 6 and max(seen[-1]) < 6


@pytest.mark.parametrize("opponent", ["none", "stand"])
def test_a_character_is_looked_at_in_the_face(rig, opponent):
    other = copy_of(rig, "Other", y=-1.5)
    other.location.x = 1.5
    api.configure(other, opponent=opponent)
    api.configure(rig, look_at="Other")
    assert watch(rig, fw.hold(0.5), lambda: miss(rig, rigs.joint(other, "head")))[-1] < 4


def test_the_cameras_aim_is_followed_only_when_asked(rig):
    for is_on in (False, True):
        api.configure(rig, look_with_camera=is_on)
        with api.Play(rig) as play:
            for command in fw.hold(0.5, look=(0.03, 0)) + fw.hold(0.5):
                play.step(command)
            view = play.show()._presentation.camera.matrix().to_3x3() @ Vector((0, 0, -1))
            apart = math.degrees(view.angle(turn_of(rig) @ Vector((0, -1, 0))))
        assert apart < 5 if is_on else apart > 40


@pytest.mark.slow
@pytest.mark.parametrize("has_context_driver", [False, True])
def test_a_moving_object_is_followed_in_play_and_in_the_take(scene, rig, has_context_driver):
    scene.render.fps, target = 60, empty((0, 0, 0))
    target.parent = carrier = empty((0, 0, 0), "Carrier")
    for frame, x in ((1, -2), (121, 2)):
        carrier.location = (x, -3, 1)
        carrier.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    if has_context_driver:
        target.driver_add("scale", 0).driver.variables.new().type = "CONTEXT_PROP"
    api.configure(rig, look_at="Target")
    shown = []
    with api.Play(rig) as play:
        for _ in range(120):
            play.step()
            play.show()
            shown.append(turn_of(rig))
            assert miss(rig, target.matrix_world.translation) < 10
    with api.Play(rig) as unseen:
        rigs.hold(unseen, rigs.IDLE, 120)
    api.bake(unseen.take, rig, frame_start=1)
    for frame, turn in enumerate(shown, 2):
        scene.frame_set(frame)
        assert degrees(turn_of(rig) @ turn.inverted()) < 0.2


def test_a_renamed_object_is_kept_and_a_lost_one_is_warned_of(rig):
    rig.tp_controller.look_at_object = target = empty(around(60))
    target.name = "Renamed"
    assert api.settings(rig).look_at == "Renamed"
    with api.Play(rig) as play:
        play.step()
        play.show()
        assert miss(rig, around(60)) < 5 and not any("look at" in e for e in play.warnings)
        bpy.data.objects.remove(target)
        rigs.hold(play, rigs.IDLE, 40)
        play.show()
        assert miss(rig, around(0)) < 8 and any('look at "Renamed"' in e for e in play.warnings)
    with pytest.raises(api.Error, match="was deleted"):
        api.configure(rig, look_at=target)
    # Deleting in the viewport only unlinks an object that a setting still points to.
    bpy.context.collection.objects.unlink(empty(around(60), "Unlinked"))
    lost = dict.fromkeys(("Nothing", "Unlinked"), "no such object")
    for name, warning in (lost | {rig.name: "part of itself"}).items():
        api.configure(rig, look_at=name)
        with api.Play(rig) as play:
            assert any(warning in each for each in play.warnings)


def test_the_object_can_change_during_play_and_is_in_no_preset(rig, tmp_path):
    empty(around(-50))
    with api.Play(rig) as play:
        for name, yaw in (("Target", -50), (None, 0), ("Target", -50)):
            api.configure(rig, look_at=name)
            rigs.hold(play, rigs.IDLE, 30)
            play.show()
            assert miss(rig, around(yaw)) < 8
    presets.write(path := tmp_path / "preset.json", "movement", api.settings(rig))
    assert "look_at" not in presets.read(path).settings


def test_a_replay_looks_as_the_play_did(scene, rig):
    api.configure(rig, look_with_camera=True)
    with api.Play(rig) as play:
        rigs.hold(play, api.Command(look=(0.02, 0.005)), 50)
    scene.frame_set(api.bake(play.take, rig).frame_end)
    played = turn_of(rig)
    replay = Replay.of_take(takes_of(scene).all[-1])
    scene.frame_set(replay.run(scene, bpy.context.view_layer, lambda _: None).frame_end)
    assert degrees(played) > 30 and degrees(turn_of(rig) @ played.inverted()) < 0.1


def test_rigify_looks_through_its_head_control(scene):
    rig = lookalikes.add_rigify()
    rigs.add_clip(rig, "Idle", 8, lambda _: {("torso", "location"): (0, 0, -0.05)})
    api.configure(rig, look_at=empty(point := around(55, 20)))
    assert watch(rig, fw.hold(0.1), lambda: miss(rig, point, "DEF-spine.006"))[-1] < 1


@pytest.mark.slow
def test_a_head_that_a_constraint_aims_is_left_alone(rig):
    rig.pose.bones["head"].constraints.new("DAMPED_TRACK").target = empty((0, 0, 9), "Sky")
    api.configure(rig, look_at=empty(around(60)))
    assert max(map(degrees, added(rig, fw.hold(0.1), ("upper_chest", "head"))[-1])) < 0.01


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.RIGS)
def test_corpus_rigs_turn_their_heads_and_not_their_feet(scene, name):
    rig = corpus.load_character(name)
    with api.Play(rig) as play:
        clips = play._session.instances[0].animation_set
    if name in ("kenney-platformer", "tps-red-robot"):
        assert clips.profile.head is None
        return
    still = fw.watch(rig, fw.hold(0.1))
    size, heading = api.settings(rig).size, math.degrees(clips.profile.heading)
    api.configure(rig, look_at=empty(Vector(around(heading + 50)) * size))
    head = clips.skeleton.nodes[clips.profile.head].name
    as_imported = rig.matrix_world.to_quaternion()
    yaws = watch(rig, fw.hold(1), lambda: angles(turn_of(rig, head) @ as_imported.inverted())[0])
    assert np.mean(yaws) == pytest.approx(heading + 50, abs=12)
    assert fw.watch(rig, fw.hold(0.1)).soles == pytest.approx(still.soles, abs=1e-4 * size)
