"""Names what the user should set to Ignore when a limit is passed."""

from collections import Counter
from typing import Any, NamedTuple

import bpy
from bpy.types import Scene, ViewLayer

from .geometry import Usage, list_pieces, triangle_count
from .proxy_scene import ProxyScene
from .rules import Rules
from .scatter import Scatters, objects_in
from .stand_ins import StandIns

_MOST_NAMED = 5
_MINOR = 0.1  # of the heaviest: ignoring less than this is not worth what it may cost


class Culprit(NamedTuple):
    name: str
    only_instances: bool = False
    """The object itself should stay solid."""

    def __str__(self) -> str:
        return f'what "{self.name}" scatters' if self.only_instances else f'"{self.name}"'


class Culprits:
    """Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, rules: Rules) -> None:
        self._scene, self._view_layer, self._rules = scene, view_layer, rules
        self._scatters = Scatters(rules)
        self._objects = {obj.session_uid: obj for obj in bpy.data.objects}
        self._own_triangles: dict[Any, int] = {}

    def weigh(self, weights: Counter[Usage]) -> Counter[Culprit]:
        """The culprits that matter, with the weights of their usages."""
        found: Counter[Culprit] = Counter()
        for usage, weight in weights.items():
            for culprit in self._of(usage):
                found[culprit] += weight
        least = _MINOR * max(found.values(), default=0)
        return Counter({culprit: weight for culprit, weight in found.items() if weight >= least})

    def _of(self, usage: Usage) -> list[Culprit]:
        owner, source = self._objects[usage.role.owner], self._objects[usage.role.source]
        carrier, found = owner, [source]
        if self._scatters.has_node_scatter(source):
            carrier = owner if source.library else source
            found = self._scattered(source, usage)
        # A setting on linked data is not saved, so it must go on what brings that in.
        if found and not any(each.library for each in found):
            return [Culprit(each.name) for each in found]
        is_ground = carrier.type != "EMPTY" and (found != [carrier] and self._own(carrier) > 0)
        return [Culprit(carrier.name, is_ground)]

    def _scattered(self, obj: Any, usage: Usage) -> list[Any]:
        """The objects that a mesh of a node tree comes from; none if the tree itself made it."""
        scatters = [each for _, each in self._scatters.node_scatters(obj, False)]
        blocks = (block for each in scatters for block in each.instanced.values())
        sources = dict.fromkeys(each for block in blocks for each in objects_in(block))
        solid = [each for each in sources if not self._scatters.is_ignored(each)]
        if usage.role.is_scattered:
            if same := [each for each in solid if self._has_mesh(each, usage)]:
                return same
        elif 2 * self._own(obj) >= usage.triangles:
            return [obj]
        return [] if any(each.scatters_own_shapes for each in scatters) else solid

    def _has_mesh(self, obj: Any, usage: Usage) -> bool:
        if obj.type != "MESH":
            return False
        data = obj.evaluated_get(self._view_layer.depsgraph).data
        return (data.name, triangle_count(data)) == (usage.mesh_name, usage.triangles)

    def _own(self, obj: Any) -> int:
        """The triangles that an object has without what it scatters."""
        if obj not in self._own_triangles:
            stage = ProxyScene(self._scene)
            try:
                StandIns(stage, self._scatters).add_bare(obj)
                role = self._rules.cast(obj, obj)
                pieces = list_pieces(stage.evaluate(), stage.matcher(lambda *_: role))
                self._own_triangles[obj] = sum(triangle_count(each.data) for each in pieces)
            finally:
                stage.remove()
        return self._own_triangles[obj]


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_NAMED:,} more" if len(names) > _MOST_NAMED else ""
    return ", ".join(names[:_MOST_NAMED]) + more


def advice(culprits: Counter[Culprit]) -> str:
    """The start of a sentence."""
    grounds = [f'"{each.name}"' for each in culprits if each.only_instances]
    if not grounds:
        return "Set their Collision to Ignore"
    others = ", and to Ignore on the others" if len(grounds) < len(culprits) else ""
    return f"Set Collision to Ignore Instances on {listed(grounds)}{others}"
