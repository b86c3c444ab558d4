"""Decides which colliders are evaluated again on every tick, within a budget."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from bpy.types import Object

from .motion import (
    Motion,
    blinks,
    has_context_drivers,
    is_self_moving,
    is_simulated,
    members_of,
    needs_own_scene,
)
from .stage import Stage
from .survey import Survey

MOST_MOVING_PIECES = 300
MOST_DEFORMING_TRIANGLES = 5_000


class Following:
    """Everything here is in session ids."""

    def __init__(self, survey: Survey, motion: Motion | None) -> None:
        """With no `motion`, the timeline stands still."""
        self.warnings: list[str] = []
        self.owners: dict[int, set[int] | None] = {}
        """What to evaluate; each with those of its sources that move, or None for all."""
        self.deforming: set[int] = set()
        self.in_own_scene = False
        if motion is None:
            return
        self.deforming = motion.deforming - self._too_detailed(survey, motion)
        blinking = {uid for uid, obj in survey.objects.items() if blinks(obj)}
        self._choose(survey, motion.moving | self.deforming | blinking, self.deforming | blinking)
        self._limit(survey)
        followed = [survey.objects[uid] for uid in self.owners]
        physics = survey.scene.rigidbody_world
        if physics and physics.enabled and not physics.point_cache.is_baked:
            self._warn(
                [obj for obj in followed if is_simulated(obj)],
                "Rigid bodies are not simulated during play: {}. Bake the rigid body world's "
                "cache to have them move.",
            )

    def includes(self, owner: int, source: int) -> bool:
        sources = self.owners.get(owner, ())
        return sources is None or source in sources

    def fill(self, stage: Stage, survey: Survey) -> None:
        """Puts on the stage all that is followed or, failing that, only what is hidden."""
        self.in_own_scene = has_context_drivers()
        self._fill(stage, survey)
        if not self.in_own_scene and needs_own_scene(stage.evaluate()):
            self.in_own_scene = True
            stage.clear()
            self._fill(stage, survey)

    def _fill(self, stage: Stage, survey: Survey) -> None:
        for uid, sources in self.owners.items():
            obj = survey.objects[uid]
            disabled = survey.disabled_members.get(obj, [])
            if proxies := [each for each in disabled if self.includes(uid, each.session_uid)]:
                stage.add_members(obj, proxies, reveal=True)
            is_hidden = obj in survey.hidden_solids
            if self.in_own_scene and not is_hidden:
                continue
            if sources is None:
                stage.add(obj, even_if_disabled=is_hidden)
            else:
                stage.add_members(obj, [survey.objects[each] for each in sorted(sources)])

    def _too_detailed(self, survey: Survey, motion: Motion) -> set[int]:
        triangles: Counter[int] = Counter()
        for (role, mesh), matrices in survey.placed.items():
            if role.source in motion.deforming:
                triangles[role.source] += len(mesh.triangles) * len(matrices)
        left_out = _over_budget(triangles, MOST_DEFORMING_TRIANGLES)
        self._warn(
            [survey.objects[uid] for uid in left_out],
            f"Changing shapes are followed up to {MOST_DEFORMING_TRIANGLES:,} triangles in all, so "
            "these collide in the shape they start with: {}. Set their Collision to Ignore, or "
            "animate a simpler copy set to Solid.",
        )
        return left_out

    def _choose(self, survey: Survey, changing: set[int], may_appear: set[int]) -> None:
        shown: dict[int, set[int]] = defaultdict(set)
        for role, _ in survey.placed:
            shown[role.owner].add(role.source)
        changing_in: dict[Any, list[Object]] = {}  # by collection, which may be instanced often
        for obj in survey.in_scene if changing else ():
            uid = obj.session_uid
            if uid not in shown and not (uid in may_appear and _could_show(obj, survey)):
                continue
            if obj.instance_type != "COLLECTION" or is_self_moving(obj):
                if _changes(obj, changing):
                    self.owners[uid] = None
                continue
            # A whole level may be one instance, with a single lift in it.
            asset = obj.instance_collection
            if asset not in changing_in:
                changing_in[asset] = [each for each in members_of(obj) if _changes(each, changing)]
            moving = changing_in[asset]
            if any(_may_instance(each) for each in moving):
                self.owners[uid] = None
            elif sources := {each.session_uid for each in moving} & (shown[uid] | may_appear):
                self.owners[uid] = sources

    def _limit(self, survey: Survey) -> None:
        pieces: Counter[int] = Counter()
        for (role, _), matrices in survey.placed.items():
            if self.includes(role.owner, role.source):
                pieces[role.owner] += len(matrices)
        left_out = _over_budget(pieces, MOST_MOVING_PIECES)
        for uid in left_out:
            del self.owners[uid]
        self._warn(
            [survey.objects[uid] for uid in left_out],
            f"Up to {MOST_MOVING_PIECES} moving objects and instances are followed, so these "
            "collide where they start: {}. Set the Collision of those that are only for show to "
            "Ignore.",
        )

    def _warn(self, objects: list[Object], message: str) -> None:
        if names := sorted(f'"{obj.name}"' for obj in objects):
            more = f" and {len(names) - 3:,} more" if len(names) > 3 else ""
            self.warnings.append(message.format(", ".join(names[:3]) + more))


def _changes(obj: Object, changing: set[int]) -> bool:
    return obj.session_uid in changing or any(_changes(each, changing) for each in members_of(obj))


def _may_instance(obj: Object) -> bool:
    return obj.is_instancer or any(modifier.type == "NODES" for modifier in obj.modifiers)


def _could_show(obj: Object, survey: Survey) -> bool:
    """Whether an object that shows no faces now would be solid if it did."""
    if survey.rules.cast(obj, obj) is None:
        return False
    if survey.is_visible(obj) or obj in survey.hidden_solids:
        return True
    collections = set(_visible_collections(survey.view_layer.layer_collection))
    in_sight = not collections.isdisjoint(obj.users_collection)
    return blinks(obj) and in_sight and not obj.hide_get(view_layer=survey.view_layer)


def _visible_collections(layer: Any) -> Iterator[Any]:
    if not (layer.exclude or layer.hide_viewport or layer.collection.hide_viewport):
        yield layer.collection
        for child in layer.children:
            yield from _visible_collections(child)


def _over_budget(costs: Counter[int], budget: int) -> set[int]:
    """What is left out when the cheapest are served first."""
    left_out = set()
    for uid, cost in sorted(costs.items(), key=lambda item: item[1]):
        budget -= cost
        if budget < 0:
            left_out.add(uid)
    return left_out
