"""A running game, as scripts and the Play operator hold it."""

import inspect
import math
from collections.abc import Callable, Set
from contextlib import ExitStack
from types import TracebackType
from typing import Any, Self, TypeVar

import bpy
from bpy.types import Object, ViewLayer

from .. import checks
from ..blender import guards
from ..errors import Error
from ..game import registry
from ..game.cameras.pose import CameraPose
from ..game.command import Command
from ..game.pointing import pointed_at
from ..game.simulation import Simulation, TickInput
from ..game.snapshot import Snapshot
from ..maths.vectors import Vec3, clamp
from ..rig.identify import checked_character, find_character
from ..rig.set_up import check_playable
from ..takes.assignment import plays_its_take
from ..takes.take import Recording, Take
from .input_player import InputPlayer
from .punch_in import PunchIn
from .recorder import Recorder
from .session import PlayOptions, Progress, Session
from .view import PlayView

_Value = TypeVar("_Value")


class Play:
    """Leaving the `with` block puts the file back as it was, whatever happened."""

    def __init__(
        self,
        rig: Object,
        seed: int = 0,
        *,
        progress: Callable[[float], None] | None = None,
        resume: bool = False,
    ) -> None:
        """With `resume`, the character's take runs up to the playhead first, with its own seed and
        settings. The play's `take` then holds both parts.
        """
        checked_character(rig)
        self._resumes = checks.truth("Play's resume", resume)
        self._punch_in: PunchIn | None = None
        self._cleanup = ExitStack()
        self._rig, self._seed, self._progress = rig, _storable(seed), _checked_progress(progress)
        self._options = PlayOptions()
        self._live: Session | None = None
        self._take: Take | None = None
        self.warnings: list[str] = []
        """What the user should know, such as that the floor is virtual. It may grow in play."""

    def __enter__(self) -> Self:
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
        recorder, progress = Recorder(), self._progress or (lambda _: None)
        punch_in = self._punch_in = self._new_punch_in(context.view_layer)
        seed, options = (
            (punch_in.seed, punch_in.options) if punch_in else (self._seed, self._options)
        )
        share = 0.5 if punch_in else 1.0
        with ExitStack() as cleanup:
            if punch_in:
                cleanup.enter_context(punch_in.at_origin())
            layer, report = context.view_layer, lambda done: progress(done * share)
            session = Session(
                punch_in.part if punch_in else self._rig, layer, seed, options, report, [recorder]
            )
            cleanup.callback(session.close)
            self._live, self._cleanup = session, cleanup.pop_all()
        self._take, self.warnings = Take(recorder.recording), session.warnings
        guards.watch(self.stop)
        if punch_in:
            self._guarded(
                punch_in.fast_forward, recorder.recording, lambda e: progress((1 + e) / 2)
            )

    def _new_punch_in(self, view_layer: ViewLayer) -> PunchIn | None:
        if not self._resumes:
            return None
        check_playable(rig := find_character(self._rig), view_layer)
        if (punch_in := PunchIn.at_playhead(rig, view_layer)) is None and not plays_its_take(rig):
            raise Error(
                f'"{rig.name}" plays no take, so there is nothing to resume. Bake one or switch '
                "one on, or leave `resume` out."
            )
        return punch_in

    def stop(self) -> None:
        session, self._live = self._live, None
        if session is not None:
            guards.unwatch(self.stop)
            self._cleanup.close()

    def step(self, command: Command | None = None) -> Snapshot:
        """Advance by one tick of 1/60 s."""
        if command is not None and not isinstance(command, Command):
            checks.refuse("step's command", command, "an api.Command")
        tick = TickInput(registry.as_meant(command or Command()))
        return self._guarded(Session.step, tick)

    def show(self, share: float = 1.0) -> Snapshot:
        """Pose and place the rig at the latest tick, or `share` of the way to it from the last."""
        if math.isnan(number := checks.as_float(share)):
            checks.refuse("show's share", share, "a number from 0 to 1")
        return self._guarded(Session.show, clamp(number, 0.0, 1.0))

    def damage(self, amount: float) -> None:
        """Hurt the player on the next step. Each call is a hit of its own."""
        amount = checks.number("The damage", amount, 0.0, math.inf)
        self._session.damage(amount)

    @property
    def _session(self) -> Session:
        if self._live is None:
            raise Error("This play is not running. Use it as `with api.Play(rig) as play:`.")
        return self._live

    def _guarded(self, work: Callable[..., _Value], *values: object) -> _Value:
        """`work` is given the session and the values. If it fails, the play stops."""
        session = self._session
        try:
            return work(session, *values)
        except BaseException:
            self.stop()
            raise


class HostedPlay(Play):
    """A play that the add-on itself runs, with what it needs beyond the public API."""

    def __init__(
        self,
        rig: Object,
        seed: int | str,
        options: PlayOptions,
        progress: Progress | None = None,
        roll_in: float | None = None,
    ) -> None:
        """With `roll_in` it punches in, if there is a take to punch into. So many seconds before
        the playhead are left for `roll`.
        """
        super().__init__(rig, progress=progress)
        self._seed, self._options, self._roll_in = _storable(seed), options, roll_in

    def _new_punch_in(self, view_layer: ViewLayer) -> PunchIn | None:
        if self._roll_in is None:
            return None
        check_playable(find_character(self._rig), view_layer)
        return PunchIn.at_playhead(self._rig, view_layer, self._roll_in)

    @property
    def resumed_ticks(self) -> int:
        """How many ticks of a punch-in come before its live input."""
        return self._punch_in.ticks if self._punch_in else 0

    @property
    def resumed_buttons(self) -> Set[str]:
        """Those that a punch-in's take holds when live input takes over."""
        return self._punch_in.held if self._punch_in else frozenset()

    @property
    def ticks_to_roll(self) -> int:
        return self._punch_in.ticks - self._punch_in.done if self._punch_in else 0

    def roll(self) -> Snapshot:
        """One of the `ticks_to_roll`."""
        assert self._punch_in is not None
        return self._guarded(self._punch_in.step)

    @property
    def view(self) -> PlayView:
        return self._session.view

    @property
    def recording(self) -> Recording:
        return self.take._recording

    @property
    def simulation(self) -> Simulation:
        return self._session.simulation

    def replay(self, recorded: InputPlayer, steering: Command | None = None) -> Snapshot:
        return self._guarded(recorded.step, steering)

    def send(self, destination: Vec3) -> None:
        self._session.send(destination)

    def send_along(self, origin: Vec3, direction: Vec3) -> bool:
        """Sends the player to where a ray meets the level. False if it meets nothing."""
        point = pointed_at(self.simulation.game.player, origin, direction)
        if point is not None:
            self.send(point)
        return point is not None

    def look(self, command: Command) -> CameraPose:
        """Turn the camera without a tick, as while paused."""
        return self._session.look(command)


def _storable(seed: object) -> int | str:
    """A take keeps its seed as JSON. Only a seed's text is ever used, so that can stand for it."""
    number = checks.plain(seed)
    return number if type(number) is int else f"{seed}".encode(errors="replace").decode()


def _checked_progress(progress: Any) -> Callable[[float], None] | None:
    wanted = "a function that takes one number, such as print, or None"
    if not callable(progress):
        if checks.truth("Play's progress", progress, wanted):
            checks.refuse("Play's progress", progress, wanted)
        return None
    try:
        inspect.signature(progress).bind(0.0)
    except TypeError:
        checks.refuse("Play's progress", progress, wanted)
    except ValueError:  # Functions written in C often have no signature.
        pass
    return progress
