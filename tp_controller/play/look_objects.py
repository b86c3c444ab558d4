"""Follows the objects that `look_at` settings or directions name, through one play."""

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any, NamedTuple

import bpy
from bpy.types import Object

from ..blender.colliders.motion import is_self_moving, temp_scene_if_alike
from ..blender.directions import existing
from ..blender.handles import Handle, ViewLayerHandle
from ..blender.properties import stored_on
from ..blender.temp_scene import TempScene
from ..errors import WarningText
from ..game.looking import Interests
from ..maths.vectors import Vec3
from ..rig.bone_map import bone_map_of
from ..rig.identify import find_character, is_skin
from ..rig.profile.head import head_by_name
from .rig_instance import RigInstance


class _Followed(NamedTuple):
    looker: str
    target: Handle
    bone: str
    marker: Handle | None = None
    """An Empty in the temporary scene that copies the target's location."""


class LookObjects:
    """A window evaluates the user's scene only at redraws, so ticks use a temporary one."""

    def __init__(self, layer: ViewLayerHandle, warn: Callable[[str], None]) -> None:
        self._layer, self._warn = layer, warn
        self._interests: dict[int, Vec3 | int] = {}
        self._followed: dict[int, _Followed] = {}
        self._temp_scene: TempScene | None = None
        self._choices: list[object] = []
        self._any_move = False

    def choose(self, instances: Sequence[RigInstance]) -> None:
        """Call it at the start, and after an edit to the settings."""
        names = [each.tuning.look_at for each in instances]
        picked = (stored_on(each.rig).look_at_object for each in instances)
        choices: list[object] = [*names, *(each and each.session_uid for each in picked)]
        if choices == self._choices:
            return
        self._choices, wanted = choices, {}
        for index, (instance, name) in enumerate(zip(instances, names, strict=True)):
            if name:
                picked_object = stored_on(instance.rig).look_at_object
                if target := existing(picked_object or bpy.data.objects.get(name)):
                    wanted[index] = instance.rig, target
                else:
                    self._warn_of_loss(instance.rig.name, name)
        self.track(instances, wanted)

    def track(
        self, instances: Sequence[RigInstance], wanted: Mapping[int, tuple[Object, Object]]
    ) -> None:
        """`wanted` has a character and its target for each key that `interests` is to have."""
        self.close()
        self._interests, self._followed = {}, {}
        if not wanted:
            return
        players = {part: index for index, each in enumerate(instances) for part in each.objects()}
        for index, (rig, target) in wanted.items():
            self._add(index, rig, target, players)
        self._any_move = any(is_self_moving(e.target.get()) for e in self._followed.values())
        if self._followed:
            scene = self._layer.scene
            self._temp_scene = temp_scene_if_alike(scene, "look targets", self._add_markers)

    def _add_markers(self, temp_scene: TempScene) -> None:
        for index, each in self._followed.items():
            marker = _add_marker(temp_scene, each.target.get(), each.bone)
            self._followed[index] = each._replace(marker=Handle(marker))

    def _add(self, index: int, rig: Object, target: Object, players: dict[Object, int]) -> None:
        name = target.name
        if is_skin(target):
            target = find_character(target)
        if players.get(target) == players[rig]:
            self._warn(
                WarningText(
                    f'"{rig.name}" cannot look at "{name}", a part of itself. Change Look At.',
                    "Cannot look at itself",
                )
            )
        elif target in players:
            self._interests[index] = players[target]
        else:
            self._followed[index] = _Followed(rig.name, Handle(target), _head_bone_of(target))

    def interests(self, frame: float) -> Interests:
        if not self._followed:
            return self._interests
        in_temp = self._temp_scene and self._temp_scene.evaluate(frame if self._any_move else None)
        if in_temp is None:
            self._layer.view_layer.update()
        for index, (looker, handle, bone, marker) in list(self._followed.items()):
            self._interests.pop(index, None)
            if (target := handle.get()) is None:
                del self._followed[index]
                self._warn_of_loss(looker, handle.name)
                continue
            if in_temp is not None and marker and (empty := marker.get()):
                x, y, z = empty.evaluated_get(in_temp).matrix_world.translation
            elif posed := bone and target.pose.bones.get(bone):
                x, y, z = target.matrix_world @ posed.head
            else:
                x, y, z = target.matrix_world.translation
            if math.isfinite(x + y + z):
                self._interests[index] = (x, y, z)
        return self._interests

    def _warn_of_loss(self, looker: str, name: str) -> None:
        self._warn(
            WarningText(
                f'"{looker}" is to look at "{name}", but there is no such object. Change Look At.',
                "Look target missing",
            )
        )

    def close(self) -> None:
        if self._temp_scene is not None:
            self._temp_scene.remove()
            self._temp_scene = None


def _add_marker(temp_scene: TempScene, target: Object, bone: str) -> Object:
    """With the target itself in the scene, Blender would evaluate its mesh too."""
    marker = temp_scene.own(bpy.data.objects.new(target.name, None), target.name)
    constraint: Any = marker.constraints.new("COPY_LOCATION")
    constraint.target, constraint.subtarget = target, bone
    temp_scene.link(marker)
    return marker


def _head_bone_of(target: Any) -> str:
    """Empty unless it is an armature with a head."""
    if target.pose is None:
        return ""
    row = (bone_map := bone_map_of(target)) and bone_map.parts.get("head")
    names = target.pose.bones.keys()
    return str(row.bone) if row and row.bone in names else head_by_name(names) or ""
