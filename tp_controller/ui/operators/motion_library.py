"""Gives a character a motion library: from files, from an action, or the free one."""

from pathlib import Path
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

import bpy

from ...errors import Error
from ...rig import progress
from ...rig.mocap import free_library
from ..untyped import props
from ..viewport import redraw_viewports
from ..wording import duration
from .base import CharacterOperator
from .clip_sources import file_browser_properties, report_unread
from .long_work import LongOperator

if TYPE_CHECKING:
    from ...rig.mocap.adding import LibraryReport


class _LibraryOperator(LongOperator, CharacterOperator):
    def add(self, context: Any) -> "LibraryReport":
        raise NotImplementedError

    def run(self, context: Any) -> None:
        from ... import api

        report, rig = self.add(context), self.rig(context)
        with progress.unpaused():
            api.configure(rig, motion_style="matched")
            try:
                api.set_up(rig)
            except Error as error:  # The library is in, and that needs its undo step.
                self.warn(str(error))
        self.warn(*report.warnings)
        report_unread(self, report.errors)
        left_out = ", ".join(f"{name} {duration(e)}" for name, e in report.left_out.items())
        added = duration(sum(report.kept.values()))
        self.report({"INFO"}, f"Added {added} of locomotion. Left out: {left_out or 'nothing'}")
        redraw_viewports()


class TP_CONTROLLER_OT_add_motion_library(_LibraryOperator):
    """Add the walking, running and standing in BVH, FBX or glTF motion capture to this \
character's library. With no file chosen, the whole folder is added"""

    bl_idname = "tp_controller.add_motion_library"
    bl_label = "Add Motion Library"

    __annotations__ = file_browser_properties("*.fbx;*.glb;*.gltf;*.bvh")

    def invoke(self, context: Any, event: Any) -> set[Any]:
        if self.directory:
            return self.execute(context)
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def add(self, context: Any) -> "LibraryReport":
        from ... import api

        folder = Path(bpy.path.abspath(self.directory))
        files = [folder / each.name for each in self.files if each.name]
        return api.add_motion_library(self.rig(context), files or [folder] * bool(self.directory))


def _action_names(_self: object, _context: Any, _text: str) -> list[str]:
    return list(bpy.data.actions.keys())


class TP_CONTROLLER_OT_add_library_action(_LibraryOperator):
    """Add the walking, running and standing in an action or a recorded take to this \
character's library"""

    bl_idname = "tp_controller.add_library_action"
    bl_label = "Add Action to Library"

    __annotations__ = {
        "action": props.StringProperty(
            name="Action",
            description="An action in which a humanoid really travels, and not on the spot",
            search=_action_names,
            options={"SKIP_SAVE"},
        )
    }

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def draw(self, context: Any) -> None:
        self.layout.prop(self, "action", icon="ACTION")

    def add(self, context: Any) -> "LibraryReport":
        from ... import api

        if (action := bpy.data.actions.get(self.action)) is None:
            raise Error("No action of this file was chosen. Choose one from the list.")
        return api.add_motion_library(self.rig(context), action)


class TP_CONTROLLER_OT_get_free_library(_LibraryOperator):
    """Download 20 minutes of free motion capture, and add it to this character's library"""

    bl_idname = "tp_controller.get_free_library"
    bl_label = "Get Free Library"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        if bpy.app.online_access:
            return super().why_not(context)
        if bpy.app.online_access_override:
            return "Blender was started offline. Start it without --offline-mode"
        return "Turn on Allow Online Access in Preferences > System > Network"

    def invoke(self, context: Any, event: Any) -> set[Any]:
        return context.window_manager.invoke_props_dialog(self, width=380, confirm_text="Download")

    def draw(self, context: Any) -> None:
        files, column = free_library.files(), self.layout.column(align=True)
        for name, value in {
            "Size": f"{sum(each.size for each in files) / 1e6:.0f} MB in {len(files)} files",
            "From": urlsplit(free_library.ADDRESS).hostname,
            "Credit": free_library.AUTHOR,
            "Licence": free_library.LICENCE,
        }.items():
            row = column.split(factor=0.2)
            row.label(text=name)
            row.label(text=value, translate=False)
        self.layout.label(text="Keep the credit and licence with a .blend that you share.")

    def add(self, context: Any) -> "LibraryReport":
        from ...blender.modes import object_mode
        from ...rig.mocap import adding, download
        from ...rig.motion_library import storage

        rig, files = self.rig(context), free_library.files()
        had = progress.kept("sources", lambda: storage.contents_of(rig).sources)
        if all(each.sha256 in had for each in files):
            raise Error(f'"{rig.name}" already has the free library.')
        with (
            download.downloaded(free_library.ADDRESS, files) as paths,
            object_mode(context.view_layer),
        ):
            where, about = (
                (context.scene, context.view_layer),
                (free_library.NAME, free_library.CREDIT),
            )
            return adding.add_to_library(rig, [*paths], *where, *about)
