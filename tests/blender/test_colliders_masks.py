"""A wall that lets the camera pass is a wall to everything else."""

import pytest

from support.blockout import block, key
from support.moves import capsule, floor, go
from tp_controller import api


@pytest.fixture(params=["still", "moving", "ignored"])
def is_open(scene, request):
    """Puts a wall across y = -0.5, and says whether it is one that nothing collides with."""
    floor()
    rule = "IGNORE" if request.param == "ignored" else "NO_CAMERA"
    wall = block("Wall", (20, 0.05, 3), location=(0, -0.5, 0), tp_controller_collision=rule)
    if request.param == "moving":
        key(wall, "location", {1: (0, -0.5, 0), 250: (1, -0.5, 0)})
    return request.param == "ignored"


def test_it_stops_a_punch(is_open):
    capsule("Foe", (0, -1, 0), opponent="stand")
    with api.Play(capsule()) as play:
        last = go(play, 50, press={"attack"})[-1]
    assert (last.opponents["Foe"].health < 100) == is_open


def test_it_hides_the_player_from_an_opponent(is_open):
    capsule("Foe", (0, -6, 0), opponent="chase")
    with api.Play(capsule()) as play:
        assert (go(play, 30)[-1].opponents["Foe"].position[1] > -5.9) == is_open


def test_it_keeps_the_player_from_locking_on(is_open):
    capsule("Foe", (0, -4, 0), opponent="stand")
    with api.Play(capsule()) as play:
        assert (go(play, 5, held={"strafe"})[-1]._presentation.target == "Foe") == is_open
