import math
import random
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tp_controller.input.bindings import Bindings
from tp_controller.input.clock import MAX_FRAME_SECONDS, FrameCap, TickClock
from tp_controller.input.controls import RADIANS_PER_PIXEL, InputMapper
from tp_controller.input.response import InputSettings, shaped_stick
from tp_controller.settings.tuning import Tuning
from tp_controller.tick import TICK

frame_lengths = st.lists(st.floats(0.0005, MAX_FRAME_SECONDS), min_size=1, max_size=60)


class Player:
    def __init__(self, bindings=None, tuning=None, **feel):
        self.controls = InputMapper(bindings or Bindings(), InputSettings(**feel))
        self.clock, self.tuning = TickClock(), tuning or Tuning()

    def frame(self, seconds=TICK):
        return self.controls.commands(self.clock.advance(seconds), seconds, self.tuning)

    def tick(self):
        (command,) = self.frame()
        return command

    def hold(self, *keys):
        for key in keys:
            self.controls.key(key, True)

    def tap(self, key):
        self.controls.key(key, True)
        self.controls.key(key, False)


@given(frame_lengths)
def test_ticks_and_share_add_up_to_real_time(frames):
    clock, ticks = TickClock(), 0
    for seconds in frames:
        ends = clock.advance(seconds)
        assert ends == sorted(ends) and all(0 <= end <= 1 for end in ends)
        assert 0 <= clock.alpha < 1
        ticks += len(ends)
    assert (ticks + clock.alpha) * TICK == pytest.approx(sum(frames))


def test_a_hitch_is_not_caught_up_with():
    clock = TickClock()
    assert len(clock.advance(30.0)) == 15
    assert len(clock.advance(TICK)) == 1
    assert clock.advance(0.0) == clock.advance(-1.0) == []


@pytest.mark.slow
@given(frame_lengths, st.integers(0, 1000))
def test_no_tap_mouse_movement_or_notch_is_lost_or_doubled(frames, seed):
    player, chance, commands = Player(), random.Random(seed), []
    taps = pixels = notches = 0
    for seconds in frames:
        for _ in range(chance.randrange(3)):
            player.tap("SPACE")
            player.controls.key("WHEELUPMOUSE", True)
            player.controls.mouse(step := chance.randint(-50, 80), -step)
            taps, pixels, notches = taps + 1, pixels + step, notches + 1
        commands += player.frame(seconds)
    for _ in range(10):
        commands += player.frame(MAX_FRAME_SECONDS)
    assert sum("jump" in command.pressed for command in commands) == taps
    assert sum(command.zoom for command in commands) == notches
    for axis, sign in enumerate((1, -1)):
        total = sum(command.look[axis] for command in commands)
        assert total == pytest.approx(sign * pixels * RADIANS_PER_PIXEL, abs=1e-9)


@given(frame_lengths)
def test_a_steady_hand_turns_every_tick_alike(frames):
    player = Player()
    for seconds in frames:
        player.controls.mouse(600 * seconds, 0)
        for command in player.frame(seconds):
            assert command.look[0] == pytest.approx(10 * RADIANS_PER_PIXEL, rel=1e-5)


def test_a_tap_between_two_ticks_moves_and_sprints_for_one():
    player = Player(key_decay=60)
    player.tap("W")
    player.tap("LEFT_SHIFT")
    first, second = player.tick(), player.tick()
    assert first.move[1] > 0 and first.held == first.pressed == {"sprint"}
    assert second.move == (0, 0) and not second.held


def test_a_key_repeat_holds_but_does_not_press():
    player = Player()
    player.controls.key("SPACE", True, is_repeat=True)
    command = player.tick()
    assert command.held == {"jump"} and not command.pressed


def test_keys_ramp_at_their_rates_and_a_diagonal_is_no_faster():
    player = Player(key_rise=6, key_decay=15)
    player.hold("W", "D")
    rise = [player.tick().move for _ in range(12)]
    assert [math.hypot(*move) for move in rise] == pytest.approx(
        [min(tick / 10, 1) for tick in range(1, 13)]
    )
    assert rise[-1] == pytest.approx((0.5**0.5, 0.5**0.5))
    player.controls.key("W", False)
    assert player.tick().move == (1, 0), "changing direction costs no speed"
    player.controls.key("D", False)
    assert [player.tick().move[0] for _ in range(5)] == pytest.approx([0.75, 0.5, 0.25, 0, 0])


def test_an_action_is_held_until_its_last_key_is_let_go():
    player = Player(key_rise=60, key_decay=60)
    player.hold("W", "UP_ARROW")
    player.tick()
    player.controls.key("W", False)
    assert player.tick().move == (0, 1)


def test_losing_focus_releases_keys_but_not_the_pad():
    player = Player(key_decay=60)
    player.hold("W", "LEFT_SHIFT")
    player.controls.pad({"a": 1.0})
    player.tick()
    player.controls.release_keys()
    player.controls.pad({"a": 1.0})
    command = player.tick()
    assert (command.move, command.held, command.pressed) == ((0, 0), {"jump"}, set())


@pytest.mark.parametrize("action", ["sprint", "walk", "crouch"])
@pytest.mark.parametrize(
    ("mode", "expected"), [("hold", [1, 0, 1, 0]), ("toggle", [1, 1, 0, 0])], ids=["hold", "toggle"]
)
def test_hold_or_toggle(action, mode, expected):
    player = Player(Bindings().changed(action, "mode", mode).changed(action, "key", "K"))
    held = []
    for is_down in (True, False, True, False):
        player.controls.key("K", is_down)
        held.append(action in player.tick().held)
    assert held == expected


@given(st.floats(-math.pi, math.pi), st.floats(0, 1), st.floats(0, 0.9))
def test_the_dead_zone_is_round_and_keeps_the_direction(angle, push, dead_zone):
    x, y = shaped_stick((push * math.cos(angle), push * math.sin(angle)), dead_zone)
    length = max(push - dead_zone, 0) / (1 - dead_zone)
    assert (x, y) == pytest.approx((length * math.cos(angle), length * math.sin(angle)), abs=1e-9)


@pytest.mark.parametrize("rate", [24, 60, 144])
def test_the_stick_looks_at_a_speed_on_its_curve(rate):
    player = Player(look_dead_zone=0.2, look_speed=2.0, look_curve=3.0)
    player.controls.pad({"rightx+": 0.6})
    turned = sum(command.look[0] for _ in range(rate) for command in player.frame(1 / rate))
    assert turned == pytest.approx(2.0 * 0.5**3)


def test_sensitivity_and_inverted_axes():
    player = Player(tuning=Tuning(look_sensitivity=2.0, invert_y=True))
    player.controls.mouse(10, 20)
    assert player.tick().look == pytest.approx((20 * RADIANS_PER_PIXEL, -40 * RADIANS_PER_PIXEL))
    player.tuning = replace(player.tuning, invert_x=True, invert_y=False)
    player.controls.mouse(10, 20)
    assert player.tick().look == pytest.approx((-20 * RADIANS_PER_PIXEL, 40 * RADIANS_PER_PIXEL))


def test_keyboard_and_pad_work_at_once_and_the_last_used_is_known():
    player = Player()
    player.controls.pad({"lefty-": 0.6})
    assert player.tick().move == pytest.approx((0, 0.5))
    assert player.controls.last_used == "pad"
    player.tap("SPACE")
    player.controls.pad({"lefty-": 0.6})
    command = player.tick()
    assert command.pressed == {"jump"} and command.move == pytest.approx((0, 0.5))


def test_a_drifting_stick_and_a_knock_on_the_desk_change_no_device():
    player = Player()
    player.controls.pad({"leftx+": 0.1})
    assert player.tick().move == (0, 0) and player.controls.last_used == "keyboard"
    player.controls.pad({"a": 1.0})
    player.controls.mouse(1, 0)
    assert player.controls.last_used == "pad"


def test_a_trigger_at_its_threshold_presses_once():
    player, presses = Player(), 0
    for value in (0.51, 0.49, 0.51, 0.45, 0.6):
        player.controls.pad({"righttrigger": value})
        presses += "sprint" in player.tick().pressed
    assert presses == 1


def test_session_actions_do_not_reach_the_game():
    player = Player()
    player.tap("P")
    player.controls.pad({"dpright": 1.0})
    assert player.controls.take_requests() == ["pause", "step"]
    assert player.controls.take_requests() == []
    assert not player.tick().pressed


@pytest.mark.parametrize("cap", [15, 60, 144])
def test_the_frame_cap_passes_all_of_its_own_timer_and_no_more_with_a_faster_one(cap):
    chance = random.Random(cap)
    own = [frame / cap + chance.uniform(0.0, 0.003) for frame in range(10 * cap)]
    for moments in (own, sorted([*own, *(each / 1000 for each in range(10_000))])):
        limit = FrameCap()
        assert 10 * cap <= sum(limit.allows(now, cap) for now in moments) <= 10 * cap + 1


def test_frames_missed_in_a_hitch_do_not_come_in_a_burst():
    limit = FrameCap()
    assert [limit.allows(now, 50) for now in (0, 3, 3.001, 3.002)] == [True, True, False, False]


@pytest.mark.parametrize(
    ("zoom_in", "zoom_out", "zoom"),
    [
        ("WHEELUPMOUSE", "WHEELDOWNMOUSE", 1.5),
        ("WHEELDOWNMOUSE", "WHEELUPMOUSE", -1.5),
        ("I", "", 0),
    ],
)
def test_a_swipe_zooms_as_the_wheel_is_bound(zoom_in, zoom_out, zoom):
    player = Player(Bindings({"zoom_in": {"key": zoom_in}, "zoom_out": {"key": zoom_out}}))
    player.controls.scroll(2.0)
    player.controls.scroll(-0.5)
    assert player.frame()[0].zoom == zoom
