"""Evaluates the colliders that are followed, on a stage where that gives the same result."""

from collections.abc import Iterator
from typing import Any

import bpy
from bpy.types import Object

from ..handles import find
from ..timeline import Timeline
from .following import Following
from .geometry import Piece, Role, list_own_pieces, list_pieces
from .motion import has_context_drivers, may_instance, needs_own_scene
from .physics import carried_by_physics, simulated_carriers
from .proxy_scene import ProxyScene
from .scatter import Scatters
from .stand_ins import StandIns
from .survey import Survey


class Tracking:
    def __init__(
        self, stage: ProxyScene, survey: Survey, following: Following, timeline: Timeline
    ) -> None:
        self._stage, self._following, self._timeline = stage, following, timeline
        self._rules = survey.rules
        self._roles: dict[tuple[int, int], Role | None] = {}
        self._in_own_scene: set[int] = set()  # owners
        self._instancers: set[int] = set()  # those of them that need Blender's list of instances
        self._carriers: dict[int, int] = {}
        self._needs_own_scene = has_context_drivers()
        self._fill(survey)
        if not self._needs_own_scene and needs_own_scene(stage.evaluate()):
            self._needs_own_scene = True
            stage.clear()
            self._fill(survey)

    def pieces(self, frame: float) -> list[Piece]:
        stage, timeline = self._stage, self._timeline
        if not self._following.owners:
            return []
        depsgraph = stage.evaluate(frame)
        pieces = list(list_pieces(depsgraph, stage.matcher(self._cast))) if depsgraph else []
        if self._needs_own_scene and timeline.evaluate(frame):
            own = timeline.view_layer.depsgraph
            if pieces and self._carriers:
                pieces = carried_by_physics(pieces, self._carriers, stage, own)
            pieces += self._own_scenes(own)
        following = self._following
        return [e for e in pieces if following.includes(e.role)] if following.bare else pieces

    def drop(self, owners: set[int]) -> None:
        """Stops evaluating what is no longer followed of these."""
        self._roles.clear()
        following = self._following
        self._instancers &= following.owners.keys() - following.bare
        self._stage.drop(owners)
        stand_ins = StandIns(self._stage, Scatters(self._rules))
        objects = {obj.session_uid: obj for obj in bpy.data.objects}
        for uid in (owners & following.owners.keys()) - self._in_own_scene:
            self._add(uid, objects, stand_ins)

    def _add(self, uid: int, objects: dict[int, Any], stand_ins: StandIns) -> None:
        obj, sources = objects[uid], self._following.owners[uid]
        if uid in self._following.bare:
            stand_ins.add_bare(obj)
        elif sources is None:
            stand_ins.add(obj)
        else:
            stand_ins.add_members(obj, [objects[each] for each in sorted(sources & objects.keys())])

    def _fill(self, survey: Survey) -> None:
        stand_ins, following = StandIns(self._stage, survey.scatters), self._following
        staged = []
        for uid in following.owners:
            obj = survey.objects[uid]
            if self._needs_own_scene and not survey.needs_stand_in(obj):
                self._in_own_scene.add(uid)
                if uid not in following.bare and (obj.type != "MESH" or may_instance(obj)):
                    self._instancers.add(uid)
                continue
            staged.append(obj)
            self._add(uid, survey.objects, stand_ins)
        self._carriers = simulated_carriers(staged)

    def _own_scenes(self, depsgraph: Any) -> Iterator[Piece]:
        def cast(owner: Object, source: Object) -> Role | None:
            uid = owner.session_uid
            return self._cast(uid, source.session_uid) if uid in self._in_own_scene else None

        # The list of instances has every blade of grass in it, ignored or not.
        return (list_pieces if self._instancers else list_own_pieces)(depsgraph, cast)

    def _cast(self, owner: int, source: int) -> Role | None:
        if (owner, source) not in self._roles:
            role = None
            if owner in self._following.owners:
                objects = [find(bpy.data.objects, uid) for uid in (owner, source)]
                role = self._rules.cast(*objects) if all(objects) else None
            self._roles[owner, source] = role if role and self._following.includes(role) else None
        return self._roles[owner, source]
