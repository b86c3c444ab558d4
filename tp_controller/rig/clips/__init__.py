"""From the user's actions to measured clips and their in-place working copies."""
