"""The shipped mannequin, measured as Blender evaluates it."""

import math
from dataclasses import dataclass

import bpy
import numpy as np
import pytest
from mathutils.geometry import intersect_point_line

from tp_controller.playground.append import add_playground

FPS = 24
RATE = 100  # samples a second, so that most fall between keys
GAITS = {
    "Walk": (0, -1.5),
    "Run": (0, -4.5),
    "Sprint": (0, -7),
    "Crouch_Walk": (0, -1.2),
    "Walk_Back": (0, 1.25),
    "Walk_Left": (1.3, 0),
    "Walk_Right": (-1.3, 0),
    "Run_Back": (0, 3.2),
    "Run_Left": (4, 0),
    "Run_Right": (-4, 0),
} | {
    f"{gait}_Back_{side}": (sign * speed * math.sqrt(0.5), speed * math.sqrt(0.5))
    for gait, speed in (("Walk", 1.25), ("Run", 3.2))
    for side, sign in (("Left", 1), ("Right", -1))
}
TRAVEL = {
    "Brake": (0, -1.0125),
    "Dodge_Forward": (0, -3),
    "Dodge_Back": (0, 1.8),
    "Dodge_Left": (1.8, 0),
    "Dodge_Right": (-1.8, 0),
    "Attack_3": (0, -1),
} | dict.fromkeys(
    ["Idle", "Crouch_Idle", "Jump", "Fall", "Land", "Attack_1", "Attack_2", "Hit", "Death"], (0, 0)
)
# The gait or stand at each end, its phase there, the metres forward and the degrees to the left.
TRANSITIONS = {
    "Walk_Start": (("Idle", 0), ("Walk", 0), 1.11, 0),
    "Run_Start": (("Idle", 0), ("Run", 0.5), 2.57, 0),
    "Walk_Stop": (("Walk", 0.5), ("Idle", 0), 0.675, 0),
    "Walk_Pivot": (("Walk", 0), ("Walk", 0.5), -0.15, 180),
    "Run_Pivot": (("Run", 0.5), ("Run", 0.5), 0, 180),
} | {
    f"Turn_{side}_{angle}": (("Idle", 0), ("Idle", 0), 0, sign * angle)
    for side, sign in (("Left", 1), ("Right", -1))
    for angle in (90, 180)
}
LOOPS = [*GAITS, "Idle", "Crouch_Idle", "Fall"]
CLIPS = [*GAITS, *TRAVEL, *TRANSITIONS]


@dataclass
class Motion:
    times: np.ndarray
    heads: dict  # bone: (sample, xyz)
    rotations: np.ndarray  # (sample, bone, wxyz)
    soles: dict  # side: (sample, vertex, xyz)
    lowest: np.ndarray
    highest: np.ndarray

    def down(self, side):
        return self.soles[side][:, :, 2] < 0.001


def vertices(obj):
    points = np.empty(len(obj.data.vertices) * 3, dtype=np.float32)
    obj.data.vertices.foreach_get("co", points)
    return points.reshape(-1, 3)


def measure(rig, action):
    body, bones = rig.children[0], rig.pose.bones
    rest = vertices(body)
    rig.animation_data.action = action
    if hasattr(action, "slots"):
        rig.animation_data.action_slot = action.slots[0]
    seconds = (action.frame_range[1] - 1) / FPS
    times = np.linspace(0, seconds, min(round(seconds * RATE), 170) + 1)
    heads, rotations, skin = [], [], []
    for frame in 1 + times * FPS:
        bpy.context.scene.frame_set(math.floor(frame), subframe=frame % 1)
        heads.append([bone.head[:] for bone in bones])
        rotations.append([bone.rotation_quaternion[:] for bone in bones])
        skin.append(vertices(body.evaluated_get(bpy.context.evaluated_depsgraph_get())))
    skin, sole = np.array(skin), rest[:, 2] < 0.002
    return Motion(
        times,
        dict(zip(bones.keys(), np.swapaxes(heads, 0, 1), strict=True)),
        np.array(rotations),
        {"L": skin[:, sole & (rest[:, 0] > 0)], "R": skin[:, sole & (rest[:, 0] < 0)]},
        skin[:, :, 2].min(axis=1),
        skin[:, :, 2].max(axis=1),
    )


@pytest.fixture(scope="module")
def motions(registered):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    rig = add_playground(bpy.context.scene, bpy.context.view_layer)
    bpy.data.batch_remove(list(bpy.data.collections["Arena"].objects))
    return {t.name: measure(rig, t.strips[0].action) for t in rig.animation_data.nla_tracks}


@pytest.fixture
def rig(scene):
    return add_playground(scene, scene.view_layers[0])


def test_it_is_a_plain_rig_with_its_clips_stashed(rig):
    tracks = rig.animation_data.nla_tracks
    assert sorted(track.strips[0].action.name for track in tracks) == sorted(CLIPS)
    assert all(track.mute for track in tracks)
    assert rig.animation_data.action is None
    assert not rig.keys()
    assert all(b.rotation_mode == "QUATERNION" and not b.constraints for b in rig.pose.bones)


def test_it_is_1_8_m_tall_on_its_origin_and_faces_minus_y(rig):
    heights, bones = vertices(rig.children[0])[:, 2], rig.data.bones
    assert (heights.min(), heights.max()) == pytest.approx((0, 1.8), abs=1e-4)
    assert bones["root"].head_local.length == 0
    assert bones["toe.L"].head_local.y < bones["foot.L"].head_local.y - 0.1
    assert bones["hand.L"].head_local.x > 0


def test_every_vertex_is_fully_weighted_to_nearby_bones(rig):
    body = rig.children[0]
    bones = [rig.data.bones[group.name] for group in body.vertex_groups]
    used = set()
    for vertex in body.data.vertices:
        assert sum(g.weight for g in vertex.groups) == pytest.approx(1, abs=1e-5)
        assert len(vertex.groups) <= 4
        for bone in (bones[g.group] for g in vertex.groups):
            used.add(bone.name)
            _, along = intersect_point_line(vertex.co, bone.head_local, bone.tail_local)
            nearest = bone.head_local.lerp(bone.tail_local, min(max(along, 0), 1))
            assert (vertex.co - nearest).length < 0.25
    assert used == set(rig.data.bones.keys()) - {"root"}


@pytest.mark.slow
@pytest.mark.parametrize("name", GAITS)
def test_a_gait_travels_at_constant_velocity(motions, name):
    motion = motions[name]
    expected = np.outer(motion.times, (*GAITS[name], 0))
    assert motion.heads["root"] == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("name", TRAVEL)
def test_other_clips_travel_their_distance_along_the_floor(motions, name):
    root = motions[name].heads["root"]
    assert root[-1, :2] - root[0, :2] == pytest.approx(TRAVEL[name], abs=1e-3)
    assert abs(root[:, 2]).max() < 1e-5


@pytest.mark.parametrize("name", LOOPS)
def test_a_loop_closes_with_no_jolt(motions, name):
    motion = motions[name]
    assert motion.rotations[-1] == pytest.approx(motion.rotations[0], abs=1e-4)
    hips = motion.heads["hips"] - motion.heads["root"]
    assert hips[-1] == pytest.approx(hips[0], abs=1e-4)
    steps = np.diff(motion.rotations, axis=0)
    assert abs(steps[0] - steps[-1]).max() <= 1.5 * abs(np.diff(steps, axis=0)).max()


@pytest.mark.parametrize(
    "name", [*GAITS, *TRANSITIONS, "Idle", "Crouch_Idle", "Land", "Attack_1", "Hit"]
)
@pytest.mark.parametrize("side", "LR")
def test_a_planted_sole_does_not_slide(motions, name, side):
    motion = motions[name]
    down = motion.down(side)
    assert down.any(axis=1).mean() > 0.18
    slid = np.zeros((down.shape[1], 2))
    steps = np.diff(motion.soles[side][:, :, :2], axis=0)
    for step, stayed in zip(steps, down[1:] & down[:-1], strict=True):
        slid = (slid + step) * stayed[:, None]
        assert np.linalg.norm(slid, axis=1).max() < 0.003


@pytest.mark.parametrize("name", GAITS)
def test_a_gait_starts_as_the_left_foot_lands(motions, name):
    motion = motions[name]
    for side, phase in (("L", 0), ("R", 0.5)):
        down = motion.down(side).any(axis=1)[:-1]
        (lands,) = np.flatnonzero(down & ~np.roll(down, 1)) / len(down)
        assert abs((lands - phase + 0.5) % 1 - 0.5) < 0.04
    flies = ~(motion.down("L").any(axis=1) | motion.down("R").any(axis=1))
    assert flies.any() == ("Walk" not in name)


@pytest.mark.parametrize("name", CLIPS)
def test_nothing_sinks_snaps_or_locks(motions, name):
    motion = motions[name]
    assert motion.lowest.min() > -0.01
    alike = (motion.rotations[1:] * motion.rotations[:-1]).sum(axis=2).min()
    assert math.degrees(2 * math.acos(min(alike, 1))) < 25
    for side in "LR":
        hip, knee, ankle = (motion.heads[f"{bone}.{side}"] for bone in ("thigh", "shin", "foot"))
        thigh, shin = (v / np.linalg.norm(v, axis=1)[:, None] for v in (knee - hip, ankle - knee))
        assert np.degrees(np.arccos((thigh * shin).sum(axis=1))).min() > 5


@pytest.mark.parametrize("name", ["Walk", "Run", "Sprint"])
def test_arms_swing_against_the_legs(motions, name):
    heads = motions[name].heads
    arms, legs = ((heads[f"{b}.L"] - heads[f"{b}.R"])[:, 1] for b in ("forearm", "shin"))
    assert np.corrcoef(arms, legs)[0, 1] < -0.8


@pytest.mark.parametrize(
    ("first", "second"),
    [("Jump", "Fall"), ("Attack_1", "Attack_2"), ("Attack_2", "Attack_3")]
    + [(name, "Idle") for name in CLIPS if name.startswith(("Land", "Brake", "Dodge", "Hit"))],
)
def test_a_clip_ends_where_the_next_begins(motions, first, second):
    alike = abs((motions[first].rotations[-1] * motions[second].rotations[0]).sum(axis=1))
    assert alike == pytest.approx(1, abs=2e-4)


@pytest.mark.parametrize("name", TRANSITIONS)
def test_a_transition_joins_its_ends_exactly(motions, name):
    *ends, metres, degrees = TRANSITIONS[name]
    motion = motions[name]
    for sample, (other, phase) in zip((0, -1), ends, strict=True):
        wanted = motions[other].rotations[round(phase * (len(motions[other].times) - 1))]
        alike = abs((motion.rotations[sample] * wanted).sum(axis=1))
        assert alike[1:] == pytest.approx(1, abs=2e-4)
    root = motion.heads["root"]
    assert root[-1] == pytest.approx((0, -metres, 0), abs=0.005)
    assert name.startswith("Turn") == (abs(root).max() < 1e-5)
    w, _, _, z = motion.rotations[-1, 0]
    assert math.degrees(2 * math.atan2(z, w)) == pytest.approx(degrees, abs=0.1)


@pytest.mark.parametrize("name", TRANSITIONS)
def test_a_transition_is_no_more_abrupt_than_a_person(motions, name):
    motion, runs = motions[name], name.startswith("Run")
    step = 3 * motion.times[1]
    for side in "LR":
        toe = motion.heads[f"toe.{side}"]
        accelerations = np.linalg.norm(toe[6:] - 2 * toe[3:-3] + toe[:-6], axis=1) / step**2
        assert accelerations.max() < (130 if runs else 70)
    x, y, _ = (motion.heads["thigh.L"] - motion.heads["thigh.R"]).T
    rates = np.degrees(np.diff(np.unwrap(np.arctan2(y, x)))) / motion.times[1]
    assert abs(rates).max() < (450 if runs else 300)
    ankles = np.linalg.norm(motion.heads["foot.L"] - motion.heads["foot.R"], axis=1)
    assert ankles.min() > 0.1


def test_it_crouches_under_the_tunnel_and_dies_lying_down(motions):
    assert max(motions[name].highest.max() for name in ("Crouch_Idle", "Crouch_Walk")) < 1.3
    assert motions["Death"].highest[-1] < 0.45
