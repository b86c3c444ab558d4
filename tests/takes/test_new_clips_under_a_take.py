"""Import Clips and Borrow Clips on a character that is showing a take."""

import bpy
import numpy as np
import pytest

from support import lookalikes, moves
from support.fingerprint import differences, fingerprint
from support.takes import assert_same, family, played_back, run, watch
from tp_controller import api


def imported(rig, library):
    api.import_clips(rig, library)


def borrowed(rig, _):
    api.borrow_clips(rig, bpy.data.objects["Lender"], everything=True)


@pytest.mark.slow_after_first
@pytest.mark.parametrize("root_bone", [False, True])
@pytest.mark.parametrize("add_clips", [imported, borrowed])
def test_the_clips_fit_as_without_the_take_which_plays_on(scene, tmp_path, add_clips, root_bone):
    lender = moves.mannequin("Walk")
    lender.name, lender.location.x = "Lender", 30
    library, start = tmp_path / "walk.blend", str(tmp_path / "start.blend")
    bpy.ops.wm.save_as_mainfile(filepath=str(library), copy=True)
    name = moves.mannequin("Idle").name
    moves.floor()
    bpy.ops.wm.save_as_mainfile(filepath=start)

    def new_walk():
        (action,) = [
            e for e in bpy.data.actions if e.name not in known and "walk" in e.name.lower()
        ]
        return lookalikes.joints(rig, action, [0, 0.4], rig.pose.bones.keys())

    rig, known = bpy.data.objects[name], bpy.data.actions.keys()
    add_clips(rig, library)
    wanted = new_walk()

    bpy.ops.wm.open_mainfile(filepath=start)
    rig = bpy.data.objects[name]
    last = api.bake(watch(rig, run(40)).take, rig, root_bone=root_bone).frame_end
    shown = played_back(family(rig), 1, last)
    before = fingerprint()
    add_clips(rig, library)
    assert not {("object", name), ("pose", name), "frame"} & differences(before).keys()
    assert_same(played_back(family(rig), 1, last), shown)
    bpy.ops.tp_controller.delete_take()
    assert np.abs(new_walk() - wanted).max() < 1e-4
