"""The camera in an empty world, against formulas."""

import math
from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from support.cameras import subject
from tp_controller.game.cameras.orbit import OrbitCamera
from tp_controller.game.cameras.orbit.rings import orbit_lines, spline_point
from tp_controller.maths.vectors import forward_of
from tp_controller.physics.collision import World
from tp_controller.settings.tuning import Tuning
from tp_controller.tick import TICK

FEET = (0.0, 0.0, 0.0)
TUNING = Tuning()


def fresh(tuning=TUNING, heading=0.0):
    camera = OrbitCamera(World(1.0))
    return camera, camera.reset(subject(tuning, FEET, heading))


def tick(camera, tuning=TUNING, look=(0, 0), zoom=0, feet=FEET, heading=0.0, moving=False):
    camera.turn(tuning, look, zoom)
    return camera.follow(subject(tuning, feet, heading, moving), TICK)


def forward(pose):
    return -np.array(pose.matrix())[:3, 2]


def pitch_of(pose):
    return math.asin(forward(pose)[2])


def natural_spline(knots, at):
    """By solving for all sixteen coefficients, which the product does not do."""
    rows, values = [], []

    def row(span, terms):
        return np.pad(np.array(terms, float), (4 * span, 12 - 4 * span))

    for span in range(4):
        rows += [row(span, [1, 0, 0, 0]), row(span, [1, 1, 1, 1])]
        values += [knots[span], knots[span + 1]]
    for span in range(3):
        rows.append(row(span, [0, 1, 2, 3]) - row(span + 1, [0, 1, 0, 0]))
        rows.append(row(span, [0, 0, 2, 6]) - row(span + 1, [0, 0, 2, 0]))
    rows += [row(0, [0, 0, 2, 0]), row(3, [0, 0, 2, 6])]
    terms = np.linalg.solve(rows, values + [0] * 8).reshape(4, 4)
    return np.polyval(terms[int(at)][::-1], at % 1)


def test_the_default_spline_has_the_stated_figures():
    assert spline_point(TUNING, 0.25) == pytest.approx((1.3018, 5.6607), abs=5e-5)
    assert spline_point(TUNING, 0.9) == pytest.approx((4.3002, 5.2686), abs=5e-5)


@given(st.lists(st.floats(-9, 9), min_size=3, max_size=3), st.floats(0, 1))
def test_the_spline_is_the_natural_one_through_five_knots(heights, share):
    b, m, t = heights
    tuning = Tuning(bottom_height=b, middle_height=m, top_height=t)
    expected = natural_spline([0.8 * b, b, m, t, 0.8 * t], 1 + 2 * share)
    assert spline_point(tuning, share)[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("heading", [0.0, 1.0, -2.5, math.tau])
def test_it_starts_behind_on_the_middle_ring_upright_and_aimed(heading):
    _, pose = fresh(heading=heading)
    x, y = forward_of(heading)
    assert pose.position == pytest.approx((-6 * x, -6 * y, 2.5))
    assert pose.target == pytest.approx((0, 0, 1.5))
    assert forward(pose) == pytest.approx(np.array([6 * x, 6 * y, -1]) / 37**0.5, abs=1e-6)
    assert pose.matrix()[2][0] == pytest.approx(0, abs=1e-6)
    assert pose.matrix()[2][1] > 0.9


@pytest.mark.parametrize("share", [0.0, 0.1, 0.25, 0.63, 0.9, 1.0])
def test_pitch_changes_the_view_angle_exactly_and_slides_along_the_spline(share):
    camera, rest = fresh()
    height, radius = spline_point(TUNING, share)
    angle = math.atan2(1.5 - height, radius)
    pose = tick(camera, look=(0, angle - pitch_of(rest)))
    assert pitch_of(pose) == pytest.approx(angle, abs=1e-6)
    assert pose.position == pytest.approx((0, radius, height), abs=2e-4)


@pytest.mark.parametrize(("sign", "height"), [(1, 0.5), (-1, 4.5)])
def test_past_an_end_ring_it_tilts_on_to_80_degrees_and_comes_back_at_once(sign, height):
    camera, _ = fresh()
    pose = tick(camera, look=(0, sign * 9))
    assert pose.position == pytest.approx((0, 5, height))
    assert pitch_of(pose) == pytest.approx(sign * math.radians(80), abs=1e-5)
    aim = np.subtract(pose.target, pose.position)
    assert aim / np.linalg.norm(aim) == pytest.approx(forward(pose), abs=1e-6)
    back = tick(camera, look=(0, -sign * 0.1))
    assert pitch_of(back) == pytest.approx(sign * (math.radians(80) - 0.1), abs=1e-5)


def test_positive_yaw_looks_right_with_no_delay():
    camera, rest = fresh()
    pose = tick(camera, look=(math.pi / 2, 0))
    right = np.array(rest.matrix())[:2, 0]
    assert forward_of(camera.heading) == pytest.approx(right, abs=1e-6)
    assert pose.position == pytest.approx((*(-6 * right), 2.5), abs=1e-5)


def test_the_characters_turning_does_not_swing_it():
    camera, rest = fresh()
    assert {tick(camera, heading=n / 50, moving=True) for n in range(200)} == {rest}


@pytest.mark.parametrize("rate", [20, 60, 240])
def test_one_percent_is_left_after_the_damping_time_at_any_rate(rate):
    camera, _ = fresh()
    for _ in range(round(0.3 * rate)):
        pose = camera.follow(subject(TUNING, (1.0, 0.0, 0.0), 0.0, True), 1 / rate)
    assert pose.position[0] == pytest.approx(0.99)


def test_it_aims_at_a_bone_a_shoulder_or_a_crouched_head():
    rigid = Tuning(follow_damping=0)
    camera, _ = fresh(rigid)
    bone = (0.1, 0.2, 1.1)
    assert camera.follow(
        subject(rigid, FEET, 0, False, look_at=bone), TICK
    ).target == pytest.approx(bone)
    assert camera.follow(subject(rigid, FEET, 0, False, height=1.2), TICK).target[
        2
    ] == pytest.approx(1.0)
    pose = tick(camera, replace(rigid, shoulder_offset=0.5))
    right = np.array(pose.matrix())[:3, 0]
    assert pose.target == pytest.approx(0.5 * right + (0, 0, 1.5), abs=1e-6)


def test_the_wheel_zooms_smoothly_reversibly_and_within_limits():
    camera, rest = fresh()

    def after(notches):
        first = tick(camera, zoom=notches)
        return first.distance, [tick(camera) for _ in range(90)][-1].distance

    first, settled = after(3)
    assert settled == pytest.approx(rest.distance / 1.12**3)
    assert settled < first < rest.distance
    assert after(-3)[1] == pytest.approx(rest.distance)
    assert after(1e6)[1] == pytest.approx(rest.distance / 8)
    assert after(-1)[1] == pytest.approx(rest.distance / 8 * 1.12)
    assert after(-1e6)[1] == pytest.approx(rest.distance * 4)


def test_recentring_waits_needs_movement_and_yields_to_the_player():
    tuning = Tuning(recenter=True)
    camera, rest = fresh(tuning)
    tick(camera, tuning, look=(1.0, 0.3))
    for _ in range(200):
        tick(camera, tuning)
    for _ in range(59):
        tick(camera, tuning, moving=True)
    assert camera.heading == -1.0
    for _ in range(200):
        tick(camera, tuning, look=(0, 1e-6), moving=True)
    assert camera.heading == -1.0
    for _ in range(60 + 140):
        pose = tick(camera, tuning, moving=True)
    assert abs(camera.heading) < 0.01
    assert pitch_of(pose) == pytest.approx(pitch_of(rest), abs=0.003)


def test_recentring_does_not_chase_a_character_that_runs_at_the_camera():
    tuning = Tuning(recenter=True)
    camera, _ = fresh(tuning)
    for _ in range(300):
        tick(camera, tuning, heading=camera.heading + 3.1, moving=True)
    assert camera.heading == 0


def test_editing_a_ring_during_play_moves_the_camera_to_it():
    camera, _ = fresh()
    pose = tick(camera, Tuning(middle_height=3.0, middle_radius=5.5))
    assert pose.position == pytest.approx((0, 5.5, 3.0))


@given(
    st.lists(st.floats(-10, 10), min_size=3, max_size=3),
    st.lists(st.floats(1e-4, 20), min_size=3, max_size=3),
    st.floats(-2, 2),
)
def test_any_rings_give_a_finite_upright_view_that_starts_on_the_middle_one(heights, radii, look):
    rings = ("bottom", "middle", "top")
    tuning = Tuning(
        **{f"{ring}_height": value for ring, value in zip(rings, heights, strict=True)},
        **{f"{ring}_radius": value for ring, value in zip(rings, radii, strict=True)},
    )
    camera, rest = fresh(tuning)
    assert rest.position == pytest.approx((0, radii[1], heights[1]), abs=0.12)
    matrix = np.array(tick(camera, tuning, look=(0, look)).matrix())
    assert np.isfinite(matrix).all()
    assert matrix[2, 1] > 0


def test_between_ticks_it_stays_on_the_orbit_and_takes_the_short_way():
    camera, before = fresh(heading=3.0)
    after = tick(camera, look=(-0.5, 0))
    x, y = forward_of(3.25)
    assert camera.between(before, after, 0.5).position == pytest.approx((-6 * x, -6 * y, 2.5))
    assert camera.between(before, after, 1.0) == after
    assert camera.between(before, after, 0.0).position == pytest.approx(before.position)


def test_the_overlay_passes_through_the_camera():
    tuning = Tuning(zoom=2.0)
    _, pose = fresh(tuning, heading=0.7)
    *rings, spline = orbit_lines(tuning, FEET, 0.7)
    assert spline[len(spline) // 2] == pytest.approx(pose.position)
    assert [math.hypot(*ring[5][:2]) for ring in rings] == pytest.approx([2.5, 3, 2.5])
