"""Keeps a body of other proportions on the floor as it takes its source's poses."""

import numpy as np

from ...anim.skeleton import lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import UP, affine, smoothstep, swing, unit
from ..body_parts import SIDES
from .links import BoneLinks
from .soles import Soles

_GUESSED_SOLE_ERROR = 0.015
"""In lengths of the leg."""
_FLATTENINGS = np.linspace(0.0, 1.0, 6)


class Grounding:
    def __init__(self, source: Soles, target: Soles, links: BoneLinks, floor: float) -> None:
        self._source, self._target, self._scale, self._floor = source, target, links.scale, floor
        self._lineages = lineages_of(links.parents)
        self._linked = links.by_bone.keys()

    def apply(self, given: Floats, posed: Floats) -> None:
        """Changes `posed`. `given` is the source at the target's size."""
        source, target, floor = self._source, self._target, self._floor
        size = target.body.leg_length
        wanted, hips = (
            poses[..., :3, 3][:, soles.body.both("thigh")].mean(axis=1)
            for poses, soles in ((given, source), (posed, target))
        )
        given_soles = np.array([source.height(side, given, self._scale, UP) for side in SIDES])
        given_sole = given_soles.min(axis=0)
        # On its feet, its soles are as high as the source's. Lying or rolling, its hips are.
        upright = smoothstep(((wanted[:, 2] - given_sole) / size - 0.15) / 0.25)
        if target.is_measured:
            self._flatten_feet(posed, given_soles - given_sole, upright)
        if target.is_measured and not source.is_measured:
            # Soles that were guessed show only roughly when they touch.
            given_sole = floor + np.maximum(given_sole - floor - _GUESSED_SOLE_ERROR * size, 0.0)
        own_sole, shift = target.heights(posed, 1.0, UP), wanted - hips
        clear = np.maximum(shift[:, 2], np.minimum(given_sole, floor) - own_sole)
        shift[:, 2] = upright * (given_sole - own_sole) + (1.0 - upright) * clear
        posed[..., :3, 3][:, self._under(target.body.parts["hips"])] += shift[:, None]

    def _under(self, top: int) -> list[int]:
        return [bone for bone in self._target.body.rest.bones if top in self._lineages[bone]]

    def _flatten_feet(self, posed: Floats, lifts: Floats, upright: Floats) -> None:
        """A long foot that tips as far as a short one would lift the other foot off the floor.

        `lifts` has how far each of the source's soles is above the lower one.
        """
        target, parts = self._target, self._target.body.parts
        own = np.array([target.height(side, posed, 1.0, UP) for side in SIDES])
        # The higher a foot is lifted, the less it has to say about where the floor is.
        level = (own - 2.0 * lifts).max(axis=0)
        for side, heights in zip(SIDES, own, strict=True):
            samples = np.flatnonzero(heights < level - 0.002 * target.body.leg_length)
            if parts.get(f"{side}_foot") not in self._linked or not len(samples):
                continue
            some = posed[samples]
            tries = [self._flattened(some, side, np.full(len(some), e)) for e in _FLATTENINGS]
            reached = np.array([target.height(side, each, 1.0, UP) for each in tries])
            reached = np.maximum.accumulate(reached, axis=0)
            # The least that does it, of the steps that help at all.
            gains, needs = np.diff(reached, axis=0), level[samples] - reached[:-1]
            steps = np.clip(needs / np.maximum(gains, 1e-30), 0.0, 1.0)
            steps *= smoothstep(gains / (0.002 * target.body.leg_length))
            posed[samples] = self._flattened(some, side, steps.mean(axis=0) * upright[samples])

    def _flattened(self, poses: Floats, side: str, shares: Floats) -> Floats:
        """With a foot and its toe turned that share of the way to level."""
        body, flat = self._target.body, poses.copy()
        for bone in (body.parts.get(f"{side}_{part}") for part in ("foot", "toe")):
            if bone is not None and bone in self._linked:
                own_up = body.up @ body.rest.matrices[bone, :3, :3]
                normal, joint = unit(poses[:, bone, :3, :3] @ own_up), flat[:, bone, :3, 3]
                wanted = normal + shares[:, None] * (UP - normal)
                turn = swing(flat[:, bone, :3, :3] @ own_up, wanted)
                change = affine(turn, joint - (turn @ joint[..., None])[..., 0])
                flat[:, self._under(bone)] = change[:, None] @ flat[:, self._under(bone)]
        return flat
