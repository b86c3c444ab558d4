"""Fits one skeleton's clips to another, for Import Clips and Borrow Clips.

Registering imports this package, so numpy is only imported once there is work to do.
"""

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
    from ...takes.lifting import lifted
    from .borrowing import borrow

    with lifted(view_layer, [rig, source or rig]):
        return BorrowReport(*borrow(rig, source, scene, view_layer, everything))
