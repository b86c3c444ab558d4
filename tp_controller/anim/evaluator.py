"""The end of the pose pipeline: from frames to the values that are shown or baked."""

from collections.abc import Sequence

import numpy as np

from ..maths.arrays import Floats
from ..maths.transforms import inverse, nearest_rotation
from .animation_set import AnimationSet, ChannelRows
from .blending import ClipBlender, Columns, columns_for
from .clip import Clip
from .frame import AnimationFrame


class PoseEvaluator:
    """It keeps only what that takes, since a take holds on to it after its play."""

    def __init__(self, animation_set: AnimationSet, modified: Columns) -> None:
        self.clips, self._constant_rows = animation_set.in_place, animation_set.constant_rows
        self.modified = modified
        """The channels that modifiers own, and where they are in `AnimationFrame.modified`."""
        self.rest_placement = rest = animation_set.placement
        clips = self.clips
        self._moving = {name for name, clip in clips.items() if clip.placement is not None}

        def fill(clip: Clip, table: Floats) -> None:
            own = clips[clip.source].placement
            table[:] = (rest if own is None else own).reshape(-1, 16)

        self._placements = ClipBlender(clips, {}, 16, fill)

    @property
    def size_in_bytes(self) -> int:
        return sum(row.nbytes for clip in self.clips.values() for row in clip.rows.values())

    def moves_object(self, frame: AnimationFrame) -> bool:
        moving = self._moving
        return bool(moving) and any(each.clip.source in moving for each in frame.playheads)

    def placements(self, frames: Sequence[AnimationFrame]) -> Floats:
        """(frames, 4, 4): the character's object in the character's own space."""
        rest, moved = self.rest_placement, [i for i, e in enumerate(frames) if self.moves_object(e)]
        placements = np.tile(rest, (len(frames), 1, 1))
        if moved:
            blend = self._placements.blend([frames[index] for index in moved]).reshape(-1, 4, 4)
            # Averaging rotations shrinks them. This is the nearest true one, at the object's scale.
            rotations = nearest_rotation(blend[:, :3, :3] @ inverse(rest[:3, :3]))
            placements[moved, :3, :3] = rotations @ rest[:3, :3]
            placements[moved, :3, 3] = blend[:, :3, 3]
        return placements

    def channels(self, frames: Sequence[AnimationFrame]) -> ChannelRows:
        """Each channel with a row for each frame, or with one if no clip or modifier changes it."""
        widths = {c: row.shape[1] for clip in self.clips.values() for c, row in clip.rows.items()}
        widths |= {channel: at.stop - at.start for channel, at in self.modified.items()}
        columns = columns_for(widths)
        blended = ClipBlender(self.clips, columns, sum(widths.values())).blend(frames)
        rows = {channel: blended[:, at] for channel, at in columns.items()}
        for channel in rows.keys() & self._constant_rows.keys():
            rows[channel][:] = self._constant_rows[channel]
        if modified := [index for index, frame in enumerate(frames) if frame.modified]:
            values = np.array([frames[index].modified for index in modified], dtype=np.float32)
            for channel, at in self.modified.items():
                rows[channel][modified] = values[:, at]
        return self._constant_rows | rows
