"""Smooths one shot of a recorded camera, with all of it known, and keeps it out of walls.

The filter is symmetric, so it adds no lag. Where a smoothed frame would be in or behind an
obstacle, the camera comes in along its line of sight, and begins to do so ahead of time.
"""

import math
from collections.abc import Callable, Sequence

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..game.cameras.orbit.sightline import Sightline
from ..game.cameras.pose import CameraPose
from ..maths.arrays import Floats
from ..physics.collision import Mask, World
from .camera_handover import CameraHandover

WorldAt = Callable[[int], World]
"""The colliders as they were on a frame of the shot."""

_EASE_WIDTHS = 2  # Coming in past a wall is the largest move, so it gets more time than a pan.
_TOUCHING_RADII = 0.9
# Nearer than this the character fills the picture, so the camera eases in and out sooner.
_CLOSE_RADII = 9.0
_CLOSE_WIDTHS = 1 / 4
_MAX_ROUNDS = 12
_PIVOT_STEPS = (0.75, 0.5, 0.25, 0.0)


def smoothed(
    poses: Sequence[CameraPose],
    width: int,
    world_at: WorldAt,
    handover: CameraHandover | None = None,
) -> list[CameraPose]:
    """`poses` are a frame apart. Each is averaged with those up to `width` frames from it."""
    if width < 1 or len(poses) < 3:
        return list(poses)
    rows = np.array([(*each.pivot, *each[1:7]) for each in poses])
    rows[:, 3] = np.unwrap(rows[:, 3])
    rows[:, 3:6] = _blurred(rows[:, 3:6], width, keeps_ends=True)
    rows[:, 4:6] = rows[:, 4:6].clip(-math.pi / 2, math.pi / 2)
    rows[:, [6, 8]] = _blurred(rows[:, [6, 8]], width)
    # A first-person camera that left the head's own path would show the head.
    if not any(each.distance < 0.0 for each in poses):
        rows[:, :3] = _clear_pivots(poses, rows[:, :3], width, world_at)
    wanted = [CameraPose((x, y, z), *rest) for x, y, z, *rest in rows.tolist()]
    if handover is not None:
        wanted = handover.continued(wanted, width)
    return _clear_of_obstacles(wanted, _EASE_WIDTHS * width, world_at)


def _blurred(rows: Floats, width: int, keeps_ends: bool = False) -> Floats:
    """By a Hann window. With `keeps_ends` a steady move stays as it is, up to the last row."""
    window = np.hanning(2 * width + 3)[1:-1]
    margins = ((width, width), (0, 0))
    if keeps_ends:
        padded = np.pad(rows, margins, "reflect", reflect_type="odd")
    else:
        padded = np.pad(rows, margins, "edge")
    # Taking out the first row leaves a column that never changes exactly as it is.
    columns = (np.convolve(each, window / window.sum(), "valid") for each in (padded - rows[0]).T)
    blurred: Floats = np.stack(list(columns), axis=1) + rows[0]
    return blurred


def _eased_under(limits: Floats, width: int) -> Floats:
    """A smooth curve that is nowhere above the limits: their running minimum, blurred."""
    lowest = sliding_window_view(np.pad(limits, width, "edge"), 2 * width + 1).min(axis=1)
    eased: Floats = np.minimum(_blurred(lowest[:, None], width)[:, 0], limits)
    return eased


def _clear_pivots(
    poses: Sequence[CameraPose], played: Floats, width: int, world_at: WorldAt
) -> Floats:
    """The smoothed pivots, but nearer to the played ones where they would cut a corner."""
    change = _blurred(played, width, keeps_ends=True) - played
    limits, tested = np.ones(len(poses)), np.full(len(poses), math.nan)
    while True:
        fractions = _eased_under(limits, width)
        pivots: Floats = played + change * fractions[:, None]
        blocked = []
        for index in np.flatnonzero((fractions != tested) & (fractions > 0.0)).tolist():
            pose, world, (x, y, z) = poses[index], world_at(index), pivots[index].tolist()
            reach = pose.radius + math.dist(pose.pivot, (x, y, z))
            clearance = world.clearance((x, y, z), reach, Mask.CAMERA)
            if clearance < reach and not (
                clearance >= _TOUCHING_RADII * pose.radius
                and world.is_clear(pose.pivot, (x, y, z), Mask.CAMERA)
            ):
                blocked.append(index)
        if not blocked:
            return pivots
        tested = fractions
        limits[blocked] = [next(e for e in _PIVOT_STEPS if e < fractions[i]) for i in blocked]


def _clear_of_obstacles(
    wanted: list[CameraPose], width: int, world_at: WorldAt
) -> list[CameraPose]:
    lengths = np.abs([each.distance for each in wanted])
    if not lengths.any():
        return wanted
    limits, tested = np.full(len(wanted), lengths.max()), np.full(len(wanted), math.nan)
    poses, close = list(wanted), _CLOSE_RADII * max(each.radius for each in wanted)
    for attempt in range(_MAX_ROUNDS + 1):
        distances = _softly_below(lengths, limits, close, width)
        changed = np.flatnonzero(distances != tested).tolist()
        for index in changed:
            distance = math.copysign(distances[index], wanted[index].distance)
            poses[index] = wanted[index]._replace(distance=distance)
        rooms = [_room(poses, index, world_at(index)) for index in changed]
        blocked = [(i, room) for i, room in zip(changed, rooms, strict=True) if room is not None]
        if not blocked:
            break
        for index, room in blocked:
            limits[max(index - 1, 0) : index + 2] = limits[max(index - 1, 0) : index + 2].clip(
                max=room
            )
        if attempt == _MAX_ROUNDS - 1:
            # Easing has led from one pole into the next. In front of them all, any place is free.
            limits = np.minimum(limits, [_free(e, world_at(i)) for i, e in enumerate(wanted)])
        tested = distances
    return poses


def _softly_below(lengths: Floats, limits: Floats, close: float, width: int) -> Floats:
    """The lengths, eased under the limits, and as they are far from where those bind."""
    binds = limits < lengths
    if not binds.any():
        return lengths
    reach = 3 * width  # The easing begins two widths ahead, and the weights take one to rise.
    near = np.convolve(np.pad(binds, reach), np.ones(2 * reach + 1), "valid") > 0
    weights = _blurred(near[:, None].astype(float), width)[:, 0].clip(0.0, 1.0)
    allowed = np.minimum(lengths, limits)
    eased = _eased_under(allowed.clip(min=close), width) - close
    eased += _eased_under(allowed.clip(max=close), math.ceil(_CLOSE_WIDTHS * width))
    blended: Floats = np.minimum(lengths + (eased - lengths) * weights, limits)
    return blended


def _line_of(pose: CameraPose, world: World) -> Sightline:
    heading, pitch = pose.heading, pose.orbit_pitch
    if pose.distance < 0.0:
        heading, pitch = heading + math.pi, -pitch
    return Sightline(world, pose.pivot, heading, pitch, _TOUCHING_RADII * pose.radius)


def _free(pose: CameraPose, world: World) -> float:
    """How far the camera gets from the pivot."""
    return _line_of(pose, world).room(0.0, abs(pose.distance))


def _room(poses: Sequence[CameraPose], index: int, world: World) -> float | None:
    """None if the camera can stay. Otherwise the distance that it must come in to."""
    pose = poses[index]
    line, distance = _line_of(pose, world), abs(pose.distance)
    if (room := line.room(0.0, distance)) < distance:
        # As in play, a pole may pass in front of the camera, but not through it.
        behind = line.stay_behind(distance, room)
        if behind is None or behind[0] != distance:
            return room
    for other in (*poses[max(index - 1, 0) : index], *poses[index + 1 : index + 2]):
        if not world.is_clear(pose.position, other.position, Mask.CAMERA):
            between = (pose.towards(other, step / 8) for step in range(9))
            if (room := min(_free(each, world) for each in between)) < distance:
                return room
    return None
