"""Work that pauses and is called again ends as it would in one go, and can be taken back."""

import bpy
import pytest

from support.fingerprint import differences, fingerprint
from support.lookalikes import add_mannequin, own_actions
from support.slices import in_slices
from tp_controller import api
from tp_controller.blender import compat
from tp_controller.rig import cache, disk_cache, progress
from tp_controller.rig.borrowing import borrow_clips
from tp_controller.rig.rollback import Rollback


@pytest.fixture
def rig(scene, tmp_path, monkeypatch):
    """It has only an idle and a walk. Nothing has been measured, and every step pauses."""
    monkeypatch.setenv(disk_cache.FOLDER_VARIABLE, str(tmp_path / "kept"))
    monkeypatch.setattr(progress, "SLICE_SECONDS", -1.0)
    monkeypatch.setattr(progress, "_WORK_PER_CATCHING_UP", -1.0)
    cache.forget()
    return with_clips("Idle", "Walk")


def with_clips(*names):
    rig = add_mannequin()
    rig.animation_data.action = None
    for track in list(rig.animation_data.nla_tracks):
        if (action := track.strips[0].action).name not in names:
            rig.animation_data.nla_tracks.remove(track)
            bpy.data.actions.remove(action)
    return rig


def stored(group):
    values = {}
    for name in filter(group.is_property_set, group.bl_rna.properties.keys()[1:]):
        value = getattr(group, name)
        if isinstance(value, bpy.types.bpy_prop_collection):
            value = [stored(row) for row in value]
        values[name] = value[:] if isinstance(value, bpy.types.bpy_prop_array) else value
    return values


def test_set_up_in_slices_ends_even_if_no_cache_keeps_anything(rig, monkeypatch):
    monkeypatch.setattr(cache, "MAX_BYTES", 0)
    monkeypatch.setattr(disk_cache, "MAX_BYTES", 0)
    report, shown = in_slices(lambda: api.set_up(rig))
    assert 'Measuring "Walk"' in shown and report == api.set_up(rig)


def borrowing(rig):
    def work():
        borrow_clips(rig, None, bpy.context.scene, bpy.context.view_layer, roles=["run", "walk"])
        return progress.step("last", "Setting up", lambda: api.set_up(rig))

    return work


@pytest.mark.slow
def test_borrowing_in_slices_adds_each_clip_once(rig):
    report, _ = in_slices(borrowing(rig))
    names = {"Idle", "Walk", "Mannequin|Walk", "Mannequin|Run"}
    assert {each.name for each in own_actions(rig)} == set(bpy.data.actions.keys()) == names
    assert report.clips["run"] == "Mannequin|Run"


@pytest.mark.slow
def test_importing_in_slices_adds_each_file_once(rig, tmp_path):
    bpy.context.view_layer.objects.active = rig
    compat.assign(rig.animation_data, bpy.data.actions["Walk"])
    paths = [tmp_path / name for name in ("Stroll.bvh", "Amble.bvh")]
    for end, path in enumerate(paths, 12):
        bpy.ops.export_anim.bvh(filepath=str(path), frame_start=1, frame_end=end)
    rig.animation_data.action = None
    report, shown = in_slices(lambda: api.import_clips(rig, paths))
    assert report.actions == ["Stroll", "Amble"] and len(bpy.data.actions) == 4
    assert 'Importing "Amble.bvh"' in shown


@pytest.mark.slow
@pytest.mark.parametrize("is_set_up", [False, True])
def test_a_cancelled_borrow_leaves_the_file_as_it_was(rig, is_set_up):
    if is_set_up:
        api.configure(rig, run_speed=7.0)
        api.set_up(rig)
    before, values, rollback = fingerprint(), is_set_up and stored(rig.tp_controller), Rollback()
    assert in_slices(borrowing(rig), until=lambda: len(bpy.data.actions) > 2)[0] is None
    assert differences(before)
    rollback.restore()
    assert differences(before) == {} and not rig.is_property_set("tp_controller_bones")
    assert values == (rig.is_property_set("tp_controller") and stored(rig.tp_controller))
