"""The solid world, and the capsule that moves through it."""
