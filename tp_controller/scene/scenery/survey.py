"""Reads every solid mesh of a scene once, hidden ones too, and sees which change with time."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...sim.collision import Mesh
from .geometry import Census, Role, Shape, list_pieces, read_mesh
from .motion import Motion, holds_still, members_of
from .rules import Rules
from .stage import Stage
from .timeline import Timeline

_NUDGE = 0.25  # frames


class Survey:
    """Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, rules: Rules) -> None:
        self.scene, self.view_layer, self.rules = scene, view_layer, rules
        self.objects = {obj.session_uid: obj for obj in bpy.data.objects}
        self.in_scene = scene.objects[:]
        view_layer.update()
        self.hidden_solids = {
            obj for obj in self.in_scene if rules.of(obj) == "SOLID" and not self.is_visible(obj)
        }
        self.disabled_members = dict(self._find_disabled_members())
        self.placed: dict[tuple[Role, Mesh], list[Any]] = defaultdict(list)
        """The matrices at which each mesh stands."""
        self._stage: Stage | None = None
        self._has_closed_eye = _has_closed_eye(view_layer.layer_collection)

    def close(self) -> None:
        if self._stage:
            self._stage.remove()

    def is_visible(self, obj: Object) -> bool:
        return obj.visible_get(view_layer=self.view_layer)

    def read(self, progress: Callable[[float], None]) -> None:
        census = Census()
        census.take(list_pieces(self.view_layer.depsgraph, self._cast_visible))
        if self.hidden_solids or self.disabled_members:
            self._take_hidden(census)
        total, done = sum(census.sizes.values()), 0
        meshes: dict[Shape, Mesh] = {}
        for piece in census.pieces:
            shape = piece.shape
            if shape not in meshes:
                meshes[shape] = read_mesh(piece)
                done += census.sizes[shape]
                progress(done / total)
            self.placed[piece.role, meshes[shape]].append(piece.matrix)

    def find_motion(self, timeline: Timeline) -> Motion:
        """Nudges the frame; the caller puts it back."""
        motion = Motion()
        animated = (item for item in self.objects.items() if item[1].animation_data)
        before = {uid: obj.matrix_world.copy() for uid, obj in animated}
        frame = self.scene.frame_float + _NUDGE
        motion.watch(lambda: timeline.evaluate(frame), lambda obj: obj.session_uid)
        if stage := self._stage:
            motion.watch(lambda: stage.evaluate(frame), stage.real_uid)
        plain = (uid for uid in motion.moving if not self.objects[uid].is_instancer)
        motion.moving -= {uid for uid in plain if holds_still(self.objects[uid], before)}
        return motion

    def _cast_visible(self, owner: Object, source: Object) -> Role | None:
        # Blender lists the objects of a collection that is hidden with its eye.
        is_hidden = self._has_closed_eye and not self.is_visible(owner)
        return None if is_hidden else self.rules.cast(owner, source)

    def _take_hidden(self, census: Census) -> None:
        stage = self._stage = Stage(self.scene)
        for obj in sorted(self.hidden_solids, key=lambda obj: obj.name_full):
            stage.add(obj, even_if_disabled=True)
        for instancer, members in self.disabled_members.items():
            stage.add_members(instancer, members, reveal=True)

        def cast(*pair: Object) -> Role | None:
            return self.rules.cast(*(self.objects[stage.real_uid(each)] for each in pair))

        census.take(list_pieces(stage.evaluate(), cast))

    def _find_disabled_members(self) -> Iterator[tuple[Object, list[Object]]]:
        """Collision proxies inside instanced assets, which Blender leaves out of its list."""
        found: dict[Any, list[Object]] = {}
        for obj in self.in_scene:
            if obj.instance_type != "COLLECTION":
                continue
            collection = obj.instance_collection
            if collection not in found:
                disabled = (member for member in members_of(obj) if member.hide_viewport)
                found[collection] = [each for each in disabled if self.rules.of(each) == "SOLID"]
            if found[collection] and (self.is_visible(obj) or obj in self.hidden_solids):
                yield obj, found[collection]


def _has_closed_eye(layer: Any) -> bool:
    return layer.hide_viewport or any(_has_closed_eye(child) for child in layer.children)
