"""Which roles Borrow Clips fills."""

import bpy
import pytest

from support.lookalikes import add_mannequin
from tp_controller import api
from tp_controller.rig.retarget.borrowing import borrow_clips


def test_one_named_role_is_borrowed_in_place_of_its_clip(scene):
    rig = add_mannequin()
    before = api.set_up(rig).clips
    made = borrow_clips(rig, None, scene, scene.view_layers[0], roles=["run"]).clips
    assert list(made) == ["run"] and made["run"] != before["run"]
    assert api.set_up(rig).clips == before | made


def test_a_named_role_that_is_not_on_offer_is_refused(scene):
    rig = add_mannequin()
    actions = set(bpy.data.actions)
    with pytest.raises(api.Error, match="no clip for extra_1"):
        borrow_clips(rig, None, scene, scene.view_layers[0], roles=["run", "extra_1"])
    assert set(bpy.data.actions) == actions
