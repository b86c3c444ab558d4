"""What a collider stops, and what a query asks about."""

from enum import IntFlag


class Mask(IntFlag):
    """A query meets the colliders whose mask shares a bit with its own."""

    CHARACTER = 1
    """Capsules and feet, and a character's blows and sight."""
    CAMERA = 2
    ALL = CHARACTER | CAMERA
