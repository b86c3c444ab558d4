"""Motion libraries: making one from motion capture, and keeping it in the .blend."""
