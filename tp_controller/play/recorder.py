"""Observes a session, and keeps its input and every tick's result as a take."""

from dataclasses import asdict

from bpy.types import Object

from ..blender.frames import rate_of
from ..blender.properties import stored_on
from ..errors import WarningText
from ..game.cameras.pose import CameraPose
from ..game.command import Command
from ..game.simulation import TickInput
from ..takes import inputs
from ..takes.inputs import Header, Inputs
from ..takes.recorded_rig import RecordedRig
from ..takes.take import RecordedEvent, Recording
from .session import Session, SessionObserver


class Recorder(SessionObserver):
    recording: Recording
    _session: Session

    def __init__(self) -> None:
        self._rigs: list[RecordedRig] = []

    def before_takeover(self, rig: Object, holder: Object | None) -> None:
        self._rigs.append(RecordedRig(rig, holder))

    def started(self, session: Session) -> None:
        self._session, self._rate = session, rate_of(session.layer.scene)
        for rig, instance in zip(self._rigs, session.instances, strict=True):
            rig.measure(instance.animation_set)
        self._settings = [asdict(each.tuning) for each in session.specs]
        names, starts = [e.name for e in session.specs], [e.starts[0] for e in session.specs]
        runs_on = session.options.runs_on
        header = Header(session.seed, session.first_frame, runs_on, names, starts, self._settings)
        self.recording = Recording(Inputs(header), self._rigs)
        self._prepare_smoothing()
        self._add_frames(0)

    def _prepare_smoothing(self) -> None:
        """A script's camera is baked as it played, unless the setting has been chosen."""
        session, camera = self._session, self.recording.camera
        player, camera.is_by_hand = session.instances[0], session.simulation.camera.is_by_hand
        is_wanted = camera.is_by_hand or stored_on(player.rig).is_property_set("camera_smoothing")
        camera.world = session.game.world if is_wanted and player.tuning.camera_smoothing else None

    def settings_edited(self) -> None:
        was, self._settings = self._settings, [asdict(e.tuning) for e in self._session.instances]
        changes = [
            {name: value for name, value in new.items() if value != old[name]}
            for old, new in zip(was, self._settings, strict=True)
        ]
        if any(changes) and not self.recording.is_full:
            self.recording.inputs.add_edit(changes)
        self._prepare_smoothing()

    def damaged(self, amount: float) -> None:
        if not self.recording.is_full:
            self.recording.inputs.add_damage(amount)

    def looked(self, command: Command, before: CameraPose, after: CameraPose) -> None:
        recording, is_steered = self.recording, self._session.options.is_steered
        if command.pressed:
            self._prepare_smoothing()
        if (after != before or command.pressed) and not recording.is_full:
            recording.inputs.add(inputs.AIM if is_steered else inputs.LOOK, command)
        if not recording.ticks:  # As in a countdown: the take begins with this view.
            recording.camera.restart(after, self._session.simulation.camera, self._rate)

    def ticked(self, tick: TickInput) -> None:
        recording, number = self.recording, self.recording.ticks + 1
        if recording.is_full:
            minutes = recording.seconds / 60
            return self._session.warn(
                WarningText(
                    f"Only the first {minutes:.0f} minutes of this play are kept.",
                    "Too long to keep whole",
                )
            )
        self._add_frames(number)
        if tick.destination is not None:
            recording.inputs.add_destination(tick.destination)
        if tick.steering is not None:
            recording.inputs.add(inputs.STEER, tick.steering)
        # This makes the tick count, so a failure before it leaves a whole take of those before.
        recording.inputs.add(inputs.TICK, tick.command, tick.view_heading or 0.0)
        for index, pawn in enumerate(self._session.game.pawns):
            for event in pawn.events:
                # A dodge has no event of its own but the change of state.
                name = "dodge" if (event.name, event.state) == ("state", "dodge") else event.name
                recording.events.append(RecordedEvent(number, index, name))
        return None

    def _add_frames(self, tick: int) -> None:
        recording, simulation = self.recording, self._session.simulation
        shown = simulation.latest._presentation
        parts = zip(recording.characters, shown.frames, self._session.instances, strict=True)
        for frames, frame, instance in parts:
            frames.add(frame, instance.pipeline.evaluator, instance.tuning)
        recording.camera.add(shown.camera, simulation.camera, self._rate)
