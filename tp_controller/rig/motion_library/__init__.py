"""Keeps motion libraries in the .blend."""
