"""How long a take of a 65-bone rig takes to bake and to punch into, and how many keys it has."""

import math
import time
import tracemalloc
from typing import Any

import bpy

import tp_controller
from support.takes import family, key_count
from tp_controller import api

BONES = 65


def _mannequin() -> Any:
    rig: Any = api.add_playground()
    bpy.data.batch_remove([each for each in bpy.data.objects if each not in family(rig)])
    return rig


def _rig() -> Any:
    """The mannequin on a floor, with finger-like bones added that every clip moves."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = _mannequin()
    bpy.ops.object.mode_set(mode="EDIT")
    bones = rig.data.edit_bones
    hand = max(bones, key=lambda bone: bone.tail.x)
    added = [bones.new(f"Extra {number}") for number in range(BONES - len(bones))]
    for bone in added:
        bone.parent, bone.head, bone.tail = hand, hand.head, hand.tail
    names = [bone.name for bone in added]
    bpy.ops.object.mode_set(mode="OBJECT")
    data = rig.animation_data
    action: Any
    for action in list(bpy.data.actions):
        data.action = action
        if getattr(action, "slots", None):
            data.action_slot = action.slots[0]
        first, last = action.frame_range
        for frame, bend in ((first, 0.0), ((first + last) / 2, 0.2), (last, 0.0)):
            for bone in (rig.pose.bones[name] for name in names):
                bone.rotation_quaternion = (1.0, bend, bend / 2, bend / 3)
                bone.keyframe_insert("rotation_quaternion", frame=frame)
    data.action = None
    bpy.ops.mesh.primitive_plane_add(size=2000)
    return rig


def _played(rig: Any, seconds: int) -> Any:
    presses = {0: "jump", 120: "attack", 220: "dodge"}
    with api.Play(rig) as play:
        for tick in range(seconds * 60):
            move = (math.sin(tick / 90), math.cos(tick / 140))
            play.step(api.Command(move, (0.005, 0.0), pressed=presses.get(tick % 300, ())))
    return play.take


def _measure(seconds: int) -> list[tuple[str, float, float, int]]:
    tp_controller.register()
    rig = _rig()
    take, rows = _played(rig, seconds), []
    stores = [take._recording.inputs, take._recording.camera, *take._recording.characters]
    arrays = [
        each for store in stores for each in vars(store).values() if hasattr(each, "itemsize")
    ]
    rows.append(("The take itself", 0.0, sum(len(e) * e.itemsize for e in arrays) / 1e6, 0))
    scene: Any = bpy.context.scene
    for rate, tolerance in ((24, 0.0), (60, 0.0), (60, 0.01)):
        scene.render.fps = rate
        started = time.perf_counter()
        keys = key_count(api.bake(take, rig, tolerance=tolerance).action)
        spent = time.perf_counter() - started
        bpy.ops.tp_controller.delete_take()  # type: ignore[attr-defined]
        peak = 0.0
        if (rate, tolerance) == (24, 0.0):  # Tracing is slow, so once will do.
            tracemalloc.start()
            api.bake(take, rig)
            peak = tracemalloc.get_traced_memory()[1] / 1e6
            tracemalloc.stop()
            bpy.ops.tp_controller.delete_take()  # type: ignore[attr-defined]
        reduced = f", reduced within {tolerance} m" if tolerance else ""
        rows.append((f"{rate} fps{reduced}", spent, peak, keys))
    return rows


def _fast_forward(rig: Any, take: Any, **options: Any) -> float:
    """Seconds from the start of a punch-in at the take's last frame until input is live."""
    scene: Any = bpy.context.scene
    scene.frame_set(api.bake(take, rig, **options).frame_end)
    started = time.perf_counter()
    with api.Play(rig, resume=True) as play:
        spent = time.perf_counter() - started
        assert not any("no longer leads" in each for each in play.warnings)
    bpy.ops.tp_controller.delete_take()  # type: ignore[attr-defined]
    return spent


def _editing() -> None:
    tp_controller.register()
    rig = _rig()
    take = _played(rig, 60)
    print("| | |\n|---|---|")
    for label, options in (("", {}), (" of strips", {"strips": True})):
        spent = min(_fast_forward(rig, take, **options) for _ in range(3))
        print(f"| Seconds to fast-forward a minute{label} | {spent:.2f} |")
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    rig = _mannequin()
    bpy.ops.mesh.primitive_plane_add(size=2000)
    for gait, held in (("walk", ["walk"]), ("run", [])):
        with api.Play(rig) as play:
            for tick in range(20 * 60):
                play.step(api.Command((0, 1), (0.002 * math.sin(tick / 100), 0), held=held))
        full, left = (key_count(api.bake(play.take, rig, tolerance=e).action) for e in (0, 0.005))
        print(
            f"| Keys of a 20 s {gait}, and within 5 mm | {full:,}; {left:,} ({left / full:.1%}) |"
        )
    print()


def main() -> None:
    _editing()
    short, long = _measure(60), _measure(600)
    print("| | 60 s | 10 minutes | Ratio |\n|---|---|---|---|")
    for (label, *one), (_, *other) in zip(short, long, strict=True):
        for unit, a, b in zip(("seconds", "MB", "keys"), one, other, strict=True):
            if a:
                digits = 0 if unit == "keys" else 2
                print(f"| {label}, {unit} | {a:,.{digits}f} | {b:,.{digits}f} | {b / a:.1f} |")
