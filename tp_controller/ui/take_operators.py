"""Record, and what can be done with a take afterwards."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import bpy

from ..scene.takes.properties import takes_of
from ..sim.errors import Error
from . import running
from .play_operator import Playing
from .reporting import Reporting, describe
from .untyped import props


def selected_take(scene: bpy.types.Scene) -> Any:
    takes = takes_of(scene)
    return takes.all[takes.selected] if takes.selected < len(takes.all) else None


def _report(operator: Any, baked: Any) -> None:
    operator.report({"INFO"}, f"{baked.name}: frames {baked.frame_start} to {baked.frame_end}")
    for warning in baked.warnings:
        operator.report({"WARNING"}, warning)


@contextmanager
def _progress(context: Any) -> Iterator[Callable[[float], None]]:
    manager = context.window_manager
    manager.progress_begin(0, 100)
    try:
        yield lambda done: manager.progress_update(round(done * 100))
    finally:
        manager.progress_end()


class Recording(Playing):
    def _finish(self: Any, live: Any) -> set[Any]:
        try:
            baked = live.keep()
        except Exception as error:
            self.report({"ERROR"}, describe(error))
            baked = None
        if baked is None:
            return super()._finish(live)
        running.last_take = None
        _report(self, baked)
        running.redraw_viewports()
        return {"FINISHED"}


class WhileStopped(Reporting):
    bl_options: Any = {"UNDO"}  # noqa: RUF012

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        from ..scene.guards import is_playing

        is_busy = running.live or (is_playing() and not running.preview)
        if reason := "Stop playing first" if is_busy else cls.why_not(context):
            cls.poll_message_set(reason)
        return not reason

    def execute(self: Any, context: Any) -> set[Any]:
        running.end_preview()
        return super().execute(context)


class OnTake(WhileStopped):
    @classmethod
    def why_not(cls, context: Any) -> str | None:
        return None if selected_take(context.scene) else "Record a take first"


class TP_CONTROLLER_OT_record(Recording, bpy.types.Operator):
    """Play from the playhead and turn it into keyframes. Esc stops and keeps the take"""

    bl_idname = "tp_controller.record"
    bl_label = "Record"

    def _new_live(self, context: Any, area: Any) -> Any:
        from .live_recording import LiveRecording

        return LiveRecording(context.window, area, self._player(context))


class TP_CONTROLLER_OT_record_camera(Recording, bpy.types.Operator):
    """Replay the selected take while you steer only the camera. That makes a new take"""

    bl_idname = "tp_controller.record_camera"
    bl_label = "Steer Camera"

    @classmethod
    def poll(cls: Any, context: Any) -> bool:
        reason = "Already playing" if running.live else OnTake.why_not(context)
        if reason:
            cls.poll_message_set(reason)
        return not reason

    def _new_live(self, context: Any, area: Any) -> Any:
        from ..scene.takes.replay import Replay
        from .live_recording import LiveSteering

        return LiveSteering(context.window, area, Replay.of_take(selected_take(context.scene)))


class TP_CONTROLLER_OT_keep_last_play(WhileStopped, bpy.types.Operator):
    """Turn the last play into a take, as if it had been recorded"""

    bl_idname = "tp_controller.keep_last_play"
    bl_label = "Keep Last Play"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        take = running.last_take
        rig = take and take.seconds and take._player
        return None if rig and rig.name in context.scene.objects else "Play first"

    def run(self, context: Any) -> None:
        from ..scene.modes import object_mode
        from ..scene.takes.bake import Options, bake

        take, scene, layer = running.last_take, context.scene, context.view_layer
        first = round(take._inputs.header.frame)
        with object_mode(layer):
            _report(self, bake(take, take._player, first, Options.of(scene), scene, layer))


class TP_CONTROLLER_OT_switch_take(OnTake, bpy.types.Operator):
    """Play this take. If it plays already, put back the animation from before it"""

    bl_idname = "tp_controller.switch_take"
    bl_label = "Switch Take"
    __annotations__ = {
        "index": props.IntProperty(
            name="Take", description="Its place in the list, from 0", options={"SKIP_SAVE"}
        )
    }

    def run(self: Any, context: Any) -> None:
        from ..scene.takes import shelf

        takes = takes_of(context.scene)
        index = self.index if self.properties.is_property_set("index") else takes.selected
        if not 0 <= index < len(takes.all):
            raise Error(f"There is no take at {index}. The list holds {len(takes.all)}.")
        takes.selected, take = index, takes.all[index]
        (shelf.switch_off if shelf.is_on(take) else shelf.switch_on)(take, context.view_layer)


class TP_CONTROLLER_OT_watch_take(OnTake, bpy.types.Operator):
    """Play the selected take back from its start, through the scene's camera"""

    bl_idname = "tp_controller.watch_take"
    bl_label = "Watch"
    bl_options: Any = {"UNDO", "INTERNAL"}  # noqa: RUF012

    def run(self, context: Any) -> None:
        from ..scene.takes import shelf

        take, view = selected_take(context.scene), context.space_data.region_3d
        if not shelf.is_on(take):
            shelf.switch_on(take, context.view_layer)
        context.scene.frame_set(take.first)
        if context.scene.camera and view.view_perspective != "CAMERA":
            bpy.ops.view3d.view_camera()
        if not context.screen.is_animation_playing:
            bpy.ops.screen.animation_play()


class TP_CONTROLLER_OT_trim_take(OnTake, bpy.types.Operator):
    """Remove the selected take's keys, markers and footsteps outside a range of frames"""

    bl_idname = "tp_controller.trim_take"
    bl_label = "Trim Take"
    __annotations__ = {
        "first": props.IntProperty(
            name="Start", description="The first frame to keep", options={"SKIP_SAVE"}
        ),
        "last": props.IntProperty(
            name="End", description="The last frame to keep", options={"SKIP_SAVE"}
        ),
    }

    def invoke(self: Any, context: Any, event: Any) -> set[Any]:
        scene, take = context.scene, selected_take(context.scene)
        self.first, self.last = take.first, take.last
        if scene.use_preview_range:
            self.first = max(self.first, scene.frame_preview_start)
            self.last = min(self.last, scene.frame_preview_end)
        result: set[Any] = context.window_manager.invoke_props_dialog(self, confirm_text="Trim")
        return result

    def run(self: Any, context: Any) -> None:
        from ..scene.takes import shelf

        take, is_set = selected_take(context.scene), self.properties.is_property_set
        first = self.first if is_set("first") else take.first
        shelf.trim(take, first, self.last if is_set("last") else take.last)


class TP_CONTROLLER_OT_delete_take(OnTake, bpy.types.Operator):
    """Delete the selected take with its camera, and put back the animation from before it"""

    bl_idname = "tp_controller.delete_take"
    bl_label = "Delete Take"

    def run(self, context: Any) -> None:
        from ..scene.takes import shelf

        shelf.delete(selected_take(context.scene), context.view_layer)


class TP_CONTROLLER_OT_replay_take(OnTake, bpy.types.Operator):
    """Make a new take from the selected one's input, with the present settings and clips"""

    bl_idname = "tp_controller.replay_take"
    bl_label = "Replay"

    def run(self, context: Any) -> None:
        from ..scene.takes.replay import Replay

        replay = Replay.of_take(selected_take(context.scene))
        with _progress(context) as progress:
            _report(self, replay.run(context.scene, context.view_layer, progress))


class TP_CONTROLLER_OT_recover_recording(WhileStopped, bpy.types.Operator):
    bl_idname = "tp_controller.recover_recording"
    bl_label = "Recover Recording"
    bl_options: Any = {"UNDO", "INTERNAL"}  # noqa: RUF012
    __annotations__ = {"discard": props.BoolProperty(options={"SKIP_SAVE"})}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.discard:
            return "Delete the unfinished recording for good"
        return "Replay the unfinished recording as a take. Its settings come back with it"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        from ..scene.takes import spool

        return None if spool.lost_in(context.scene) else "There is nothing to recover"

    def invoke(self: Any, context: Any, event: Any) -> Any:
        if not self.discard:
            return self.execute(context)
        title = "Delete the unfinished recording?"
        return context.window_manager.invoke_confirm(
            self, event, title=title, confirm_text="Delete"
        )

    def run(self: Any, context: Any) -> None:
        from ..scene.takes import spool
        from ..scene.takes.replay import Replay

        lost = spool.lost_in(context.scene)[0]
        if not self.discard:
            replay = Replay.of_lost(lost.read(), context.scene)
            with _progress(context) as progress:
                _report(self, replay.run(context.scene, context.view_layer, progress))
        spool.discard(lost.path)


CLASSES = (
    TP_CONTROLLER_OT_record,
    TP_CONTROLLER_OT_record_camera,
    TP_CONTROLLER_OT_keep_last_play,
    TP_CONTROLLER_OT_switch_take,
    TP_CONTROLLER_OT_watch_take,
    TP_CONTROLLER_OT_trim_take,
    TP_CONTROLLER_OT_delete_take,
    TP_CONTROLLER_OT_replay_take,
    TP_CONTROLLER_OT_recover_recording,
)
