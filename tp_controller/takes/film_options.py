"""The options of a camera pass, which each scene stores under `Scene.tp_controller_film`."""

from typing import Any

import bpy
from bpy.props import EnumProperty, FloatProperty, PointerProperty
from bpy.types import Scene

from ..blender.properties import lens_property, tuning_property
from ..blender.rna import registration_of, stored

_FILM = "tp_controller_film"
LENS_SETTINGS = ("field_of_view", "use_focus", "f_stop", "camera_smoothing")
"""A pass has these of its own, since its subject need not be a character."""


class TP_CONTROLLER_PG_film(bpy.types.PropertyGroup):
    __annotations__ = {
        "mode": stored(
            EnumProperty,
            name="Mode",
            description="How a camera pass starts. The camera key goes on to the others",
            items=[
                ("orbit", "Orbit", "Follow the subject, and circle it with the mouse"),
                ("fly", "Free Flight", "Fly with the move keys, from where the viewport is"),
                ("tripod", "Tripod", "Stay where the viewport is, and pan to follow the subject"),
                ("group", "Group", "Keep the subject and the characters near it in the picture"),
            ],
        ),
        "flight_speed": stored(
            FloatProperty,
            name="Flight Speed",
            description="For a subject 1.8 m tall. It grows with the subject",
            default=3.0,
            min=0.0,
            max=1000.0,
            soft_max=20.0,
            unit="VELOCITY",
        ),
        "lens": lens_property(),
        **{name: tuning_property(name) for name in LENS_SETTINGS},
    }


register, unregister = registration_of(
    (TP_CONTROLLER_PG_film,), {(Scene, _FILM): stored(PointerProperty, type=TP_CONTROLLER_PG_film)}
)


def film_options(scene: Scene) -> Any:
    return getattr(scene, _FILM)
