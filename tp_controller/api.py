"""The one public module. Whatever is named in `__all__` keeps working in later releases."""

from collections.abc import Callable
from types import TracebackType
from typing import TypeVar

import bpy
from bpy.types import Object

from .scene import guards, playground
from .scene import set_up as _set_up
from .scene import settings as _settings
from .scene.character import find_character, why_not_playable
from .scene.modes import object_mode
from .scene.properties import is_set_up
from .scene.session import Session
from .scene.set_up import Report
from .sim.command import Command
from .sim.errors import Error
from .sim.snapshot import Event, Snapshot
from .sim.tuning import Tuning

__all__ = [
    "Command",
    "Error",
    "Event",
    "Play",
    "Report",
    "Snapshot",
    "add_playground",
    "configure",
    "set_up",
    "settings",
]

_Result = TypeVar("_Result")


def add_playground() -> Object:
    """Add the course and the mannequin to the current scene. Returns the mannequin."""
    _require_stopped("add a playground")
    return playground.add_playground(bpy.context.scene, bpy.context.view_layer)


def set_up(rig: Object) -> Report:
    """Measure the character and choose its clips. The user's own choices are kept."""
    rig = _character(rig)
    _require_stopped("run Set Up")
    with object_mode(bpy.context.view_layer):
        return _set_up.set_up(rig, bpy.context.scene, bpy.context.view_layer)


def configure(rig: Object, /, **changes: object) -> None:
    """Override settings by name. They are stored on the character, and apply at once in play."""
    _settings.configure(_character(rig), changes)


def settings(rig: Object) -> Tuning:
    """The values in force, by the names that `configure` takes. Sets the character up if need be."""
    rig = _character(rig)
    if not is_set_up(rig):
        set_up(rig)
    return _settings.tuning_of(rig)


class Play:
    """A running game. Leaving the `with` block puts the file back as it was, whatever happened."""

    def __init__(
        self, rig: Object, seed: int = 0, *, progress: Callable[[float], None] | None = None
    ) -> None:
        _character(rig)
        self._rig, self._seed, self._progress = rig, seed, progress
        self._live: Session | None = None
        self.warnings: list[str] = []
        """What the user should know, such as that the floor is virtual. It may grow in play."""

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

    def start(self) -> None:
        _character(self._rig)
        _require_stopped("start another")
        context = bpy.context
        self._live = Session(
            self._rig, context.scene, context.view_layer, self._seed, self._progress
        )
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

    @property
    def _session(self) -> Session:
        if self._live is None:
            raise Error("This play is not running. Use it as `with api.Play(rig) as play:`.")
        return self._live

    def _guarded(self, work: Callable[[Session], _Result]) -> _Result:
        session = self._session
        try:
            return work(session)
        except BaseException:
            self.stop()
            raise


def _character(part: object) -> Object:
    if not hasattr(Object, "tp_controller"):
        raise Error("The add-on is not enabled. Enable it, or call tp_controller.register().")
    if part is not None and not isinstance(part, Object):
        raise Error(f"{part!r} is not an object. Give one such as bpy.data.objects['Armature'].")
    try:
        reason = why_not_playable(part)
    except ReferenceError:
        reason = "That object has been deleted, or its file closed. Look it up again."
    if reason is not None:
        raise Error(reason)
    assert part is not None
    return find_character(part)


def _require_stopped(to: str) -> None:
    if guards.is_playing():
        raise Error(f"A play is running. Stop it before you {to}.")
