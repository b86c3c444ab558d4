"""Punch-in: the take that is on runs up to the playhead, and then input is live.

The game gets there by the take's own input, so the player hands over in the state that it was in:
at speed, in stride, in a jump or in a combo. What is baked before the cut is a `KeptTake`.
"""

import math
import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from functools import partial
from typing import Any

from bpy.types import Object, ViewLayer

from ..anim.pipeline import PipelineBatch
from ..blender.directions import rows_of
from ..blender.frames import rate_of
from ..blender.parents import ancestors
from ..blender.timeline import Timeline
from ..errors import Error, WarningText
from ..game.command import Command
from ..game.simulation import TickInput
from ..game.snapshot import Snapshot
from ..rig import progress
from ..rig.identify import find_character
from ..takes import migration, take_list
from ..takes.inputs import MAX_MINUTES, MAX_TICKS, Header, Inputs, Resumed
from ..takes.kept_take import KeptTake, shift_of
from ..takes.protocols import StoredTake, TakeCharacter
from ..takes.recorded_frames import moment_of
from ..takes.take import Recording
from ..takes.take_start import TakeStart
from ..tick import TICK_RATE
from .input_player import InputPlayer
from .recorded_settings import RecordedSettings, with_later_settings
from .session import PlayOptions, Progress, Session
from .take_follower import TakeFollower

_SETTLING_SECONDS = 2.0
"""So long before the cut poses are worked out again, and the characters follow the take."""
_FREE_FRAMES = 2
"""The join measures speed over the last frames, so nobody is moved in those."""


def digest_of(take: StoredTake) -> int:
    """Tells a take from others after a crash, whatever it is called by then."""
    return zlib.crc32(f"{take.number} {take.inputs}".encode())


class PunchIn:
    @classmethod
    def at_playhead(
        cls, part: Object, view_layer: ViewLayer, roll_in: float = 0.0
    ) -> "PunchIn | None":
        """None unless the character's take is on, and has begun by the playhead.

        The last `roll_in` seconds before the playhead are left for `step`.
        """
        migration.refresh(view_layer)
        if (playing := take_list.playing_on(find_character(part), view_layer)) is None:
            return None
        take, character = playing
        take_list.check_version(take)
        shift = shift_of(take, character)
        scene: Any = view_layer.id_data
        if min(scene.frame_current, take.last + shift) <= take.first + shift:
            return None
        return cls(take, character, shift, view_layer, roll_in)

    def __init__(
        self,
        take: StoredTake,
        character: TakeCharacter,
        shift: int,
        view_layer: Any,
        roll_in: float,
    ) -> None:
        scene, rig = view_layer.id_data, character.rig
        assert rig is not None
        self._view_layer, self._rate = view_layer, rate_of(scene)
        self._origin, playhead = take.frame_start + shift, scene.frame_current
        self._resumed = Resumed(take=digest_of(take), frame=playhead)
        self.ticks, self.done = moment_of(playhead - self._origin, self._rate)[0], 0
        """Input is live after so many."""
        if self.ticks >= MAX_TICKS:
            raise Error(
                f"A take holds {MAX_MINUTES} minutes, and frame {playhead} is beyond that in "
                f'"{take.name}". Move the playhead back, or switch the take off.'
            )
        is_player = character == take.performers[0]
        in_scene = (e for e in take.performers if e.name and e.rig and e.rig.name in scene.objects)
        characters = [e for e in in_scene if e.is_on] if is_player else [character]
        recorded = _input_of(take, character)
        self._rigs = [
            next((e.rig for e in characters if e.name == n), None) for n in recorded.header.names
        ]
        self._rigs[0], self._header = rig, recorded.header
        self._settings: list[RecordedSettings | None] = []
        self._input = InputPlayer(recorded, self._edit)
        self._is_led = not recorded.ticks and not rows_of(rig)
        """It has neither input nor directions, so its path has to lead it."""

        last = take.last - take.frame_start
        if (
            last
            == math.ceil(whole := recorded.ticks * self._rate / TICK_RATE - 1e-4)
            > whole + 1e-3
        ):
            last = max(last - 1, 1)  # That frame came less than a frame after the one before.
        frames = range(self._origin, min(playhead, self._origin + last) + 1)
        self._take_ticks = min(self.ticks, moment_of(take.last - take.frame_start, self._rate)[0])
        if recorded.ticks and playhead <= take.last + shift:
            self.ticks = min(self.ticks, recorded.ticks)
        self.held = recorded.held_on(self.ticks) if self.ticks <= self._take_ticks else frozenset()
        """The buttons that are down at the playhead."""
        followed = math.ceil(max(_SETTLING_SECONDS, roll_in) * self._rate) + 1
        read = partial(KeptTake, take, characters, frames, followed, view_layer)
        self._kept = progress.kept("kept take", read)
        self._unposed_ticks = moment_of(frames[-followed:][0] - self._origin, self._rate)[0]
        self._frame = max(frames[-followed:][0], take.first + shift)
        """The next that is followed."""
        self._rolls_from = max(self.ticks - round(roll_in * TICK_RATE), 0)
        pairs = zip(self._rigs, self._header.starts, strict=True)
        starts = {each.name: start for each, start in pairs if each is not None}
        placed = [part.owner for part in character.parts if part.is_placed]
        self.part: Object = next((each for each in ancestors(rig) if each in placed), rig)
        """What is to be played: the holder, if the take moves the character by one."""
        self.seed = self._header.seed
        is_directed = is_player and (take.is_from_directions or self._header.is_directed)
        self.options = PlayOptions(True, starts, is_directed=is_directed)

    @contextmanager
    def at_origin(self) -> Iterator[None]:
        """Play inside this: it has the take's settings, and the playhead where the take began."""
        with ExitStack() as undo:
            timeline = Timeline(self._view_layer.id_data, self._view_layer)
            undo.callback(timeline.put_back)
            timeline.evaluate(self._origin)
            for rig, wanted in zip(self._rigs, self._header.settings, strict=False):
                self._settings.append(settings := RecordedSettings(rig) if rig else None)
                if rig and settings:
                    undo.callback(settings.take_back)
                    settings.give(with_later_settings(rig, wanted))
            yield

    def _edit(self, changes: Sequence[Mapping[str, Any]]) -> None:
        for settings, wanted in zip(self._settings, changes, strict=False):
            if settings is not None:
                settings.give(wanted)

    def fast_forward(self, session: Session, recording: Recording, report: Progress) -> None:
        """Up to the roll-in. Poses only observe the game, so most of the way needs none."""
        recording.kept = self._kept
        notes: Any = {"resumed": self._resumed, "is_directed": self.options.is_directed}
        recording.inputs.header = replace(recording.inputs.header, **notes)
        self._follower = TakeFollower(self._kept, session)
        with progress.unpaused():
            if self._unposed_ticks:
                session.simulation.pipelines = PipelineBatch([])
                while self.done < self._unposed_ticks:
                    self.step(session)
                    report(self.done / self.ticks)
                self._follower.restart_poses(session.instances)
            while self.done < self._rolls_from:
                self.step(session)

    def step(self, session: Session) -> Snapshot:
        """The next tick before the playhead. Past the take's end, the player lets go."""
        self.done += 1
        if self.done <= min(self._input.ticks, self._take_ticks):
            snapshot = self._input.step(session)
        elif self._is_led and self.done <= self._take_ticks:
            snapshot = session.step(self._follower.input_along(self._frame, self._rate))
        else:
            snapshot = session.step(TickInput(Command()))
        cut = self._kept.frames[-1]
        while self._frame <= cut:
            tick, alpha = moment_of(self._frame - self._origin, self._rate)
            if tick > self.done:
                break
            if tick == self.done:
                self._follow(session, alpha, self._frame <= cut - _FREE_FRAMES)
            self._frame += 1
        return snapshot

    def _follow(self, session: Session, alpha: float, may_move: bool) -> None:
        if turn := self._follower.follow(self._frame, alpha, may_move):
            # The view turns too, so that holding forward goes on the same way.
            self._input.turn += turn
            session.look(Command(look=(-turn, 0.0)))
        kept = self._kept
        if self._follower.has_strayed and self._input.ticks and not kept.warnings:
            kept.warnings.append(
                WarningText(
                    f'The input of "{kept.name}" no longer leads where that take goes, because the '
                    "scene, the clips or its curves have changed. Recording goes on from where the "
                    f"take is at frame {kept.frames[-1]}, and the join is blended.",
                    "The take has changed",
                )
            )
            session.warn(kept.warnings[0])


def _input_of(take: StoredTake, character: TakeCharacter) -> Inputs:
    """Only the take's player has any, and not one that came from another file."""
    recorded = Inputs.from_text(take.inputs) if take.inputs else None
    if recorded is not None and character == take.performers[0]:
        return recorded
    assert character.rig is not None
    (x, y, z), heading = TakeStart.from_text(character.outset).start
    header = Header(0, take.frame_start, True, [character.name], [((x, y, z), heading)])
    if recorded is not None and character.name in (names := recorded.header.names):
        at = names.index(character.name)
        header = replace(
            header, seed=recorded.header.seed, settings=recorded.header.settings[at:][:1]
        )
    return Inputs(header)
