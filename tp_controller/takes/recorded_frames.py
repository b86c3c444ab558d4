"""Every tick's frames, packed into flat arrays: as objects they would take ten times the room."""

import math
from array import array
from bisect import bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from ..anim.animation_set import ChannelRows
from ..anim.clip import Clip
from ..anim.evaluator import PoseEvaluator
from ..anim.frame import AnimationFrame, Playhead
from ..anim.placement import character_matrix
from ..maths.arrays import Floats
from ..settings.tuning import Tuning
from ..tick import TICK_RATE
from .recorded_rig import RecordedRig

Moment = tuple[int, float]
"""(tick, alpha): `alpha` of the way from the tick before to this one."""


def moment_of(frames: int, rate: float) -> Moment:
    """When a frame falls, counted from the moment before the first step."""
    ticks = frames * TICK_RATE / rate
    tick = math.ceil(ticks - 1e-6)
    return tick, 1.0 if abs(ticks - tick) < 1e-6 else ticks - tick + 1.0


class _Stretch(NamedTuple):
    """The clips and settings in force from a tick on. An edit during play begins a new one."""

    first_tick: int
    evaluator: PoseEvaluator
    tuning: Tuning


class CharacterFrames:
    def __init__(self, rig: RecordedRig) -> None:
        self.rig = rig
        self.clip_bytes = 0
        self._stretches: list[_Stretch] = []
        self._clips: list[tuple[str, Clip]] = []
        self._clip_numbers: dict[tuple[str, Clip], int] = {}
        self._numbers, self._modified = array("d"), array("f")
        self._ends = array("I", [0, 0])

    def add(self, frame: AnimationFrame, evaluator: PoseEvaluator, tuning: Tuning) -> None:
        last = self._stretches[-1] if self._stretches else None
        if last is None or last.evaluator is not evaluator or last.tuning is not tuning:
            if last is None or last.evaluator.clips is not evaluator.clips:
                self.clip_bytes += evaluator.size_in_bytes
            self._stretches.append(_Stretch(len(self._ends) // 2 - 1, evaluator, tuning))
        numbers = [*frame.feet, frame.heading, frame.cut, len(frame.playheads)]
        for node, role, clip, time, weight in frame.playheads + frame.upper:
            number = self._clip_numbers.setdefault((role, clip), len(self._clips))
            if number == len(self._clips):
                self._clips.append((role, clip))
            numbers += (node, number, time, weight)
        self._numbers.fromlist(numbers)
        self._modified.fromlist(list(frame.modified))
        self._ends.extend((len(self._numbers), len(self._modified)))

    @property
    def first_tuning(self) -> Tuning:
        return self._stretches[0].tuning

    def is_cut(self, tick: int) -> bool:
        return bool(self._numbers[self._ends[2 * tick] + 4])

    def evaluate(self, moments: Sequence[Moment]) -> tuple[Floats, Floats, ChannelRows]:
        """At each moment: the character's own space, its object in that space, and its channels."""
        spaces: list[object] = []
        placements, runs = [], []
        first_ticks = [each.first_tick for each in self._stretches]
        stretches = (self._stretches[bisect_right(first_ticks, tick) - 1] for tick, _ in moments)
        pairs = zip(stretches, map(self.at, moments), strict=True)
        for evaluator, group in groupby(pairs, key=lambda pair: pair[0].evaluator):
            own, frames = zip(*group, strict=True)
            spaces += map(character_matrix, frames, (each.tuning for each in own))
            placements.append(evaluator.placements(frames))
            runs.append((len(frames), evaluator.channels(frames)))
        return np.array(spaces), np.concatenate(placements), _joined(runs)

    def at(self, moment: Moment) -> AnimationFrame:
        tick, alpha = moment
        later = self._tick(tick)
        return later if alpha >= 1.0 else self._tick(tick - 1).towards(later, alpha)

    def _tick(self, tick: int) -> AnimationFrame:
        start, modified_start, end, modified_end = self._ends[2 * tick : 2 * tick + 4]
        x, y, z, heading, cut, count, *rest = self._numbers[start:end]
        playheads = tuple(
            Playhead(int(rest[at]), *self._clips[int(rest[at + 1])], rest[at + 2], rest[at + 3])
            for at in range(0, len(rest), 4)
        )
        base, upper = playheads[: int(count)], playheads[int(count) :]
        modified = self._modified[modified_start:modified_end]
        return AnimationFrame((x, y, z), heading, base, upper, bool(cut), modified)


def _joined(runs: list[tuple[int, ChannelRows]]) -> ChannelRows:
    """Runs of so many frames. One that lacks a channel holds it as another run first has it."""
    if len(runs) == 1:
        return runs[0][1]
    joined: ChannelRows = {}
    for channel in dict.fromkeys(channel for _, rows in runs for channel in rows):
        spare = next(rows[channel][:1] for _, rows in runs if channel in rows)
        pieces = [np.broadcast_to(r.get(channel, spare), (n, spare.shape[1])) for n, r in runs]
        joined[channel] = np.concatenate(pieces)
    return joined
