"""Reduce Keys: fits a character's curves so that no joint strays further than a distance.

Errors along a limb seldom add up, so each number may at first use all of the distance. The fitted
pose is then compared with the true one. Where it strays, the numbers that matter are held closer.
"""

import numpy as np
from numpy.typing import NDArray

from ..anim.animation_set import ChannelRows
from ..anim.blending import columns_for
from ..anim.skeleton import ROOT, TRANSFORMS, Channel
from ..maths.arrays import Floats
from ..maths.curve_fit import CurveFit, Mask, fit_curves, refine
from ..rig.kinematics import bases_of
from .basis import parent_matrix_of
from .character_curves import CharacterCurves
from .path_curves import HOLDER
from .recorded_rig import RecordedRig
from .strips import TakeStrips

_PLANTED_SHARE = 0.4
"""A planted foot may stray by only this much of the distance, since any sliding shows."""
_PLANTED_HEIGHTS_PER_SECOND = 0.06
_KEPT_HEIGHTS, _KEPT_HEIGHTS_IN_STRIPS = 4e-4, 3e-5
"""What a punch-in has kept may stray this far. Blender's Combine adds an error of its own."""
_MARGIN = 0.95
"""For Blender's single precision, and bones that inherit less than all of their parent's pose."""
_PROPERTY_SHARE = 0.02
"""Of the distance over the character's size, for a channel such as a shape key."""
_UNSEEN_ERRORS = 8.0
"""How many errors are taken to add up where the result cannot be worked out."""
_TIGHTENING = 0.93
_MAX_ROUNDS = 30
_FRAMES_AT_ONCE = 512


def reduced(
    curves: CharacterCurves,
    recorded: RecordedRig,
    distance: float,
    rate: float,
    strips: TakeStrips | None = None,
    kept_frames: int = 0,
) -> dict[Channel, CurveFit]:
    """A fit for each channel that has a row for every frame: of the pose, or else of the strips'
    path and corrections. The first `kept_frames` are an earlier take's, and hardly change at all.
    """
    keyed = strips.path | strips.corrections if strips else curves.rows
    moving = {channel: row for channel, row in keyed.items() if len(row) > 2}
    if not moving:
        return {}
    columns = columns_for({channel: row.shape[1] for channel, row in moving.items()})
    samples = np.vstack([row.T for row in moving.values()])
    joints = _Joints(curves, recorded)
    levers, moves = np.empty(len(samples)), np.zeros((len(samples), joints.count), dtype=bool)
    for channel, at in columns.items():
        levers[at], moves[at] = joints.lever_of(channel), joints.moved_by(channel)

    true = joints.positions(curves.rows, np.arange(samples.shape[1]))
    allowed = _MARGIN * distance * np.where(joints.planted(true, rate), _PLANTED_SHARE, 1.0)
    kept = allowed[:, :kept_frames]
    closest = (_KEPT_HEIGHTS_IN_STRIPS if strips else _KEPT_HEIGHTS) * recorded.height
    np.minimum(kept, closest, out=kept)
    tolerances = np.empty(samples.shape, dtype=np.float32)
    for index, own in enumerate(moves):
        tolerances[index] = allowed[own].min(axis=0, initial=distance) / levers[index]
    # Keys hold single precision, so there is no sense in asking for more.
    finest = 3e-7 * np.maximum(np.abs(samples).max(axis=1, keepdims=True), 1.0)
    fit = fit_curves(samples, np.maximum(tolerances, finest), curves.cuts)
    frames = np.arange(samples.shape[1])
    for attempt in range(1, _MAX_ROUNDS):
        fitted = keyed | {channel: fit.values[at].T for channel, at in columns.items()}
        fitted = strips.shown(fitted) if strips else fitted
        gaps = np.linalg.norm(joints.positions(fitted, frames) - true[:, frames], axis=-1)
        strays = gaps > allowed[:, frames]
        if not strays.any():
            break
        frames, strays = frames[strays.any(axis=0)], strays[:, strays.any(axis=0)]
        errors = np.abs(fit.values[:, frames] - samples[:, frames])
        culprits = _culprits(errors * levers[:, None], moves, strays)
        tighter = _TIGHTENING**attempt * errors
        tolerances[:, frames] = np.where(culprits, tighter, tolerances[:, frames])
        again = culprits.any(axis=1)
        closer = fit.of(again)
        refine(closer, samples[again], np.maximum(tolerances[again], finest[again]), curves.cuts)
        has_changed = (np.abs(closer.values - fit.values[again]) > 0.01 * finest[again]).any(axis=0)
        frames = np.union1d(frames, np.flatnonzero(has_changed))
        for whole, part in zip(fit, closer, strict=True):
            whole[again] = part
    return {channel: fit.of(at) for channel, at in columns.items()}


def _culprits(effects: Floats, moves: Mask, strays: Mask) -> Mask:
    """For each joint and frame that strays, the numbers whose errors move that joint the most."""
    culprits = np.zeros(effects.shape, dtype=bool)
    for joint in np.flatnonzero(strays.any(axis=1)):
        at = np.ix_(moves[:, joint], strays[joint])
        culprits[at] |= effects[at] >= 0.8 * effects[at].max(axis=0, initial=0.0)
    return culprits


class _Joints:
    """The heads of a character's nodes, as parenting alone would place them."""

    def __init__(self, curves: CharacterCurves, recorded: RecordedRig) -> None:
        self._curves, self._recorded = curves, recorded
        self._skeleton = skeleton = recorded.skeleton
        self.count = len(skeleton.nodes)
        self._below = np.zeros((self.count, self.count), dtype=bool)
        for node, lineage in enumerate(skeleton.lineages):
            self._below[[ROOT, *lineage], node] = True
        self._steering = set[int]().union(*map(skeleton.influences, skeleton.constrained)) - {ROOT}
        self._rests = [skeleton.local_rest(node) for node in range(self.count)]
        self._rests[ROOT] = parent_matrix_of(curves.rig)

    def positions(self, rows: ChannelRows, frames: NDArray[np.intp]) -> Floats:
        """(nodes, frames, 3)."""
        skeleton, nodes = self._skeleton, list(range(self.count))
        positions = np.empty((self.count, len(frames), 3))
        at_rest = {c: np.array([TRANSFORMS[name]]) for c, (_, name) in skeleton.transforms.items()}
        for at in range(0, len(frames), _FRAMES_AT_ONCE):
            part = slice(at, at + _FRAMES_AT_ONCE)
            own = {
                channel: row[frames[part]] if len(row) > 1 else row for channel, row in rows.items()
            }
            matrices = self._rests @ bases_of(skeleton, nodes, at_rest | own)
            for node in nodes[1:]:
                matrices[:, node] = (
                    matrices[:, skeleton.nodes[node].parent or ROOT] @ matrices[:, node]
                )
            positions[:, part] = matrices[..., :3, 3].swapaxes(0, 1)
        return positions

    def planted(self, positions: Floats, rate: float) -> Mask:
        """(nodes, frames)."""
        feet, planted = list(self._recorded.feet), np.zeros(positions.shape[:2], dtype=bool)
        speeds = np.linalg.norm(np.diff(positions[feet], axis=1), axis=-1) * rate
        is_still = speeds < _PLANTED_HEIGHTS_PER_SECOND * self._recorded.height
        planted[feet, 1:] = is_still
        planted[feet, :-1] |= is_still
        return planted

    def moved_by(self, channel: Channel) -> Mask:
        node, _ = self._skeleton.transforms.get(channel, (None, ""))
        return self._below[node] if node is not None else np.zeros(self.count, dtype=bool)

    def lever_of(self, channel: Channel) -> Floats:
        """How far a change of 1 in each of its numbers can move anything."""
        recorded, skeleton = self._recorded, self._skeleton
        node, name = skeleton.transforms.get(channel, (None, ""))
        if channel[0] == HOLDER:
            node, name = ROOT, channel[1]
        if node is None:
            return recorded.reach[[ROOT]] / _PROPERTY_SHARE
        reach, unit = float(recorded.reach[node]), float(recorded.units[node])
        if not channel[1].startswith("pose"):
            mount = parent_matrix_of(self._curves.owners[channel[0]])
            unit = float(np.linalg.norm(mount[:3, :3], axis=0).max())
        if channel[0] == HOLDER:
            reach += float(np.linalg.norm(recorded.home[:3, 3] - recorded.holder_home[:3, 3]))
        sizes = np.abs(self._curves.rows[channel]).min(axis=0)
        lever = np.full(len(sizes), unit if name == "location" else reach)
        if name == "scale":
            lever /= np.maximum(sizes, 1e-3)
        elif name == "rotation_quaternion":
            # Blender normalises it, so only the part of a change that is across it counts.
            lever *= 2.0 * np.sqrt(np.maximum(1.0 - sizes * sizes, 0.01))
        # What a constraint or a holder makes of an error cannot be seen here, so assume the worst.
        is_unseen = channel[0] == HOLDER or node in self._steering
        return np.maximum(lever, 1e-12) * (_UNSEEN_ERRORS if is_unseen else 1.0)
