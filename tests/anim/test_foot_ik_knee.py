import math
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Quaternion, Vector

from tp_controller.anim.modifiers.foot_ik.knee import bend_leg

HINGE = Vector((1, 0, 0))
THIGH = Vector((0, 0, -0.45))


def shin_at(bend):
    return Quaternion(HINGE, bend) @ Vector((0, 0, -0.4))


@given(
    st.floats(0, 2.2),
    st.floats(0.2, 0.84),
    st.floats(-1, 1),
    st.floats(-1, 1),
    st.floats(-0.5, 0.5),
)
def test_the_ankle_arrives_and_the_knee_bends_its_own_way(posed, span, x, y, twist):
    wanted = Vector((x, y, -1)).normalized() * span
    swing, bend = bend_leg(THIGH, shin_at(posed), HINGE, wanted, twist)
    shin = bend @ shin_at(posed)
    assert (swing @ (THIGH + shin) - wanted).length < 1e-3
    assert THIGH.cross(shin).dot(HINGE) > 0
    by_law_of_cosines = math.acos((span**2 - 0.45**2 - 0.4**2) / (2 * 0.45 * 0.4))
    assert THIGH.angle(shin) == pytest.approx(by_law_of_cosines, abs=1e-3)


@pytest.mark.parametrize("posed", [-0.1, 0.05, 1.0])
def test_a_leg_that_is_there_already_is_left_alone(posed):
    swing, bend = bend_leg(THIGH, shin_at(posed), HINGE, THIGH + shin_at(posed), 0.0)
    assert swing.angle < 2e-3 and bend.angle < 2e-3


def test_an_overstretched_knee_comes_through_straight_without_a_jump():
    shin = shin_at(-0.1)
    knees = []
    for step in range(400):
        wanted = (THIGH + shin) * (1 - step * 2e-4)
        swing, bend = bend_leg(THIGH, shin, HINGE, wanted, 0.0)
        knees.append(swing @ THIGH)
    assert max((b - a).length for a, b in pairwise(knees)) < 0.006
    assert (swing @ (THIGH + bend @ shin) - wanted).length < 1e-3
