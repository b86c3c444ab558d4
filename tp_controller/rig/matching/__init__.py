"""Matches actions to roles by rehearsing them, and finds the loops in those that are none."""
