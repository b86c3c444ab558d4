"""Decides which colliders are followed, that is evaluated again on every tick, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable
from functools import cache
from typing import Any

from bpy.types import Object, ViewLayer

from ...errors import WarningText
from ..handles import ViewLayerHandle
from .limits import IgnoreAdvice, in_triangles, listed
from .mesh_instances import ColliderSpec, MeshInstance, MeshUse, triangle_count
from .motion import (
    FrameChanges,
    has_animated_visibility,
    is_self_moving,
    is_simulated,
    may_instance,
    members_of,
)
from .rules import CollisionRules
from .scan import SceneScan
from .visibility import with_backgrounds

MAX_MOVING_INSTANCES = 300
MAX_DEFORMING_TRIANGLES = 5_000


class MovingSet:
    """It is empty until `choose` is called. It knows objects by their session ids."""

    def __init__(self, view_layer: ViewLayer, rules: CollisionRules) -> None:
        self.warnings: list[str] = []
        self.owners: dict[int, set[int] | None] = {}
        """What to evaluate; each with those of its sources that move, or None for all."""
        self.without_instances: set[int] = set()
        """The owners that are followed without what they instance."""
        self._layer, self._rules = ViewLayerHandle(view_layer), rules
        self._deforming: set[int] = set()
        self._still_grounds: set[int] = set()
        self._self_moving: set[int] = set()
        self._platforms: set[int] = set()
        """The self-moving owners that have faces of their own, apart from their instances."""
        self._plain_members: dict[int, set[int]] = {}
        """What is still followed of a collection instance if its instancers are too costly."""

    def choose(self, scan: SceneScan, changes: FrameChanges) -> None:
        self._deforming, self._still_grounds = set(changes.deforming), changes.still_grounds
        if self._deforming:
            self._limit_triangles(scan.count_uses(self.deforms), "in the shape they start with")
        blinking = {uid for uid, obj in scan.objects.items() if has_animated_visibility(obj)}
        may_appear = self._deforming | changes.emitting | blinking
        if changing := changes.moving | may_appear:
            self._find_owners(scan, changing, may_appear)
        if not self.owners:
            return
        self._self_moving = {uid for uid in self.owners if is_self_moving(scan.objects[uid])}
        with_faces = self._self_moving & {e.owner for e, _ in scan.matrices if not e.is_instanced}
        self._platforms = {e for e in with_faces if not scan.scatter.realizes(scan.objects[e])}
        self._limit_instances(scan.count_uses(self.includes), "collide where they start")
        self._warn_of_physics(scan)

    def includes(self, spec: ColliderSpec) -> bool:
        sources = self.owners.get(spec.owner, ())
        is_left_out = spec.is_instanced and spec.owner in self.without_instances
        return not is_left_out and (sources is None or spec.source in sources)

    def deforms(self, spec: ColliderSpec) -> bool:
        """Whether the shape is followed too."""
        is_still = not spec.is_scattered and spec.source in self._still_grounds
        return spec.source in self._deforming and not is_still

    def is_past_a_limit(self, instances: list[MeshInstance]) -> bool:
        """Particles and node trees can make more during play than there was at the start."""
        if len(instances) > MAX_MOVING_INSTANCES:
            return True
        deforming = (each for each in instances if self.deforms(each.spec))
        return sum(triangle_count(each.data) for each in deforming) > MAX_DEFORMING_TRIANGLES

    def tighten(self, uses: Counter[MeshUse]) -> set[int]:
        """Applies the limits to what there is now. Returns the owners that are followed less."""
        owners, without_instances = dict(self.owners), set(self.without_instances)
        self._limit_instances(uses, "are no longer followed")
        for uid in self._limit_triangles(uses, "in the last shape within that") - self._self_moving:
            self.owners.pop(uid, None)
        narrowed = {uid for uid, sources in owners.items() if self.owners.get(uid, ()) != sources}
        return narrowed | (self.without_instances - without_instances)

    def _find_owners(self, scan: SceneScan, changing: set[int], may_appear: set[int]) -> None:
        shown: dict[int, set[int]] = defaultdict(set)
        for spec, _ in scan.matrices:
            shown[spec.owner].add(spec.source)

        def changes(obj: Object) -> bool:
            if scan.rules.setting_of(obj) == "IGNORE":
                return False
            # Blender reports an instancer as moving even if only what is ignored in it does.
            members = members_of(obj)
            if obj.session_uid in changing and (not members or is_self_moving(obj)):
                return True
            return any(map(changes, members))

        @cache  # A collection may be instanced thousands of times.
        def changing_in(collection: Any) -> list[Object]:
            return list(filter(changes, collection.all_objects)) if collection else []

        for obj in scan.in_scene:
            uid = obj.session_uid
            if uid not in shown and not _could_appear(obj, scan, may_appear):
                continue
            if obj.instance_type != "COLLECTION" or is_self_moving(obj):
                children = obj.children if obj.instance_type in ("VERTS", "FACES") else ()
                if changes(obj) or any(map(changes, children)):
                    self.owners[uid] = None
                continue
            # A whole level may be one instance, with a single lift in it.
            moving = changing_in(obj.instance_collection)
            plain = {each.session_uid for each in moving if not may_instance(each)}
            sources = plain & (shown[uid] | may_appear)
            if len(plain) < len(moving):
                self.owners[uid] = None
                if sources:
                    self._plain_members[uid] = sources
            elif sources:
                self.owners[uid] = sources

    def _limit_triangles(self, uses: Counter[MeshUse], outcome: str) -> set[int]:
        """Returns the sources whose shape is no longer followed."""
        costs = in_triangles(Counter({use: n for use, n in uses.items() if self.deforms(use.spec)}))
        left_out = _over_budget(costs, lambda spec: spec.source, MAX_DEFORMING_TRIANGLES)
        sources = {each.spec.source for each in left_out}
        self._deforming -= sources
        self._warn(
            left_out,
            f"Changing shapes are followed up to {MAX_DEFORMING_TRIANGLES:,} triangles in all, so "
            f"these collide {outcome}",
            ", or animate a simpler copy set to Solid",
        )
        return sources

    def _limit_instances(self, uses: Counter[MeshUse], outcome: str) -> None:
        def group(spec: ColliderSpec) -> tuple[int, bool]:
            """The owner, and whether it can still be followed without this instance."""
            if plain := self._plain_members.get(spec.owner):
                return spec.owner, spec.source not in plain
            return spec.owner, spec.is_instanced and spec.owner in self._platforms

        costs = Counter({use: n for use, n in uses.items() if self.includes(use.spec)})
        left_out = _over_budget(costs, group, MAX_MOVING_INSTANCES)
        for owner, is_optional in sorted({group(each.spec) for each in left_out}, reverse=True):
            if not is_optional:
                del self.owners[owner]
            elif owner in self._plain_members:
                self.owners[owner] = self._plain_members[owner]
            else:
                self.without_instances.add(owner)
        self._warn(
            left_out,
            f"Up to {MAX_MOVING_INSTANCES} moving objects and instances are followed, so these "
            + outcome,
            " if they are only for show",
        )

    def _warn(self, costs: Counter[MeshUse], problem: str, ending: str) -> None:
        if costs:
            advice = IgnoreAdvice(costs, self._layer.view_layer, self._rules)
            names = listed([str(each) for each, _ in advice.heaviest])
            self.warnings.append(
                WarningText(
                    f"{problem}: {names}. {advice.instruction}{ending}.", "Collides as if still"
                )
            )

    def _warn_of_physics(self, scan: SceneScan) -> None:
        worlds = filter(None, (each.rigidbody_world for each in with_backgrounds(scan.scene)))
        unbaked = [e.collection for e in worlds if e.enabled and not e.point_cache.is_baked]
        bodies = (obj for each in unbaked if each for obj in each.all_objects if is_simulated(obj))
        if names := sorted(f'"{obj.name}"' for obj in bodies if obj.session_uid in self.owners):
            self.warnings.append(
                WarningText(
                    f"Rigid bodies are not simulated during play: {listed(names)}. Bake the rigid "
                    "body world's cache to have them move.",
                    "Rigid bodies not baked",
                )
            )


def _could_appear(obj: Object, scan: SceneScan, may_appear: set[int]) -> bool:
    """Whether an object that shows no faces now may come to show solid ones."""
    if not any(each.session_uid in may_appear for each in (obj, *members_of(obj))):
        return False
    if scan.rules.spec_of(obj, obj) is None:
        return False
    is_solid = scan.rules.setting_of(obj) == "SOLID"
    return is_solid or scan.visibility.is_visible(obj) or scan.visibility.may_be_keyed_on(obj)


def _over_budget(
    costs: Counter[MeshUse], group: Callable[[ColliderSpec], Hashable], budget: int
) -> Counter[MeshUse]:
    """What is left out when the cheapest groups are served first."""
    totals: Counter[Hashable] = Counter()
    for use, cost in costs.items():
        totals[group(use.spec)] += cost
    left_out = set()
    for key, cost in sorted(totals.items(), key=lambda item: item[1]):
        budget -= cost
        if budget < 0:
            left_out.add(key)
    return Counter({use: cost for use, cost in costs.items() if group(use.spec) in left_out})
