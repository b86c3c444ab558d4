"""What the sidebar shows, drawn with no window on whichever Blender runs the tests."""

import ast
import re
import sys
from pathlib import Path

import bpy
import pytest

import tp_controller
from support import blockout, rigs, shots, sidebar
from support.fingerprint import differences, fingerprint
from support.moves import mannequin
from support.sidebar import draw_sidebar
from support.sidebar_states import STATES, select
from tp_controller import api, ui
from tp_controller.blender import presets
from tp_controller.blender.directions import rows_of
from tp_controller.blender.handles import Handle
from tp_controller.errors import WarningText, by_summary, summary_of
from tp_controller.takes import recovery_log
from tp_controller.ui import panels, wording
from tp_controller.ui.state import ui_state

operators = bpy.ops.tp_controller
PANELS_FOLDER = str(Path(panels.__file__).parent)


@pytest.fixture(autouse=True)
def fresh_interface(scene, tmp_path, monkeypatch):
    monkeypatch.setattr(recovery_log, "folder", lambda: tmp_path / "recordings")
    monkeypatch.setattr(presets, "_user_folder", lambda kind: tmp_path / kind)
    start_afresh()
    yield
    start_afresh()


def start_afresh():
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    tp_controller.unregister()
    tp_controller.register()


def statements_of_the_panels():
    """The first line of each that is inside a function, other than a docstring."""
    for path in Path(PANELS_FOLDER).glob("*.py"):
        nodes = ast.walk(ast.parse(path.read_text("utf-8")))
        for function in (each for each in nodes if isinstance(each, ast.FunctionDef)):
            for node in (each for top in function.body for each in ast.walk(top)):
                is_text = isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)
                if isinstance(node, ast.stmt) and not is_text:
                    yield str(path), function.name, node.lineno, node.end_lineno


def test_every_panel_draws_in_every_state(tmp_path):
    reached, drawn = set(), set()

    def trace(frame, event, argument):
        reached.add((frame.f_code.co_filename, frame.f_lineno))
        return trace if frame.f_code.co_filename.startswith(PANELS_FOLDER) else None

    for state in STATES:
        start_afresh()
        for _ in state(tmp_path):
            before = sys.gettrace()
            sys.settrace(trace)
            try:
                for width in (280, 900):
                    drawn |= draw_sidebar(width=width).classes
            finally:
                sys.settrace(before)

    kinds = (bpy.types.Panel, bpy.types.Menu, bpy.types.UIList)
    assert drawn == {each for each in ui.CLASSES if issubclass(each, kinds)}
    missed = [
        (Path(path).name, first)
        for path, function, first, last in statements_of_the_panels()
        if function != "_with_sections"  # It runs on import.
        and not any((path, line) in reached for line in range(first, last + 1))
    ]
    assert len(missed) == (bpy.app.version < (4, 4)), str(missed)  # Before 4.4 there are no slots.


@pytest.mark.parametrize(
    "mistake",
    [
        lambda layout: layout.label(text="A", icon="NO_SUCH_ICON"),
        lambda layout: layout.label(text=7),
        lambda layout: layout.row(aligned=True),
        lambda layout: layout.prop(bpy.context.scene, "no_such_property"),
        lambda layout: layout.operator("tp_controller.no_such_operator"),
        lambda layout: setattr(layout.operator("tp_controller.steer"), "request", "faster"),
        lambda layout: setattr(layout, "alignment", "MIDDLE"),
    ],
)
def test_the_layout_refuses_what_blender_would(mistake):
    with sidebar.drawing() as found, pytest.raises((AssertionError, KeyError, AttributeError)):
        mistake(sidebar.Layout(found))


def test_the_panels_are_what_people_come_to_do():
    top = [e for e in sidebar.PANELS if e.bl_region_type == "UI" and not hasattr(e, "bl_parent_id")]
    always = [each.bl_label for each in top if not hasattr(each, "poll")]
    assert always == ["Play", "Direct", "Record", "Tune"]


def test_a_selected_character_shows_its_settings_and_keeps_what_is_changed_before_set_up():
    rig = rigs.stick()
    rig.scale *= 3
    select(rig.children[0] if rig.children else rig)
    shown = {each.name for each in draw_sidebar().items if each.kind == "prop"}
    assert {"height", "run_speed", "gravity", "lens", "max_health"} <= shown
    rig.tp_controller.run_speed = 3.25
    tuning = api.settings(rig)
    assert (tuning.run_speed, tuning.height > 4) == (3.25, True)


def test_drawing_changes_nothing_in_a_level():
    for part in (blockout.block("Wall"), blockout.add("Spawn")):
        select(part)
        before = fingerprint()
        assert not draw_sidebar().named("run_speed")
        assert (differences(before), part.is_property_set("tp_controller")) == ({}, False)


def test_the_buttons_that_add_a_character_step_back_once_there_is_one():
    def places():
        return [bool(draw_sidebar(name).named("add_playground")) for name in ("main", "scene")]

    wall = select(blockout.block("Wall"))
    assert places() == [True, True]
    select(rigs.stick())
    assert places() == [False, True]
    select(wall)
    assert places() == [False, True]


def test_the_sidebar_stays_with_the_character_while_the_level_is_edited(tmp_path):
    rig = shots.walker()
    assert draw_sidebar("main").named("play")[0].text == "Play"
    wall = blockout.block("Wall")
    for part in (blockout.add("Mark"), None, wall):
        select(part)
        drawn = draw_sidebar()
        assert (drawn.named("play")[0].text, bool(drawn.named("run_speed"))) == ("Play Hero", True)
    assert drawn.named("play_selected")
    operators.set_up()  # A script means what it has made active.
    assert wall.tp_controller.format_version == rig.tp_controller.format_version
    select(blockout.block("Door"))
    shots.reopen(tmp_path / "a.blend")
    assert draw_sidebar("main").named("play")[0].text == "Play Hero"


def test_a_piece_of_the_level_is_no_character_until_it_is_played_and_can_be_forgotten():
    wall = select(blockout.block("Wall"))
    before = draw_sidebar("main").texts()
    assert before == ["Add Mannequin", "Add Playground", "Play Wall (No Rig)"]
    with sidebar.drawing():
        assert operators.play.poll()
        assert not any(
            e.poll() for e in (operators.add_marks, operators.record, operators.show_reach)
        )
    api.direct(wall, [{"wait": 1}])
    api.set_up(wall)
    assert lines_of_warnings() == ["It has no rig"]
    draw_sidebar("main").named("forget_character")[0].button.press()
    assert (draw_sidebar("main").texts(), rows_of(wall)) == (before, [])


def test_the_warnings_of_a_bake_stay_in_the_direct_panel():
    rig = shots.walker()
    blockout.block("Floor", (9, 9, 1), location=(0, 0, -1))
    for frame, expected in ((3, ["Arrives late"]), (99, [])):
        api.direct(rig, [{"go_to": (0, -2, 0), "arrive": frame}])
        bpy.context.scene.frame_end = 9
        operators.bake_directions()
        assert [e.text for e in draw_sidebar("directions").named("show_warning")] == expected


@pytest.mark.parametrize("is_animated", [False, True])
def test_a_character_that_only_stands_there_gives_no_warning(is_animated):
    blockout.block("Floor", (19, 19, 1), location=(0, 0, -1))
    other = mannequin("Idle")
    other.location.x, other.animation_data.nla_tracks[0].mute = 4, not is_animated
    with api.Play(blockout.add("Capsule")) as play:
        assert list(by_summary(play.warnings)) == ["Collides as if still"] * is_animated


def lines_of_warnings():
    return [each.text for each in draw_sidebar("main").named("show_warning")]


def test_one_line_stands_for_every_object_with_the_same_trouble_and_one_click_dismisses_it():
    rig = shots.walker()
    operators.dismiss_warning(warning=wording.TEXT_SEPARATOR.join(api.set_up(rig).warnings))
    for index in range(30):
        blockout.block(f"Flat\n{index}", location=(9, index, 0), scale=(0, 0, 0))
    blockout.block("Floor", (9, 9, 1), location=(0, 0, -1))
    with api.Play(rig) as play:
        ui_state().play_warnings = play.warnings
    ui_state().player = Handle(rig)
    assert lines_of_warnings() == ["Zero scale, not solid (30)"]
    (whole,) = wording.without_repeats(play.warnings)
    assert whole.count("Flat") == 2 and whole.endswith("And 28 more like it.")
    draw_sidebar("main").named("dismiss_warning")[0].button.press()
    assert lines_of_warnings() == []
    draw_sidebar("clips").named("restore_warnings")[0].button.press()
    assert "Zero scale, not solid (30)" in lines_of_warnings()


def test_a_warning_keeps_its_line_in_a_saved_file_and_its_button_mends_it(tmp_path):
    select(mannequin("Idle", "Walk", "Run"))
    operators.set_up()
    shots.reopen(tmp_path / "a.blend")
    assert lines_of_warnings() == ["4 clips missing"]
    (mend,) = draw_sidebar("main").named("borrow_role")
    assert mend.text == "Borrow"
    mend.button.press()
    assert lines_of_warnings() == []


def test_many_warnings_take_four_lines():
    rig = shots.walker()
    ui_state().player = Handle(rig)
    ui_state().play_warnings = [WarningText(f"Text {n}.", f"Line {n}") for n in range(9)]
    count = 9 + len(by_summary(api.set_up(rig).warnings))
    assert lines_of_warnings()[3:] == [f"{count - 3} more"]


def test_every_summary_is_short():
    source = Path(tp_controller.__file__).parent
    nodes = (n for e in source.rglob("*.py") for n in ast.walk(ast.parse(e.read_text("utf-8"))))
    calls = [e for e in nodes if isinstance(e, ast.Call) and ast.unparse(e.func) == "WarningText"]
    summaries = [re.sub(r"{.*}", "Sprint", ast.unparse(each.args[1])) for each in calls]
    assert len(summaries) > 50
    assert [each for each in summaries if each[-1] == "'" and len(each.strip("f'")) > 24] == []
    assert summary_of("Plain text.") == "Plain text."


def test_follow_takes_the_selected_curve_or_the_only_one_left():
    rig = shots.walker()
    first, second = (blockout.add(e, bpy.data.curves.new(e, "CURVE")) for e in ("A", "B"))
    operators.add_direction(kind="FOLLOW")
    second.select_set(True)
    for _ in range(3):
        operators.add_direction(kind="FOLLOW")
    assert [row.target for row in rows_of(rig)] == [None, second, first, None]
