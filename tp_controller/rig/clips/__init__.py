"""Clip analysis: from the user's actions to measured clips that play on the spot."""
