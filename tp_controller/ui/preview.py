"""Loops a clip on the character, on the spot, as Play would show it."""

import contextlib
from collections.abc import Callable

import bpy

from ..anim.frame import AnimationFrame, Playhead
from ..blender import guards
from ..blender.handles import ViewLayerHandle
from ..blender.modes import object_mode
from ..blender.properties import edit_count, stored_on
from ..errors import Error
from ..play.rig_instance import RigInstance
from ..rig.set_up import check_playable
from .editing import no_undo_steps
from .state import ui_state
from .viewport import redraw_viewports

_HOLD_SECONDS = 0.4  # A clip that does not loop holds its last pose for this long.

Shown = tuple[str, bpy.types.Action | None]
"""The role to play; and, if that is `PREVIEW`, the action."""


def active_row(rig: bpy.types.Object) -> Shown:
    stored = stored_on(rig)
    row = stored.clips[min(stored.active_clip, len(stored.clips) - 1)]
    return row.name if row.action else "idle", None


class ClipPreview:
    def __init__(
        self,
        rig: bpy.types.Object,
        scene: bpy.types.Scene,
        view_layer: bpy.types.ViewLayer,
        shown: Callable[[bpy.types.Object], Shown] = active_row,
    ) -> None:
        guards.require_stopped("preview a clip")
        check_playable(rig, view_layer)
        self.has_ended = self.needs_undo_step = False
        self._layer = ViewLayerHandle(view_layer)
        with contextlib.ExitStack() as cleanup:
            cleanup.enter_context(no_undo_steps())
            cleanup.enter_context(object_mode(view_layer))
            view_layer.update()
            action = shown(rig)[1]
            self._instance = RigInstance(rig, scene, view_layer, previewed=action)
            cleanup.callback(lambda: self._instance.close())
            guards.watch(self._interrupt)
            cleanup.callback(guards.unwatch, self._interrupt)
            self._cleanup = cleanup.pop_all()
        self._shown, self._edits = shown, edit_count()
        self._action_uid = action and action.session_uid
        self._role, self._time = "", 0.0
        ui_state().preview = self

    def advance(self, seconds: float) -> None:
        rig, layer = self._instance.rig, self._layer.view_layer
        role, action = self._shown(rig)
        is_edited = self._edits != edit_count()
        if is_new := action is not None and action.session_uid != self._action_uid:
            self._time = 0.0
        if is_edited or is_new:
            self._instance.close()
            self._instance = RigInstance(rig, self._layer.scene, layer, previewed=action)
            self._edits, self._action_uid = edit_count(), action and action.session_uid
            self.needs_undo_step |= is_edited
        clips = self._instance.animation_set.clips
        if action is not None and role not in clips:
            raise Error(f'"{action.name}" is too long to preview. Give it a role, and trim it.')
        role = role if role in clips else "idle"
        if role != self._role:
            self._role, self._time = role, 0.0
        if (clip := clips.get(role)) is not None:
            self._time += seconds * clip.rate
            time = (
                self._time
                if clip.loop
                else self._time % (clip.duration + _HOLD_SECONDS * clip.rate)
            )
            playhead = Playhead(0, role, clip, time, 1.0)
            self._instance.show(AnimationFrame(*self._instance.start, (playhead,), ()))
            layer.update()

    def end(self) -> None:
        if not self.has_ended:
            self.has_ended, ui_state().preview = True, None
        self._cleanup.close()
        redraw_viewports()

    close = end

    def _interrupt(self) -> None:
        """Saving, loading or undoing ends it. After those, a step of ours would cut off redo."""
        self.needs_undo_step = False
        self.end()
