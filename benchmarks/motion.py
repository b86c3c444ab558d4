"""How starts, stops, turns and stairs compare with people's."""

import itertools
from typing import Any

import bpy
import numpy as np

import tp_controller
from support import corpus, moves
from support import motion as mo
from tp_controller import api

_STAIRS = ((0.17, 0.3), (0.2, 0.24), (0.13, 0.38))
_PHASES = (0.0, 0.13, 0.29)


def _course(rig: Any, style: str, gait: str) -> list[float]:
    steady, floor, rows = mo.steady_toe_acceleration(rig, gait), moves.floor(), []
    for extra in _PHASES:
        figures = mo.course_figures(rig, gait, extra)[0]
        rows.append(
            figures._replace(
                toe_acceleration=figures.toe_acceleration
                / mo.limits(style, gait, steady).toe_acceleration
            )
        )
    bpy.data.objects.remove(floor)
    return list(np.max(rows, axis=0))


def _stairs(rig: Any, gait: str) -> list[float]:
    rows = []
    for (rise, going), extra in zip(_STAIRS, _PHASES, strict=True):
        motion, ground = mo.over_stairs(rig, gait, rise, going, 2.0 + 3 * extra)
        rows.append((mo.burial(motion, ground).max(), mo.jolts_on_stairs(motion).max()))
    return list(np.max(rows, axis=0))


def main() -> None:
    tp_controller.register()
    print(
        "| Rig | Style | Gait | Pelvis, m/s² | Turn, °/s | Toe, of its limit | Reverse, s ", end=""
    )
    print("| Slip, cm | Lean | In a stair, cm | Head's jolt, mm |\n" + "|---" * 11 + "|")
    for name in ("mannequin", *(("quaternius-ual", "ozz-pab") if corpus.CORPUS.is_dir() else ())):
        bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
        rig = moves.mannequin(foot_ik=True) if name == "mannequin" else corpus.load_character(name)
        for style, gait in itertools.product(("game", "natural"), ("walk", "run")):
            api.configure(rig, motion_style=style)
            pelvis, turn, toe, reverse, slip, lean = _course(rig, style, gait)
            depth, jolt = _stairs(rig, gait)
            print(
                f"| {name} | {style} | {gait} | {pelvis:.1f} | {turn:.0f} | {toe:.0%} "
                f"| {reverse:.2f} | {slip * 100:.1f} | {lean:.2f} | {max(depth, 0.0) * 100:.1f} "
                f"| {jolt * 1000:.0f} |",
                flush=True,
            )
    tp_controller.unregister()
