"""Keeps what a humanoid carries on its body and out of the floor, in clips made without it."""

import math
from collections.abc import Sequence

import numpy as np

from ...anim.skeleton import ROOT, lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import (
    UP,
    affine,
    cross,
    inverse,
    rotation_of,
    swing,
    transform_points,
    unit,
)
from ..body_parts import FINGERS, SIDES
from ..profile.humanoid import Humanoid
from .links import BoneLink, BoneLinks
from .sampled_rig import SourceClip
from .soles import outline_of

# These four are in lengths of the leg.
_MIN_PROP_REACH, _MAX_PROP_REACH = 0.5, 5.0
_MAX_GRIP_GAP = 1.0
_MAX_GRIP_DRIFT = 0.1
_OUTWARD_BIAS = 1.2
_TILTS = np.radians(np.linspace(0.0, 80.0, 17))


class Props:
    def __init__(
        self, body: Humanoid, links: BoneLinks, own_clips: Sequence[SourceClip], floor: float
    ) -> None:
        """It adds to `links` the loose bones that the body is seen to carry in its own clips."""
        self._body, self._floor = body, floor
        self._grips: dict[int, tuple[int, Floats]] = {}
        """For each of those, the bone that carries it and where it is on that."""
        for clip in own_clips[:1]:
            self._find_grips(links, affine(rotation_of(clip.poses), clip.poses[..., :3, 3]))
        self._lineages = lineages_of(links.parents)

    def _find_grips(self, links: BoneLinks, poses: Floats) -> None:
        """A constraint held such a bone in the hand, and the exporter baked that into its keys."""
        body, rest = self._body, self._body.rest
        holders = [n for part, n in body.parts.items() if not part.endswith(("root", *FINGERS))]
        moved = links.by_bone.keys() - {body.parts.get("root")}
        for bone in sorted(body.skin.influences.keys() & rest.bones):
            if not moved.isdisjoint(body.skin.influences[bone]):
                continue
            within = inverse(poses[:, holders]) @ poses[:, bone, None]
            places = within[..., :3, 3] / body.leg_length
            gaps = np.linalg.norm(places, axis=2).mean(axis=0)
            drifts = np.linalg.norm(np.ptp(places, axis=0), axis=1)
            best = int(np.argmin(gaps + 5.0 * drifts))
            if gaps[best] < _MAX_GRIP_GAP and drifts[best] < _MAX_GRIP_DRIFT:
                self._grips[bone] = holders[best], within[0, best]
                links.by_bone[bone] = BoneLink(ROOT, np.eye(3), turns=False, is_placed=True)
                links.parents[bone] = holders[best]

    def apply(self, posed: Floats) -> None:
        """Changes `posed`."""
        for bone, (holder, grip) in self._grips.items():
            change = posed[:, holder] @ grip @ inverse(posed[:, bone])
            posed[:, self._under(bone)] = change[:, None] @ posed[:, self._under(bone)]
        for side, sign in zip(SIDES, (1.0, -1.0), strict=True):
            if (hand := self._body.parts.get(f"{side}_hand")) is not None:
                self._tilt_clear(posed, hand, sign)

    def _under(self, top: int) -> list[int]:
        return [bone for bone in self._body.rest.bones if top in self._lineages[bone]]

    def _tilt_clear(self, posed: Floats, hand: int, sign: float) -> None:
        """Turns a wrist outwards, where the legs are not, until what it holds is off the floor."""
        body, bones, wrist = self._body, self._under(hand), posed[:, hand, :3, 3]
        clouds = [
            transform_points(body.rest.inverses[bone], outline_of(points))
            @ posed[:, bone, :3, :3].swapaxes(1, 2)
            + (posed[:, bone, :3, 3] - wrist)[:, None]
            for bone in bones
            if len(points := body.skin.on(bone))
        ]
        if not clouds:
            return
        points = np.concatenate(clouds, axis=1)
        reach = np.linalg.norm(points[0], axis=1).max() / body.leg_length
        # What is further off has been mislaid by an importer, and no wrist should bend for it.
        if not _MIN_PROP_REACH < reach < _MAX_PROP_REACH:
            return
        left, right = posed[..., :3, 3][:, body.both("thigh")].swapaxes(0, 1)
        outwards = unit(cross(cross(UP, left - right), UP)) * sign
        # It goes on the way that it leans, which alone would flip as it passes the vertical.
        lean = unit(points[np.arange(len(points)), points[..., 2].argmin(axis=1)]) * (1, 1, 0)
        inwards = np.maximum(-(lean * outwards).sum(axis=1, keepdims=True), 0.0)
        outwards = unit(lean + outwards * (inwards + _OUTWARD_BIAS))
        aside = (points @ outwards[..., None])[..., 0]
        lows = [(points[..., 2] * math.cos(e) + aside * math.sin(e)).min(axis=1) for e in _TILTS]
        reached = np.maximum.accumulate(lows, axis=0)
        needs = np.minimum(self._floor - wrist[:, 2], reached[-1]) - reached[:-1]
        steps = np.clip(needs / np.maximum(np.diff(reached, axis=0), 1e-30), 0.0, 1.0)
        tilts = (steps.mean(axis=0) * _TILTS[-1])[:, None]
        turn = swing(UP * np.cos(tilts) + outwards * np.sin(tilts), UP)
        change = affine(turn, wrist - (turn @ wrist[..., None])[..., 0])
        posed[:, bones] = change[:, None] @ posed[:, bones]
