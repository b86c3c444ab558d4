"""Writes this version's fixtures. Run it through tools/release.py."""

import json
import os
import shutil
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

import bpy

import tp_controller
from release.stored import performance, stored_values
from release.surface import surface
from support import blockout, captures, lookalikes, rigs
from tools.environment import ROOT, toml_value
from tp_controller import api
from tp_controller.input.bindings import Bindings
from tp_controller.rig.bone_map import store_found
from tp_controller.settings.declaration import settings_of
from tp_controller.settings.tuning import Tuning
from tp_controller.takes import recovery_log


def character(name, x):
    rig = rigs.stick(name)
    rig.location.x = x
    rigs.idle(rig, f"{name} Idle")
    rigs.gait(rig, f"{name} Walk", 1.4)
    rigs.gait(rig, f"{name} Run", 2.4, frames=16)
    api.set_up(rig)
    return rig


def stage():
    blockout.block("Floor", (60, 60, 1), location=(0, 0, -1))
    blockout.block("Lava", location=(9, 9, 0), tp_controller_zone="DAMAGE")
    blockout.block("Glass", location=(-9, 9, 0), tp_controller_collision="SOLID")
    blockout.add("Spawn", location=(0, 9, 0), tp_controller_spawn=True)
    blockout.collection("Grass", bpy.context.scene.collection).tp_controller_collision = "IGNORE"
    api.configure(character("Rival", 6), opponent="follow")
    hero = character("Hero", 0)
    now = api.settings(hero)
    numbers = [name for name in settings_of(Tuning) if isinstance(getattr(now, name), float)]
    api.configure(hero, **{name: getattr(now, name) * 0.97 for name in numbers})
    api.configure_clip(hero, "run", rate=1.1, fade=0.2, root_motion="always")
    api.configure_clip(hero, "extra_1", action="Hero Walk", trigger="hold", frame_end=12)
    hero.tp_controller.footstep_sounds.add().path = "//gravel.wav"
    store_found(hero, {"hips": "hips"})
    hero.tp_controller_bones.parts["head"].bone = "head"
    hero.animation_data.action = bpy.data.actions["Hero Idle"]
    return hero


def record(hero, folder):
    with api.Play(hero, seed=3) as play:
        rigs.hold(play, api.Command(move=(0, 1), look=(0.01, 0)), 50)
        play.damage(5)
        rigs.hold(play, api.Command(), 40)
        api.configure(hero, jump_speed=5.0)
        play.step(rigs.JUMP)
        rigs.hold(play, rigs.RUN, 59)
    unfinished = recovery_log.RecoveryLog(play.take._recording.inputs)
    unfinished.write()
    shutil.move(unfinished.path, folder / f"unfinished{unfinished.path.suffix}")
    return api.bake(play.take, hero, markers=True)


def keep_directed(folder):
    """A motion library, every kind of direction, a take of strips and a polish layer over it."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    blockout.block("Floor", (60, 60, 1), location=(0, 0, -1))
    actor = lookalikes.add_mannequin(clips=False)
    actor.location.x = 9
    with tempfile.TemporaryDirectory() as scratch:
        api.add_motion_library(actor, captures.write_bvh(Path(scratch, "W.bvh"), captures.walk(4)))
    api.configure(actor, motion_style="matched")
    hero, scene = character("Hero", 0), bpy.context.scene
    bpy.ops.curve.primitive_bezier_curve_add(location=(1, -2, 0))
    steps = [
        {"go_to": blockout.add("Mark", location=(0, -1.5, 0)), "arrive": 50, "face": (5, 0, 0)},
        {"look_at": actor},
        {"follow": bpy.context.object, "gait": "run"},
        {"wait": 0.2},
        {"play": "Hero Idle", "seconds": 0.2},
        {"wander": blockout.add("Yard", location=(2, -2, 0)), "seconds": 0.5},
    ]
    api.direct(hero, steps)
    scene.frame_end, scene.tp_controller_takes.strips, scene.tp_controller_film.lens = 60, True, 85
    scene.camera = blockout.add("Camera", bpy.data.cameras.new("Camera"))
    bpy.context.view_layer.objects.active = hero
    bpy.ops.tp_controller.bake_directions()
    bpy.ops.tp_controller.add_polish_layer()
    scene.frame_set(10)
    hero.location.z += 0.5
    hero.keyframe_insert("location", index=2)
    keep_file(folder / "directed.blend", folder / "directed.json", scene.frame_end)


def keep_file(blend, expectations, last_frame):
    expected = {"stored": stored_values(), "performance": performance(last_frame)}
    expectations.write_text(json.dumps(expected) + "\n", "utf-8")
    bpy.context.scene.frame_set(1)
    bpy.context.preferences.filepaths.save_version = 0
    bpy.ops.wm.save_as_mainfile(filepath=str(blend), compress=True)


def keep(folder):
    folder.mkdir(parents=True, exist_ok=True)
    tp_controller.register()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    hero = stage()
    baked = record(hero, folder)
    bpy.context.view_layer.objects.active = hero
    for kind in ("movement", "camera"):
        bpy.ops.tp_controller.export_preset(filepath=str(folder / f"{kind}.json"), kind=kind)
    shutil.copy(ROOT / "samples/scripts/fight.json", folder / "script.json")
    changed = Bindings().changed("jump", "key", "J").changed("sprint", "mode", "toggle")
    (folder / "bindings.json").write_text(changed.to_text() + "\n", "utf-8")
    (folder / "surface.txt").write_text("\n".join(surface()) + "\n", "utf-8")
    keep_file(folder / "shot.blend", folder / "expected.json", baked.frame_end)
    keep_directed(folder)


if __name__ == "__main__":
    keep(Path(__file__).with_name("fixtures") / toml_value(ROOT / "pyproject.toml", "version"))
    sys.stdout.flush()
    os._exit(0)  # bpy 4.2 can hang while exiting.
