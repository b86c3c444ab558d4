"""A character's health, which others observe."""

from collections.abc import Callable


class Health:
    """Damage is queued and taken at one point of the tick, so two hits count twice."""

    def __init__(self, maximum: float) -> None:
        self.maximum = self.value = maximum
        self._queued: list[float] = []
        self._observers: list[Callable[[float], None]] = []

    def observe(self, on_damage: Callable[[float], None]) -> None:
        self._observers.append(on_damage)

    def damage(self, amount: float) -> None:
        if amount > 0.0:
            self._queued.append(amount)

    def settle(self, maximum: float, invulnerable: bool) -> None:
        if maximum != self.maximum:
            self.value, self.maximum = self.value / self.maximum * maximum, maximum
        if self._queued:
            queued, self._queued = self._queued, []
            for amount in queued:
                if self.value > 0.0 and not invulnerable:
                    self.value = max(self.value - amount, 0.0)
                    for observer in self._observers:
                        observer(amount)

    def refill(self) -> None:
        self.value = self.maximum
        self._queued = []
