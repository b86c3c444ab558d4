"""The camera's pose on every tick of a recording."""

from array import array

from ..game.cameras.pose import CameraPose
from .recorded_frames import Moment


class CameraFrames:
    def __init__(self) -> None:
        self._numbers = array("d")
        self._off_path_poses: dict[Moment, CameraPose] = {}

    def add(self, pose: CameraPose) -> None:
        self._numbers.extend((*pose.pivot, *pose[1:7]))

    def restart(self, pose: CameraPose) -> None:
        del self._numbers[:]
        self.add(pose)

    def note_between(self, moment: Moment, shown: CameraPose) -> None:
        """Between two ticks the camera may have dodged something or cut, which only play knows."""
        if self.at(moment)[:5] != shown[:5]:
            self._off_path_poses[moment] = shown

    def at(self, moment: Moment) -> CameraPose:
        tick, alpha = moment
        if alpha >= 1.0:
            return self._tick(tick)
        return self._off_path_poses.get(moment) or self._tick(tick - 1).towards(
            self._tick(tick), alpha
        )

    def _tick(self, tick: int) -> CameraPose:
        x, y, z, heading, pitch, orbit_pitch, *rest = self._numbers[9 * tick : 9 * tick + 9]
        return CameraPose((x, y, z), heading, pitch, orbit_pitch, rest[0], rest[1], rest[2])
