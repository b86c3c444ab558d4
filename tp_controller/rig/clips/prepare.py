"""Splits a sampled action into a clip for the game and a motion that stays on the spot."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.clip import Clip
from ...anim.profile import RigProfile
from ...anim.roles import ENDS, Role
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, planar, yaw_of
from ..hierarchy import RigHierarchy
from .alignment import alignment_of
from .hips import hips_heading_of
from .posture import yaws_of
from .strides import ground_speed_of, step_cycle_of
from .timing import Flight, flight_of
from .transition_travel import travel_of
from .transitions import misfit_of
from .travel import moves_along, pelvis_path, root_path, straightened, with_root_change

MAX_GAIT_TURN = math.radians(2)
"""A gait that turns further in one loop is straightened."""


@dataclass(frozen=True)
class ClipOptions:
    """One row of the clip list."""

    loop: bool
    rate: float
    fade: float
    root_motion: str
    markers: tuple[tuple[float, str], ...]
    is_borrowed: bool = False
    lift: float = 0.0
    """How far to raise it to put it on the floor, as a fraction of the height."""


@dataclass(frozen=True)
class PreparedClip:
    clip: Clip
    motion: SampledClip
    """On the spot, in the character's own space."""
    is_gait: bool = False
    flight: Flight | None = None
    is_borrowed: bool = False


def prepare(
    hierarchy: RigHierarchy,
    profile: RigProfile,
    name: str,
    role: Role,
    motion: SampledClip,
    options: ClipOptions,
) -> PreparedClip:
    """`motion` is in the character's own space."""
    if _is_transition(profile, name, role, motion) and options.root_motion != "KEEP":
        return _prepare_transition(hierarchy, profile, name, motion, options)
    path = _path(hierarchy, profile, role, motion, options.root_motion)
    count, duration = motion.curves.count, motion.curves.duration
    moves = np.tile(np.eye(4), (count, 1, 1)) if path is None else moves_along(path)
    on_spot = inverse(moves)
    if role.kind == "stand" and path is not None and abs(path[-1, 2] - path[0, 2]) < 0.03:
        goes_far = length(path[-1, :2] - path[0, :2]) > 0.05 * profile.height
        path = path if goes_far or options.root_motion == "ALWAYS" else None
    if role.kind == "gait" and path is not None and options.root_motion != "ALWAYS":
        yaws = yaws_of(profile, motion)
        if abs(turn := float(yaws[-1] - yaws[0])) > MAX_GAIT_TURN:
            arc, line = straightened(path, turn)
            on_spot, moves = inverse(moves_along(arc)), moves_along(line)
    alignment = alignment_of(hierarchy.skeleton, profile, role, motion.transformed(on_spot), moves)
    moves, change = alignment @ moves @ inverse(alignment), alignment @ on_spot
    if options.root_motion != "KEEP":
        change = planar(0.0, 0.0, options.lift * profile.height, 0.0) @ change
    flight = None
    if role.kind == "air":
        flight = flight_of(profile, motion.transformed(change))
        if options.root_motion != "KEEP":
            change = planar(0.0, 0.0, -flight.lift, 0.0) @ change
    motion = with_root_change(hierarchy, profile, motion, change)

    clip = Clip(name, 0.0, duration, options.loop, options.rate, options.fade)
    travel = np.column_stack([moves[:, :2, 3], np.unwrap(yaw_of(moves))])
    if path is not None and options.root_motion != "REMOVE" and role.kind != "air":
        clip = replace(clip, path=tuple(map(tuple, travel.tolist())))
    if role.kind == "move":
        x, y, _ = travel[-1].tolist()
        goes = (distance := math.hypot(x, y)) > 0.05 * profile.height
        clip = replace(clip, direction=(x / distance, y / distance) if goes else role.direction)
    if role.kind == "stand" and len(profile.feet) == 2:
        right, left = sorted(motion.path(foot.ball)[0, :2].tolist() for foot in profile.feet)
        clip = replace(clip, left_foot_trails=left[1] - right[1] > 0.03 * profile.height)
    footfalls: tuple[float, ...] = ()
    if role.kind == "gait" and duration > 0.0:
        clip = _as_gait(clip, profile, role, motion, travel)
        clip = replace(
            clip, hips_heading=hips_heading_of(hierarchy.skeleton, profile, role, motion)
        )
        cycle = step_cycle_of(profile, motion, clip.direction)
        clip, footfalls = replace(clip, cycles=cycle.cycles, phase=cycle.phase), cycle.footfalls
    clip = replace(clip, events=_events(options, footfalls))
    return PreparedClip(clip, motion, role.kind == "gait", flight, options.is_borrowed)


def _events(options: ClipOptions, footfalls: tuple[float, ...]) -> tuple[tuple[float, str], ...]:
    events = list(options.markers)
    if not any(event == "footstep" for _, event in events):
        events += [(time, "footstep") for time in footfalls]
    return tuple(sorted(events))


def _is_transition(profile: RigProfile, name: str, role: Role, motion: SampledClip) -> bool:
    if role.kind == "transition":
        return motion.step > 0.0
    return name in ENDS and misfit_of(profile, motion, ENDS[name]) is None


def _prepare_transition(
    hierarchy: RigHierarchy,
    profile: RigProfile,
    name: str,
    motion: SampledClip,
    options: ClipOptions,
) -> PreparedClip:
    travel = travel_of(hierarchy, profile, motion, ENDS[name])
    change = planar(0.0, 0.0, options.lift * profile.height, 0.0) @ travel.change
    path = () if options.root_motion == "REMOVE" else tuple(map(tuple, travel.path.tolist()))
    clip = Clip(name, 0.0, motion.curves.duration, options.loop, options.rate, options.fade, path)
    clip = replace(clip, events=_events(options, travel.footfalls))
    motion = with_root_change(hierarchy, profile, motion, change)
    return PreparedClip(clip, motion, is_borrowed=options.is_borrowed)


def _path(
    hierarchy: RigHierarchy, profile: RigProfile, role: Role, motion: SampledClip, mode: str
) -> Floats | None:
    if mode == "KEEP" or motion.curves.duration <= 0.0:
        return None
    eager = mode == "ALWAYS"
    path = root_path(hierarchy, profile, motion, eager)
    if path is None and (eager or role.kind != "react"):
        path = pelvis_path(profile, motion, role.kind in ("gait", "stand", "extra"), eager)
    return path


def _as_gait(
    clip: Clip, profile: RigProfile, role: Role, motion: SampledClip, travel: Floats
) -> Clip:
    """Speed and direction from the root; or from the feet, if the clip stays in place."""
    x, y, yaw = travel[-1].tolist()
    if (chord := math.hypot(x, y)) > 0.02 * profile.height:
        arc = chord / max(float(np.sinc(yaw / math.tau)), 0.5)
        return replace(clip, speed=arc / clip.duration, direction=(x / chord, y / chord))
    ground = ground_speed_of(profile, motion)
    clip = replace(clip, path=clip.path if abs(yaw) > 0.03 else (), direction=role.direction)
    if ground is None:
        return clip
    measured = ground.direction or role.direction
    is_as_named = np.dot(measured, role.direction) > math.cos(math.radians(20))
    return replace(clip, speed=ground.speed, direction=role.direction if is_as_named else measured)
