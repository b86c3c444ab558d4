"""What more characters cost: in a tick, to start and stop, and when they play takes."""

import math
import statistics
import time
from collections.abc import Callable
from typing import Any

import bpy

import tp_controller
from support import moves
from tp_controller import api

clock = time.perf_counter
CROWD = 20
TICKS = 180
TARGET = 22


def _add_opponents(rig: Any, count: int, kind: str = "chase") -> None:
    """On a ring, so that they run for the first half of the time and fight for the second."""
    for number in range(count):
        copy, skin = rig.copy(), rig.children[0].copy()
        skin.parent = skin.modifiers[0].object = copy
        angle = math.tau * number / count
        copy.location = (8 * math.cos(angle), 8 * math.sin(angle), 0)
        for each in (copy, skin):
            bpy.data.scenes[0].collection.objects.link(each)
        api.configure(copy, opponent=kind, sight_range=30)


def _mannequin(*clips: str) -> Any:
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    moves.floor()
    return moves.mannequin(*clips, foot_ik=True, max_health=1e5)


def _seconds(work: Callable[[], object]) -> float:
    start = clock()
    work()
    return clock() - start


def _start_edit_stop(opponents: int) -> list[float]:
    """With all of the mannequin's clips, once they have been measured. The median of three."""
    rig = _mannequin()
    api.set_up(rig)
    _add_opponents(rig, opponents, "stand")
    play = api.Play(rig)

    def edit() -> None:
        api.configure_clip(rig, "run", rate=rig.tp_controller.clips["run"].rate + 0.01)
        play.step()
        play.show()

    rounds = [[_seconds(work) for work in (play.start, edit, play.stop)] for _ in range(4)]
    return [statistics.median(column) for column in zip(*rounds[1:], strict=True)]


def _tick_beside_takes(count: int, is_shifted: bool) -> float:
    """The mean tick beside recorded characters, over that with them hidden. The median of five."""
    rig = _mannequin(*moves.GAITS)
    _add_opponents(rig, count, "none")
    actors: list[Any] = [each for each in bpy.data.objects if each.pose and each != rig]
    circling = api.Command(move=(0, 1), look=(0.03, 0))
    for actor in actors:
        with api.Play(actor) as play:
            for _ in range(TICKS):
                play.step(circling)
        action = api.bake(play.take, actor, root_bone=True).action
        if is_shifted:
            actor.animation_data.nla_tracks.new().strips.new("Take", 3, action)
            actor.animation_data.action = None

    def ticks(is_hidden: bool) -> float:
        for each in (part for actor in actors for part in (actor, *actor.children)):
            each.hide_set(is_hidden)
        with api.Play(rig) as play:
            return _seconds(lambda: [play.step(circling) for _ in range(TICKS)])

    return statistics.median(ticks(False) / ticks(True) for _ in range(5))


def _measure(characters: int) -> tuple[float, float]:
    """The mean seconds of a tick, and of a tick with its redraw."""
    rig = _mannequin(*moves.GAITS, *moves.ATTACKS, "Hit")
    _add_opponents(rig, characters - 1)
    stepping = showing = 0.0
    with api.Play(rig) as play:
        for tick in range(TICKS):
            command = api.Command(move=(math.cos(tick / 20), math.sin(tick / 20)))
            start = clock()
            play.step(command)
            stepped = clock()
            play.show()
            stepping, showing = stepping + stepped - start, showing + clock() - stepped
    return stepping / TICKS, (stepping + showing) / TICKS


def main() -> None:
    tp_controller.register()
    one, many = _measure(1), _measure(CROWD)
    print(f"| | One, ms | {CROWD}, ms | Ratio | At most {TARGET} |\n|---|---|---|---|---|")
    for label, a, b in zip(("A tick", "A tick and a redraw"), one, many, strict=True):
        verdict = "met" if b / a <= TARGET else "missed"
        print(f"| {label} | {a * 1e3:.2f} | {b * 1e3:.1f} | {b / a:.1f} | {verdict} |")
    print("\n| Opponents | Start, s | A clip edit, s | Stop, s |\n|---|---|---|---|")
    for count in (5, 25, 50):
        print(f"| {count} | {' | '.join(f'{each:.2f}' for each in _start_edit_stop(count))} |")
    print("\n| Characters that play a take | As recorded | Shifted in the NLA |\n|---|---|---|")
    for count in (1, 10):
        plain, shifted = (_tick_beside_takes(count, each) for each in (False, True))
        print(f"| {count} | {plain:.2f} | {shifted:.2f} |")
