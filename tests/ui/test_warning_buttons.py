"""Set Up's warnings: dismissing them, bringing them back, and their fixes. Also the Trim switch."""

import bpy
import pytest

from support import rigs
from support.moves import GAITS, mannequin
from tp_controller import api
from tp_controller.blender.properties import stored_on
from tp_controller.rig.set_up_warnings import (
    Fix,
    SetUpWarning,
    dismissed_warnings,
    open_warnings,
    roles_to_replace,
    store_warnings,
)

operators = bpy.ops.tp_controller
SLIDES = SetUpWarning('"A\nB", used for run, slides at 0.4 m/s.', Fix.BORROW, "run")
UNUSED = SetUpWarning('Found but not used: "Wave".', Fix.CHECK_CLIPS)


@pytest.fixture
def rig(scene):
    made = rigs.stick()
    rigs.idle(made)
    rigs.gait(made, "Walk", 1.2)
    return made


def test_a_dismissed_warning_stays_away_until_it_is_restored_or_reset(rig, tmp_path):
    before = api.set_up(rig).warnings
    (lacking,) = (text for text in before if text.startswith("No clip for run"))
    operators.dismiss_warning(warning=lacking)
    others = [text for text in before if text != lacking]
    assert [each.text for each in open_warnings(stored_on(rig))] == others

    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "a.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "a.blend"))
    rig = bpy.data.objects["Stick"]
    assert api.set_up(rig).warnings == others
    with api.Play(rig) as play:
        assert lacking not in play.warnings
    for bring_back in (operators.restore_warnings, operators.reset_settings):
        operators.dismiss_warning(warning=lacking)
        bring_back()
        assert stored_on(rig).warnings.splitlines() == before == api.set_up(rig).warnings


def test_it_comes_back_when_its_figure_changes(rig):
    stored = stored_on(rig)
    store_warnings(stored, [SLIDES, UNUSED, SLIDES])
    assert (open_warnings(stored), roles_to_replace(stored)) == ([SLIDES, UNUSED], {"run"})
    operators.dismiss_warning(warning=SLIDES.text)
    assert store_warnings(stored, [SLIDES, UNUSED]) == [UNUSED.text]
    assert (dismissed_warnings(stored), roles_to_replace(stored)) == ([SLIDES], set())
    worse = SLIDES._replace(text=SLIDES.text.replace("0.4", "0.9"))
    assert store_warnings(stored, [worse]) == [worse.text]
    assert dismissed_warnings(stored) == []


@pytest.mark.parametrize(
    "details", ["", "[1]", "{", '[["Gone", "borrow", "run"]]', '[["", "x", ""]]']
)
def test_plain_lines_as_the_first_release_wrote_them_show_and_can_be_dismissed(rig, details):
    stored = stored_on(rig)
    stored.warnings, stored.warning_details, stored.dismissed_warnings = "One\nTwo", details, "7"
    assert open_warnings(stored) == [SetUpWarning("One"), SetUpWarning("Two")]
    operators.dismiss_warning(warning="One")
    assert (stored.warnings, dismissed_warnings(stored)) == ("Two", [SetUpWarning("One")])


def test_storing_the_same_warnings_writes_nothing(rig):
    stored = stored_on(rig)
    store_warnings(stored, [SLIDES])

    class ReadOnly:
        __slots__ = ()

        def __getattr__(self, name):
            return getattr(stored, name)

    assert store_warnings(ReadOnly(), [SLIDES]) == [SLIDES.text]
    with pytest.raises(AttributeError):
        store_warnings(ReadOnly(), [UNUSED])


def test_borrow_replaces_one_role_and_deletes_nothing(scene):
    rig = bpy.context.view_layer.objects.active = mannequin(*GAITS)
    before = api.set_up(rig).clips
    operators.borrow_role(role="run")
    after = api.set_up(rig).clips
    assert after == {**before, "run": "Mannequin|Run"}
    assert before["run"] in bpy.data.actions


def test_trim_starts_from_what_plays_and_keeps_the_users_frames(rig):
    api.set_up(rig)
    row = stored_on(rig).clips["walk"]
    row.found_start, row.found_end = 5, 17
    row.use_range = True
    assert (row.frame_start, row.frame_end) == (5, 17)
    row.frame_end = 20
    row.use_range = False
    row.use_range = True
    assert (row.frame_start, row.frame_end) == (5, 20)
    row.use_range = False
    row.action = bpy.data.actions["Idle"]
    row.use_range = True
    assert (row.frame_start, row.frame_end) == (1, 49)
