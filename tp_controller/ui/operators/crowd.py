"""Operators that add directed characters."""

from typing import Any

import bpy

from ...errors import Error
from ..characters import active_character
from ..untyped import props
from .base import UNDO, CharacterOperator

MAX_CROWD = 200


class TP_CONTROLLER_OT_add_crowd(CharacterOperator):
    """Scatter linked copies of the selected characters, to wander or to go to goals"""

    bl_idname = "tp_controller.add_crowd"
    bl_label = "Add Crowd"
    bl_options = UNDO
    __annotations__ = {
        "count": props.IntProperty(
            name="Count", description="How many to add", default=12, min=1, max=MAX_CROWD
        ),
        "area": props.StringProperty(
            name="Area",
            description="They start in this object's bounding box. With none, an area is added "
            "at the 3D cursor",
        ),
        "goals": props.StringProperty(
            name="Goals",
            description="Each goes to one of this collection's objects. With none, they wander",
        ),
        "variety": props.FloatProperty(
            name="Speed Variety",
            description="How much their speeds differ from the original's",
            default=0.15,
            min=0.0,
            max=0.5,
            subtype="FACTOR",
        ),
        "seed": props.IntProperty(name="Seed", description="Another gives another scattering"),
    }

    def invoke(self, context: Any, event: Any) -> set[Any]:
        from ...playground.crowd import require_no_take

        try:
            require_no_take(self.rig(context))
        except Error as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}
        return context.window_manager.invoke_props_dialog(self, confirm_text="Add")

    def draw(self, context: Any) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(self, "count")
        layout.prop_search(self, "area", context.scene, "objects")
        layout.prop_search(self, "goals", bpy.data, "collections")
        layout.prop(self, "variety")
        layout.prop(self, "seed")

    def run(self, context: Any) -> None:
        from ... import api
        from ...blender import guards
        from ...blender.modes import object_mode
        from ...blender.properties import is_set_up
        from ...playground.crowd import CrowdOptions, add_crowd
        from ...rig.identify import checked_character, find_character

        guards.require_stopped("add a crowd")
        area = context.scene.objects.get(self.area)
        if self.area and area is None:
            raise Error(f'This scene has no object "{self.area}". Choose another for the area.')
        collection = bpy.data.collections.get(self.goals)
        goals: list[Any] = list(collection.all_objects) if collection else []
        if self.goals and not goals:
            raise Error(f'No collection "{self.goals}" holds objects. Choose one with the goals.')
        selected = map(find_character, context.selected_objects)
        rigs = [e for e in selected if e.type == "ARMATURE" or is_set_up(e)] or [self.rig(context)]
        sources = sorted({checked_character(each) for each in rigs}, key=lambda each: each.name)
        options = CrowdOptions(self.count, area, goals, self.variety, self.seed)
        for each in sources:
            api.set_up(each)  # Its speeds depend on its motion style.
        tunings = {each: api.settings(each) for each in sources}
        with object_mode(context.view_layer):
            added = add_crowd(tunings, options, context.scene, context.view_layer)
        if len(added) < self.count:
            self.warn(f"Only {len(added)} of {self.count} found room. Use a larger area for more.")


class TP_CONTROLLER_OT_add_extras(CharacterOperator):
    """Add directed copies of the playground's mannequin, with marks, a curve and an area"""

    bl_idname = "tp_controller.add_extras"
    bl_label = "Add Playground Extras"

    @classmethod
    def why_not(cls, context: Any) -> str | None:
        from ...playground.extras import why_no_extras

        return super().why_not(context) or why_no_extras(active_character(context))

    def run(self, context: Any) -> None:
        from ... import api
        from ...blender import guards
        from ...playground.extras import add_extras

        guards.require_stopped("add extras")
        api.set_up(rig := self.rig(context))
        add_extras(rig)
