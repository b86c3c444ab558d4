"""Record, and what can be done with a take afterwards."""

from typing import TYPE_CHECKING, Any

import bpy

from ...blender import guards
from ...errors import Error
from ...takes.properties import is_on, takes_of, unlisted
from ...takes.protocols import StoredTake
from ..characters import active_character
from ..editing import progress_cursor
from ..state import selected_take, ui_state
from ..untyped import current_context, props
from ..viewport import redraw_viewports
from ..watching import watch
from .base import INTERNAL, UNDO, BaseOperator, describe
from .play import PlayOperator

if TYPE_CHECKING:
    from ...takes.bake import Baked
    from ..live import LivePlay


def report_take(operator: BaseOperator, baked: "Baked") -> None:
    from ...blender.sequencer import show_in_sequencer, strips_of

    context = current_context()
    if takes_of(context.scene).sounds and strips_of(context.scene):
        show_in_sequencer(context.scene, context.workspace)
    operator.report({"INFO"}, f"{baked.name}: frames {baked.frame_start} to {baked.frame_end}")
    operator.warn(*baked.warnings)


class RecordOperator(PlayOperator):
    def finish(self, live: "LivePlay") -> set[Any]:
        try:
            baked = live.recording.finish() if live.recording else None
        except Exception as error:
            self.report({"ERROR"}, describe(error))
            baked = None
        if baked is None:
            return super().finish(live)
        ui_state().last_recording = None
        report_take(self, baked)
        redraw_viewports()
        return {"FINISHED"}


class StoppedOperator(BaseOperator):
    """A script's play greys it out too."""

    @classmethod
    def poll(cls, context: Any) -> bool:
        if guards.is_playing() and not ui_state().preview:
            cls.poll_message_set("Stop playing first")
            return False
        return super().poll(context)


class TakeOperator(StoppedOperator):
    @classmethod
    def why_not(cls, context: Any) -> str | None:
        has_take = selected_take(context.scene) or unlisted(context.scene.objects)
        return None if has_take else "Record a take first"

    def _take(self, context: Any) -> StoredTake:
        """The selected take, once the list holds those that came with a character."""
        from ...takes import migration, take_list

        if take := selected_take(context.scene):
            take_list.check_version(take)
        migration.refresh(context.view_layer)
        takes = takes_of(context.scene)
        return takes.all[takes.selected]

    def _switch_on(self, take: StoredTake, context: Any) -> None:
        from ...takes import take_list

        self.warn(*take_list.switch_on(take, context.view_layer))


class TP_CONTROLLER_OT_list_takes(TakeOperator):
    """List the takes that came with duplicated or appended characters, to switch or delete them"""

    bl_idname = "tp_controller.list_takes"
    bl_label = "Add to List"
    bl_options = UNDO | INTERNAL

    def run(self, context: Any) -> None:
        self._take(context)


class TP_CONTROLLER_OT_record(RecordOperator):
    """Play from the playhead and turn it into keyframes. Esc stops and keeps the take.
    If the character's take is on, all of it before the playhead is kept in the new one"""

    bl_idname = "tp_controller.record"
    bl_label = "Record"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        reason = None if active_character(context) else "Select a character first"
        return super().why_not(context) or reason

    def new_live(self, context: Any, area: Any) -> "LivePlay":
        from ..live import LivePlay
        from ..live_recording import LiveRecording

        recording = LiveRecording(context.window.view_layer)
        return LivePlay(context.window, area, self.player(context), recording)


class TP_CONTROLLER_OT_record_camera(RecordOperator):
    """Replay the selected take while you steer only the camera. That makes a new take"""

    bl_idname = "tp_controller.record_camera"
    bl_label = "Steer Camera"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        reason = None if selected_take(context.scene) else "Record a take first"
        return "Already playing" if ui_state().live else reason

    def new_live(self, context: Any, area: Any) -> "LivePlay":
        from ...play.replay import Replay
        from ..live import LivePlay
        from ..live_recording import LiveRecording

        takes = takes_of(context.scene)
        replay = Replay.of_take(takes.all[takes.selected])
        recording = LiveRecording(context.window.view_layer, replay)
        return LivePlay(context.window, area, replay.rig, recording)


class TP_CONTROLLER_OT_keep_last_play(StoppedOperator):
    """Turn the last play into a take, as if it had been recorded"""

    bl_idname = "tp_controller.keep_last_play"
    bl_label = "Keep Last Play"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        last = ui_state().last_recording
        rig = last.player if last and last.ticks else None
        return None if rig and rig.name in context.scene.objects else "Play first"

    def run(self, context: Any) -> None:
        from ..live_recording import bake_recording

        last = ui_state().last_recording
        assert last and last.player, "`poll` has checked it"
        report_take(self, bake_recording(last, last.player, context.scene, context.view_layer))


class TP_CONTROLLER_OT_switch_take(TakeOperator):
    """Play this take. If it plays already, put back the animation from before it"""

    bl_idname = "tp_controller.switch_take"
    bl_label = "Switch Take"
    __annotations__ = {
        "index": props.IntProperty(
            name="Take", description="Its place in the list, from 0", options={"SKIP_SAVE"}
        )
    }

    def run(self, context: Any) -> None:
        from ...takes import take_list

        self._take(context)
        takes = takes_of(context.scene)
        index = self.index if self.properties.is_property_set("index") else takes.selected
        if not 0 <= index < len(takes.all):
            raise Error(f"There is no take at {index}. The list holds {len(takes.all)}.")
        takes.selected, take = index, takes.all[index]
        if is_on(take):
            take_list.switch_off(take, context.view_layer)
        else:
            self._switch_on(take, context)


class TP_CONTROLLER_OT_watch_take(TakeOperator):
    """Play the selected take's own frames back, through the take's camera"""

    bl_idname = "tp_controller.watch_take"
    bl_label = "Watch"
    bl_options = INTERNAL

    def run(self, context: Any) -> None:
        from ...takes.kept_take import shift_of

        take = self._take(context)
        if context.screen.is_animation_playing:
            bpy.ops.screen.animation_cancel(restore_frame=False)
        self._switch_on(take, context)
        # The step must not hold the preview range, which is only borrowed.
        bpy.ops.ed.undo_push(message=self.bl_label)
        is_there = take.camera and take.camera.name in context.scene.objects
        camera = take.camera if is_there else context.scene.camera
        shift = shift_of(take, take.performers[0]) if take.performers else 0
        watch(context.window, context.area, camera, take.first + shift, take.last + shift)


class TP_CONTROLLER_OT_add_polish_layer(TakeOperator):
    """Put an empty Combine layer over the selected take. What you key then is added to the take,
    and follows it through trimming, punching in and replaying"""

    bl_idname = "tp_controller.add_polish_layer"
    bl_label = "Add Polish Layer"

    def run(self, context: Any) -> None:
        from ...takes.layers import add_polish_layer

        take, rig = self._take(context), active_character(context)
        if not any(each.is_on for each in take.performers if each.rig == rig) and not is_on(take):
            self._switch_on(take, context)
        layer = add_polish_layer(take, rig, context.view_layer)
        self.report({"INFO"}, f'Pose and key as usual. The keys go into "{layer.name}"')


class TP_CONTROLLER_OT_trim_take(TakeOperator):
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

    def invoke(self, context: Any, event: Any) -> set[Any]:
        scene, take = context.scene, selected_take(context.scene)
        if take is None:
            return self.execute(context)
        self.first, self.last = take.first, take.last
        if scene.use_preview_range:
            self.first = max(self.first, scene.frame_preview_start)
            self.last = min(self.last, scene.frame_preview_end)
        return context.window_manager.invoke_props_dialog(self, confirm_text="Trim")

    def run(self, context: Any) -> None:
        from ...takes import take_list

        take, is_set = self._take(context), self.properties.is_property_set
        first = self.first if is_set("first") else take.first
        take_list.trim(take, first, self.last if is_set("last") else take.last)


class TP_CONTROLLER_OT_delete_take(TakeOperator):
    """Delete the selected take with its camera, and put back the animation from before it"""

    bl_idname = "tp_controller.delete_take"
    bl_label = "Delete Take"

    def run(self, context: Any) -> None:
        from ...takes import take_list

        if kept := take_list.delete(self._take(context), context.view_layer):
            names = ", ".join(f'"{name}"' for name in kept)
            self.report({"INFO"}, f"Kept, because you have put it to use: {names}")


class TP_CONTROLLER_OT_replay_take(TakeOperator):
    """Make a new take from the selected one's input, with the present settings and clips.
    Layers over it come along. Edits to its own curves do not"""

    bl_idname = "tp_controller.replay_take"
    bl_label = "Replay as New Take"

    def run(self, context: Any) -> None:
        from ...play.replay import Replay

        replay = Replay.of_take(selected_take(context.scene) or self._take(context))
        with progress_cursor() as progress:
            report_take(self, replay.run(context.scene, context.view_layer, progress))


class TP_CONTROLLER_OT_recover_recording(StoppedOperator):
    bl_idname = "tp_controller.recover_recording"
    bl_label = "Recover Recording"
    bl_options = UNDO | INTERNAL
    __annotations__ = {"discard": props.BoolProperty(options={"SKIP_SAVE"})}

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.discard:
            return "Delete the unfinished recording for good"
        return "Replay the unfinished recording as a take. Its settings come back with it"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        from ...takes import recovery_log

        return None if recovery_log.lost_in(context.scene) else "There is nothing to recover"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if not self.discard:
            return self.execute(context)
        title = "Delete the unfinished recording?"
        return context.window_manager.invoke_confirm(
            self, event, title=title, confirm_text="Delete"
        )

    def run(self, context: Any) -> None:
        from ...play.replay import Replay
        from ...takes import recovery_log

        lost = recovery_log.lost_in(context.scene)[0]
        if not self.discard:
            replay = Replay.of_lost(lost.read(), context.scene)
            with progress_cursor() as progress:
                report_take(self, replay.run(context.scene, context.view_layer, progress))
        recovery_log.discard(lost.path)
