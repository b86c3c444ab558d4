"""Finds the start, stop, pivot or turn in a clip, and says why a clip is none."""

import math

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.profile import RigProfile
from ...anim.roles import ENDS, TRANSITIONS, Transition
from ...maths.arrays import Floats
from ...maths.vectors import heading_of, wrap_angle
from ...settings.tuning import STANDARD_HEIGHT
from .flaws import MAX_VEER, Flaw
from .ground_track import GroundTrack, reach_of
from .strides import MAX_WALK_SPEED, MIN_GAIT_SPEED, MIN_RUN_SPEED

MAX_TURN_ERROR = math.radians(45)
_MAX_ON_SPOT_HEIGHTS = 0.4
_STANDING_SHARE, _MOVING_SHARE, _GAIT_SHARE = 0.35, 0.5, 0.85
"""Of a clip's top speed: the most where it stands, the least where it moves, and its gait's."""
_PAUSE_SECONDS = 0.12
"""A shorter stillness is only the moment between two steps."""
_LEAD_IN, _SETTLING, _IN_GAIT = (0.04, 0.06), (0.2, 0.3), (0.15, 0.5)
"""The seconds that are kept beyond the movement, and how many more are not worth cutting off."""


def span_of(profile: RigProfile, motion: SampledClip, role: str) -> tuple[int, int]:
    """The first and last samples, without the standing and the steady gait around it."""
    last = motion.curves.count - 1
    if motion.step <= 0.0:
        return 0, last
    ends = ENDS[role]
    track = GroundTrack(profile, motion, bool(ends.turn))
    if ends.turn:
        turned = track.path[:, 2] - track.path[0, 2]
        share = turned * np.sign(turned[-1])
        begin = int(np.flatnonzero(share <= 0.1 * share[-1])[-1])
        end = begin + int(np.argmax(share[begin:] >= 0.9 * share[-1]))
    else:
        moving = np.flatnonzero(track.speeds >= _MOVING_SHARE * _top_speed(track.speeds))
        begin = end = int(moving[0 if ends.before == "idle" else -1])
    before = _extent(track, slice(begin, None, -1), ends.before, _LEAD_IN)
    after = _extent(track, slice(end, None), ends.after, _SETTLING)
    return (begin - before, end + after) if begin - before < end + after else (0, last)


def _top_speed(speeds: Floats) -> float:
    """Standing is left out, since a take may be mostly that."""
    return float(np.percentile(speeds[speeds >= 0.5 * speeds.max()], 75))


def _extent(track: GroundTrack, outwards: slice, end: str, margins: tuple[float, float]) -> int:
    """For how many samples it goes on, from its middle towards one end."""
    speeds = track.speeds[outwards]
    if end == "idle":
        pause = max(round(_PAUSE_SECONDS / track.step), 1)
        still = np.append(track.is_still[outwards], [True] * pause)
        is_over = np.lib.stride_tricks.sliding_window_view(still, pause).all(axis=1)
    else:
        is_over, margins = speeds >= _GAIT_SHARE * _top_speed(speeds), _IN_GAIT
    kept, spare = (round(seconds / track.step) for seconds in margins)
    extent, whole = int(is_over.argmax()) + kept, len(speeds) - 1
    return extent if extent + spare < whole else whole


def misfit_of(profile: RigProfile, motion: SampledClip, ends: Transition) -> str | None:
    """Why the clip does not lead between these ends. It goes on from "it"."""
    if motion.step <= 0.0:
        return "is a still pose"
    track = GroundTrack(profile, motion, bool(ends.turn))
    turn = float(track.path[-1, 2] - track.path[0, 2])
    is_pivot = bool(ends.turn) and ends.before != "idle"
    if abs((abs(turn) if is_pivot else turn) - ends.turn) > MAX_TURN_ERROR:
        way = f"turns {'left' if turn > 0.0 else 'right'} by {abs(math.degrees(turn)):.0f} degrees"
        return way if abs(turn) > MAX_TURN_ERROR / 3 else "does not turn"
    if ends.before == ends.after == "idle":
        is_on_spot = reach_of(track.path) < _MAX_ON_SPOT_HEIGHTS * profile.height
        return None if is_on_spot else "leaves its place"
    reason = _misfit_at(track, 0, ends.before) or _misfit_at(track, -1, ends.after)
    return reason or ("takes no steps" if len(profile.feet) > 1 and not track.footfalls else None)


def _misfit_at(track: GroundTrack, sample: int, role: str) -> str | None:
    verb, top = "end" if sample else "begin", _top_speed(track.speeds)
    if role == "idle":
        return f"does not {verb} standing" if track.speeds[sample] > _STANDING_SHARE * top else None
    speed = top * STANDARD_HEIGHT
    if track.speeds[sample] < _MOVING_SHARE * top or speed < MIN_GAIT_SPEED:
        return f"does not {verb} on the move"
    x, y = track.velocities[sample]
    if abs(wrap_angle(heading_of((x, y)) - track.path[sample, 2])) > MAX_VEER:
        return "does not go forwards"
    is_paced = speed > MIN_RUN_SPEED if role == "run" else speed < MAX_WALK_SPEED
    return None if is_paced else f"is too {'slow' if role == 'run' else 'fast'} for a {role}"


def transition_flaws(profile: RigProfile, motion: SampledClip, role: str) -> list[Flaw]:
    """None for other roles. A `brake` may be a skid on the spot, but it must not be a start."""
    reason = None
    if role in TRANSITIONS:
        reason = misfit_of(profile, motion, ENDS[role])
    elif role == "brake":
        starts = (misfit_of(profile, motion, ENDS[each]) for each in ("start_run", "start_walk"))
        reason = None if all(starts) else "speeds up"
    return [Flaw(reason, rules_out=True)] if reason else []
