"""Writes the footsteps that were found in a clip on to its action, for the user to edit."""

from bpy.types import Object, Scene, ViewLayer

from ..blender import guards
from ..blender.frames import rate_of
from ..blender.properties import stored_on
from ..errors import Error
from .clip_list import event_name, first_frame
from .set_up import analyse


def mark_footsteps(rig: Object, role: str, scene: Scene, view_layer: ViewLayer) -> int:
    """Adds a `footstep` pose marker for each. From then on the markers decide. Returns how many."""
    guards.require_stopped("mark footsteps")
    animation_set, report = analyse(rig, scene, view_layer, rematch=False)
    row = stored_on(rig).clips.get(role)
    if role not in report.clips or row is None or (action := row.action) is None:
        raise Error(f"There is no clip for {role}. Choose its action first.")
    if action.library is not None:
        raise Error(f'"{action.name}" is linked. Make it local to give it markers.')
    markers = action.pose_markers
    if marked := sum(event_name(each.name) == "footstep" for each in markers):
        return marked
    clip = animation_set.clips[role]
    start = first_frame(row, action)
    fps = rate_of(scene)
    frames = {
        round(start + (clip.start + t) * fps) for t, name in clip.events if name == "footstep"
    }
    for frame in sorted(frames):
        markers.new("footstep").frame = frame
    return len(frames)
