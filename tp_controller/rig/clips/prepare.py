"""Splits a sampled action into a clip for the game and a motion that stays on the spot."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ...anim.animation_set import SampledClip
from ...anim.clip import Clip
from ...anim.profile import RigProfile
from ...anim.roles import Role
from ...maths.arrays import Floats
from ...maths.transforms import inverse, length, planar, yaw_of
from ...maths.vectors import heading_of, wrap_angle
from ..hierarchy import RigHierarchy
from .strides import ground_speed_of, step_cycle_of
from .timing import Flight, flight_of
from .travel import heading_by_sides, moves_along, pelvis_path, root_path, with_root_change

MAX_OFFSET_HEIGHTS = 0.25
"""A clip that starts further away than this fraction of the height is brought back."""
MAX_STANCE_TWIST = math.radians(135)


@dataclass(frozen=True)
class ClipOptions:
    """One row of the clip list."""

    loop: bool
    rate: float
    fade: float
    root_motion: str
    markers: tuple[tuple[float, str], ...]


@dataclass(frozen=True)
class PreparedClip:
    clip: Clip
    motion: SampledClip
    """On the spot, in the character's own space."""
    is_gait: bool = False
    flight: Flight | None = None


def prepare(
    hierarchy: RigHierarchy,
    profile: RigProfile,
    name: str,
    role: Role,
    motion: SampledClip,
    options: ClipOptions,
) -> PreparedClip:
    """`motion` is in the character's own space."""
    path = _path(hierarchy, profile, role, motion, options.root_motion)
    count, duration = motion.curves.count, motion.curves.duration
    moves = np.tile(np.eye(4), (count, 1, 1)) if path is None else moves_along(path)
    if role.kind == "stand" and path is not None and abs(path[-1, 2] - path[0, 2]) < 0.03:
        goes_far = length(path[-1, :2] - path[0, :2]) > 0.05 * profile.height
        path = path if goes_far or options.root_motion == "ALWAYS" else None
    on_spot = inverse(moves)
    alignment = _alignment(profile, role, motion.transformed(on_spot), moves)
    moves, change = alignment @ moves @ inverse(alignment), alignment @ on_spot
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
    footfalls: tuple[float, ...] = ()
    if role.kind == "gait" and duration > 0.0:
        clip = _as_gait(clip, profile, role, motion, travel)
        cycle = step_cycle_of(profile, motion, clip.direction)
        clip, footfalls = replace(clip, cycles=cycle.cycles, phase=cycle.phase), cycle.footfalls
    events = list(options.markers)
    if not any(event == "footstep" for _, event in events):
        events += [(time, "footstep") for time in footfalls]
    clip = replace(clip, events=tuple(sorted(events)))
    return PreparedClip(clip, motion, role.kind == "gait", flight)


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


def _alignment(profile: RigProfile, role: Role, on_spot: SampledClip, moves: Floats) -> Floats:
    """Brings a clip that was captured elsewhere, or facing another way, on to the character."""
    pelvis = on_spot.position(profile.pelvis)[:, :2]
    position = pelvis.mean(axis=0) if role.loop else pelvis[0]
    is_astray = length(position - profile.pelvis_position) > MAX_OFFSET_HEIGHTS * profile.height
    first = replace(on_spot, poses=on_spot.poses[:1], placement=on_spot.placement[:1])
    facing = heading_by_sides(profile, on_spot if role.loop else first)
    # Clips from two sources may face opposite ways. No stance is twisted this far.
    twist = 0.0 if facing is None else abs(wrap_angle(facing - profile.sides_heading))
    yaw = math.pi if twist > MAX_STANCE_TWIST else 0.0
    if role.kind == "gait" and abs(moves[-1, 1, 0]) < 0.03 and moves[-1, 0, 0] > 0.0:
        x, y = moves[-1, :2, 3]
        veer = wrap_angle(heading_of((x, y)) - heading_of(role.direction))
        is_turned_too = facing is not None and abs(wrap_angle(facing - veer)) < math.radians(25)
        is_unintended = abs(veer) < math.radians(10) or is_turned_too
        if is_unintended and math.hypot(x, y) > 0.1 * profile.height:
            yaw = -veer if abs(veer) > 1e-4 else 0.0
    pivot = position if is_astray or yaw else profile.pelvis_position
    goal = profile.pelvis_position if is_astray else pivot
    return planar(goal[0], goal[1], 0.0, yaw) @ planar(-pivot[0], -pivot[1], 0.0, 0.0)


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
