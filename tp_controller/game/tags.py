"""What a state says about itself, so that others need not know it by name."""

INTERRUPTIBLE = "interruptible"
"""It is on the ground, and any action may cut it short."""
AIRBORNE = "airborne"
DODGING = "dodging"
ATTACKING = "attacking"
HURT = "hurt"
DEAD = "dead"
