"""Characters that play a take while another is played. To the game each is a moving capsule."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...sim.crowd import Bystander
from ...sim.vectors import Vec3, lerp3
from .. import anim_state, compat
from ..character import ancestors, is_visible
from ..figure import Floats, Node
from ..handles import Handle
from ..scenery.motion import has_context_drivers
from ..scenery.properties import collision_of
from ..scenery.stage import Stage
from ..settings import tuning_of
from .assignment import notes_on
from .mounts import composed, mount_of
from .outset import Outset
from .properties import assigned_action
from .take import time_scale_of

_BLOCK = 8
"""Frames that are looked up at a time."""


def find_bystanders(view_layer: ViewLayer, playing: Sequence[Object]) -> list[Object]:
    """What carries a played character stays scenery, and so does what the user has made Solid."""
    related = {e for rig in playing for e in (rig, *ancestors(rig))}
    return [
        each
        for each in view_layer.objects
        if Outset.of(each) is not None
        and each not in related
        and set(playing).isdisjoint(ancestors(each))
        and collision_of(each) != "SOLID"
        and is_visible(each, view_layer)
    ]


class Bystanders:
    """A plain take's path is read from its keys. Blender evaluates any other, without the skins."""

    def __init__(self, scene: Scene, rigs: Sequence[Object]) -> None:
        rigs = [each for each in rigs if collision_of(each) != "IGNORE"]
        layered = [each for each in rigs if not _is_plain(each)]
        self._stage = Stage(scene) if layered and not has_context_drivers() else None
        self._paths = [_Path(each, bool(self._stage) and each in layered) for each in rigs]
        self.capsules = [path.capsule for path in self._paths]
        self._time_scale = time_scale_of(scene)
        self._block: int | None = None
        if self._stage is not None:
            for each in layered:
                self._stage.link(each)

    def follow(self, frame: float) -> None:
        block, within = divmod(math.floor(frame), _BLOCK)
        if block != self._block:
            self._block = block
            self._look_up(np.arange(_BLOCK + 1) + block * _BLOCK)
        for path in self._paths:
            if path.places:
                before, after = path.places[within : within + 2]
                path.capsule.position = lerp3(before, after, frame % 1)

    def close(self) -> None:
        if self._stage is not None:
            self._stage.remove()

    def _look_up(self, frames: Floats) -> None:
        rigs = {path: rig for path in self._paths if (rig := path.rig.get())}
        evaluated: dict[_Path, list[Floats]] = {path: [] for path in rigs if path.is_evaluated}
        for frame in frames.tolist() if evaluated else ():
            depsgraph = self._stage and self._stage.evaluate(frame)
            for path, matrices in evaluated.items() if depsgraph else ():
                matrices.append(path.outset.carrier_matrix(rigs[path].evaluated_get(depsgraph)))
        for path in self._paths:
            if path not in rigs:  # It was deleted during play.
                path.capsule.is_alive = False
            elif path.is_evaluated:
                path.set_carriers(np.array(evaluated[path]))
            else:
                path.set_carriers(_keyed(rigs[path], path.outset, frames * self._time_scale))


class _Path:
    def __init__(self, rig: Object, is_evaluated: bool) -> None:
        outset, tuning = Outset.of(rig), tuning_of(rig)
        assert outset is not None
        self.rig, self.outset, self.is_evaluated = Handle(rig), outset, is_evaluated
        self.capsule = Bystander(outset.feet, tuning.radius, tuning.height)
        self.places: list[Vec3] = []

    def set_carriers(self, matrices: Floats) -> None:
        rows = self.outset.places(matrices)[0].tolist() if len(matrices) else ()
        self.places = [(x, y, z) for x, y, z in rows]


def _is_plain(rig: Any) -> bool:
    """Nothing but the keys of its take decides where the path goes."""
    data, outset = rig.animation_data, Outset.of(rig)
    bone = outset.carrier_of(rig) if outset else None
    return (
        data.action == assigned_action(rig)
        and not data.use_tweak_mode
        and all(getattr(data, name) == value for name, value in anim_state.PLAIN_OPTIONS.items())
        and all(each.mute for each in (*rig.constraints, *(bone.constraints if bone else ())))
        and all(e.mute or e.data_path.startswith("pose.") for e in data.drivers)
        and not any(each.animation_data or each.constraints for each in ancestors(rig))
        and (bone is None or bone.bone.use_local_location)
    )


def _keyed(rig: Any, outset: Outset, times: Floats) -> Floats:
    """The carrier's matrix in the world at each time. Empty where the take's action is gone."""
    action = assigned_action(rig)
    curves = action and compat.curve_set(action, notes_on(rig)["slot"] or None)
    if not curves:
        return np.zeros((0, 4, 4))

    def basis(target: Any, prefix: str) -> Floats:
        def rows(name: str) -> Floats:
            columns = np.tile(getattr(target, name)[:], (len(times), 1))
            for index in range(columns.shape[1]):
                if (curve := curves.find(prefix + name, index=index)) and not curve.mute:
                    columns[:, index] = [curve.evaluate(time) for time in times.tolist()]
            return columns

        rotation = Node("", 0, None, None, "", target.rotation_mode).rotation_property
        return composed(target, (rows("location"), rows(rotation), rows("scale")))

    matrices: Floats = mount_of(rig) @ basis(rig, "")
    if bone := outset.carrier_of(rig):
        matrices = (
            matrices @ np.array(bone.bone.matrix_local) @ basis(bone, bone.path_from_id() + ".")
        )
    return matrices
