"""What the commands print."""

import contextlib
import os
import sys
import time
from collections.abc import Iterator


class ProgressPrinter:
    """One line that updates itself on a terminal, or a line every tenth in a log."""

    def __init__(self, title: str, total: int) -> None:
        self._total = total
        self._started = time.monotonic()
        self._step = 1 if sys.stdout.isatty() else 10
        self._next = self._step
        print(f"{title} ...", flush=True)

    def show(self, done: int, caption: str = "") -> None:
        percent = 100 * done // self._total
        if percent < self._next:
            return
        self._next = min(percent + self._step, 100)
        left = (time.monotonic() - self._started) * (self._total - done) / done
        end = "\r" if self._step == 1 and percent < 100 else "\n"
        print(f"{percent:3}%  {left:4.0f} s left  {caption:<45}", end=end, flush=True)


@contextlib.contextmanager
def blender_silenced() -> Iterator[None]:
    """Blender prints several lines a frame from C, which would bury our progress."""
    sys.stdout.flush()
    kept = {stream: os.dup(stream) for stream in (1, 2)}
    try:
        with open(os.devnull, "w") as nowhere:
            for stream in kept:
                os.dup2(nowhere.fileno(), stream)
        yield
    finally:
        for stream, copy in kept.items():
            os.dup2(copy, stream)
            os.close(copy)
