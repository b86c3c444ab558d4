"""A bake that fails at any point leaves nothing behind."""

import inspect
import sys
from pathlib import Path

import bpy
import numpy as np
import pytest

import tp_controller
from support.shots import polish, walker, whole_file
from support.takes import record, run, takes
from tp_controller import api

PACKAGE = Path(tp_controller.__file__).parent
WATCHED = tuple(
    str(PACKAGE / e) for e in ("takes", "blender/anim_state.py", "blender/keyframes.py")
)


def cannot_fail_it(frame):
    """It is part of the clean-up itself, or of a callback whose errors Blender swallows."""
    is_exempt = frame is not None and frame.f_code.co_name in ("__exit__", "_renamed")
    return is_exempt or (frame is not None and cannot_fail_it(frame.f_back))


class Failure:
    """Notes each first call of a function from a line, and raises at the one that it is given."""

    def __init__(self, at=None):
        self.calls, self._at = {}, at

    def __call__(self, frame, event, _):
        is_call = not frame.f_code.co_flags & inspect.CO_GENERATOR
        if is_call and frame.f_code.co_filename.startswith(WATCHED) and not cannot_fail_it(frame):
            call = frame.f_code.co_qualname, frame.f_back.f_code.co_name, frame.f_back.f_lineno
            self.calls[call] = None
            if call == self._at:
                raise KeyboardInterrupt

    def bake(self, take, rig):
        sys.settrace(self)
        try:
            api.bake(take, rig, markers=True, sounds=True, root_bone=True)
        finally:
            sys.settrace(None)


def in_any_order(state):
    for key, each in state.items():
        if key[0] == "object" and each["animation"]:
            each["animation"]["tracks"].sort()
    return state


@pytest.mark.slow
def test_at_every_call_that_a_bake_makes(hero):
    api.configure(walker("Foe", 3), opponent="follow")
    record(hero, [*run(1, pressed=["jump"]), *run(9)], markers=True)
    polish(hero)
    with api.Play(hero) as play:
        for command in [*run(60), *run(1, pressed=["jump"])]:
            play.step(command)
    counter = Failure()
    counter.bake(play.take, hero)
    bpy.ops.tp_controller.delete_take()
    bpy.ops.tp_controller.switch_take(index=0)
    before, number = in_any_order(whole_file()), takes().last_number
    assert len(counter.calls) > 150
    for call in counter.calls:
        try:
            Failure(call).bake(play.take, hero)
        except KeyboardInterrupt:
            assert (in_any_order(whole_file()), takes().last_number) == (before, number), call
            assert takes().all[0].performers[0].is_on
        else:
            pytest.fail(f"{call} was not reached")


def test_numpy_numbers_bake(hero):
    with api.Play(hero, seed=np.arange(3)[1]) as play:
        play.step()
    baked = api.bake(play.take, hero, np.int64(-4), tolerance=np.float32(0.01), sounds=np.True_)
    assert (type(baked.frame_start), baked.frame_start) == (int, -4)
    bpy.ops.tp_controller.replay_take()
    assert len(takes().all) == 2
