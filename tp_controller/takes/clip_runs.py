"""From a recording's playheads to runs: one clip each, from when it fades in until it is gone."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from ..anim.animation_set import InPlaceClip
from ..anim.blending import sample_at
from ..anim.frame import AnimationFrame, Playhead


@dataclass
class ClipRun:
    source: str
    is_upper: bool
    first: int
    """The index of its first frame."""
    samples: list[float] = field(default_factory=list)
    weights: list[float] = field(default_factory=list)
    influences: list[float] = field(default_factory=list)
    """As the NLA stacks them: each strip replaces its fraction of all that is under it."""
    lane: int = 0
    """Runs of a lane share a track. Those of the upper body lie over all others."""

    @property
    def end(self) -> int:
        return self.first + len(self.samples)


def clip_runs(frames: Sequence[AnimationFrame], clips: Mapping[str, InPlaceClip]) -> list[ClipRun]:
    """From the bottom lane up, and in order of time within each. A run has a frame of no influence
    before and after it, where the take has one.
    """
    runs: list[ClipRun] = []
    latest: dict[tuple[int, str, str, bool], ClipRun] = {}
    for index, frame in enumerate(frames):
        for is_upper, playheads in ((False, frame.playheads), (True, frame.upper)):
            for each in playheads:
                if each.weight > 0.0 and each.clip.source in clips:
                    key = each.node, each.role, each.clip.source, is_upper
                    if key not in latest or latest[key].end != index:
                        latest[key] = ClipRun(each.clip.source, is_upper, index)
                        runs.append(latest[key])
                    latest[key].samples.append(sample_at(clips[each.clip.source], each))
                    latest[key].weights.append(each.weight)
    for run in runs:
        _pad(run, len(frames))
    _choose_lanes(runs)
    runs.sort(key=lambda each: (each.lane, each.first))
    below = [[0.0, _showing_through(frame.upper)] for frame in frames]
    for run in runs:
        for totals, weight in zip(below[run.first : run.end], run.weights, strict=True):
            totals[run.is_upper] += weight
            run.influences.append(weight / totals[run.is_upper] if weight else 0.0)
    return runs


def _showing_through(upper: Sequence[Playhead]) -> float:
    return sum(each.weight for each in upper if not each.clip.source)


def _pad(run: ClipRun, frames: int) -> None:
    if run.end < frames:
        run.samples.append(run.samples[-1])
        run.weights.append(0.0)
    if run.first > 0:
        run.first -= 1
        run.samples.insert(0, run.samples[0])
        run.weights.insert(0, 0.0)


def _choose_lanes(runs: Sequence[ClipRun]) -> None:
    ends: list[int] = []
    for is_upper in (False, True):
        lowest = len(ends)
        for run in (each for each in runs if each.is_upper == is_upper):
            free = (lane for lane in range(lowest, len(ends)) if ends[lane] <= run.first)
            run.lane = next(free, len(ends))
            ends[run.lane : run.lane + 1] = [run.end]
