"""How long borrowing the mannequin's whole move set takes, and how closely limbs follow."""

import time
from typing import Any

import bpy

import tp_controller
from support.corpus import CORPUS, load_rig
from support.limbs import LIMBS, limb_error
from support.lookalikes import add_mannequin, add_rigify, new_file, poses, strip
from tp_controller import api
from tp_controller.rig import cache
from tp_controller.rig.borrowing import borrow_clips

_FRACTIONS = (0.13, 0.58)


def _worst_limb(rig: Any, name: str, clips: dict[str, str]) -> float:
    for skin in list(rig.children):
        bpy.data.objects.remove(skin)
    source = add_mannequin()
    given = api.set_up(source).clips
    return max(
        limb_error(
            poses(source, bpy.data.actions[given[role]], _FRACTIONS),
            LIMBS["mannequin"],
            poses(rig, bpy.data.actions[action], _FRACTIONS),
            LIMBS[name],
        )
        for role, action in clips.items()
    )


def main() -> None:
    tp_controller.register()
    corpus = ["quaternius-ual", "kaykit-knight", "ozz-pab"] if CORPUS.is_dir() else []
    print("| Rig | Bones | Clips | Retargeting (s) | With Set Up (s) | Worst limb (degrees) |")
    print("|---|---|---|---|---|---|")
    for name in (*corpus, "rigify"):
        new_file()
        cache.forget()
        rig = strip(add_rigify() if name == "rigify" else load_rig(name))
        scene, layer = bpy.data.scenes[0], bpy.data.scenes[0].view_layers[0]
        start = time.perf_counter()
        clips = borrow_clips(rig, None, scene, layer, everything=False).clips
        borrowed = time.perf_counter()
        api.set_up(rig)
        times = f"{borrowed - start:.1f} | {time.perf_counter() - start:.1f}"
        worst = _worst_limb(rig, name, clips)
        print(
            f"| {name} | {len(rig.pose.bones)} | {len(clips)} | {times} | {worst:.2f} |", flush=True
        )
