"""The HUD's part in a fight: opponents' health, the lock-on and the timing of a swing."""

import math

from ...game.snapshot import Swing
from ...play.view import PlayView
from ...settings.declaration import as_label
from . import paint, shapes


def draw_opponents(view: PlayView) -> None:
    snapshot, target, unit = view.snapshot, view.presentation.target, paint.scale()
    for name, _, tuning, _, anim_frame in view.opponents:
        (x, y, z), opponent = anim_frame.feet, snapshot.opponents[name]
        is_near = math.dist(anim_frame.feet, snapshot.position) < tuning.sight_range
        is_alive = opponent.health > 0.0
        has_bar = is_near and is_alive and tuning.opponent != "none"
        if has_bar and (spot := paint.on_screen((x, y, z + 1.1 * tuning.height))):
            left, width = spot[0] - 25 * unit, 50 * unit
            paint.plate(left - unit, spot[1] - unit, width + 2 * unit, 7 * unit)
            fraction = min(opponent.health / tuning.max_health, 1.0)
            paint.plate(left, spot[1], width * fraction, 5 * unit, paint.RED)
        if name == target and (spot := paint.on_screen((x, y, z + 0.65 * tuning.height))):
            circle = shapes.circle(9 * unit, 0.0)
            ring = paint.Lines([[(spot[0] + a, spot[1] + b, 0.0) for a, b, _ in circle]])
            ring.draw(paint.PLATE, 5.0)
            ring.draw(paint.WHITE, 2.0)


def _swing_windows(swing: Swing, end: float) -> list[tuple[str, float, float, paint.Colour]]:
    """Each window's name, start and end, as fractions of the swing."""
    strike = swing.strike
    end = strike.chain_at if swing.is_chained else end
    return [
        ("Hit", strike.hit_start, strike.hit_end, paint.RED),
        ("Combo", strike.combo_start, end, paint.GREEN if swing.is_chained else paint.GREY),
        ("Cancel", strike.cancel_start, end, paint.BLUE),
    ]


def draw_swing(swing: Swing, end: float, right: float, top: float) -> None:
    unit, height, windows = paint.scale(), paint.row_height(), _swing_windows(swing, end)
    pad, labels, track = 6 * unit, 52 * unit, 120 * unit
    wide, tall = labels + track + 2 * pad, (len(windows) + 1) * height + 2 * pad
    left, start = right - wide + pad, right - pad - track
    paint.plate(right - wide, top - tall, wide, tall)
    title = as_label(swing.role) + (", next is chained" if swing.is_chained else "")
    paint.text(title, left, top - pad - height)
    for index, (name, opens, closes, colour) in enumerate(windows, 2):
        bottom = top - pad - index * height
        paint.text(name, left, bottom, paint.GREY)
        y, thick = bottom + 4 * unit, height - 8 * unit
        paint.plate(start, y, track, thick, paint.faded(paint.WHITE, 0.03))
        length = max(track * (closes - opens), unit)
        paint.plate(start + track * opens, y, length, thick, paint.faded(colour, 0.6))
    now = start + track * min(swing.progress, 1.0)
    paint.plate(now - unit, top - tall + pad, 2 * unit, len(windows) * height, paint.WHITE)
