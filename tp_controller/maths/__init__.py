"""Vectors, rotations, matrices and springs."""
