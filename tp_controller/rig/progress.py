"""Lets long work be done in slices, so that a window can show progress and hear Esc in between.

Blender handles no event while Python runs. So work that has had its time raises `Paused`, which
unwinds like any failure, and is then called again. It finds what it has done in the caches.
Outside `Job.run`, as in a script, nothing ever pauses.
"""

import time
from collections.abc import Callable, Hashable
from typing import Any, TypeVar

Value = TypeVar("Value")

SLICE_SECONDS = 0.5
_WORK_PER_CATCHING_UP = 2.0
"""A slice first catches up with the last. It then works at least this many times as long."""

_running: list["Job"] = []


class Paused(BaseException):
    """It is no Exception, so that nothing on the way takes it for a fault."""


class Job:
    def __init__(self, show: Callable[[str], None]) -> None:
        """`show` is told what has just been worked on."""
        self._show = show
        self._steps: set[Hashable] = set()
        self.kept: dict[Hashable, Any] = {}

    def run(self, work: Callable[[], Value]) -> Value:
        """One slice of the work. Raises `Paused` if there is more to do."""
        self._started = self._caught_up = time.perf_counter()
        self._has_advanced = False
        _running.append(self)
        try:
            return work()
        finally:
            _running.pop()

    def begin_step(self, step: Hashable) -> None:
        if not self._has_advanced and self._steps and step not in self._steps:
            self._caught_up = time.perf_counter()

    def end_step(self, step: Hashable, label: str) -> None:
        # Only a new step may pause, so the work ends even if no cache keeps anything.
        if step not in self._steps:
            self._steps.add(step)
            self._has_advanced = True
            self._show(label)
            allowed = _WORK_PER_CATCHING_UP * (self._caught_up - self._started)
            if time.perf_counter() - self._caught_up > max(allowed, SLICE_SECONDS):
                raise Paused


def step(key: Hashable, label: str, work: Callable[[], Value]) -> Value:
    """Does work that keeps its own result, so that it is quick the next time. It may then pause."""
    for job in _running:
        job.begin_step(key)
    result = work()
    for job in _running:
        job.end_step(key, label)
    return result


def kept(key: Hashable, make: Callable[[], Value]) -> Value:
    """What `make` gave in an earlier slice, if it got that far. It is for what no cache holds."""
    memory = _running[-1].kept if _running else {}
    if key not in memory:
        memory[key] = make()
    value: Value = memory[key]
    return value
