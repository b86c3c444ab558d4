"""Owns animation time: crossfades nodes, and gives weights, root motion and events."""

from dataclasses import dataclass

from ..maths.vectors import ZERO
from .clip import Travel
from .frame import Playhead
from .nodes import AnimNode


@dataclass
class _Fade:
    number: int
    node: AnimNode
    weight: float
    weight_at_switch: float = 0.0


class Mixer:
    """A new fade starts from the weights of the moment, so interrupting one never pops."""

    def __init__(self) -> None:
        self._fades: list[_Fade] = []
        self._started = 0
        self._fade_time = 0.0
        self._elapsed = 0.0

    @property
    def current(self) -> AnimNode | None:
        return self._fades[-1].node if self._fades else None

    def play(self, node: AnimNode, fade_time: float) -> None:
        """Fade to `node`. One that is still fading out comes back from where it is."""
        if node is self.current:
            return
        fade = next((each for each in self._fades if each.node is node), None)
        if fade is None:
            self._started += 1
            fade = _Fade(self._started, node, 0.0 if self._fades else 1.0)
        self._fades = [each for each in self._fades if each is not fade] + [fade]
        for each in self._fades:
            each.weight_at_switch = each.weight
        self._fade_time, self._elapsed = fade_time, 0.0

    def clear(self) -> None:
        """The next node starts at full weight."""
        self._fades = []

    def advance(self, dt: float) -> tuple[Travel, list[str]]:
        """Root motion and events are the newest node's: what fades out no longer steers."""
        if not self._fades:
            return ZERO, []
        if len(self._fades) == 1:
            self._fades[0].weight = 1.0
            return self._fades[0].node.advance(dt)
        *fading, newest = self._fades
        self._elapsed += dt
        left = 1.0 - self._elapsed / self._fade_time if self._fade_time > 0.0 else 0.0
        for each in fading:
            each.weight = each.weight_at_switch * left
            each.node.fade_out(dt)
        fading = [each for each in fading if each.weight > 1e-6]
        newest.weight = 1.0 - sum(each.weight for each in fading)
        self._fades = [*fading, newest]
        return newest.node.advance(dt)

    def playheads(self) -> tuple[Playhead, ...]:
        return tuple(
            Playhead(fade.number, role, clip, time, weight * fade.weight)
            for fade in self._fades
            for role, clip, time, weight in fade.node.weighted_clips()
        )
