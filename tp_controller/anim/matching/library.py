"""A motion library: stretches of locomotion on the standard body."""

from dataclasses import dataclass

from ...maths.arrays import Floats

RATE = 30
"""Frames a second."""
MIN_FRAMES = 20
"""A shorter stretch is of no use."""


@dataclass(frozen=True, eq=False)
class Stretch:
    """An unbroken run of frames, on a floor at height 0."""

    rotations: Floats
    """(frames, parts, 4): each part's rotation in the world, as a quaternion of either sign."""
    pelvis: Floats
    """(frames, 3)."""

    def __len__(self) -> int:
        return len(self.pelvis)

    def part(self, start: int, end: int) -> "Stretch":
        return Stretch(self.rotations[start:end], self.pelvis[start:end])


@dataclass(frozen=True, eq=False)
class MotionLibrary:
    stretches: tuple[Stretch, ...]
    """Only as they were captured. Their mirror images are added when it is loaded."""

    @property
    def seconds(self) -> float:
        return sum(map(len, self.stretches)) / RATE
