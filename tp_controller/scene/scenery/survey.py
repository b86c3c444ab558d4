"""Reads a scene once: fills the world with what stands still, and decides what must be followed."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...sim.collision import Mesh, World
from .geometry import Census, Role, list_pieces, read_mesh
from .motion import Motion, blinks, is_self_moving, is_simulated, needs_own_scene
from .rules import Rules
from .stage import Stage
from .timeline import Timeline

MOST_MOVING_PIECES = 500
MOST_DEFORMING_TRIANGLES = 5_000

_PROBE = 0.25  # frames


class Survey:
    """Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, rules: Rules) -> None:
        self.warnings: list[str] = []
        self._scene, self._view_layer, self._rules = scene, view_layer, rules
        self._objects = {obj.session_uid: obj for obj in bpy.data.objects}
        view_layer.update()
        self._hidden_solids = [
            obj for obj in scene.objects if rules.of(obj) == "SOLID" and not self._is_visible(obj)
        ]
        self._disabled_members = dict(self._find_disabled_members())
        self._hidden_stage: Stage | None = None
        self._groups: dict[tuple[Role, Mesh], list[Any]] = defaultdict(list)
        self.followed: dict[int, set[int] | None] = {}
        """The owners to evaluate every tick; each with the sources that move, or None for all."""
        self.deforming: set[int] = set()

    def close(self) -> None:
        if self._hidden_stage:
            self._hidden_stage.remove()

    def read(self, progress: Callable[[float], None]) -> None:
        census = Census()
        census.take(list_pieces(self._view_layer.depsgraph, self._cast))
        if self._hidden_solids or self._disabled_members:
            stage = self._hidden_stage = Stage(self._scene)
            for obj in self._hidden_solids:
                stage.add(obj, even_if_disabled=True)
            for instancer, members in self._disabled_members.items():
                stage.add_members(instancer, members, reveal=True)

            def cast(owner: Object, source: Object) -> Role | None:
                return self._cast(
                    *(self._objects[stage.real_uid(each)] for each in (owner, source))
                )

            depsgraph: Any = stage.evaluate()
            census.take(list_pieces(depsgraph, cast))
        total, done = sum(census.sizes.values()), 0
        meshes: dict[int, Mesh] = {}
        for role, data, matrix, _ in census.pieces:
            address = data.as_pointer()
            if address not in meshes:
                meshes[address] = read_mesh(role.name, data)
                done += census.sizes[address]
                progress(done / total)
            self._groups[role, meshes[address]].append(matrix)

    def find_movers(self, timeline: Timeline) -> None:
        """Nudges the frame; the caller puts it back."""
        motion = Motion()
        frame = max(self._scene.frame_float, 0.0) + _PROBE
        timeline.set_frame(frame)
        motion.watch(self._view_layer.update, lambda obj: obj.session_uid)
        if stage := self._hidden_stage:
            motion.watch(lambda: stage.evaluate(frame), stage.real_uid)
        blinking = {uid for uid, obj in self._objects.items() if blinks(obj)}
        pieces: Counter[int] = Counter()
        triangles: Counter[int] = Counter()
        for (role, mesh), matrices in self._groups.items():
            pieces[role.owner] += len(matrices)
            if role.source in motion.deforming:
                triangles[role.source] += len(mesh.triangles) * len(matrices)
        too_heavy = _over_budget(triangles, MOST_DEFORMING_TRIANGLES)
        self._warn_of(
            too_heavy,
            f"Changing shapes are followed up to {MOST_DEFORMING_TRIANGLES:,} triangles in all, so "
            "these collide in the shape they start with: {}. Set their Collision to Ignore, or "
            "animate a simpler copy set to Solid.",
        )
        self.deforming = motion.deforming - too_heavy
        changing = motion.moving | self.deforming | blinking
        for obj in self._scene.objects:
            self._consider(
                obj,
                changing,
                may_appear=obj.session_uid in self.deforming | blinking
                if obj.session_uid in changing
                else False,
                pieces=pieces,
            )
        self._limit_movers()

    def _consider(
        self, obj: Any, changing: set[int], may_appear: bool, pieces: Counter[int]
    ) -> None:
        uid = obj.session_uid
        if self._rules.of(obj) == "IGNORE" or not (pieces[uid] or may_appear):
            return
        if not pieces[uid] and not self._could_show(obj):
            return
        members = _members(obj)
        if members and not (is_self_moving(obj) or blinks(obj)):
            # A whole level may be one instance, with a single lift in it.
            moving = {each.session_uid for each in members if _changes(each, changing)}
            if not moving:
                return
            nested = any(self._objects[each].is_instancer for each in moving)
            has_nodes = any(m.type == "NODES" for e in moving for m in self._objects[e].modifiers)
            self.followed[uid] = None if nested or has_nodes else moving
        elif uid in changing:
            self.followed[uid] = None

    def _limit_movers(self) -> None:
        counts: Counter[int] = Counter()
        for (role, _), matrices in self._groups.items():
            if self._is_followed(role):
                counts[role.owner] += len(matrices)
        too_many = _over_budget(counts, MOST_MOVING_PIECES)
        self._warn_of(
            too_many,
            f"Up to {MOST_MOVING_PIECES} moving objects and instances are followed, so these "
            "collide where they start: {}. Set the Collision of those that are only for show to "
            "Ignore.",
        )
        for uid in too_many:
            del self.followed[uid]
        physics = self._scene.rigidbody_world
        if physics and physics.enabled and not physics.point_cache.is_baked:
            self._warn_of(
                {uid for uid in self.followed if is_simulated(self._objects[uid])},
                "Rigid bodies are not simulated during play: {}. Bake the rigid body world's "
                "cache to have them move.",
            )

    def add_statics(self, world: World) -> None:
        for (role, mesh), matrices in self._groups.items():
            if not self._is_followed(role):
                world.add(mesh, _as_array(matrices), role.blocks_camera)

    def needs_own_scene(self) -> bool:
        return needs_own_scene([self._objects[uid] for uid in self.followed])

    def fill(self, stage: Stage, only_hidden: bool) -> None:
        """Puts what is followed on the stage."""
        hidden = set(self._hidden_solids)
        for uid, sources in self.followed.items():
            obj = self._objects[uid]
            disabled = self._disabled_members.get(obj, [])
            if revealed := [e for e in disabled if sources is None or e.session_uid in sources]:
                stage.add_members(obj, revealed, reveal=True)
            if only_hidden and obj not in hidden:
                continue
            if sources is None:
                stage.add(obj, even_if_disabled=obj in hidden)
            else:
                stage.add_members(obj, [self._objects[each] for each in sorted(sources)])

    def _cast(self, owner: Object, source: Object) -> Role | None:
        return cast(self._rules, owner, source)

    def _is_followed(self, role: Role) -> bool:
        sources = self.followed.get(role.owner, ())
        return sources is None or role.source in sources

    def _is_visible(self, obj: Object) -> bool:
        return obj.visible_get(view_layer=self._view_layer)

    def _could_show(self, obj: Object) -> bool:
        """Whether an object with no faces now would be solid if it got some."""
        if self._rules.blocks_camera(obj, obj) is None:
            return False
        if self._is_visible(obj) or self._rules.of(obj) == "SOLID":
            return True
        shown = set(_shown_collections(self._view_layer.layer_collection))
        in_sight = not shown.isdisjoint(obj.users_collection)
        return blinks(obj) and in_sight and not obj.hide_get(view_layer=self._view_layer)

    def _find_disabled_members(self) -> Iterator[tuple[Object, list[Object]]]:
        """Collision proxies inside instanced assets, which Blender leaves out of its list."""
        found: dict[Any, list[Object]] = {}
        for obj in self._scene.objects:
            if obj.instance_type != "COLLECTION" or not (collection := obj.instance_collection):
                continue
            if collection not in found:
                found[collection] = [
                    member
                    for member in collection.all_objects
                    if member.hide_viewport and self._rules.of(member) == "SOLID"
                ]
            if found[collection] and (self._is_visible(obj) or self._rules.of(obj) == "SOLID"):
                yield obj, found[collection]

    def _warn_of(self, uids: set[int], message: str) -> None:
        names = sorted(self._objects[uid].name for uid in uids)
        if names:
            more = f" and {len(names) - 3} more" if len(names) > 3 else ""
            self.warnings.append(message.format(", ".join(f'"{n}"' for n in names[:3]) + more))


def cast(rules: Rules, owner: Object, source: Object) -> Role | None:
    blocks_camera = rules.blocks_camera(owner, source)
    if blocks_camera is None:
        return None
    return Role(owner.session_uid, source.session_uid, source.name, owner.name, blocks_camera)


def _members(obj: Any) -> list[Object]:
    is_instance = obj.instance_type == "COLLECTION" and obj.instance_collection
    return list(obj.instance_collection.all_objects) if is_instance else []


def _changes(obj: Object, changing: set[int]) -> bool:
    return obj.session_uid in changing or any(_changes(each, changing) for each in _members(obj))


def _shown_collections(layer: Any) -> Iterator[Any]:
    if layer.is_visible:
        yield layer.collection
        for child in layer.children:
            yield from _shown_collections(child)


def _over_budget(costs: Counter[int], budget: int) -> set[int]:
    """What is left out when the cheapest are served first."""
    left_out = set()
    for uid, cost in sorted(costs.items(), key=lambda item: item[1]):
        budget -= cost
        if budget < 0:
            left_out.add(uid)
    return left_out


def _as_array(matrices: list[Any]) -> Any:
    return np.array(matrices, float)
