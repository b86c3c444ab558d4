"""Everything about the Sequencer's strips that differs between Blender versions."""

from typing import Any

import bpy


def strips_of(scene: Any, nested: bool = False) -> Any:
    """The scene's top-level collection of strips, or with `nested` those in meta strips too."""
    editor = scene.sequence_editor
    if editor is None:
        return ()
    name = _spelled(editor, "strips", "sequences")
    return getattr(editor, f"{name}_all" if nested else name)


def first_frame_of(strip: Any) -> int:
    """The first frame on which it plays."""
    return getattr(strip, _spelled(strip, "left_handle", "frame_final_start"))


def end_frame_of(strip: Any) -> int:
    """The first frame on which it no longer plays."""
    return getattr(strip, _spelled(strip, "right_handle", "frame_final_end"))


def content_start_of(strip: Any) -> float:
    """The frame on which its file would begin if nothing were trimmed."""
    start = getattr(strip, _spelled(strip, "content_start", "frame_start"))
    return start - getattr(strip, _spelled(strip, "content_trim_start", "animation_offset_start"))


def show_in_sequencer(scene: bpy.types.Scene, workspace: Any) -> None:
    """From 5.0 on the Sequencer shows a scene that the workspace names, and none by default.

    One that the user has chosen stays. `workspace` may be None, as it is without a window.
    """
    if bpy.app.version >= (5, 0, 0) and workspace and workspace.sequencer_scene is None:
        workspace.sequencer_scene = scene


def _spelled(owner: Any, newer: str, older: str) -> str:
    return newer if newer in owner.bl_rna.properties else older
