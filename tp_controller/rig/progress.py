"""Lets long work be done in slices, so that a window can show progress and hear Esc in between.

Blender handles no event while Python runs. So work that has had its time raises `Paused`, which
unwinds like any failure, and is then called again. It finds what it has done in the caches.
Outside `Job.run`, as in a script, nothing ever pauses.
"""

import math
import time
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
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
        self.steps: set[Hashable] = set()
        self.kept: dict[Hashable, Any] = {}
        self.cleanup = ExitStack()
        """Whoever runs the job closes it, once the work is done, has failed or is cancelled."""
        self.may_pause, self._started, self._deadline = False, 0.0, 0.0

    def run(self, work: Callable[[], Value]) -> Value:
        """One slice of the work. Raises `Paused` if there is more to do."""
        self._started, self._deadline = time.perf_counter(), math.inf
        self.may_pause = True
        _running.append(self)
        try:
            return work()
        finally:
            _running.pop()

    def begin_step(self, key: Hashable) -> None:
        if self._deadline == math.inf and key not in self.steps:
            now = time.perf_counter()
            self._deadline = now + max(_WORK_PER_CATCHING_UP * (now - self._started), SLICE_SECONDS)

    def end_step(self, key: Hashable, label: str) -> None:
        # Only a new step may pause, so the work ends even if no cache keeps anything.
        if key not in self.steps:
            self.steps.add(key)
            self._show(label)
            if self.may_pause and time.perf_counter() > self._deadline:
                raise Paused


def _job() -> Job:
    """Outside any, one that nobody watches and that never pauses."""
    return _running[-1] if _running else Job(lambda _: None)


def step(key: Hashable, label: str, work: Callable[[], Value]) -> Value:
    """Does work that keeps its own result, so that it is quick the next time. It may then pause."""
    job = _job()
    job.begin_step(key)
    result = work()
    job.end_step(key, label)
    return result


def each_once(items: Iterable[Value], label: Callable[[Value], str]) -> Iterator[Value]:
    """The items that no earlier slice has had. It pauses only between two."""
    job = _job()
    for item in items:
        if item not in job.steps:
            job.begin_step(item)
            with unpaused():
                yield item
            job.end_step(item, label(item))


@contextmanager
def unpaused() -> Iterator[None]:
    """For work that would have to start again from its beginning."""
    job = _job()
    before, job.may_pause = job.may_pause, False
    try:
        yield
    finally:
        job.may_pause = before


def at_end(release: Callable[[], None]) -> None:
    """For what is kept from slice to slice, and must be given back if the job is cancelled."""
    _job().cleanup.callback(release)


def kept(key: Hashable, make: Callable[[], Value]) -> Value:
    """What `make` gave in an earlier slice, if it got that far. It is for what no cache holds."""
    if key not in (memory := _job().kept):
        memory[key] = make()
    value: Value = memory[key]
    return value
