"""Fits one skeleton's clips to another, for Import Clips and Borrow Clips.

Registering imports this package, so numpy is only imported once there is work to do.
"""

from contextlib import ExitStack
from typing import NamedTuple

from bpy.types import Object, Scene, ViewLayer


class BorrowReport(NamedTuple):
    clips: dict[str, str]
    """The new action for each role that was filled."""
    warnings: list[str]


def borrow_clips(
    rig: Object, source: Object | None, scene: Scene, view_layer: ViewLayer, everything: bool
) -> BorrowReport:
    """Fill the rig's missing roles, or all of them, from `source` or else from the mannequin."""
    from ..takes.shelf import lifted
    from .borrowing import borrow

    with ExitStack() as takes:
        for each in {rig, source or rig}:
            takes.enter_context(lifted(scene, view_layer, each))
        return BorrowReport(*borrow(rig, source, scene, view_layer, everything))
