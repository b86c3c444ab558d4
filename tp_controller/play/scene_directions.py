"""Reads the characters' stored directions for the game, and follows the marks that move."""

import math
from collections.abc import Callable, Sequence

from bpy.types import Object

from ..anim.roles import GAITS
from ..blender.colliders.motion import is_self_moving
from ..blender.colliders.starts import pose_of
from ..blender.curves import points_of
from ..blender.directions import clip_roles_of, clips_in, existing, must_stop, rows_of
from ..blender.frames import rate_of
from ..blender.handles import ViewLayerHandle
from ..blender.protocols import DirectionRow
from ..blender.zones import box_of
from ..errors import Error, WarningText
from ..game.directions import (
    Area,
    Deadline,
    Direction,
    LookAt,
    Place,
    PlayClips,
    Travel,
    Wait,
    Wander,
)
from ..game.pawn import Pawn
from ..tick import TICK_RATE
from .look_objects import LookObjects
from .rig_instance import RigInstance


class SceneDirections:
    def __init__(
        self,
        layer: ViewLayerHandle,
        instances: Sequence[RigInstance],
        first_frame: float,
        warn: Callable[[str], None],
    ) -> None:
        self._first_frame, self._ticks_per_frame = first_frame, TICK_RATE / rate_of(layer.scene)
        self._warn, self._tracker = warn, LookObjects(layer, warn)
        self._tracked: list[tuple[Place, Object, Object]] = []
        is_needed = any(rows_of(each.rig) for each in instances)
        self._cast = {part for each in instances if is_needed for part in each.objects()}
        self.lists = [self._read(each) for each in instances]
        """One for each character."""
        self._places = [place for place, _, _ in self._tracked]
        self._tracker.track(instances, dict(enumerate(each[1:] for each in self._tracked)))
        del self._tracked, self._cast

    def follow(self, frame: float, pawns: Sequence[Pawn]) -> None:
        for index, found in self._tracker.interests(frame).items():
            place = self._places[index]
            if isinstance(found, int):
                place.pawn, place.point = found, pawns[found].position
            else:
                place.point = found

    def close(self) -> None:
        self._tracker.close()

    def _read(self, instance: RigInstance) -> tuple[Direction, ...]:
        found: list[Direction] = []
        passed: tuple[int, Travel] | None = None
        for number, row in enumerate(rows_of(instance.rig), 1):
            try:
                direction = self._direction(instance, row)
            except Error as error:
                self._warn(
                    WarningText(
                        f'"{instance.rig.name}" skips direction {number}: {error}',
                        "A direction is skipped",
                    )
                )
                continue
            if isinstance(direction, Travel) and not direction.curve and passed is not None:
                found[passed[0]] = passed[1]._replace(onward=direction.place)
            if isinstance(direction, Travel) and row.kind == "GO_TO":
                passed = None if row.use_stop or must_stop(row) else (len(found), direction)
            elif not isinstance(direction, LookAt):
                passed = None
            found.append(direction)
        return tuple(found)

    def _direction(self, instance: RigInstance, row: DirectionRow) -> Direction:
        rig, gait = instance.rig, GAITS.index(row.gait.lower()) + 1
        if row.kind == "WAIT":
            return Wait(row.seconds)
        if row.kind == "PLAY":
            return _clips(instance, row)
        if row.kind == "WANDER":
            area = _required(row.target)
            return Wander(f'"{area.name}"', Area(*box_of(area)), gait, row.seconds or math.inf)
        if row.kind == "FOLLOW":
            curve = _required(row.target)
            points = points_of(curve)
            if len({point[:2] for point in points}) < 2 or not math.isfinite(sum(map(sum, points))):
                raise Error(f'"{curve.name}" is no curve with a length. Choose another.')
            end = Place(f'"{curve.name}"', points[-1])
            return Travel(end, gait, self._face(rig, row), self._deadline(row), points)
        if row.use_point:
            place = Place.at(row.point[:])
        elif row.kind == "LOOK_AT" and row.target is None:
            return LookAt(None)
        else:
            place = self._place(rig, _required(row.target), is_looked_at=row.kind == "LOOK_AT")
        if row.kind == "LOOK_AT":
            return LookAt(place)
        return Travel(place, gait, self._face(rig, row), self._deadline(row))

    def _place(self, rig: Object, target: Object, is_looked_at: bool = False) -> Place:
        place = Place(f'"{target.name}"', pose_of(target)[0])
        if not math.isfinite(sum(place.point)):
            raise Error(f'"{target.name}" has no finite position. Give it a location.')
        # A character is looked at in the face, which the tracker finds.
        if target in self._cast or is_self_moving(target) or (is_looked_at and target.pose):
            self._tracked.append((place, rig, target))
        elif target.type == "MESH":
            place.box = Area(*box_of(target))
        return place

    def _face(self, rig: Object, row: DirectionRow) -> Place | float | None:
        if row.face == "POINT":
            return Place.at(row.face_point[:])
        if row.face == "OBJECT" and (target := existing(row.face_target)):
            return self._place(rig, target)
        if row.face == "OBJECT":
            self._warn(
                WarningText(
                    f'"{rig.name}" is to face an object that is missing. Choose one.',
                    "Nothing to face",
                )
            )
        return pose_of(row.target)[1] if row.face == "MARK" and row.target else None

    def _deadline(self, row: DirectionRow) -> Deadline | None:
        tick = (row.arrive - self._first_frame) * self._ticks_per_frame
        return Deadline(row.arrive, tick, self._ticks_per_frame) if row.use_arrive else None


def _required(target: Object | None) -> Object:
    if (found := existing(target)) is None:
        raise Error("its object is missing. Choose one, or remove the direction.")
    return found


def _clips(instance: RigInstance, row: DirectionRow) -> PlayClips:
    roles, chain = clip_roles_of(instance.rig), []
    for action, seconds in clips_in(row):
        if (role := roles[action, seconds > 0.0]) not in instance.clips:
            raise Error(
                f'"{action.name}" moves no part of this character, or is too long. '
                "Choose another, or bring it in with Import Clips."
            )
        chain.append((role, seconds))
    if not chain:
        raise Error("it has no clip. Choose one, or remove the direction.")
    return PlayClips(tuple(chain))
