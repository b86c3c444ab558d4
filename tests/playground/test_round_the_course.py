"""One run over the stairs, both ramps, a gap and the corridor, without stopping."""

import math

import pytest

from tp_controller import api


@pytest.mark.slow
@pytest.mark.parametrize("speeds", [{}, {"walk_speed": 1.0, "run_speed": 3.5, "sprint_speed": 9.0}])
def test_the_course_can_be_run_at_any_speeds(scene, speeds):
    rig = api.add_playground()
    api.configure(rig, **speeds)
    with api.Play(rig) as play:
        seen = [play.step()]

        def go(*goals, held=(), pressed=()):
            first = len(seen)
            for x, y in goals:
                while (left := math.dist(here := seen[-1].position[:2], (x, y))) > 0.45:
                    # The camera is never turned, so forwards is -Y and right is -X.
                    move = ((here[0] - x) / left, (here[1] - y) / left)
                    seen.append(play.step(api.Command(move=move, held=held, pressed=pressed)))
                    pressed = ()
                    assert len(seen) < 30 * 60
            return seen[first:]

        def states(leg):
            return {each.state for each in leg}

        def final_height(leg):
            return pytest.approx(leg[-1].position[2], abs=0.1)

        assert "walk" in states(go((0, -3), held={"walk"}))
        assert "run" in states(go((4.25, -9.5)))
        assert final_height(go((4.25, -15))) == 1.8
        assert final_height(go((6.75, -15), (6.75, -8.8))) == 0
        assert final_height(go((9.25, -9.6), (9.25, -14.8))) == 1.8
        gap = go((4.7, -15), (4.5, -17.1)) + go((4.5, -20.6), pressed={"jump"})
        assert {"jump", "fall"} <= states(gap)
        assert min(each.position[2] for each in gap) > 1.7
        go((0, -20), (0, -23))
        assert "sprint" in states(go((0, -36), held={"sprint"}))
        assert seen[-1].position[1] < -30
