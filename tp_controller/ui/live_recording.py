"""What recording adds to a play in a window: a countdown, the timeline's sound, a copy on disk."""

import time
from collections.abc import Callable
from contextlib import ExitStack

from bpy.types import Object, Scene, ViewLayer

from ..blender import guards
from ..blender.frames import rate_of
from ..blender.handles import Handle, ViewLayerHandle
from ..blender.modes import object_mode
from ..errors import Error
from ..game.command import Command
from ..game.snapshot import Snapshot
from ..play.play import HostedPlay
from ..play.replay import Replay
from ..play.session import PlayOptions
from ..takes import recovery_log, sound_strips
from ..takes.bake import Baked, BakeOptions, bake
from ..takes.properties import is_on, takes_of
from ..takes.take import Recording, Take
from ..tick import TICK_RATE
from .timeline_sound import TimelineSound
from .view import RecordingView

_LOG_INTERVAL_SECONDS = 2.0


class LiveRecording:
    """With a `replay`, a take's input plays again and the devices turn only the camera."""

    def __init__(self, view_layer: ViewLayer, replay: Replay | None = None) -> None:
        self._layer, self._replay = ViewLayerHandle(view_layer), replay
        self._rate = rate_of(self._layer.scene)
        self._wait = float(takes_of(self._layer.scene).countdown)
        """The part of the countdown in which the game stands. A punch-in rolls in the rest."""

    def new_play(self, rig: Object, progress: Callable[[float], None]) -> HostedPlay:
        if self._replay:
            return self._replay.new_play(self._layer.scene, progress, steers=True)
        return HostedPlay(rig, 0, PlayOptions(runs_on=True), progress, roll_in=self._wait)

    def start(self, play: HostedPlay, rig: Object, cleanup: ExitStack) -> None:
        """Call it once `play` has started."""
        self._play, self._rig, scene = play, Handle(rig), self._layer.scene
        self._wait = max(self._wait - play.ticks_to_roll / TICK_RATE, 0.0)
        self._log = recovery_log.RecoveryLog(play.recording.inputs)
        self._logged_at = time.perf_counter()
        cleanup.callback(self._log.write)
        # The footsteps of the take that this one replaces would sound beside the new ones.
        replaced = (e for e in takes_of(scene).all if is_on(e) and e.performers[0].rig == rig)
        self._sound = TimelineSound(
            scene, {s.name for e in replaced for s in sound_strips.sounds_of(e)}
        )
        cleanup.callback(self._sound.close)

    @property
    def countdown(self) -> float:
        return self._wait + self._play.ticks_to_roll / TICK_RATE

    def waits(self, seconds: float, look: Callable[[], Command]) -> bool:
        """Whether the game still stands, in which case so many seconds of the countdown pass."""
        if not self._wait:
            return False
        self._wait = max(self._wait - seconds, 0.0)
        command = look()
        if not self._play.resumed_ticks:  # A punch-in goes on with the view of its take.
            self._play.look(command)
        return True

    @property
    def view(self) -> RecordingView:
        recording = self._play.recording
        title = "Recording the camera" if self._replay else "Recording"
        title = "Taking over" if self._play.ticks_to_roll else title
        frame = recording.first_frame + recording.seconds * self._rate
        name = f"Take {takes_of(self._layer.scene).last_number + 1}"
        return RecordingView(title, self.countdown, recording.seconds, frame, name, self.is_replay)

    @property
    def is_replay(self) -> bool:
        return self._replay is not None

    @property
    def is_complete(self) -> bool:
        replay = self._replay
        return replay.done >= replay.ticks if replay else self._play.recording.is_full

    def step(self, command: Command) -> Snapshot | None:
        """None once a replay has run out."""
        if self._play.ticks_to_roll:
            return self._play.roll()
        if self._replay is None:
            return self._play.step(command)
        return None if self.is_complete else self._replay.step(self._play, command)

    def after_frame(self, speed: float) -> str:
        """Keeps the sound and the log up with the game. Returns the log's problem, if any."""
        self._sound.follow(self.view.frame / self._rate, 0.0 if self._wait else speed)
        if time.perf_counter() - self._logged_at > _LOG_INTERVAL_SECONDS:
            self._logged_at = time.perf_counter()
            self._log.write()
        return self._log.problem

    def finish(self) -> Baked | None:
        """After the play has ended, bakes what was recorded, if anything was."""
        baked = None
        if self._play.recording.ticks > self._play.resumed_ticks:
            scene, layer, rig = self._layer.scene, self._layer.view_layer, self._rig.get()
            if rig is None or not rig.users_collection:
                raise Error(f'"{self._rig.name}" was deleted. Undo, then recover the recording.')
            guards.require_stopped("recover the recording, which could not be baked meanwhile")
            if self._replay:
                baked = self._replay.bake(self._play, rig, scene, layer)
            else:
                baked = bake_recording(self._play.recording, rig, scene, layer)
        recovery_log.discard(self._log.path)
        return baked


def bake_recording(recording: Recording, rig: Object, scene: Scene, layer: ViewLayer) -> Baked:
    """Bakes from the frame at which the play began, with the scene's options."""
    first = round(recording.first_frame)
    with object_mode(layer):
        return bake(Take(recording), rig, first, BakeOptions.of(scene), scene, layer)
