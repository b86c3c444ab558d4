"""A character's health."""


class Health:
    """Damage is queued and taken at one point of the tick, so two hits count twice."""

    def __init__(self, maximum: float) -> None:
        self.maximum = self.value = maximum
        self._queued: list[float] = []

    def damage(self, amount: float) -> None:
        if amount > 0.0:
            self._queued.append(amount)

    def take_hits(self, maximum: float, invulnerable: bool) -> list[float]:
        """Applies the queued damage, and returns the amounts that counted."""
        if maximum != self.maximum:
            self.value, self.maximum = self.value / self.maximum * maximum, maximum
        queued, self._queued, taken = self._queued, [], []
        for amount in queued:
            if self.value > 0.0 and not invulnerable:
                self.value = max(self.value - amount, 0.0)
                taken.append(amount)
        return taken

    def refill(self) -> None:
        self.value, self._queued = self.maximum, []
