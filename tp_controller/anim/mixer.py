"""Owns animation time: crossfades voices, and gives weights, root motion and events."""

from dataclasses import dataclass

from ..maths.vectors import ZERO
from .clip import Travel
from .frame import Playhead
from .nodes import AnimNode


@dataclass
class _Fader:
    number: int
    node: AnimNode
    weight: float
    weight_at_switch: float = 0.0


class Mixer:
    """A new fade starts from the weights of the moment, so interrupting one never pops."""

    def __init__(self) -> None:
        self._faders: list[_Fader] = []
        self._started = 0
        self._fade_time = 0.0
        self._elapsed = 0.0

    @property
    def current(self) -> AnimNode | None:
        return self._faders[-1].node if self._faders else None

    def play(self, node: AnimNode, fade_time: float) -> None:
        """Fade to `voice`. One that is still fading out comes back from where it is."""
        if node is self.current:
            return
        fader = next((each for each in self._faders if each.node is node), None)
        if fader is None:
            self._started += 1
            fader = _Fader(self._started, node, 0.0 if self._faders else 1.0)
        self._faders = [each for each in self._faders if each is not fader] + [fader]
        for each in self._faders:
            each.weight_at_switch = each.weight
        self._fade_time, self._elapsed = fade_time, 0.0

    def silence(self) -> None:
        """The next voice starts at full weight."""
        self._faders = []

    def advance(self, dt: float) -> tuple[Travel, list[str]]:
        """Root motion and events are the newest voice's: what fades out no longer steers."""
        if not self._faders:
            return ZERO, []
        *fading, newest = self._faders
        self._elapsed += dt
        left = 1.0 - self._elapsed / self._fade_time if self._fade_time > 0.0 else 0.0
        for each in fading:
            each.weight = each.weight_at_switch * left
            each.node.coast(dt)
        fading = [each for each in fading if each.weight > 1e-6]
        newest.weight = 1.0 - sum(each.weight for each in fading)
        self._faders = [*fading, newest]
        return newest.node.advance(dt)

    def playheads(self) -> tuple[Playhead, ...]:
        return tuple(
            Playhead(fader.number, role, clip, time, weight * fader.weight)
            for fader in self._faders
            for role, clip, time, weight in fader.node.parts()
        )
