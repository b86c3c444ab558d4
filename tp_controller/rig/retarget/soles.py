"""What a humanoid stands on, and how high the floor is under its rest pose and its clips."""

import itertools
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Floats
from ...maths.transforms import cross, transform_points, unit
from ..body_parts import LEG, SIDES
from ..profile.humanoid import Humanoid
from .sampled_rig import SourceClip

_DIRECTIONS = unit(
    np.array([e for e in itertools.product(range(-2, 3), repeat=3) if any(e)], float)
)
# Without a skin, a foot is taken to have a person's proportions. These are in lengths of the leg.
_ANKLE_HEIGHT = 0.09
_BALL_HEIGHT = 0.02
_BALL_DISTANCE = 0.15
_FOOT_SIZE = 0.26


class _Pad(NamedTuple):
    node: int
    points: Floats
    """In the node's space."""
    depth: float = 0.0
    """How far the sole is under them, however the node turns."""


class Soles:
    def __init__(self, body: Humanoid) -> None:
        """`body` must be standing."""
        self.body = body
        self._pads = {side: _skin_pads(body, side) for side in SIDES}
        self.is_measured = all(self._pads.values())
        if not self.is_measured:
            self._pads = {side: _guessed_pads(body, side) for side in SIDES}

    @cached_property
    def foot_size(self) -> float:
        """From the ankle to the farthest point of a foot, in lengths of the leg."""
        rest, foot = self.body.rest, self.body.parts.get("left_foot")
        if not self.is_measured or foot is None:
            return _FOOT_SIZE
        points = [transform_points(rest.matrices[e.node], e.points) for e in self._pads["left"]]
        reach = np.linalg.norm(np.concatenate(points) - rest.joints[foot], axis=1).max()
        return max(float(reach) / self.body.leg_length, 0.1)

    def height(self, side: str, poses: Floats, scale: float, up: Floats) -> Floats:
        """Of a sole's lowest point, in poses that are `scale` times the size of the rest pose."""
        lows = []
        for pad in self._pads[side]:
            level = up @ poses[:, pad.node, :3]
            lows.append(
                ((level[:, :3] @ pad.points.T).min(axis=1) - pad.depth) * scale + level[:, 3]
            )
        return np.min(lows, axis=0)

    def heights(self, poses: Floats, scale: float, up: Floats) -> Floats:
        """Of the lower sole."""
        return np.minimum(*(self.height(side, poses, scale, up) for side in SIDES))

    def floor(self, clips: Sequence[SourceClip], up: Floats) -> float:
        """Where its feet are planted. If they never are, where its rest pose stands."""
        body, size = self.body, self.body.leg_length
        origin = float(body.rest.origin @ up)
        resting = origin + resting_floor(body) - float(body.rest.origin @ body.up)
        planted = [self._planted(clip, up) for clip in clips if len(clip.times) > 1]
        if not len(heights := np.concatenate([[], *planted])):
            return resting
        level = float(np.percentile(heights, 35))
        # An animator's feet are rarely exactly on the floor that was meant.
        slack = (0.02 if self.is_measured else 0.005) * size
        for meant in (resting, origin, 0.0):
            if abs(level - meant) < slack:
                return meant
        # A clip of falling or swimming may keep its feet still, high over a known floor.
        is_known = resting in (origin, 0.0)
        return (
            resting
            if is_known and level > resting + 0.12 * size and _hover(heights, size)
            else level
        )

    def _planted(self, clip: SourceClip, up: Floats) -> Floats:
        """The heights of the lower sole while it stays level and the body is over it."""
        body, size = self.body, self.body.leg_length
        poses = clip.poses.copy()
        poses[..., :3, :3] /= body.rest.scales[:, None, None]
        heights = self.heights(poses, 1.0, up)
        hips = poses[..., :3, 3][:, body.both("thigh")].mean(axis=1) @ up
        speeds = np.abs(np.gradient(heights)) / max(float(np.diff(clip.times).mean()), 1e-6)
        heights = heights[(speeds < 0.25 * size) & (hips - heights > 0.45 * size)]
        # It may go on to climb a box, and the floor of a long capture may drift.
        first = np.median(heights[:15]) if len(heights) else 0.0
        return heights[np.abs(heights - first) < 0.06 * size]


def _hover(heights: Floats, size: float) -> bool:
    """Feet in the air drift, and those on a floor keep coming back to one level."""
    low, high = np.percentile(heights, (15, 60))
    return bool(high - low > 0.015 * size)


def lowest_point(body: Humanoid) -> float:
    """Of the resting feet, along the body's own up."""
    heights: list[Floats | float] = []
    for side in SIDES:
        if pads := _skin_pads(body, side):
            points = [transform_points(body.rest.matrices[e.node], e.points) for e in pads]
            heights.append(float((np.concatenate(points) @ body.up).min()))
            continue
        ankle = body.far_end(side, body.long_bones(side, LEG)[-1]) @ body.up
        if (toe := body.parts.get(f"{side}_toe")) is not None:
            heights.append(
                min(ankle, body.rest.joints[toe] @ body.up) - _BALL_HEIGHT * body.leg_length
            )
        else:
            heights.append(ankle - _ANKLE_HEIGHT * body.leg_length * (f"{side}_foot" in body.parts))
    return min(map(float, heights))


def resting_floor(body: Humanoid) -> float:
    """Its maker's floor if the feet come near that, or else how low they come."""
    low, size = lowest_point(body), body.leg_length
    under, over = (0.04, 0.02) if body.skin else (0.1, 0.1)
    levels = (float(body.rest.origin @ body.up), 0.0)
    return next((level for level in levels if -under < (low - level) / size < over), low)


def sole_normal(points: Floats, frame: Floats) -> Floats:
    """Up, for the side on which a foot would lie lowest. `frame` is roughly its own space."""
    rolls, pitches = np.tan(np.radians(np.meshgrid(np.arange(-26, 27, 2), np.arange(-55, 56))))
    normals = (
        unit(np.stack([rolls, pitches, np.ones_like(rolls)], axis=-1).reshape(-1, 3)) @ frame.T
    )
    depths = ((points.mean(axis=0) - outline_of(points)) @ normals.T).max(axis=0)
    normal: Floats = normals[depths.argmin()]
    return normal


def outline_of(points: Floats) -> Floats:
    return points[np.unique((points @ _DIRECTIONS.T).argmax(axis=0))]


def _skin_pads(body: Humanoid, side: str) -> list[_Pad]:
    """Those of the toe and the foot. A leg whose foot has no skin stands on its shin."""
    bones = {part: body.parts[name] for part in LEG if (name := f"{side}_{part}") in body.parts}
    hip, leg = body.rest.joints[bones["thigh"]], body.reach(side, LEG)
    pads: list[_Pad] = []
    below = None
    for part, bone in reversed(bones.items()):
        points = body.skin.moved_by(bone, but_not_by=below)
        if part == "toe":
            # Stray weights give a toe points as far back as the heel.
            ahead = cross(body.across("thigh"), body.up)
            points = points[
                (points - body.rest.joints[bone]) @ unit(ahead) > -0.05 * body.leg_length
            ]
        # A foot that is its leg's IK target moves the whole leg.
        if len(points := points[(points - hip) @ leg > 0.85 * leg @ leg]):
            pads.append(_Pad(bone, transform_points(body.rest.inverses[bone], outline_of(points))))
            if part != "toe":
                break
            below = bone
    return pads


def _guessed_pads(body: Humanoid, side: str) -> list[_Pad]:
    rest, up, floor = body.rest, body.up, resting_floor(body)
    last = body.long_bones(side, LEG)[-1]
    foot, ankle = (
        body.parts.get(f"{side}_foot", body.parts[f"{side}_{last}"]),
        body.far_end(side, last),
    )
    heel = ankle - up * (ankle @ up - floor)
    points = [(heel, 0.0)]
    if (toe := body.parts.get(f"{side}_toe")) is not None:
        # The toes stay flat as the heel rises, so the ball keeps its height over the sole.
        points.append((rest.joints[toe], float(rest.joints[toe] @ up - floor)))
    elif f"{side}_foot" in body.parts:
        forward = unit(cross(body.across("thigh"), up))
        points.append((heel + forward * _BALL_DISTANCE * body.leg_length, 0.0))
    return [
        _Pad(foot, transform_points(rest.inverses[foot], p[None]), depth) for p, depth in points
    ]
