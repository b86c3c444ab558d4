"""Playing leaves nothing behind. `benchmarks/leaks.py` does the same at length, with memory."""

import pytest

from support import blockout, moves
from support.census import census
from support.rigs import gait, idle, stick
from support.takes import everything
from tp_controller import api
from tp_controller.takes import take


@pytest.fixture
def rig(scene):
    blockout.block("Floor", (400, 400, 1), location=(0, 0, -1))
    blockout.key(blockout.block("Lift"), "location", {1: (9, 0, 0), 50: (9, 0, 3)})
    moves.capsule("Foe", at=(40, 0, 0), opponent="stand")
    rig = stick()
    idle(rig)
    gait(rig, "Run", 2.4, frames=16)
    return rig


def go_on(play, commands):
    for tick, command in enumerate(commands):
        play.step(command)
        if tick % 4 == 0:
            play.show(0.5)


def assert_no_growth(repeat, times):
    """The first times fill caches. After them, one object lost each time would show."""
    for _ in range(3):
        repeat()
    before = census()
    for _ in range(times):
        repeat()
    after = census()
    assert (after.blocks, after.handlers) == (before.blocks, before.handlers)
    assert after.objects - before.objects < times


@pytest.mark.slow
def test_rounds_of_play_and_stop(rig):
    def one_round():
        with api.Play(rig) as play:
            go_on(play, everything(12))

    assert_no_growth(one_round, 10)


@pytest.mark.slow
def test_a_long_play_stops_growing_once_its_take_is_full(rig, monkeypatch):
    monkeypatch.setattr(take, "MAX_TICKS", 60)
    with api.Play(rig) as play:
        assert_no_growth(lambda: go_on(play, everything()), 4)
