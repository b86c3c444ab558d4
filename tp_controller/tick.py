"""The game's fixed time step."""

TICK_RATE = 60
TICK = 1.0 / TICK_RATE
