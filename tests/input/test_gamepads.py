import subprocess
import sys
from pathlib import Path

import pytest
import sdl2

from support.virtual_pad import VirtualPad
from tp_controller.game.command import Command
from tp_controller.input import gamepads
from tp_controller.input.actions import ACTIONS
from tp_controller.input.bindings import Bindings
from tp_controller.input.controls import InputMapper
from tp_controller.input.gamepads import Gamepads
from tp_controller.input.response import InputSettings
from tp_controller.settings.tuning import Tuning
from tp_controller.tick import TICK


class Bench:
    def __init__(self):
        self.pads, self.controls, self.plugged = (
            Gamepads(),
            InputMapper(Bindings(), InputSettings()),
            [],
        )

    def plug(self, *identity):
        self.plugged.append(VirtualPad(*identity))
        self.tick()
        return self.plugged[-1]

    def tick(self):
        for reading in self.pads.poll():
            self.controls.pad(reading)
        return self.controls.commands([1.0], TICK, Tuning())[0]


@pytest.fixture
def bench():
    bench = Bench()
    assert not bench.pads.problem
    yield bench
    bench.pads.close()
    for pad in bench.plugged:
        pad.unplug()


def test_sticks_triggers_and_buttons(bench):
    pad = bench.plug()
    assert bench.tick() == Command()
    pad.set(leftx=0.6, lefty=-0.8, righty=-1, righttrigger=1, a=1)
    command = bench.tick()
    assert command.move == pytest.approx((0.6, 0.8), abs=1e-4)
    assert command.look == pytest.approx((0, InputSettings().look_speed * TICK))
    assert command.held == command.pressed == {"sprint", "jump"}
    assert not bench.tick().pressed


def test_every_default_binding_is_an_input_that_a_pad_has(bench):
    pad = bench.plug()
    for name in filter(None, (action.pad for action in ACTIONS.values())):
        pad.set(**{name.rstrip("+-"): -1 if name.endswith("-") else 1})
        assert bench.pads.poll()[-1] == pytest.approx({name: 1.0})
        pad.set(**{name.rstrip("+-"): 0})


def test_taps_between_two_polls_are_each_counted_once(bench):
    pad = bench.plug()
    pad.tap("a")
    pad.tap("a")
    assert ["jump" in bench.tick().pressed for _ in range(4)] == [True, True, False, False]


def test_unplugging_goes_neutral_and_plugging_in_recovers(bench):
    pad = bench.plug()
    pad.set(lefty=-1, righttrigger=1)
    assert bench.tick().move == (0, 1)
    pad.unplug()
    assert bench.tick() == Command() and bench.pads.names == []
    bench.plug().set(leftx=-1)
    assert bench.tick().move == (-1, 0)


def test_of_several_pads_the_one_in_hand_steers_and_rumbles(bench):
    idle, used = bench.plug("Idle"), bench.plug("Used")
    idle.set(leftx=0.3)  # Worn, and beyond the dead zone.
    used.set(lefty=-1)
    assert bench.tick().move == (0, 1)
    assert (bench.pads.name, bench.pads.names) == ("Used", ["Idle", "Used"])
    bench.pads.rumble(0.5, 0.1)
    assert used.rumbles == pytest.approx([0.5], abs=1e-4) and idle.rumbles == []
    idle.tap("a")
    assert bench.tick().pressed == {"jump"} and bench.pads.name == "Idle"


@pytest.mark.parametrize(
    ("vendor", "product", "family"),
    [
        (0x045E, 0x028E, "xbox"),
        (0x054C, 0x09CC, "playstation"),
        (0x054C, 0x0CE6, "playstation"),
        (0x057E, 0x2009, "switch"),
    ],
)
def test_the_make_is_known_by_its_usb_identity(bench, vendor, product, family):
    bench.plug("Pad", vendor, product).set(a=1)
    assert bench.tick().pressed == {"jump"}
    assert bench.pads.family == family


def test_sdl_starts_once_and_only_if_gamepads_are_on(monkeypatch):
    gamepads.shut_down()
    starts, start = [], sdl2.SDL_InitSubSystem
    monkeypatch.setattr(sdl2, "SDL_InitSubSystem", lambda part: starts.append(part) or start(part))
    Gamepads(is_on=False).poll()
    assert not starts
    for _ in range(3):
        Gamepads().close()
    assert len(starts) == 1 and sdl2.SDL_WasInit(sdl2.SDL_INIT_GAMECONTROLLER)
    gamepads.shut_down()
    assert not sdl2.SDL_WasInit(sdl2.SDL_INIT_GAMECONTROLLER)


def test_a_press_from_before_a_switch_off_does_not_come_after_it(bench):
    pad = bench.plug()
    pad.tap("a")
    bench.pads.switch(False)
    assert bench.pads.names == []
    bench.pads.switch(True)
    assert bench.tick() == Command()
    pad.tap("b")
    assert bench.tick().pressed == {"dodge"}


def test_a_playstation_pad_changes_its_reports_only_when_it_has_to_rumble(bench):
    def hints():
        names = (b"SDL_JOYSTICK_HIDAPI_PS4_RUMBLE", b"SDL_JOYSTICK_HIDAPI_PS5_RUMBLE")
        return {bool(sdl2.SDL_GetHintBoolean(name, False)) for name in names}

    xbox, playstation = bench.plug("Xbox", 0x045E, 0x028E), bench.plug("Sony", 0x054C, 0x0CE6)
    for pad, strength, expected in (
        (xbox, 1, False),
        (playstation, 0, False),
        (playstation, 1, True),
    ):
        pad.tap("a")
        bench.tick()
        bench.pads.rumble(strength, 0.1)
        assert hints() == {expected}
    assert playstation.rumbles == [1]
    bench.pads.close()
    assert hints() == {False}


@pytest.mark.parametrize(
    ("package", "reason"),
    [(None, "not installed"), ("raise OSError('wrong ELF class')", "wrong ELF class")],
)
def test_without_sdl_there_are_no_pads_and_a_reason(tmp_path, package, reason):
    if package:
        (tmp_path / "sdl2.py").write_text(package)
    script = f"""
import sys
sys.path[:0] = [{str(tmp_path)!r}, {str(Path(__file__).parents[2])!r}]
from tp_controller.input.gamepads import Gamepads
pads = Gamepads()
pads.rumble(1, 1)
assert (pads.poll(), pads.names, pads.name) == ([], [], "")
pads.close()
print(pads.problem)
"""
    # -S leaves out the installed packages, SDL among them.
    assert reason in subprocess.check_output([sys.executable, "-IS", "-c", script], text=True)
