"""Runs long work as the window does, a slice at a time."""

import itertools

import bpy

from tp_controller.rig import progress


def in_slices(work, until=lambda: False):
    """Returns the result, or None if it was stopped, and what was shown."""
    shown = []
    job = progress.Job(shown.append)
    with job.cleanup:
        for _ in itertools.takewhile(lambda _: not until(), range(200)):
            try:
                return job.run(work), shown
            except progress.Paused:
                assert len(bpy.data.scenes) == 1
    return None, shown
