"""What is written over the game: the controls, the status and notices."""

import math
import time
from typing import TYPE_CHECKING, NamedTuple

import bpy

from ..anim.roles import EXTRAS
from ..blender.properties import stored_on
from ..input.actions import button_of
from ..input.labels import help_items
from . import display, fight_hud, paint, wording
from .cursor import Grab
from .untyped import current_context
from .viewport import uncovered_box

if TYPE_CHECKING:
    from .live import LivePlay

_WARNING_SECONDS = 10.0


class Row(NamedTuple):
    label: str
    value: str
    bar: float | None = None
    colour: paint.Colour = paint.BLUE


def draw(live: "LivePlay") -> None:
    live.count_frame()
    left, bottom, right, top = uncovered_box(bpy.context.area, current_context().region)
    margin = round(10 * paint.scale())
    left, bottom, right, top = left + margin, bottom + margin, right - margin, top - margin
    fight_hud.draw_opponents(live)
    if "status" in display.switched_on:
        _draw_status(status_rows(live), left, top)
        if swing := live.play.view.presentation.swing:
            fight_hud.draw_swing(swing, live.tuning.attack_end, right, top)
    if "help" in display.switched_on:
        bottom = _draw_help(controls_help(live), left, right, bottom) + margin
    for notice, colour in notices(live):
        for row in reversed(wording.wrapped(notice, right - left - 2 * margin, paint.width_of)):
            paint.tag(row, (left + right) / 2, bottom, colour)
            bottom += paint.row_height()
        bottom += margin // 2


def controls_help(live: "LivePlay") -> list[tuple[str, str]]:
    controls = live.controls
    pad = live.pads.family if _uses_pad(live) else None
    if live.is_paused:
        actions = ["Look", "step", "respawn", "pause"]
    elif live.shown.state == "death":
        actions = ["Look", "respawn"]
    else:
        buttons = live.play.view.buttons - {"hurt"}
        in_use = [
            action
            for action in controls.bindings.actions_in("Buttons")
            if button_of(action) in buttons
        ]
        actions = ["Move", "Look", *in_use, "pause"]
    items = help_items(controls.bindings, pad, [*actions, "cursor", "stop"])
    renamed = {"Pause": "Resume"} if live.is_paused else {}
    for row in stored_on(rig).clips if (rig := live.rig.get()) else ():
        if row.name in EXTRAS and row.action:
            renamed[wording.title(row.name)] = row.action.name
    if not live.is_captured:
        renamed["Free Cursor"] = "Grab Cursor"
        items = [item for item in items if item != ("Mouse", "Look")]
    return [(key, renamed.get(label, label)) for key, label in items]


def status_rows(live: "LivePlay") -> list[Row]:
    snapshot = live.shown
    speed = math.hypot(*snapshot.velocity[:2])
    health, cooldown = snapshot.health, live.play.view.presentation.cooldown
    recovered = 1.0 - cooldown / max(live.tuning.dodge_cooldown, cooldown, 1e-6)
    return [
        Row("State", wording.title(snapshot.state)),
        Row("Speed", f"{wording.length(speed)}/s"),
        Row("Health", f"{math.ceil(health)}", health / live.tuning.max_health, paint.GREEN),
        Row("Dodge", f"{cooldown:.1f} s" if cooldown else "Ready", recovered, paint.AMBER),
        Row("Device", live.pads.name if _uses_pad(live) else "Keyboard"),
        Row("Frame", f"{live.frame_time * 1000:.1f} ms"),
        *(
            Row(wording.title(role), f"{weight:.0%}", weight)
            for role, weight in sorted(snapshot.weights.items())
            if weight >= 0.005
        ),
    ]


def notices(live: "LivePlay") -> list[tuple[str, paint.Colour]]:
    now = time.perf_counter()
    found = [
        (warning, paint.AMBER)
        for warning, since in live.warnings.items()
        if now - since < _WARNING_SECONDS
    ]
    if live.shown.state == "death":
        keys = {what: key for key, what in controls_help(live)}
        found.append((f"Dead. {keys.get('Respawn', 'The Respawn action')} respawns", paint.RED))
    if live.is_paused:
        found.append(("Paused", paint.WHITE))
    elif live.is_slow:
        found.append((f"Slow motion {display.options().slow_rate:.0%}", paint.WHITE))
    if not live.is_captured:
        found.append(("The cursor is free. Click the view to take it back", paint.WHITE))
    elif Grab.is_held and not Grab.is_confined:
        found.append(("A pen can leave the view. Move a mouse to hold the cursor", paint.AMBER))
    return found


def _uses_pad(live: "LivePlay") -> bool:
    return live.controls.last_used == "pad" and bool(live.pads.name)


def _draw_status(rows: list[Row], left: float, top: float) -> None:
    unit, height = paint.scale(), paint.row_height()
    pad = 6 * unit
    labels = max(52 * unit, *(paint.width_of(row.label) + pad for row in rows))
    values = max(76 * unit, *(paint.width_of(row.value) + pad for row in rows))
    tall = height * len(rows) + 2 * pad
    paint.plate(left, top - tall, labels + values + 2 * pad, tall)
    for index, row in enumerate(rows, 1):
        bottom, middle = top - pad - index * height, left + pad + labels
        if row.bar is not None:
            for share, opacity in ((1.0, 0.03), (min(max(row.bar, 0.0), 1.0), 0.16)):
                colour = paint.faded(row.colour, opacity)
                paint.plate(middle, bottom + unit, values * share, height - 2 * unit, colour)
        paint.text(row.label, left + pad, bottom, paint.GREY)
        paint.text(row.value, middle + 3 * unit, bottom)


def _draw_help(items: list[tuple[str, str]], left: int, right: int, bottom: int) -> int:
    """Centred, in as many even rows as it takes. Returns the height that it reaches."""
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
