"""What a play leaves behind: its input, and how everything looked on every tick."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from ..game.game import Game
from ..play.rig_instance import RigInstance
from ..tick import TICK, TICK_RATE
from .inputs import MOST_ENTRIES, MOST_TICKS, Inputs
from .recorded_frames import CameraFrames, CharacterFrames, Moment
from .rig_snapshot import RecordedRig

_MOST_COSTUME_BYTES = 128 * 2**20


class RecordedEvent(NamedTuple):
    tick: int
    actor: int
    name: str


def moment_of(frames: int, rate: float) -> Moment:
    """When a frame falls, counted from the moment before the first step."""
    ticks = frames * TICK_RATE / rate
    tick = math.ceil(ticks - 1e-6)
    return tick, 1.0 if abs(ticks - tick) < 1e-6 else ticks - tick + 1.0


class Take:
    """Give it to `api.bake`. It outlives its play, and holds the first 30 minutes of it."""

    def __init__(self, inputs: Inputs, builds: Sequence[RecordedRig], rate: float) -> None:
        self._inputs = inputs
        self._actors = [CharacterFrames(build) for build in builds]
        self._camera = CameraFrames()
        self._cues: list[RecordedEvent] = []
        self._ticks = -1
        self._rate, self._frames = rate, 0

    @property
    def seconds(self) -> float:
        return self._ticks * TICK

    @property
    def _player(self) -> Any:
        """None once it is deleted, or its file closed."""
        return self._actors[0].build.owners[0].get()

    @property
    def _is_full(self) -> bool:
        return (
            self._ticks >= MOST_TICKS
            or len(self._inputs) >= MOST_ENTRIES
            or any(actor.snapshot_bytes > _MOST_COSTUME_BYTES for actor in self._actors)
        )

    def _add(self, game: Game, instances: Sequence[RigInstance]) -> None:
        tick, shown = self._ticks + 1, game.latest._presentation
        for actor, anim_frame, instance in zip(self._actors, shown.actors, instances, strict=True):
            actor.add(anim_frame, instance)
        self._camera.add(shown.camera)
        for index, character in enumerate(game.characters if tick else ()):
            self._cues += [
                RecordedEvent(tick, index, _label(e.name, e.state)) for e in character.events
            ]
        while (moment := moment_of(self._frames, self._rate))[0] <= tick:
            self._frames += 1
            if moment[1] < 1.0 and not shown.cut:
                before = game.previous._presentation.camera
                between = game.camera.between(before, shown.camera, moment[1])
                self._camera.note_between(moment, between)
        self._ticks = tick

    def _moments(self, rate: float) -> list[Moment]:
        """One a frame. The last holds the last tick, so that the end is never cut off."""
        count = math.ceil(self._ticks * rate / TICK_RATE - 1e-4)
        return [
            min(moment_of(frame, rate), (self._ticks, 1.0), key=_time) for frame in range(count + 1)
        ]


def _time(moment: Moment) -> float:
    return moment[0] + moment[1]


def _label(event: str, state: str) -> str:
    """A dodge has no event of its own but the change of state."""
    return state if (event, state) == ("state", "dodge") else event
