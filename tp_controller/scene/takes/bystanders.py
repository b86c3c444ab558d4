"""Characters that play a take while another is played. To the game each is a moving capsule."""

import math
from collections.abc import Sequence

from bpy.types import Depsgraph, Object, Scene, ViewLayer

from ...sim.crowd import Bystander
from ...sim.vectors import Vec3, lerp3
from ..character import ancestors, is_visible
from ..handles import Handle
from ..scenery.motion import has_context_drivers
from ..scenery.properties import collision_of
from ..scenery.stage import Stage
from ..settings import tuning_of
from .keyed_path import KeyedPath, follows_its_keys
from .outset import Outset
from .take import time_scale_of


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
    """Each is looked up on whole frames: from its keys, or else by Blender, without its skins."""

    def __init__(self, scene: Scene, rigs: Sequence[Object]) -> None:
        # A driver that reads the active scene would fail on a stage, and stay switched off.
        can_evaluate = bool(rigs) and not has_context_drivers()
        self._paths = [_Path(e, can_evaluate) for e in rigs if collision_of(e) != "IGNORE"]
        self.capsules = [path.capsule for path in self._paths]
        self._time_scale = time_scale_of(scene)
        self._places: dict[int, list[Vec3]] = {}
        self._stage: Stage | None = None
        for path in self._paths:
            if path.keys is None:
                self._stage = self._stage or Stage(scene)
                self._stage.link(path.rig.get())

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
    def __init__(self, rig: Object, can_evaluate: bool) -> None:
        outset, tuning = Outset.of(rig), tuning_of(rig)
        assert outset is not None
        self.rig, self._outset, bone = Handle(rig), outset, outset.carrier_of(rig)
        is_evaluated = can_evaluate and not follows_its_keys(rig, bone)
        self.keys = None if is_evaluated else KeyedPath(rig, bone)
        self.capsule = Bystander(outset.feet, tuning.radius, tuning.height)

    def place_at(self, time: float, depsgraph: Depsgraph | None) -> Vec3:
        rig = self.rig.get()
        if rig is not None and self.keys is not None:
            return self._outset.place(self.keys.matrix_at(rig, time))[0]
        if rig is not None and depsgraph is not None:
            return self._outset.place(self._outset.carrier_matrix(rig.evaluated_get(depsgraph)))[0]
        self.capsule.is_alive = False  # It, or the stage, was deleted during play.
        return self.capsule.position
