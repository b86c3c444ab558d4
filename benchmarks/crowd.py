"""What 20 characters cost, as a multiple of one. The target is at most 22."""

import math
import time
from typing import Any

import bpy

import tp_controller
from support import moves
from tp_controller import api

clock = time.perf_counter
CROWD = 20
TICKS = 180
TARGET = 22


def _add_opponents(rig: Any, count: int) -> None:
    """On a ring, so that they run for the first half of the time and fight for the second."""
    for number in range(count):
        copy, skin = rig.copy(), rig.children[0].copy()
        skin.parent = skin.modifiers[0].object = copy
        angle = math.tau * number / count
        copy.location = (8 * math.cos(angle), 8 * math.sin(angle), 0)
        for each in (copy, skin):
            bpy.data.scenes[0].collection.objects.link(each)
        api.configure(copy, opponent="chase", sight_range=30)


def _measure(characters: int) -> tuple[float, float]:
    """The mean seconds of a tick, and of a tick with its redraw."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    moves.floor()
    clips = (*moves.GAITS, *moves.ATTACKS, "Hit")
    rig = moves.mannequin(*clips, foot_ik=True, max_health=1e5)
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
