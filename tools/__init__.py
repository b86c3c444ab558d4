"""Commands that build, run and check a clone. They need nothing but Python to start."""
