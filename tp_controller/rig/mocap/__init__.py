"""Makes a motion library out of raw motion capture."""
