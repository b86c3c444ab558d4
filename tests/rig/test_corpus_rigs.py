"""Real rigs, as freshly imported. The expected clips are model-labelled."""

import itertools
import math

import numpy as np
import pytest

from support.corpus import load_character, load_level, load_rig
from support.rigs import IDLE, JUMP, RUN, SPRINT, WALK, hold, skin_points
from support.skating import skating
from tp_controller import api
from tp_controller.rig.hierarchy import RigHierarchy

EXPECTED = {
    "quaternius-ual": (
        1.83,
        "idle=Idle_Loop walk=Walk_Loop run=Jog_Fwd_Loop sprint=Sprint_Loop jump=Jump_Start "
        "fall=Jump_Loop land=Jump_Land dodge=Roll_RM attack=Sword_Attack_RM hit=Hit_Chest "
        "death=Death01 crouch=Crouch_Idle_Loop crouch_walk=Crouch_Fwd_Loop",
        {"walk": 1.06, "run": 5.8},
    ),
    "kaykit-knight": (
        2.32,
        "idle=Idle walk=Walking_A run=Running_A jump=Jump_Start fall=Jump_Idle land=Jump_Land "
        "dodge=Dodge_Forward dodge_left=Dodge_Left hit=Hit_A death=Death_A sprint= "
        "walk_back=Walking_Backwards run_right=Running_Strafe_Right attack_3=1H_Melee",
        {},
    ),
    "tps-red-robot": (2.54, "idle=Idle-cycle walk=Walk-cycle run= hit=Damage", {"walk": 0.8}),
    "ozz-pab": (
        1.83,
        "idle=crossarms walk=walk run=jog sprint=run",
        {"walk": 1.07, "run": 3.13, "sprint": 5.02},
    ),
    "boxman-blend": (
        1.03,
        "idle=idle walk= run=run sprint=sprint jump=jump_idle fall=falling land=drop_idle",
        {},
    ),
    "fox": (78.9, "idle=Survey walk=Walk run=Run", {}),
    "kenney-platformer": (1.10, "idle=idle walk=walk run= jump=jump", {}),
}


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
def test_it_plays_with_no_manual_step(scene, name):
    height, picks, speeds = EXPECTED[name]
    rig = load_character(name)
    parts = RigHierarchy(rig).objects
    report = api.set_up(parts[-1])
    for role, start in (pick.split("=") for pick in picks.split()):
        assert report.clips.get(role, "")[: len(start) or None] == start, role
    assert api.settings(rig).height == pytest.approx(height, rel=0.01)
    api.configure(rig, foot_ik=False)
    with api.Play(rig) as play:
        snap = hold(play, IDLE, 10)[-1]
        play.show()
        points = skin_points(parts) - snap.position
        assert points[:, 2].min() == pytest.approx(0, abs=0.02 * height)
        assert points[:, 2].max() == pytest.approx(height, rel=0.07)
        for gait, command in {"walk": WALK, "run": RUN, "sprint": SPRINT}.items():
            start = hold(play, command, 60)[-1].position
            snap = hold(play, command, 1500 if gait in speeds else 300)[-1]
            x, y, _ = np.subtract(snap.position, start)
            assert abs(math.atan2(x, -y)) < math.radians(1)
            if gait in speeds:
                assert -y / 25 == pytest.approx(speeds[gait], rel=0.02)
            play.show()
            middle = np.median(skin_points(parts), axis=0) - snap.position
            assert math.hypot(*middle[:2]) < 0.35 * height


@pytest.mark.slow_after_first
@pytest.mark.parametrize("name", ["quaternius-ual", "kaykit-knight"])
def test_it_idles_runs_jumps_and_lands_in_the_dungeon(scene, name):
    spawn = load_level("recast-dungeon")
    rig = load_rig(name)
    rig.location = spawn
    with api.Play(rig) as play:
        snaps = (
            hold(play, IDLE, 20) + hold(play, RUN, 30) + hold(play, JUMP, 1) + hold(play, IDLE, 130)
        )
        assert not any("virtual" in warning for warning in play.warnings)
    states = [state for state, _ in itertools.groupby(snap.state for snap in snaps)]
    assert states == ["idle", "run", "jump", "fall", "land", "idle"]
    assert snaps[-1].position[2] == pytest.approx(spawn[2], abs=0.05)
    assert math.dist(snaps[-1].position, spawn) > 1.5


@pytest.mark.slow
@pytest.mark.parametrize(("button", "distance"), [("dodge", 4.99), ("attack", 1.50)])
def test_root_motion_in_actions_covers_the_clips_distance(scene, button, distance):
    with api.Play(load_rig("quaternius-ual")) as play:
        play.step(api.Command(pressed={button}))
        assert hold(play, IDLE, 150)[-1].position[1] == pytest.approx(-distance, rel=0.02)


@pytest.mark.slow
@pytest.mark.parametrize("name", EXPECTED)
def test_planted_toes_slide_little_more_than_the_clip_makes_them(scene, name):
    results = skating(load_character(name))
    skaters = [gait for gait, (played, best) in results.items() if played > best + 0.05]
    if (name, skaters) == ("fox", ["run"]):
        pytest.xfail("each of the fox's paws runs at another speed, from 100 to 470 a second")
    assert not skaters, results
