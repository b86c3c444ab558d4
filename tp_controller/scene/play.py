"""A running game, as scripts and the Play operator hold it."""

import math
from collections.abc import Callable
from types import TracebackType
from typing import Any, TypeVar

import bpy
from bpy.types import Object

from ..sim.command import Command
from ..sim.errors import Error
from ..sim.snapshot import Snapshot
from . import guards
from .character import checked_character
from .takes.session import Plan, RecordedSession
from .takes.take import Take

_Result = TypeVar("_Result")


class Play:
    """Leaving the `with` block puts the file back as it was, whatever happened."""

    def __init__(
        self, rig: Object, seed: int = 0, *, progress: Callable[[float], None] | None = None
    ) -> None:
        checked_character(rig)
        self._rig, self._seed, self._progress = rig, seed, progress
        self._live: RecordedSession | None = None
        self._plan = Plan()
        self._take: Take | None = None
        self.warnings: list[str] = []
        """What the user should know, such as that the floor is virtual. It may grow in play."""

    def _planned(self, plan: Plan) -> "Play":
        self._plan = plan
        return self

    def __enter__(self) -> "Play":
        self.start()
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        self.stop()

    @property
    def running(self) -> bool:
        """False once stopped. Saving, loading and undoing stop a play too."""
        return self._live is not None

    @property
    def take(self) -> Take:
        """What has been played so far, for `api.bake`. It stays after a stop or an error."""
        if self._take is None:
            raise Error("This play has not started. Use it as `with api.Play(rig) as play:`.")
        return self._take

    def start(self) -> None:
        checked_character(self._rig)
        guards.require_stopped("start another")
        context: Any = bpy.context
        self._live = RecordedSession(
            self._rig, context.scene, context.view_layer, self._seed, self._progress, self._plan
        )
        self._take = self._live.take
        self.warnings = self._live.warnings
        guards.watch(self.stop)

    def stop(self) -> None:
        session, self._live = self._live, None
        if session is not None:
            guards.unwatch(self.stop)
            session.close()

    def step(self, command: Command | None = None) -> Snapshot:
        """Advance by one tick of 1/60 s."""
        if command is not None and not isinstance(command, Command):
            raise Error(f"step was given {command!r}. Give it an api.Command.")
        return self._guarded(lambda session: session.step(command or Command()))

    def show(self, share: float = 1.0) -> Snapshot:
        """Pose and place the rig at the latest tick, or `share` of the way to it from the last."""
        return self._guarded(lambda session: session.show(share))

    def damage(self, amount: float) -> None:
        """Hurt the player on the next step. Each call is a hit of its own."""
        if not isinstance(amount, int | float) or math.isnan(amount) or amount < 0:
            raise Error(f"damage was given {amount!r}. Give a number that is 0 or more.")
        self._session.damage(amount)

    @property
    def _session(self) -> RecordedSession:
        if self._live is None:
            raise Error("This play is not running. Use it as `with api.Play(rig) as play:`.")
        return self._live

    def _guarded(self, work: Callable[[RecordedSession], _Result]) -> _Result:
        session = self._session
        try:
            return work(session)
        except BaseException:
            self.stop()
            raise
