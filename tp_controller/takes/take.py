"""What a play leaves behind: its input, and how everything looked on every tick."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from bpy.types import Object

from ..tick import TICK, TICK_RATE
from .camera_frames import CameraFrames
from .inputs import MAX_ENTRIES, MAX_TICKS, Inputs
from .kept_take import KeptTake
from .recorded_frames import CharacterFrames, Moment, moment_of
from .recorded_rig import RecordedRig

_MAX_CLIP_BYTES = 128 * 2**20


class RecordedEvent(NamedTuple):
    tick: int
    character: int
    name: str


class Recording:
    def __init__(self, inputs: Inputs, rigs: Sequence[RecordedRig]) -> None:
        self.inputs = inputs
        self.characters = [CharacterFrames(rig) for rig in rigs]
        """The player, then each opponent."""
        self.camera = CameraFrames()
        self.events: list[RecordedEvent] = []
        self.kept: KeptTake | None = None
        """After a punch-in, what the earlier take showed up to the cut."""

    @property
    def ticks(self) -> int:
        return self.inputs.ticks

    @property
    def seconds(self) -> float:
        return self.ticks * TICK

    @property
    def first_frame(self) -> float:
        return self.inputs.header.frame

    @property
    def player(self) -> Object | None:
        """None once it is deleted, or its file closed."""
        rig: Object | None = self.characters[0].rig.owners[0].get()
        return rig

    @property
    def is_full(self) -> bool:
        return (
            self.ticks >= MAX_TICKS
            or len(self.inputs) >= MAX_ENTRIES
            or any(each.clip_bytes > _MAX_CLIP_BYTES for each in self.characters)
        )

    def moments(self, rate: float) -> list[Moment]:
        """One for each frame. The last holds the last tick, so that the end is never cut off."""
        count, end = math.ceil(self.ticks * rate / TICK_RATE - 1e-4), (self.ticks, 1.0)
        return [min(moment_of(frame, rate), end) for frame in range(count + 1)]


class Take:
    """Give it to `api.bake`. It outlives its play, and holds the first 30 minutes of it."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording

    @property
    def seconds(self) -> float:
        return self._recording.seconds
