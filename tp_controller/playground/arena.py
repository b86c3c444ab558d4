"""The playground's opponents, which are linked copies of the mannequin, and its hazard."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Collection, Object, Scene, ViewLayer
from mathutils import Vector

from ..anim.roles import ROLES
from ..blender import stored_settings
from ..blender.properties import stored_on
from ..maths.vectors import Vec3
from ..rig import clip_list
from ..rig.set_up import set_up

Colour = tuple[float, float, float]


class _Opponent(NamedTuple):
    name: str
    offset_metres: Vec3
    heading: float
    colours: Mapping[str, Colour]
    clips: Mapping[str, str]
    """It keeps only the clips that it uses, because each lengthens the start of every Play."""
    behaviour: str
    settings_in_metres: Mapping[str, float]


_HURT = {"idle": "Idle", "hit": "Hit", "death": "Death"}
_ATTACKS = {"attack": "Attack_1", "attack_2": "Attack_2", "attack_3": "Attack_3"}
_OPPONENTS = (
    _Opponent(
        "Training Dummy",
        (-8.0, -36.5, 0.0),
        math.radians(150),
        {"Shell": (0.95, 0.72, 0.12), "Accent": (0.25, 0.12, 0.04)},
        _HURT,
        "stand",
        {},
    ),
    _Opponent(
        "Sparring Partner",
        (-14.5, -42.5, 0.0),
        math.radians(135),
        {"Shell": (0.72, 0.06, 0.08), "Accent": (0.95, 0.9, 0.8)},
        {**_HURT, **_ATTACKS, "walk": "Walk", "run": "Run"},
        "chase",
        # It leaves alone whoever is at the dummy, and can be outrun.
        {"sight_range": 6.0, "run_speed": 3.6},
    ),
)


def fill_arena(
    mannequin: Object, playground: Collection, scene: Scene, view_layer: ViewLayer
) -> None:
    hazard: Any = next(e for e in playground.all_objects if e.name.startswith("Hot Plate"))
    hazard.tp_controller_zone = "DAMAGE"
    arena = bpy.data.collections.new("Arena")
    playground.children.link(arena)
    for opponent in _OPPONENTS:
        rig = _linked_copy(mannequin, opponent, arena)
        actions = _keep_clips(rig, opponent)
        for role in ROLES:
            clip_list.configure(stored_on(rig), role, {"action": actions.get(role)})
        scaled = {name: each * rig.scale.z for name, each in opponent.settings_in_metres.items()}
        # The arena is flat, and placing feet would be most of their cost in a tick.
        stored_settings.configure(rig, {"opponent": opponent.behaviour, "foot_ik": False, **scaled})
        # This is done now, so that playing the mannequin changes no other object.
        set_up(rig, scene, view_layer)


def _linked_copy(mannequin: Object, opponent: _Opponent, collection: Collection) -> Object:
    rig: Any = mannequin.copy()
    skin: Any = mannequin.children[0].copy()
    rig.name, skin.name = opponent.name, f"{opponent.name} Body"
    rig.location += Vector(opponent.offset_metres) * rig.scale.z
    rig.rotation_euler.z = opponent.heading
    skin.parent = skin.modifiers[0].object = rig
    for slot in skin.material_slots:
        for part, colour in opponent.colours.items():
            if slot.material.name.startswith(f"Mannequin {part}"):
                painted = _repainted(slot.material, f"{opponent.name} {part}", colour)
                slot.link, slot.material = "OBJECT", painted
    collection.objects.link(rig)
    collection.objects.link(skin)
    return rig


def _repainted(original: Any, name: str, colour: Colour) -> Any:
    material = original.copy()
    material.name, material.diffuse_color = name, (*colour, 1.0)
    shader = next(node for node in material.node_tree.nodes if node.type == "BSDF_PRINCIPLED")
    shader.inputs["Base Color"].default_value = material.diffuse_color
    return material


def _keep_clips(rig: Any, opponent: _Opponent) -> dict[str, Action]:
    """Tracks are looked up and not actions, whose names may have been taken."""
    tracks = rig.animation_data.nla_tracks
    for track in [each for each in tracks if each.name not in opponent.clips.values()]:
        tracks.remove(track)
    return {role: tracks[name].strips[0].action for role, name in opponent.clips.items()}
