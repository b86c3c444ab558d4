"""Reads every solid mesh of a scene once, hidden ones too, and sees which change with time."""

from collections import Counter, defaultdict
from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Object, Scene, ViewLayer

from ...physics.collision import Mesh
from ..timeline import Timeline
from .census import Census
from .culprits import Culprits
from .geometry import Role, Shape, Usage, read_mesh
from .motion import Motion, holds_still
from .physics import carried_by_physics, simulated_carriers
from .proxy_scene import ProxyScene
from .rules import Rules
from .scatter import Scatters
from .stand_ins import StandIns
from .visibility import Visibility, objects_of

_NUDGE = 0.25  # frames


class Survey:
    """Holds Blender's objects, so it must not outlive the call that makes it."""

    def __init__(self, scene: Scene, view_layer: ViewLayer, rules: Rules) -> None:
        self.scene, self.view_layer, self.rules = scene, view_layer, rules
        self.objects = {obj.session_uid: obj for obj in bpy.data.objects}
        self.in_scene = objects_of(scene)
        view_layer.update()
        self.visibility = Visibility(scene, view_layer)
        self.scatters = Scatters(rules)
        self.placed: dict[tuple[Role, Mesh], list[Any]] = defaultdict(list)
        """The matrices at which each mesh stands."""
        self._mesh_names: dict[Mesh, str] = {}
        self._stage: ProxyScene | None = None
        self._staged = {
            obj.session_uid: obj
            for obj in self.in_scene
            if self.needs_stand_in(obj)
            if rules.of(obj) == "SOLID" or self.visibility.is_visible(obj)
        }

    def close(self) -> None:
        if self._stage:
            self._stage.remove()

    def needs_stand_in(self, obj: Object) -> bool:
        """Whether the view layer does not evaluate the object as it collides."""
        rule = self.rules.of(obj)
        if rule == "SOLID" and not self.visibility.is_visible(obj):
            return True
        return rule != "IGNORE" and self.scatters.differs(obj)

    def read(self, progress: Callable[[float], None], culprits: Callable[[], Culprits]) -> None:
        census = Census(culprits)
        census.take(self.view_layer.depsgraph, self._cast_visible)
        if self._staged:
            self._take_staged(census)
        census.check()
        total, done = sum(census.sizes.values()), 0
        meshes: dict[Shape, Mesh] = {}
        for piece in census.pieces:
            shape = piece.shape
            if shape not in meshes:
                meshes[shape] = read_mesh(piece)
                self._mesh_names[meshes[shape]] = piece.data.name
                done += census.sizes[shape]
                progress(done / total)
            self.placed[piece.role, meshes[shape]].append(piece.matrix)

    def usages(self, wanted: Callable[[Role], bool]) -> Counter[Usage]:
        """How many pieces there are of each."""
        found: Counter[Usage] = Counter()
        for (role, mesh), matrices in self.placed.items():
            if wanted(role):
                found[Usage(role, self._mesh_names[mesh], len(mesh.triangles))] += len(matrices)
        return found

    def find_motion(self, timeline: Timeline) -> Motion:
        """Nudges the frame; the caller puts it back."""
        motion = Motion()
        animated = (item for item in self.objects.items() if item[1].animation_data)
        before = {uid: obj.matrix_world.copy() for uid, obj in animated}
        frame = self.scene.frame_float + _NUDGE
        motion.watch(lambda: timeline.evaluate(frame), lambda obj: obj.session_uid)
        replaced = self._stage.replaced if self._stage else set()
        if stage := self._stage:
            # Where there is a stand-in, the original's shape says nothing about what collides.
            motion.deforming -= replaced
            motion.emitting -= replaced
            stage.watch(motion, frame)
            carriers = simulated_carriers(self._staged.values())
            motion.moving |= {uid for uid, body in carriers.items() if body in motion.moving}
        plain = (e for e in motion.moving if not self.objects[e].is_instancer or e in replaced)
        motion.moving -= {uid for uid in plain if holds_still(self.objects[uid], before)}
        if motion.deforming:
            motion.steady = self._steady_grounds(motion.deforming, frame)
        return motion

    def _steady_grounds(self, deforming: set[int], frame: float) -> set[int]:
        """Blender reports new geometry for a ground even if only its grass sways."""
        shown = deforming & {role.source for role, _ in self.placed if not role.is_scattered}
        scattering = (uid for uid in shown if self.scatters.has_node_scatter(self.objects[uid]))
        grounds = {uid for uid in scattering if not self.scatters.realizes(self.objects[uid])}
        if not grounds:
            return set()
        stage, bare = ProxyScene(self.scene), Motion()
        try:
            stand_ins = StandIns(stage, self.scatters)
            for uid in grounds:
                stand_ins.add_bare(self.objects[uid])
            stage.evaluate()
            stage.watch(bare, frame + _NUDGE)
        finally:
            stage.remove()
        return grounds - bare.deforming

    def _cast_visible(self, owner: Object, source: Object) -> Role | None:
        is_hidden = self.visibility.has_closed_eye and not self.visibility.is_visible(owner)
        is_staged = owner.session_uid in self._staged
        return None if is_hidden or is_staged else self.rules.cast(owner, source)

    def _take_staged(self, census: Census) -> None:
        stage = self._stage = ProxyScene(self.scene)
        stand_ins = StandIns(stage, self.scatters)
        for obj in sorted(self._staged.values(), key=lambda obj: obj.name_full):
            stand_ins.add(obj)

        def cast(owner: int, source: int) -> Role | None:
            return self.rules.cast(self.objects[owner], self.objects[source])

        census.take(stage.evaluate(), stage.matcher(cast))
        if carriers := simulated_carriers(self._staged.values()):
            depsgraph = self.view_layer.depsgraph
            census.pieces = carried_by_physics(census.pieces, carriers, stage, depsgraph)
