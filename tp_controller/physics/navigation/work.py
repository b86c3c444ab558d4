"""Work that can be paused, so that a long search is spread over ticks."""

import math
from collections.abc import Generator
from typing import Generic, TypeVar

T = TypeVar("T")
Steps = Generator[int, None, T]
"""It yields what each part cost, in units of about one collision query."""


class Search(Generic[T]):
    result: T
    """It is set once `advance` has returned True."""

    def __init__(self, steps: Steps[T]) -> None:
        self._steps, self._is_done = steps, False

    def advance(self, work: float) -> bool:
        """Does about that much work. True when it is done."""
        try:
            while work > 0 and not self._is_done:
                work -= next(self._steps)
        except StopIteration as stop:
            self.result, self._is_done = stop.value, True
        return self._is_done

    def finish(self) -> T:
        self.advance(math.inf)
        return self.result
