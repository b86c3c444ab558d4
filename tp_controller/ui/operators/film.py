"""The camera pass, and choosing between the cameras that it leaves."""

from typing import TYPE_CHECKING, Any

from ...blender import guards
from ...errors import Error
from ..state import filmed_object, ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import INTERNAL, UNDO, BaseOperator, describe
from .play import PlayOperator

if TYPE_CHECKING:
    from ..live_pass import LivePass


class TP_CONTROLLER_OT_camera_pass(PlayOperator):
    """Play the timeline while you steer a new camera. Nothing else changes. Esc stops early"""

    bl_idname = "tp_controller.camera_pass"
    bl_label = "Camera Pass"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        is_busy = ui_state().live or (guards.is_playing() and not ui_state().preview)
        return "Already playing" if is_busy else None

    def new_live(self, context: Any, area: Any) -> "LivePass":
        from ..live_pass import LivePass

        return LivePass(context.window, area, filmed_object(context))

    def finish(self, live: "LivePass") -> set[Any]:
        filming = live.filming
        try:
            camera = filming.bake()
        except Exception as error:
            self.report({"ERROR"}, describe(error))
            camera = None
        if camera is None:
            return super().finish(live)
        self.report({"INFO"}, f"{camera.name}: frames {filming.first} to {filming.last_filmed}")
        redraw_viewports(None)
        return {"FINISHED"}


class TP_CONTROLLER_OT_use_camera(BaseOperator):
    bl_idname = "tp_controller.use_camera"
    bl_label = "Use Camera"
    bl_options = UNDO | INTERNAL
    __annotations__ = {
        "camera": props.StringProperty(options={"SKIP_SAVE"}),
        "cut": props.BoolProperty(options={"SKIP_SAVE"}),
    }

    @classmethod
    def description(cls, context: Any, properties: Any) -> str:
        if properties.cut:
            return "Cut to this camera at the playhead, with a timeline marker"
        return "Make this the scene's camera, and look through it"

    def run(self, context: Any) -> None:
        from ...takes import scene_camera

        scene, space = context.scene, context.space_data
        camera = scene.objects.get(self.camera)
        if camera is None or camera.type != "CAMERA":
            raise Error(f'The scene has no camera "{self.camera}". Choose one from the list.')
        if self.cut:
            scene_camera.cut_to(camera, scene)
        elif (shown := scene_camera.marked_camera(scene)) not in (None, camera):
            raise Error(
                f'A marker shows "{shown and shown.name}" here, since the shot is cut to it. '
                "Press Cut to change that, or delete the markers in the timeline."
            )
        scene.camera = camera
        if space is not None and space.type == "VIEW_3D":
            space.camera, space.region_3d.view_perspective = camera, "CAMERA"
        redraw_viewports(None)
