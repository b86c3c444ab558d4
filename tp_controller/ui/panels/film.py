"""The Film panel: the camera pass, and the scene's cameras to choose from."""

from typing import Any

import bpy

from ...takes.film_options import film_options
from ..state import filmed_object, ui_state
from .base import FoldedPanel


def _is_listed(each: Any) -> bool:
    """The camera of a take that is off is hidden."""
    return bool(each.type == "CAMERA" and each.visible_get())


class TP_CONTROLLER_PT_film(FoldedPanel):
    bl_label = "Film"
    bl_parent_id = "TP_CONTROLLER_PT_takes"

    def draw(self, context: Any) -> None:
        scene, layout, is_idle = context.scene, self.layout, ui_state().view is None
        layout.operator("tp_controller.camera_pass", icon="VIEW_CAMERA")
        subject = filmed_object(context)
        layout.label(text=f"Subject: {subject.name if subject else '3D Cursor'}", translate=False)
        _draw_cameras(layout, scene)
        options, form = film_options(scene), layout.column()
        form.use_property_split, form.use_property_decorate = True, False
        row = form.row()
        row.enabled = is_idle
        row.prop(options, "mode")
        for name in ("flight_speed", "lens", "camera_smoothing"):
            form.prop(options, name)
        layout.prop(options, "use_focus")
        if options.use_focus:
            layout.prop(options, "f_stop")


def _draw_cameras(layout: Any, scene: Any) -> None:
    cameras: list[bpy.types.Object] = list(filter(_is_listed, scene.objects))
    column = layout.column(align=True)
    for camera in sorted(cameras, key=lambda each: each.name):
        row = column.split(factor=0.75, align=True)
        look = {"text": camera.name, "depress": camera == scene.camera, "translate": False}
        row.operator("tp_controller.use_camera", **look).camera = camera.name
        cut = row.operator("tp_controller.use_camera", text="Cut")
        cut.camera, cut.cut = camera.name, True
