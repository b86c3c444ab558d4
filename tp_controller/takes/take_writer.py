"""Keys each character of a new take: flat or as strips, and reduced or joined if need be."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..anim.animation_set import ChannelRows
from ..anim.skeleton import ROOT, Channel
from ..blender.keyframes import add_curves
from ..maths.arrays import Floats
from ..maths.curve_fit import CurveFit
from .actions import TakeActions
from .character_curves import CharacterCurves
from .join import Join
from .key_reduction import reduced
from .path_curves import HOLDER
from .protocols import StoredTake, TakeCharacter
from .recorded_frames import CharacterFrames, Moment
from .strips import TakeStrips, clip_channels


class TakeWriter:
    def __init__(
        self,
        moments: Sequence[Moment],
        times: Floats,
        rate: float,
        tolerance: float,
        join: Join | None,
        made: list[Any],
    ) -> None:
        """Each new action is added to `made`."""
        self._moments, self._times, self._rate = moments, times, rate
        self._tolerance, self._join, self._made = tolerance, join, made
        self._strips: list[TakeStrips | None] = []

    def write(
        self,
        performer: TakeCharacter,
        curves: CharacterCurves,
        frames: CharacterFrames,
        as_strips: bool,
    ) -> list[str]:
        """Returns warnings."""
        recorded, join, strips = frames.rig, self._join, None
        if join is not None:
            join.join_rows(curves, recorded)
        if as_strips and clip_channels(curves, recorded):
            shown = list(map(frames.at, self._moments))
            strips = TakeStrips(curves, recorded, shown, self._times, self._rate, self._made)
        fits: dict[Channel, CurveFit] = {}
        if self._tolerance:
            kept = join.cut + 2 if join else 0
            fits = reduced(curves, recorded, self._tolerance, self._rate, strips, kept)
        self._add_parts(performer, curves, strips.path if strips else curves.rows, fits)
        for part in performer.parts if join else ():
            assert join is not None
            join.keep_keys(part)
        self._strips.append(strips)
        if strips is not None:
            strips.write(performer.parts[0], fits)
        elif as_strips:
            return [f'No clip moves a bone of "{curves.rig.name}", so it has keys and no strips.']
        return []

    def lay_out_strips(self, stored: StoredTake) -> None:
        """Call it once the take is on."""
        for performer, strips in zip(stored.performers, self._strips, strict=True):
            if strips is not None:
                strips.lay_out(performer.parts[0], stored.name)

    def _add_parts(
        self,
        performer: TakeCharacter,
        curves: CharacterCurves,
        rows: ChannelRows,
        fits: Mapping[Channel, CurveFit],
    ) -> None:
        performer.rig = curves.rig
        actions = TakeActions(self._made)
        for index in sorted({owner for owner, _ in rows}, key=lambda i: (i != ROOT, i)):
            part = performer.parts.add()
            part.owner, part.is_placed = curves.owners[index], index in (ROOT, HOLDER)
            part.action, slot, channelbag = actions.add(part.owner)
            part.slot, part.slot_handle = (slot.identifier, slot.handle) if slot else ("", 0)
            # The object's own channels come first in the Dope Sheet.
            channels = [channel for channel in rows if channel[0] == index]
            for channel in sorted(channels, key=lambda each: each[1].startswith("pose")):
                group, fit = curves.group_of(channel), fits.get(channel) or 0.0
                add_curves(
                    channelbag, channel[1], self._times, rows[channel], group, fit, curves.cuts
                )
