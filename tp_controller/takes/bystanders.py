"""Characters that play a take while another is played. To the game each is a moving capsule."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Depsgraph, Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ..blender.colliders.motion import has_context_drivers, is_self_moving
from ..blender.colliders.properties import collision_of
from ..blender.frames import rate_of, time_scale_of
from ..blender.handles import Handle
from ..blender.parents import ancestors
from ..blender.stored_settings import tuning_of
from ..blender.temp_scene import TempScene
from ..game.pawn import Bystander
from ..maths.vectors import Vec3, lerp3
from ..rig.identify import is_visible
from .keyed_path import KeyedPath, follows_its_keys
from .properties import is_assigned
from .take_start import TakeStart


class BakedCharacter(NamedTuple):
    """One instance of a character that plays a take."""

    rig: Object
    instancing: Matrix
    """What a collection instance does to it."""


def find_bystanders(view_layer: ViewLayer, playing: Sequence[Object]) -> list[BakedCharacter]:
    """What carries a played character stays a collider, as does what the user has made Solid."""
    related = {e for rig in playing for e in (rig, *ancestors(rig))}
    return [
        baked
        for baked in _shown_characters(view_layer)
        if baked.rig not in related
        and set(playing).isdisjoint(ancestors(baked.rig))
        and collision_of(baked.rig) != "SOLID"
    ]


def _shown_characters(view_layer: Any) -> Iterator[BakedCharacter]:
    if not any(map(is_assigned, bpy.data.objects)):
        return
    rigs_in: dict[Collection, list[Object]] = {}
    for layer in _with_backgrounds(view_layer):
        for each in layer.objects:
            if TakeStart.of(each) and is_visible(each, layer):
                yield BakedCharacter(each, Matrix())
            asset = each.instance_collection if each.instance_type == "COLLECTION" else None
            if asset and asset not in rigs_in:
                shown = (e for e in asset.all_objects if not e.hide_viewport)
                rigs_in[asset] = [e for e in shown if TakeStart.of(e)]
            if asset and rigs_in[asset] and _is_plain_instance(each, layer):
                instancing = each.matrix_world @ Matrix.Translation(-asset.instance_offset)
                yield from (BakedCharacter(rig, instancing) for rig in rigs_in[asset])


def _is_plain_instance(instancer: Object, view_layer: ViewLayer) -> bool:
    is_shown = instancer.visible_get(view_layer=view_layer)
    is_overridden = collision_of(instancer) in ("SOLID", "IGNORE")
    return is_shown and not is_overridden and not is_self_moving(instancer)


def _with_backgrounds(view_layer: Any) -> Iterator[Any]:
    yield view_layer
    if background := view_layer.id_data.background_set:
        yield from _with_backgrounds(background.view_layers[0])


class Bystanders:
    """Positions are found on whole frames, from the keys or else by evaluating the bare rig."""

    def __init__(self, scene: Scene, characters: Sequence[BakedCharacter]) -> None:
        # A driver that reads the active scene would fail in a temporary scene, and stay off.
        can_evaluate = bool(characters) and not has_context_drivers()
        solid = (each for each in characters if collision_of(each.rig) != "IGNORE")
        self._paths = [_BystanderPath(each, can_evaluate) for each in solid]
        self.capsules = [path.capsule for path in self._paths]
        self._time_scale, self._rate = time_scale_of(scene), rate_of(scene)
        self._positions: dict[int, list[Vec3]] = {}
        self._temp_scene: TempScene | None = None
        for rig in dict.fromkeys(path.rig.get() for path in self._paths if path.keys is None):
            self._temp_scene = self._temp_scene or TempScene(scene)
            self._temp_scene.link(rig)

    def follow(self, frame: float) -> None:
        frames = (math.floor(frame), math.floor(frame) + 1) if self._paths else ()
        self._positions = {e: self._positions.get(e) or self._look_up(e) for e in frames}
        for capsule, *ends in zip(self.capsules, *self._positions.values(), strict=True):
            capsule.position = lerp3(ends[0], ends[1], frame % 1)
            (x, y, _), (next_x, next_y, _) = ends
            capsule.velocity = complex(next_x - x, next_y - y) * self._rate

    def close(self) -> None:
        if self._temp_scene is not None:
            self._temp_scene.remove()

    def _look_up(self, frame: int) -> list[Vec3]:
        depsgraph = self._temp_scene.evaluate(frame) if self._temp_scene else None
        return [path.position_at(frame * self._time_scale, depsgraph) for path in self._paths]


class _BystanderPath:
    def __init__(self, baked: BakedCharacter, can_evaluate: bool) -> None:
        rig, self._instancing = baked
        start, tuning = TakeStart.of(rig), tuning_of(rig)
        assert start is not None
        self.rig, self._start, bone = Handle(rig), start, start.path_bone_of(rig)
        is_evaluated = can_evaluate and not follows_its_keys(rig, bone)
        self.keys = None if is_evaluated else KeyedPath(rig, bone)
        scale = self._instancing.median_scale
        self.capsule = Bystander(start.feet, tuning.radius * scale, tuning.height * scale)

    def position_at(self, time: float, depsgraph: Depsgraph | None) -> Vec3:
        rig = self.rig.get()
        if rig is not None and self.keys is not None:
            matrix = self.keys.matrix_at(rig, time)
        elif rig is not None and depsgraph is not None:
            matrix = self._start.path_matrix(rig.evaluated_get(depsgraph))
        else:
            self.capsule.is_alive = False  # It, or the temporary scene, was deleted during play.
            return self.capsule.position
        feet = self._instancing @ Vector(self._start.capsule_at(matrix)[0])
        return feet.x, feet.y, feet.z
