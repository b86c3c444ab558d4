"""What is written over the game: the controls, the status and notices."""

import math
from typing import NamedTuple

import bpy

from ...anim.roles import EXTRAS
from ...blender.properties import stored_on
from ...input.actions import button_of
from ...input.labels import help_items
from ...play.view import PlayView
from ...settings.declaration import as_label
from .. import wording
from ..untyped import current_context
from ..view import RecordingView, WindowStatus, WindowView
from ..viewport import uncovered_box
from . import fight, film, paint

_WARNING_SECONDS = 10.0
_CAMERA_NAME_SECONDS = 2.0
_FLIGHT_LABELS = {"Move": "Fly", "Jump": "Up", "Crouch": "Down", "Sprint": "Fast", "Walk": "Slow"}
_LOOK_LABELS = {"tripod": "Reframe"}


class StatusRow(NamedTuple):
    label: str
    value: str
    bar: float | None = None
    colour: paint.Colour = paint.BLUE


def draw(view: WindowStatus) -> None:
    left, bottom, right, top = uncovered_box(bpy.context.area, current_context().region)
    margin = round(10 * paint.scale())
    left, bottom, right, top = left + margin, bottom + margin, right - margin, top - margin
    film.draw_frame(view)
    game = view.play if isinstance(view, WindowView) and not view.recording else None
    if game:
        fight.draw_opponents(game)
    if "status" in view.switches:
        _draw_status(status_rows(view), left, top)
        if game and (swing := game.presentation.swing):
            fight.draw_swing(swing, game.player.tuning.attack_end, right, top)
    if "help" in view.switches:
        bottom = _draw_help(controls_help(view), left, right, bottom) + margin
    for notice, colour in notices(view):
        for row in reversed(wording.wrapped(notice, right - left - 2 * margin, paint.width_of)):
            paint.tag(row, (left + right) / 2, bottom, colour)
            bottom += paint.row_height()
        bottom += margin // 2
    if view.recording:
        _draw_recording(view.recording, (left + right) / 2, top)


def _played(view: WindowStatus) -> PlayView | None:
    """None while the devices steer only the camera."""
    is_camera_only = view.recording and view.recording.is_camera_only
    return view.play if isinstance(view, WindowView) and not is_camera_only else None


def _is_dead(view: WindowStatus) -> bool:
    return (play := _played(view)) is not None and play.snapshot.state == "death"


def _useful_actions(view: WindowStatus) -> list[str]:
    play, mode = _played(view), view.camera_view.mode
    look = [] if mode == "scene" else ["Look"]
    if view.recording and mode not in ("scene", "first_person"):
        look.append("zoom_in")
    if view.is_paused:
        return [*look, "step", *(["respawn"] if play else []), "camera", "pause"]
    if _is_dead(view):
        return [*look, "respawn"]
    if mode == "fly":
        return ["Move", *look, "jump", "crouch", "sprint", "walk", "camera", "pause"]
    if play is None:
        return [*look, "camera", "slow_motion", "pause"]
    buttons = play.buttons - ({"hurt", "respawn"} if view.recording else {"hurt"})
    in_use = [each for each in view.bindings.actions_in("Buttons") if button_of(each) in buttons]
    return ["Move", *look, *in_use, "camera", "pause"]


def controls_help(view: WindowStatus) -> list[tuple[str, str]]:
    actions, mode = [*_useful_actions(view), "cursor", "stop"], view.camera_view.mode
    items = help_items(view.bindings, view.pads.family_in_use, actions)
    renamed = {"Next Camera": "Camera", "Look": _LOOK_LABELS.get(mode, "Look")}
    renamed |= _FLIGHT_LABELS if mode == "fly" else {}
    renamed |= {"Pause": "Resume"} if view.is_paused else {}
    renamed |= {"Stop": "Stop and Keep"} if view.recording else {}
    rig = (play := _played(view)) and play.player.rig.get()
    for row in stored_on(rig).clips if rig else ():
        if row.name in EXTRAS and row.action:
            renamed[as_label(row.name)] = row.action.name
    items = [("Wheel", "Zoom") if item == ("Wheel Up", "Zoom In") else item for item in items]
    if not view.is_captured:
        renamed["Free Cursor"] = "Grab Cursor"
        items = [item for item in items if item != ("Mouse", "Look")]
    return [(key, renamed.get(label, label)) for key, label in items]


def status_rows(view: WindowStatus) -> list[StatusRow]:
    if view.recording:
        return [StatusRow(*row) for row in film.rows(view, view.recording)]
    assert isinstance(view, WindowView), "only a play is not recorded"
    snapshot, tuning = view.play.snapshot, view.play.player.tuning
    speed = math.hypot(*snapshot.velocity[:2])
    health, cooldown = snapshot.health, view.play.presentation.cooldown
    recovered = 1.0 - cooldown / max(tuning.dodge_cooldown, cooldown, 1e-6)
    return [
        StatusRow("State", as_label(snapshot.state)),
        StatusRow("Speed", f"{wording.length(speed)}/s"),
        StatusRow("Health", f"{math.ceil(health)}", health / tuning.max_health, paint.GREEN),
        StatusRow("Dodge", f"{cooldown:.1f} s" if cooldown else "Ready", recovered, paint.AMBER),
        StatusRow("Device", view.pads.name_in_use or "Keyboard"),
        StatusRow("Redraw", f"{view.frame_time * 1000:.1f} ms"),
        *(
            StatusRow(as_label(role), f"{weight:.0%}", weight)
            for role, weight in sorted(snapshot.weights.items())
            if weight >= 0.005
        ),
    ]


def notices(view: WindowStatus) -> list[tuple[str, paint.Colour]]:
    recent = (warning for warning, age in view.warnings if age < _WARNING_SECONDS)
    found = [(warning, paint.AMBER) for warning in wording.without_repeats(recent)]
    if isinstance(view, WindowView) and view.seconds_in_view < _CAMERA_NAME_SECONDS:
        found.append((f"View: {film.camera_label(view)}", paint.WHITE))
    if _is_dead(view):
        keys = {what: key for key, what in controls_help(view)}
        found.append((f"Dead. {keys.get('Respawn', 'The Respawn action')} respawns", paint.RED))
    if view.is_paused:
        found.append(("Paused", paint.WHITE))
    elif view.slow_rate:
        found.append((f"Slow motion {view.slow_rate:.0%}", paint.WHITE))
    if view.is_pointing and not view.is_captured:
        found.append(("The cursor is free. Click the ground to go there", paint.WHITE))
    elif not view.is_captured:
        found.append(("The cursor is free. Click the view to take it back", paint.WHITE))
    elif view.can_pointer_leave:
        found.append(("A pen can leave the view. Move a mouse to hold the cursor", paint.AMBER))
    return found


def _draw_recording(recording: RecordingView, middle: float, top: float) -> None:
    title, bottom = recording.title, top - paint.row_height()
    if recording.countdown:
        side = 84 * paint.scale()
        paint.tag(f"{title} in", middle, bottom, paint.AMBER)
        paint.plate(middle - side / 2, bottom - side, side, side)
        paint.large_text(str(math.ceil(recording.countdown)), middle, bottom - side / 2)
    else:
        minutes, seconds = divmod(int(recording.seconds), 60)
        words = f"{title}  {minutes}:{seconds:02}"
        paint.tag(words, middle, bottom, paint.RED)


def _draw_status(rows: list[StatusRow], left: float, top: float) -> None:
    unit, height = paint.scale(), paint.row_height()
    pad = 6 * unit
    labels = max(52 * unit, *(paint.width_of(row.label) + pad for row in rows))
    values = max(76 * unit, *(paint.width_of(row.value) + pad for row in rows))
    tall = height * len(rows) + 2 * pad
    paint.plate(left, top - tall, labels + values + 2 * pad, tall)
    for index, row in enumerate(rows, 1):
        bottom, middle = top - pad - index * height, left + pad + labels
        if row.bar is not None:
            for fraction, opacity in ((1.0, 0.03), (min(max(row.bar, 0.0), 1.0), 0.16)):
                colour = paint.faded(row.colour, opacity)
                paint.plate(middle, bottom + unit, values * fraction, height - 2 * unit, colour)
        paint.text(row.label, left + pad, bottom, paint.GREY)
        paint.text(row.value, middle + 3 * unit, bottom)


def _draw_help(items: list[tuple[str, str]], left: int, right: int, bottom: int) -> int:
    """Draws centred, in as many even rows as it takes. Returns the top edge."""
    gap, space, height = 14 * paint.scale(), 5 * paint.scale(), paint.row_height()
    widths = {item: sum(map(paint.width_of, item)) + space + gap for item in items}
    for in_a_row in (math.ceil(len(items) / count) for count in range(1, len(items) + 1)):
        rows = [items[first : first + in_a_row] for first in range(0, len(items), in_a_row)]
        spans = [sum(widths[item] for item in row) + gap for row in rows]
        if max(spans) <= right - left:
            break
    top = round(bottom + len(rows) * height + 2 * space)
    paint.plate((left + right - max(spans)) / 2, bottom, max(spans), top - bottom)
    for index, (row, span) in enumerate(zip(rows, spans, strict=True), 1):
        x, y = (left + right - span) / 2 + gap, top - space - index * height
        for key, label in row:
            paint.text(key, x, y, paint.AMBER)
            paint.text(label, x + paint.width_of(key) + space, y)
            x += widths[key, label]
    return top
