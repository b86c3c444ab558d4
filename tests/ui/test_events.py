"""Input from hardware that no test has: a Retina screen and a pen. And the signs of a popup."""

from types import SimpleNamespace

import pytest

from tp_controller.ui.cursor import Grab, TP_CONTROLLER_OT_grab_cursor
from tp_controller.ui.events import PopupWatch


def event(kind="TIMER", value="NOTHING", **more):
    resting = dict.fromkeys(("shift", "ctrl", "alt", "oskey", "is_mouse_absolute"), False)
    resting.update(mouse_x=500, mouse_y=300, type_prev="W", value_prev="PRESS")
    return SimpleNamespace(type=kind, value=value, **(resting | more))


@pytest.fixture
def grab(monkeypatch):
    grab = Grab()
    grab.is_wanted, grab.last_seen, grab._spans = True, (500, 300), (range(4000), range(4000))
    monkeypatch.setattr(TP_CONTROLLER_OT_grab_cursor, "grab", grab, raising=False)
    return grab


@pytest.mark.parametrize("native", [1, 2])
def test_the_same_hand_movement_looks_as_far_on_a_retina_screen(grab, native):
    areas = [SimpleNamespace(x=x * native, width=w * native) for x, w in ((2, 900), (905, 533))]
    window = SimpleNamespace(width=1440, screen=SimpleNamespace(areas=areas))
    moved = event("MOUSEMOVE", mouse_x=500 + 30 * native, mouse_y=300 - 7 * native)
    assert grab.movement(moved, window) == (30, -7)


def test_a_pens_pointer_stays_in_sight_until_a_mouse_lets_the_grab_take(grab):
    cursors = []
    window = SimpleNamespace(cursor_modal_set=cursors.append, cursor_modal_restore=cursors.clear)
    manager = SimpleNamespace(modal_handler_add=lambda _: None)
    context = SimpleNamespace(window=window, window_manager=manager)
    methods = ("invoke", "modal", "cancel")
    operator = type("Grabbing", (), {e: vars(TP_CONTROLLER_OT_grab_cursor)[e] for e in methods})()
    operator.grab = grab
    pen, mouse = event("MOUSEMOVE", is_mouse_absolute=True), event("MOUSEMOVE")

    operator.invoke(context, pen)
    assert cursors == [] and grab.came_from is None
    assert operator.modal(context, pen) == {"PASS_THROUGH"}
    assert "CANCELLED" in operator.modal(context, mouse)
    assert TP_CONTROLLER_OT_grab_cursor.poll(context)

    operator.invoke(context, mouse)
    assert cursors == ["NONE"]
    assert operator.modal(context, mouse) == operator.modal(context, pen) == {"PASS_THROUGH"}


@pytest.mark.parametrize(
    ("events", "is_open"),
    [
        ([event(), event(mouse_x=510), event(), event(mouse_x=520)], True),
        ([event(oskey=True), event()], True),
        ([event(), event(value_prev="RELEASE")], True),
        ([e for x in range(4) for e in (event("MOUSEMOVE", mouse_x=x), event(mouse_x=x))], False),
        ([e for x in range(4) for e in (event("UP_ARROW"), event(), event(mouse_y=x))], False),
        ([event(), event("LEFT_SHIFT", "PRESS", shift=True), event(shift=True)], False),
    ],
)
def test_only_input_that_never_arrived_is_taken_for_a_popup(events, is_open):
    watch = PopupWatch()
    assert any(map(watch.is_open, events)) == is_open


def test_a_release_without_its_press_closed_a_popup_unless_the_key_was_down_all_along():
    watch = PopupWatch()
    assert not watch.was_closed(event("W", "PRESS"))
    assert not watch.was_closed(event("LEFT_SHIFT", "RELEASE"))
    assert not watch.was_closed(event("W", "RELEASE"))
    assert watch.was_closed(event("ESC", "RELEASE", type_prev="ESC"))
