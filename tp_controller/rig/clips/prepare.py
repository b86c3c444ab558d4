"""Turns one filmed action into a clip for the game and an in-place copy for the display."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.clip import Clip
from ...anim.profile import RigProfile
from ...anim.roles import Role
from ...maths.arrays import Floats
from ...maths.transforms import planar
from ...maths.vectors import Vec2, heading_of, wrap_angle
from ..hierarchy import RigHierarchy
from .body import heading_by_sides
from .flight import Flight, flight_of
from .strides import pacing_of, rhythm_of
from .travel import frames_of, hip_path, root_path, with_correction

OFF_CENTRE = 0.25
"""Of the height: a clip that starts further than this from the character is brought back."""
REVERSED = math.radians(135)


@dataclass(frozen=True)
class ClipOptions:
    """One row of the clip list."""

    loop: bool
    rate: float
    fade: float
    root_motion: str
    markers: tuple[tuple[float, str], ...]


@dataclass(frozen=True)
class Prepared:
    clip: Clip
    motion: SampledClip
    """On the spot, in the character's own space."""
    is_gait: bool = False
    flight: Flight | None = None


def prepare(
    hierarchy: RigHierarchy,
    body: RigProfile,
    name: str,
    role: Role,
    motion: SampledClip,
    options: ClipOptions,
) -> Prepared:
    """`motion` is in the character's own space."""
    path = _path(hierarchy, body, role, motion, options.root_motion)
    count, duration = motion.curves.count, motion.curves.duration
    moves = np.tile(np.eye(4), (count, 1, 1)) if path is None else frames_of(path)
    if role.kind == "stand" and path is not None and abs(path[-1, 2] - path[0, 2]) < 0.03:
        path = path if options.root_motion == "ALWAYS" or _goes_far(body, path) else None
    on_spot = np.linalg.inv(moves)
    entry = _entry(body, role, motion.transformed(on_spot), moves)
    moves, change = entry @ moves @ np.linalg.inv(entry), entry @ on_spot
    flight = None
    if role.kind == "air":
        flight = flight_of(body, motion.transformed(change))
        if options.root_motion != "KEEP":
            change = planar(0.0, 0.0, -flight.lift, 0.0) @ change
    motion = with_correction(hierarchy, body, motion, change)

    clip = Clip(name, 0.0, duration, options.loop, options.rate, options.fade)
    travel = np.column_stack(
        [moves[:, :2, 3], np.unwrap(np.arctan2(moves[:, 1, 0], moves[:, 0, 0]))]
    )
    if path is not None and options.root_motion != "REMOVE" and role.kind != "air":
        clip = replace(clip, path=tuple(map(tuple, travel.tolist())))
    if role.kind == "move":
        x, y, _ = travel[-1].tolist()
        length = math.hypot(x, y)
        goes = length > 0.05 * body.height
        clip = replace(clip, direction=(x / length, y / length) if goes else role.direction)
    footfalls: tuple[float, ...] = ()
    if role.kind == "gait" and duration > 0.0:
        clip = _as_gait(clip, body, role, motion, travel)
        rhythm = rhythm_of(body, motion, clip.direction)
        clip, footfalls = replace(clip, cycles=rhythm.cycles, phase=rhythm.phase), rhythm.footfalls
    events = list(options.markers)
    if not any(event == "footstep" for _, event in events):
        events += [(time, "footstep") for time in footfalls]
    return Prepared(
        replace(clip, events=tuple(sorted(events))), motion, role.kind == "gait", flight
    )


def _path(
    hierarchy: RigHierarchy, body: RigProfile, role: Role, motion: SampledClip, mode: str
) -> Floats | None:
    if mode == "KEEP" or motion.curves.duration <= 0.0:
        return None
    eager = mode == "ALWAYS"
    path = root_path(hierarchy, body, motion, eager)
    if path is None and (eager or role.kind != "react"):
        path = hip_path(body, motion, role.kind in ("gait", "stand", "extra"), eager)
    return path


def _goes_far(body: RigProfile, path: Floats) -> bool:
    return math.hypot(*(path[-1, :2] - path[0, :2])) > 0.05 * body.height


def _entry(body: RigProfile, role: Role, on_spot: SampledClip, moves: Floats) -> Floats:
    """Brings a clip that was captured elsewhere, or facing another way, on to the character."""
    hips = on_spot.position(body.pelvis)[:, :2]
    place = hips.mean(axis=0) if role.loop else hips[0]
    is_astray = math.hypot(*(place - body.pelvis_position)) > OFF_CENTRE * body.height
    first = replace(on_spot, poses=on_spot.poses[:1], placement=on_spot.placement[:1])
    facing = heading_by_sides(body, on_spot if role.loop else first)
    # Clips from two sources may face opposite ways. No stance is twisted this far.
    yaw = (
        math.pi
        if facing is not None and abs(wrap_angle(facing - body.sides_heading)) > REVERSED
        else 0.0
    )
    if role.kind == "gait" and abs(moves[-1, 1, 0]) < 0.03 and moves[-1, 0, 0] > 0.0:
        x, y = moves[-1, :2, 3]
        veer = wrap_angle(heading_of((x, y)) - heading_of(role.direction))
        is_turned_too = facing is not None and abs(wrap_angle(facing - veer)) < math.radians(25)
        if math.hypot(x, y) > 0.1 * body.height and (abs(veer) < math.radians(10) or is_turned_too):
            yaw = -veer if abs(veer) > 1e-4 else 0.0
    pivot = place if is_astray or yaw else body.pelvis_position
    goal = body.pelvis_position if is_astray else pivot
    return planar(goal[0], goal[1], 0.0, yaw) @ planar(-pivot[0], -pivot[1], 0.0, 0.0)


def _as_gait(clip: Clip, body: RigProfile, role: Role, motion: SampledClip, travel: Floats) -> Clip:
    """Speed and direction from the root; or from the feet, if the clip stays in place."""
    x, y, yaw = travel[-1]
    if math.hypot(x, y) > 0.02 * body.height:
        # Along an arc the way is longer than the chord.
        length = math.hypot(x, y) / max(float(np.sinc(yaw / math.tau)), 0.5)
        direction: Vec2 = (x / math.hypot(x, y), y / math.hypot(x, y))
        return replace(clip, speed=float(length) / clip.duration, direction=direction)
    pacing = pacing_of(body, motion)
    clip = replace(clip, path=clip.path if abs(yaw) > 0.03 else (), direction=role.direction)
    if pacing is None:
        return clip
    measured = pacing.direction or role.direction
    is_as_named = np.dot(measured, role.direction) > math.cos(math.radians(20))
    return replace(clip, speed=pacing.speed, direction=role.direction if is_as_named else measured)
