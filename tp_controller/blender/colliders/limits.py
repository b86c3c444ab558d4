"""Refuses a scene that is too large, and names what to set to Ignore when any limit is passed."""

from collections import Counter
from itertools import islice
from typing import Any, NamedTuple

from bpy.types import Depsgraph, ViewLayer

from ...errors import Error
from .mesh_instances import (
    MeshInstance,
    MeshKey,
    MeshUse,
    SpecLookup,
    count_uses,
    meshes_among,
    object_instances,
    triangle_count,
)
from .proxies import ProxyBuilder, ProxyScene
from .rules import CollisionRules, objects_by_uid
from .scatter import ScatterAnalysis, objects_in

MAX_TRIANGLES = 20_000_000  # A mesh counts once, however often it is instanced.
MAX_INSTANCES = 250_000
_SAMPLE_STEP = 97  # Past the limit, one instance in this many is looked at, to name every cause.
_MAX_NAMES = 5
_MIN_COST_FRACTION = 0.1  # Ignoring less than this much of the heaviest is not worth the loss.


class InstanceList:
    """Counts instances as they are listed, to refuse a huge scene before any of it is copied."""

    def __init__(self) -> None:
        self.instances: list[MeshInstance] = []
        self.triangles: dict[MeshKey, int] = {}
        self._samples: list[MeshInstance] = []

    def extend(self, depsgraph: Depsgraph, spec_of: SpecLookup) -> None:
        with object_instances(depsgraph) as entries:
            for instance in meshes_among(entries, depsgraph, spec_of) if not self._is_full else ():
                key = instance.mesh_key
                if key not in self.triangles:
                    self.triangles[key] = triangle_count(instance.data)
                if self.triangles[key]:
                    self.instances.append(instance)
                    if len(self.instances) > MAX_INSTANCES:
                        break
            self._samples += meshes_among(
                islice(entries, 0, None, _SAMPLE_STEP), depsgraph, spec_of
            )

    def check(self, view_layer: ViewLayer, rules: CollisionRules) -> None:
        """Raises an Error if the list is past a limit."""
        if self._is_full:
            amount = f"over {MAX_INSTANCES:,} objects and instances"
            costs = count_uses(self.instances)
            costs.update({use: n * _SAMPLE_STEP for use, n in count_uses(self._samples).items()})
        elif (total := sum(self.triangles.values())) > MAX_TRIANGLES:
            amount = f"{total:,} triangles, and the limit is {MAX_TRIANGLES:,}"
            # Every user of a mesh is named, since ignoring only one of them saves nothing.
            once = {(each.spec.source, each.mesh_key): each for each in self.instances}
            costs = in_triangles(count_uses(once.values()))
        else:
            return
        advice = IgnoreAdvice(costs, view_layer, rules)
        heaviest = listed([f"{each} ({cost:,})" for each, cost in advice.heaviest])
        raise Error(
            f"The scene is too large to collide with: it has {amount}. The heaviest are "
            f"{heaviest}. {advice.instruction}; a hidden, simpler copy set to Solid can stand in."
        )

    @property
    def _is_full(self) -> bool:
        return len(self.instances) > MAX_INSTANCES


def in_triangles(counts: Counter[MeshUse]) -> Counter[MeshUse]:
    return Counter({use: count * use.triangles for use, count in counts.items()})


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _MAX_NAMES:,} more" if len(names) > _MAX_NAMES else ""
    return ", ".join(names[:_MAX_NAMES]) + more


class IgnoreTarget(NamedTuple):
    name: str
    only_instances: bool = False
    """The object itself should stay solid."""

    def __str__(self) -> str:
        return f'what "{self.name}" scatters' if self.only_instances else f'"{self.name}"'


class IgnoreAdvice:
    """Finds the objects on which Ignore would save the most of some costs."""

    def __init__(
        self, costs: Counter[MeshUse], view_layer: ViewLayer, rules: CollisionRules
    ) -> None:
        self._view_layer, self._scatter = view_layer, ScatterAnalysis(rules)
        self._objects = objects_by_uid()
        self._own_counts: dict[Any, int] = {}
        totals: Counter[IgnoreTarget] = Counter()
        for use, cost in costs.items():
            for target in self._targets(use):
                totals[target] += cost
        least = _MIN_COST_FRACTION * max(totals.values(), default=0)
        self.heaviest = [(target, cost) for target, cost in totals.most_common() if cost >= least]

    @property
    def instruction(self) -> str:
        """A sentence without its full stop."""
        grounds = [f'"{each.name}"' for each, _ in self.heaviest if each.only_instances]
        if not grounds:
            return "Set their Collision to Ignore"
        others = ", and to Ignore on the others" if len(grounds) < len(self.heaviest) else ""
        return f"Set Collision to Ignore Instances on {listed(grounds)}{others}"

    def _targets(self, use: MeshUse) -> list[IgnoreTarget]:
        owner, source = self._objects.get(use.spec.owner), self._objects.get(use.spec.source)
        if owner is None or source is None:  # It was deleted during play, and its proxy went on.
            return [IgnoreTarget(use.spec.name)]
        holder, found = owner, [source]
        if self._scatter.has_node_scatter(source):
            holder = owner if source.library else source
            found = self._node_sources(source, use)
        # A setting on linked data is not saved, so it must go on what brings that in.
        if found and not any(each.library for each in found):
            return [IgnoreTarget(each.name) for each in found]
        is_ground = holder.type != "EMPTY" and found != [holder] and self._own_triangles(holder) > 0
        return [IgnoreTarget(holder.name, is_ground)]

    def _node_sources(self, obj: Any, use: MeshUse) -> list[Any]:
        """The objects that a mesh of a node tree comes from; none if the tree itself made it."""
        trees = [each for _, each in self._scatter.node_scatters(obj)]
        blocks = (block for each in trees for block in each.instanced.values())
        sources = dict.fromkeys(each for block in blocks for each in objects_in(block))
        solid = [each for each in sources if not self._scatter.is_ignored(each)]
        if use.spec.is_scattered:
            if same := [each for each in solid if self._has_mesh(each, use)]:
                return same
        elif 2 * self._own_triangles(obj) >= use.triangles:
            return [obj]
        return [] if any(each.scatters_own_shapes for each in trees) else solid

    def _has_mesh(self, obj: Any, use: MeshUse) -> bool:
        if obj.type != "MESH":
            return False
        data = obj.evaluated_get(self._view_layer.depsgraph).data
        return (data.name, triangle_count(data)) == (use.mesh_name, use.triangles)

    def _own_triangles(self, obj: Any) -> int:
        """How many the object has without what it scatters."""
        if obj not in self._own_counts:
            spec = self._scatter.rules.spec_of(obj, obj)
            with ProxyScene(self._view_layer.id_data) as proxies:
                ProxyBuilder(proxies, self._scatter).add_without_instances(obj)
                meshes = proxies.meshes(lambda *_: spec)
                self._own_counts[obj] = sum(triangle_count(each.data) for each in meshes)
        return self._own_counts[obj]
