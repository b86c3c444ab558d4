"""Keeps a body of other proportions on the floor as it takes its source's poses."""

import numpy as np

from ...anim.skeleton import lineages_of
from ...maths.arrays import Floats
from ...maths.transforms import UP, affine, smoothstep, swing, unit
from ..body_parts import SIDES
from .links import BoneLinks
from .soles import Soles

# These three are in lengths of the leg.
_GUESSED_SOLE_ERROR = 0.015
_CLEARANCE = 0.04
_MAX_RETRACTION = 0.3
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
        for side in SIDES:
            self._retract(side, given, posed)
        if target.is_measured:
            self._tip_less(posed, given_soles - floor, upright)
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

    def _retract(self, side: str, given: Floats, posed: Floats) -> None:
        """A leg with no knee slides up into the body, as far as the source's shortens."""
        source, target = self._source.body, self._target.body
        thigh, foot = target.parts[f"{side}_thigh"], source.parts.get(f"{side}_foot")
        if f"{side}_shin" in target.parts or thigh in target.connected or foot is None:
            return
        leg = given[:, foot, :3, 3] - given[:, source.parts[f"{side}_thigh"], :3, 3]
        lost = np.clip(1.0 - np.linalg.norm(leg, axis=1) / target.leg_length, 0.0, _MAX_RETRACTION)
        shift = unit(leg) * (lost * target.leg_length)[:, None]
        posed[..., :3, 3][:, self._under(thigh)] -= shift[:, None]

    def _tip_less(self, posed: Floats, heights: Floats, upright: Floats) -> None:
        """A large foot rolls its ankle as far as a small one does, with less of a turn."""
        share = 1.0 - 1.1 * self._source.foot_size / self._target.foot_size
        for side, height in zip(SIDES, heights, strict=True) if share > 0.0 else ():
            near = 1.0 - smoothstep(height / self._target.body.leg_length / 0.3)
            self._flatten(posed, side, share * near * upright)

    def _flatten_feet(self, posed: Floats, lifts: Floats, upright: Floats) -> None:
        """A foot that reaches lower than its source's would lift the other off the floor.

        `lifts` has how far each of the source's soles is above the lower one.
        """
        target, parts = self._target, self._target.body.parts
        own = np.array([target.height(side, posed, 1.0, UP) for side in SIDES])
        # The higher a foot is lifted, the less it has to say about where the floor is.
        floor = (own - 2.0 * lifts).max(axis=0)
        levels = floor + np.minimum(0.5 * lifts, _CLEARANCE * target.body.leg_length)
        for side, heights, level in zip(SIDES, own, levels, strict=True):
            foot = parts.get(f"{side}_foot")
            if foot is None or (heights > level - 0.002 * target.body.leg_length).all():
                continue
            bones, tries = self._under(foot), []
            before = posed[:, bones]
            for share in _FLATTENINGS:
                self._flatten(posed, side, np.full(len(posed), share))
                tries.append(target.height(side, posed, 1.0, UP))
                posed[:, bones] = before
            reached = np.maximum.accumulate(tries, axis=0)
            # The least that raises it to the level, or as near to that as it can come.
            needs = np.minimum(level, reached[-1]) - reached[:-1]
            steps = np.clip(needs / np.maximum(np.diff(reached, axis=0), 1e-30), 0.0, 1.0)
            # A steep foot gains nothing at first, so it would jump to where it does.
            steps *= smoothstep(needs[0] / (0.02 * target.body.leg_length))
            self._flatten(posed, side, steps.mean(axis=0) * upright)

    def _flatten(self, posed: Floats, side: str, shares: Floats) -> None:
        """Turns a foot and its toe that share of the way to level."""
        body = self._target.body
        bones = [body.parts.get(f"{side}_{part}") for part in ("foot", "toe")]
        ups = {
            bone: body.up @ body.rest.matrices[bone, :3, :3]
            for bone in bones
            if bone is not None and bone in self._linked
        }
        normals = {bone: unit(posed[:, bone, :3, :3] @ up) for bone, up in ups.items()}
        for bone, normal in normals.items():
            wanted = normal + shares[:, None] * (UP - normal)
            turn, joint = swing(posed[:, bone, :3, :3] @ ups[bone], wanted), posed[:, bone, :3, 3]
            change, moved = (
                affine(turn, joint - (turn @ joint[..., None])[..., 0]),
                self._under(bone),
            )
            posed[:, moved] = change[:, None] @ posed[:, moved]
