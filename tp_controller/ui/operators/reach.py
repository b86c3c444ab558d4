"""Show Reach: colours the level by what the character can get to."""

from typing import TYPE_CHECKING, Any

from ...rig import progress
from ..state import ui_state
from ..untyped import props
from ..viewport import redraw_viewports
from .base import BaseOperator, CharacterOperator
from .long_work import LongOperator

if TYPE_CHECKING:
    from bpy.types import Object, ViewLayer

    from ...physics.navigation.reach import Reach

_WORK_PER_STEP = 5000
_NO_UNDO: Any = set()


class _Survey:
    """It outlasts the slices of the operator's work."""

    def __init__(self, rig: "Object", view_layer: "ViewLayer", heights: float) -> None:
        from ...play.routes import level_of

        navigator, start, self.warnings = level_of(rig, view_layer)
        self._search = navigator.survey(start, heights * navigator.agent.height)
        self.count = 0
        self.reach: Reach | None = None

    def advance(self) -> None:
        self.count += 1
        if self._search.advance(_WORK_PER_STEP):
            self.reach = self._search.result


class TP_CONTROLLER_OT_show_reach(LongOperator, CharacterOperator):
    """Colour the level by what the character can get to from its start, and back from"""

    bl_idname = "tp_controller.show_reach"
    bl_label = "Show Reach"
    bl_options = _NO_UNDO
    __annotations__ = {
        "heights": props.FloatProperty(
            name="Range",
            description="How far from the start to look, in heights of the character",
            default=35.0,
            min=1.0,
            max=100.0,
        )
    }

    def run(self, context: Any) -> None:
        from ..overlays.reach import ReachTiles

        rig = self.rig(context)
        survey = progress.kept("reach", lambda: _Survey(rig, context.view_layer, self.heights))
        while survey.reach is None:
            progress.step(("reach", survey.count), "exploring the level", survey.advance)
        self.warn(*survey.warnings)
        if survey.reach.is_cut_short:
            self.report(
                {"INFO"}, f"Reach is shown up to {self.heights:g} times its height from the start."
            )
        ui_state().hide_reach()
        ui_state().reach = ReachTiles(survey.reach, context.scene.session_uid)
        redraw_viewports()


class TP_CONTROLLER_OT_hide_reach(BaseOperator):
    """Take the colours of Show Reach off the level"""

    bl_idname = "tp_controller.hide_reach"
    bl_label = "Hide Reach"
    bl_options = _NO_UNDO
    works_in_play = True

    def run(self, context: Any) -> None:
        ui_state().hide_reach()
        redraw_viewports()
