"""Whatever is done to other takes meanwhile, each comes on as it last was."""

import os
from random import Random

import bpy
import numpy as np
import pytest

from support.punching import AHEAD, punch
from support.shots import delete_all_takes, reopen
from support.takes import assert_same, played_back, record, takes
from tp_controller.takes.properties import is_on

ops = bpy.ops.tp_controller
FRAMES = 24


class Shot:
    def __init__(self, seed, folder):
        self.random, self.folder, self.looks = Random(seed), folder, {}

    @property
    def hero(self):
        return bpy.data.objects["Hero"]

    def shown(self):
        return played_back([self.hero], 1, FRAMES)

    def any_take(self, on=False):
        takes().selected = self.random.randrange(len(takes().all))
        take = takes().all[takes().selected]
        if on and not is_on(take):
            ops.switch_take()
        return take

    def note(self):
        self.looks[takes().all[takes().selected].number] = self.shown()

    def record(self):
        bpy.context.scene.frame_set(1)
        record(self.hero, [AHEAD] * 50, strips=self.random.random() < 0.7)
        self.note()

    def punch(self):
        take = self.any_take(on=True)
        cut, old = self.random.randint(take.first + 1, take.last), self.looks[take.number]
        punch(self.hero, cut, strips=self.random.random() < 0.5)
        self.note()
        assert_same(self.shown()[:cut], old[:cut], size=2.0)

    def replay(self):
        self.any_take()
        takes().strips = True
        ops.replay_take()
        self.note()

    def polish(self):
        self.any_take(on=True)
        ops.add_polish_layer()
        if self.random.random() < 0.7:
            self.hero.pose.bones["hips"].location.x += 0.1
            self.hero.pose.bones["hips"].keyframe_insert("location")
        self.note()

    def trim(self):
        take = self.any_take()
        if (last := min(take.last, FRAMES)) - take.first > 6:
            first = self.random.randint(take.first, last - 4)
            ops.trim_take(first=first, last=last - 1)
            kept = np.clip(np.arange(FRAMES), first - 1, last - 2)
            self.looks[take.number] = self.looks[take.number][kept]

    def rename(self):
        self.any_take().name = f"Shot {self.random.randrange(1000)}"

    def delete(self):
        if len(takes().all) > 1:
            self.any_take()
            ops.delete_take()

    def reopen(self):
        reopen(self.folder / "shot.blend")


@pytest.mark.parametrize("seed", range(int(os.environ.get("TP_CONTROLLER_EXAMPLES", 3))))
def test_random_edits(hero, seed, tmp_path):
    shot = Shot(seed, tmp_path)
    earlier = shot.shown()
    shot.record()
    steps = ["record", "punch", "replay", "polish", "trim", "trim", "rename", "delete", "reopen"]
    for step in shot.random.choices(steps, k=10):
        print(step)
        getattr(shot, step)()
    for index, take in enumerate(takes().all):
        if not is_on(take):
            ops.switch_take(index=index)
        assert_same(shot.shown(), shot.looks[take.number])
    delete_all_takes()
    assert_same(shot.shown(), earlier)
    assert not [e for e in shot.hero.animation_data.nla_tracks if " Clips " in e.name]
