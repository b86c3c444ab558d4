"""Characters that play a take while another is played. To the game each is a moving capsule."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Depsgraph, Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ..blender.colliders.motion import has_context_drivers, is_self_moving
from ..blender.colliders.properties import collision_of
from ..blender.frames import time_scale_of
from ..blender.handles import Handle
from ..blender.parents import ancestors
from ..blender.stored_settings import tuning_of
from ..blender.temp_scene import TempScene
from ..game.crowd import Bystander
from ..maths.vectors import Vec3, lerp3
from ..rig.identify import is_visible
from .keyed_path import KeyedPath, follows_its_keys
from .properties import is_assigned
from .take_start import TakeStart


class BakedCharacter(NamedTuple):
    """One appearance of a character that plays a take."""

    rig: Object
    instancing: Matrix
    """What a collection instance does to it."""


def find_bystanders(view_layer: ViewLayer, playing: Sequence[Object]) -> list[BakedCharacter]:
    """What carries a played character stays scenery, and so does what the user has made Solid."""
    related = {e for rig in playing for e in (rig, *ancestors(rig))}
    return [
        actor
        for actor in _shown_actors(view_layer)
        if actor.rig not in related
        and set(playing).isdisjoint(ancestors(actor.rig))
        and collision_of(actor.rig) != "SOLID"
    ]


def _shown_actors(view_layer: Any) -> Iterator[BakedCharacter]:
    if not any(map(is_assigned, bpy.data.objects)):
        return
    cast: dict[Collection, list[Object]] = {}
    for layer in _with_backgrounds(view_layer):
        for each in layer.objects:
            if TakeStart.of(each) and is_visible(each, layer):
                yield BakedCharacter(each, Matrix())
            asset = each.instance_collection if each.instance_type == "COLLECTION" else None
            if asset and asset not in cast:
                cast[asset] = [
                    e for e in asset.all_objects if TakeStart.of(e) and not e.hide_viewport
                ]
            if asset and cast[asset] and _is_plain_instance(each, layer):
                instancing = each.matrix_world @ Matrix.Translation(-asset.instance_offset)
                yield from (BakedCharacter(rig, instancing) for rig in cast[asset])


def _is_plain_instance(instancer: Object, view_layer: ViewLayer) -> bool:
    is_shown = instancer.visible_get(view_layer=view_layer)
    is_overridden = collision_of(instancer) in ("SOLID", "IGNORE")
    return is_shown and not is_overridden and not is_self_moving(instancer)


def _with_backgrounds(view_layer: Any) -> Iterator[Any]:
    yield view_layer
    if background := view_layer.id_data.background_set:
        yield from _with_backgrounds(background.view_layers[0])


class Bystanders:
    """Each is looked up on whole frames: from its keys, or else by Blender, without its skins."""

    def __init__(self, scene: Scene, actors: Sequence[BakedCharacter]) -> None:
        # A driver that reads the active scene would fail on a stage, and stay switched off.
        can_evaluate = bool(actors) and not has_context_drivers()
        self._paths = [_Path(e, can_evaluate) for e in actors if collision_of(e.rig) != "IGNORE"]
        self.capsules = [path.capsule for path in self._paths]
        self._time_scale = time_scale_of(scene)
        self._places: dict[int, list[Vec3]] = {}
        self._stage: TempScene | None = None
        for rig in dict.fromkeys(path.rig.get() for path in self._paths if path.keys is None):
            self._stage = self._stage or TempScene(scene)
            self._stage.link(rig)

    def follow(self, frame: float) -> None:
        frames = (math.floor(frame), math.floor(frame) + 1) if self._paths else ()
        self._places = {each: self._places.get(each) or self._look_up(each) for each in frames}
        for capsule, *ends in zip(self.capsules, *self._places.values(), strict=True):
            capsule.position = lerp3(ends[0], ends[1], frame % 1)

    def close(self) -> None:
        if self._stage is not None:
            self._stage.remove()

    def _look_up(self, frame: int) -> list[Vec3]:
        depsgraph = self._stage.evaluate(frame) if self._stage else None
        return [path.place_at(frame * self._time_scale, depsgraph) for path in self._paths]


class _Path:
    def __init__(self, actor: BakedCharacter, can_evaluate: bool) -> None:
        rig, self._instancing = actor
        outset, tuning = TakeStart.of(rig), tuning_of(rig)
        assert outset is not None
        self.rig, self._outset, bone = Handle(rig), outset, outset.carrier_of(rig)
        is_evaluated = can_evaluate and not follows_its_keys(rig, bone)
        self.keys = None if is_evaluated else KeyedPath(rig, bone)
        scale = self._instancing.median_scale
        self.capsule = Bystander(outset.feet, tuning.radius * scale, tuning.height * scale)

    def place_at(self, time: float, depsgraph: Depsgraph | None) -> Vec3:
        rig = self.rig.get()
        if rig is not None and self.keys is not None:
            carrier = self.keys.matrix_at(rig, time)
        elif rig is not None and depsgraph is not None:
            carrier = self._outset.carrier_matrix(rig.evaluated_get(depsgraph))
        else:
            self.capsule.is_alive = False  # It, or the stage, was deleted during play.
            return self.capsule.position
        feet = self._instancing @ Vector(self._outset.place(carrier)[0])
        return feet.x, feet.y, feet.z
