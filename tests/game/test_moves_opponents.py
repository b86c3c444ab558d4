"""Opponents, blocking, locking on and zones."""

import itertools
import math

import bpy
import numpy as np
import pytest

from support.corpus import load_rig
from support.fingerprint import differences, fingerprint
from support.moves import FORWARD, RIGHT, block, capsule, floor, go, states, ticks_of, until
from tp_controller import api
from tp_controller.game.controllers.opponent import OpponentController

pytestmark = pytest.mark.usefixtures("scene")


def gap(snapshot, name="Foe"):
    return math.dist(snapshot.position[:2], snapshot.opponents[name].position[:2])


def foe_states(snapshots, name="Foe"):
    return states([each.opponents[name] for each in snapshots])


@pytest.mark.parametrize(
    ("opponent", "comes", "hurts"),
    [("stand", False, False), ("follow", True, False), ("chase", True, True)],
)
def test_each_kind_of_opponent(opponent, comes, hurts):
    floor()
    capsule("Foe", (5, -6, 0), opponent=opponent)
    with api.Play(capsule()) as play:
        last = go(play, 240)[-1]
    assert (gap(last) < 2.3, last.health < 100) == (comes, hurts)


def test_an_opponent_pauses_between_combos_however_long_they_take():
    floor()
    capsule("Foe", (0, -1, 0), opponent="chase", attack_time=1.5, attack_pause=1.0)
    with api.Play(capsule()) as play:
        seen = [s.opponents["Foe"].state for s in go(play, 500)]
    spells = [(state, len(list(run)) / 60) for state, run in itertools.groupby(seen)]
    pauses = [seconds for state, seconds in spells[:-1] if state == "idle"]
    assert pauses
    assert all(0.7 <= seconds <= 1.35 for seconds in pauses)


def test_an_opponent_notices_only_what_is_near_and_in_sight():
    floor()
    block((-3, 3), (2, 2.2), (0, 3))
    capsule("Far", (0, -12, 0), opponent="chase")
    capsule("Hidden", (0, 4, 0), opponent="chase")
    with api.Play(capsule()) as play:
        seen = go(play, 60)
    assert foe_states(seen, "Far") == foe_states(seen, "Hidden") == ["idle"]


def test_an_opponent_that_is_outrun_goes_home():
    floor()
    capsule("Foe", (0, 4, 0), heading=1.0, opponent="chase", sight_range=5, run_speed=3)
    with api.Play(capsule()) as play:
        seen = go(play, 700, FORWARD)
    assert min(s.opponents["Foe"].position[1] for s in seen) < 1
    foe = seen[-1].opponents["Foe"]
    assert math.dist(foe.position, (0, 4, 0)) < 0.3
    assert (foe.state, foe.heading) == ("idle", pytest.approx(1.0, abs=0.01))


@pytest.mark.parametrize("run_speed", [5, 8])
def test_an_opponent_stops_at_a_drop(run_speed):
    floor((-2, 2))
    floor((-20, -5))
    capsule("Foe", (0, -14, 0), opponent="chase", sight_range=20, run_speed=run_speed)
    with api.Play(capsule()) as play:
        seen = go(play, 200)
    assert min(s.opponents["Foe"].position[2] for s in seen) > -0.1
    assert seen[-1].opponents["Foe"].position[1] > -6.5


def test_a_fight_is_the_same_for_a_seed_and_leaves_the_file_alone():
    floor()
    rig, foe = capsule(), capsule("Foe", (0, -4, 0), opponent="chase")
    api.set_up(rig), api.set_up(foe)
    before, fights = fingerprint(), []
    for seed in (1, 1, 2):
        with api.Play(rig, seed=seed) as play:
            fights.append(go(play, 400))
            play.show()
            assert foe.matrix_world.translation[:] == pytest.approx(
                fights[-1][-1].opponents["Foe"].position, abs=0.01
            )
    assert fights[0] == fights[1] != fights[2]
    assert not differences(before)


@pytest.mark.parametrize(("revive_time", "ending"), [(1, ["death", "idle"]), (0, ["death"])])
def test_a_beaten_opponent_revives_or_stays_down(revive_time, ending):
    floor()
    capsule("Foe", (0, -1, 0), opponent="stand", max_health=20, revive_time=revive_time)
    with api.Play(capsule()) as play:
        seen = go(play, 5, press="attack") + go(play, 150, press="attack")
        assert foe_states(seen)[-len(ending) :] == ending
        # Only the living are in the way.
        assert (go(play, 60, FORWARD)[-1].position[1] < -3) == (revive_time == 0)


@pytest.mark.parametrize("press", [(), "dodge"])
@pytest.mark.parametrize("aside", [0, 0.3])
def test_an_opponent_blocks_the_capsule_and_is_not_pushed(aside, press):
    floor()
    capsule("Foe", (aside, -2, 0), opponent="stand", radius=0.5)
    with api.Play(capsule(sprint_speed=30)) as play:
        seen = go(play, 80, FORWARD, {"sprint"}, press)
    assert min(map(gap, seen)) == pytest.approx(0.8, abs=0.02)
    assert seen[-1].opponents["Foe"].position[:2] == pytest.approx((aside, -2), abs=1e-3)
    assert (seen[-1].position[1] < -3) == bool(aside)


def test_characters_that_overlap_part_without_entering_a_wall():
    floor()
    block((-5, 5), (0.35, 1), (0, 5))
    capsule("Foe", (0, -0.1, 0), opponent="stand")
    with api.Play(capsule(at=(0, 0, 3))) as play:
        seen = go(play, 90)
    assert gap(seen[-1]) > 0.59
    assert max(s.position[1] for s in seen) < 0.055


def test_a_pack_surrounds_the_player_without_overlapping():
    floor()
    for index in range(6):
        capsule(f"Foe {index}", (index - 2.5, -5, 0), opponent="chase")
    with api.Play(capsule(max_health=5000)) as play:
        seen = go(play, 240)
    for snapshot in seen:
        places = np.array(
            [snapshot.position, *(each.position for each in snapshot.opponents.values())]
        )
        assert np.linalg.norm(places - places[:, None], axis=2)[np.triu_indices(7, 1)].min() > 0.58
    assert {each.health for each in seen[-1].opponents.values()} == {100}
    assert seen[-1].health < 4960


def test_locking_on_circles_the_target_and_keeps_it_in_view():
    floor()
    capsule("Foe", (2, -4, 0), opponent="stand")
    capsule("Behind", (0, 2, 0), opponent="stand")
    with api.Play(capsule()) as play:
        go(play, 60, held={"strafe"})
        seen = go(play, 240, RIGHT, {"strafe", "walk"})
        for snapshot in seen:
            dx, dy, _ = np.subtract(snapshot.opponents["Foe"].position, snapshot.position)
            assert math.cos(snapshot.heading - math.atan2(dx, -dy)) > 0.99
            assert (
                math.cos(
                    math.atan2(-snapshot.camera[0][2], snapshot.camera[1][2]) - math.atan2(dx, -dy)
                )
                > 0.98
            )
        assert math.dist(seen[0].position, seen[-1].position) > 5
        assert gap(seen[-1]) == pytest.approx(gap(seen[0]), rel=0.2)


@pytest.mark.parametrize("settings", [{"lock_on_range": 0}, {"lock_on_range": 3}])
def test_out_of_range_a_strafe_faces_the_view(settings):
    floor()
    capsule("Foe", (2, -4, 0), opponent="stand")
    with api.Play(capsule(**settings)) as play:
        assert go(play, 40, held={"strafe"})[-1].heading == pytest.approx(0, abs=1e-6)


def zone(kind, *spans):
    made = block(*spans, name="Zone")
    made.tp_controller_zone = kind
    return made


def test_a_damage_zone_hurts_at_intervals_until_it_is_left():
    floor()
    zone("DAMAGE", (-1, 1), (-1, 1), (0, 1)).tp_controller_zone_damage = 7
    with api.Play(capsule()) as play:
        seen = go(play, 100) + go(play, 120, FORWARD)
    assert ticks_of(seen, "hit") == [1, 46, 91]
    assert seen[-1].health == 79


def test_a_kill_zone_kills_opponents_and_the_invulnerable():
    floor()
    zone("KILL", (-9, 9), (-2.1, -2), (0, 2)).hide_set(True)
    capsule("Foe", (3, -2.2, 0), opponent="chase")
    with api.Play(capsule(invulnerable_end=1)) as play:
        seen = go(play, 90) + go(play, 60, press="dodge")
    assert states(seen) == ["idle", "dodge", "death"]
    assert seen[-1].position[1] == pytest.approx(-1.7, abs=0.1)
    assert seen[-1].opponents["Foe"].state == "death"


def test_a_flat_zone_catches_a_fast_fall():
    floor()
    bpy.ops.mesh.primitive_plane_add(size=10, location=(0, 0, 50))
    bpy.context.object.tp_controller_zone = "KILL"
    with api.Play(capsule(at=(0, 0, 200), gravity=400, terminal_speed=300)) as play:
        assert until(play, lambda s: s.grounded)[-1].state == "death"


def test_a_turned_zone_is_its_own_box():
    floor()
    bar = zone("KILL", (-0.1, 0.1), (-9, -1), (0, 2))
    bar.rotation_euler.z = math.pi / 4
    with api.Play(capsule()) as play:
        last = until(play, lambda s: s.state == "death", FORWARD, {"walk"})[-1]
    assert last.position[1] == pytest.approx(-5 + 0.4 * math.sqrt(2), abs=0.05)


@pytest.mark.parametrize(("collision", "passes"), [("AUTO", True), ("SOLID", False)])
def test_a_solid_zone_blocks_and_hurts_on_touch(collision, passes):
    floor()
    zone("DAMAGE", (-5, 5), (-3, -2), (0, 2)).tp_controller_collision = collision
    with api.Play(capsule()) as play:
        last = go(play, 120, FORWARD)[-1]
    assert last.health < 100
    assert (last.position[1] < -3) == passes


@pytest.mark.parametrize("carried", [False, True])
def test_a_moving_zone_hurts_when_it_arrives(scene, carried):
    floor()
    moved = hazard = zone("KILL", (-0.5, 0.5), (-0.5, 0.5), (0, 1))
    if carried:
        moved = hazard.parent = bpy.data.objects.new("Carrier", None)
        scene.collection.objects.link(moved)
    # The curve is symmetric, so the zone's face meets the capsule half way: after a second.
    for frame, x in ((1, 10.8), (49, -9.2)):
        moved.location.x = x
        moved.keyframe_insert("location", frame=frame)
    scene.frame_set(1)
    with api.Play(capsule()) as play:
        assert ticks_of(go(play, 90), "death") == [pytest.approx(60, abs=1)]


def test_what_is_parented_to_a_zone_stays_solid():
    floor()
    hazard = zone("KILL", (20, 21), (0, 1), (0, 1))
    hazard.location = (0, 0, -20)
    block((-5, 5), (-3, -2), (20, 23)).parent = hazard
    with api.Play(capsule()) as play:
        assert go(play, 60, FORWARD)[-1].position[1] == pytest.approx(-1.7, abs=0.02)


def test_an_empty_is_a_zone_of_its_display_size():
    floor()
    bpy.ops.object.empty_add(type="CUBE", radius=2, location=(0, -6, 0))
    bpy.context.object.tp_controller_zone = "KILL"
    with api.Play(capsule()) as play:
        last = until(play, lambda s: s.state == "death", FORWARD, {"walk"})[-1]
    assert last.position[1] == pytest.approx(-3.7, abs=0.05)


@pytest.mark.slow
def test_the_knight_and_the_quaternius_mannequin_fight_to_the_death():
    knight, other = load_rig("kaykit-knight"), load_rig("quaternius-ual")
    floor()
    other.location.y = -6
    api.configure(knight, max_health=400)
    api.configure(other, opponent="chase", max_health=60, revive_time=0)
    for rig in (knight, other):
        assert {"attack", "attack_2", "attack_3", "hit", "death"} <= api.set_up(rig).clips.keys()
    before = fingerprint()
    with api.Play(knight) as play:
        seen = until(play, lambda s: s.health < 400, held={"strafe"})
        while seen[-1].opponents[other.name].health > 0:
            assert len(seen) < 1800
            move = FORWARD if gap(seen[-1], other.name) > 1.4 else (0, 0)
            seen += go(play, 10, move, {"strafe"}, "attack")
            play.show()
    assert {"attack", "hit"} <= set(states(seen))
    assert {"run", "attack", "hit", "death"} <= set(foe_states(seen, other.name))
    assert 0 < seen[-1].health < 400
    assert not differences(before)


def test_an_opponent_that_a_state_kills_with_health_left_revives():
    class Kill(api.State):
        name = "kill"
        has_killed = False

        def interrupts(self, character):
            return character.name == "Foe" and not self.has_killed

        def input(self, character):
            self.has_killed = True
            return "death"

    api.register_state(Kill)
    floor()
    capsule("Foe", (0, -30, 0), opponent="chase", revive_time=0.5)
    with api.Play(capsule()) as play:
        assert foe_states(go(play, 60)) == ["kill", "death", "idle"]


def test_the_tick_on_which_an_opponent_is_brought_back_asks_no_controller(monkeypatch):
    """Its timers would run on by a tick, and a fight would go otherwise than in 0.1.0."""
    floor((-3, 3))
    capsule("Foe", (0, -5, 0), opponent="chase")
    asked, intent = [], OpponentController.intent
    monkeypatch.setattr(OpponentController, "intent", lambda *e: asked.append(1) or intent(*e))
    with api.Play(capsule()) as play:
        heights = [each.opponents["Foe"].position[2] for each in go(play, 200)]
    returns = int((np.diff(heights) > 5).sum())
    assert returns > 0 and len(asked) == 200 - returns
