"""Add Crowd: scatters directed copies of characters over the ground of an area."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import closing
from random import Random
from typing import Any, NamedTuple

import bpy
from bpy.types import Collection, Object, Scene, ViewLayer
from mathutils import Matrix, Vector

from ..blender import stored_settings
from ..blender.colliders.scene_colliders import SceneColliders
from ..blender.colliders.starts import pose_of
from ..blender.directions import rows_of
from ..blender.duplicates import linked_copy
from ..blender.properties import is_set_up
from ..blender.zones import box_of
from ..errors import Error
from ..game.directions import Area
from ..maths.vectors import Start, Vec3
from ..physics.collision import World
from ..physics.mover import Mover
from ..rig.direction_list import direct
from ..rig.set_up import standing_position
from ..settings.tuning import Tuning
from ..takes.assignment import plays_its_take

_SPACING_RADII = 4.5
"""Another character can pass between two that stand this far apart."""
_AREA_HEIGHTS_EACH = 2.0
"""A new area has this many square heights of ground for each character."""
_TRIES = 60
_MAX_DELAY_SECONDS = 1.2
"""About a stride, so that they fall out of step."""
_SPEEDS = ("walk_speed", "run_speed", "sprint_speed")


class CrowdOptions(NamedTuple):
    size: int
    area: Object | None
    goals: Sequence[Object]
    variety: float
    seed: int


class _Member(NamedTuple):
    source: Object
    start: Start
    goal: Vec3 | None


def add_crowd(
    sources: Mapping[Object, Tuning], options: CrowdOptions, scene: Scene, view_layer: ViewLayer
) -> list[Object]:
    """As many as find room. If none does, that is an Error, and nothing is added."""
    for source in sources:
        require_no_take(source)
    view_layer.update()
    random, height = Random(options.seed), max(each.height for each in sources.values())
    half = height * max(math.sqrt(_AREA_HEIGHTS_EACH * options.size) / 2, 2.0)
    x, y, z = scene.cursor.location[:]
    axes = (((1.0, 0.0, 0.0), half), ((0.0, 1.0, 0.0), half), ((0.0, 0.0, 1.0), height / 4))
    area = Area(*box_of(options.area)) if options.area else Area((x, y, z), axes)
    members = _members(sources, options, area, random, view_layer)
    if not members:
        where = f'in "{options.area.name}"' if options.area else "round the 3D cursor"
        raise Error(
            f"There is no free ground {where}{', or at the goals' if options.goals else ''}. Move "
            "it on to a floor. A solid box is an obstacle: use an Empty, or display it as Wire."
        )
    collection = bpy.data.collections.new("Crowd")
    scene.collection.children.link(collection)
    marker = options.area or (None if options.goals else add_area("Crowd Area", area, collection))
    added = []
    for source, start, goal in members:
        rig = placed_copy(source, start, collection)
        factor = 1.0 + random.uniform(-options.variety, options.variety)
        speeds = {name: getattr(sources[source], name) * factor for name in _SPEEDS}
        stored_settings.configure(rig, {"opponent": "none", **speeds})
        delay = {"wait": random.uniform(0.0, _MAX_DELAY_SECONDS)}
        direct(rig, [delay, {"wander": marker} if goal is None else {"go_to": goal}])
        added.append(rig)
    view_layer.update()
    return added


def require_no_take(source: Object) -> None:
    if plays_its_take(source):
        raise Error(
            f'"{source.name}" plays a take, and so would its copies. Switch that off first, with '
            "the circle beside it in the Record panel."
        )


def placed_copy(source: Object, start: Start, collection: Collection) -> Object:
    before, after = (
        Matrix.Translation(position) @ Matrix.Rotation(heading, 4, "Z")
        for position, heading in (standing_position(source), start)
    )
    rig = linked_copy(source, collection)
    rig.matrix_world = after @ before.inverted() @ source.matrix_world
    return rig


def add_area(name: str, area: Area, collection: Collection) -> Object:
    """An Empty for an area that lies along the world's axes."""
    marker = bpy.data.objects.new(name, None)
    marker.empty_display_type, marker.location = "CUBE", area.centre
    marker.scale = [half for _, half in area.axes]
    collection.objects.link(marker)
    return marker


def _members(
    sources: Mapping[Object, Tuning],
    options: CrowdOptions,
    area: Area,
    random: Random,
    view_layer: ViewLayer,
) -> list[_Member]:
    scene: Any = view_layer.id_data
    cast = [each for each in view_layer.objects if is_set_up(each) or rows_of(each)]
    left_out = {part for each in cast for part in (each, *each.children_recursive)}
    starts = [standing_position(each)[0] for each in cast if is_set_up(each)]
    ends, members, size = list[Vec3](), [], min(each.size for each in sources.values())

    def in_area(_: int) -> Vector:
        return Vector(area.random_point(random))

    with closing(SceneColliders(scene, view_layer, left_out, size, lambda _: None, ())) as solid:
        for number in range(options.size):
            source, tuning = list(sources.items())[number % len(sources)]
            start, goal = _free_spot(solid.world, tuning, in_area, starts), None
            if start is None or not area.covers(start, tuning.height):
                continue
            heading = random.uniform(-math.pi, math.pi)
            if options.goals:
                near = _around(pose_of(random.choice(options.goals))[0], tuning, random)
                if (goal := _free_spot(solid.world, tuning, near, ends)) is None:
                    continue
                heading = math.atan2(goal[0] - start[0], start[1] - goal[1])
                ends.append(goal)
            starts.append(start)
            members.append(_Member(source, (start, heading), goal))
    return members


def _around(centre: Vec3, tuning: Tuning, random: Random) -> Callable[[int], Vector]:
    """Only one can stand on a goal, so each try is further out."""

    def point(attempt: int) -> Vector:
        angle, distance = random.uniform(0.0, math.tau), 0.6 * tuning.radius * attempt
        return Vector(centre) + Vector((math.cos(angle), math.sin(angle), 0.0)) * distance

    return point


def _free_spot(
    world: World, tuning: Tuning, pick: Callable[[int], Vector], taken: Sequence[Vec3]
) -> Vec3 | None:
    for attempt in range(_TRIES):
        x, y, z = pick(attempt)[:]
        ground = world.ground_below((x, y, z + tuning.height / 2))
        if ground is None or any(
            math.dist((x, y, ground), each) < _SPACING_RADII * tuning.radius for each in taken
        ):
            continue
        probe = Mover(world, (x, y, ground))
        is_free = probe.place(tuning, (x, y, ground))
        if is_free and probe.grounded and not (probe.obstruction or probe.enclosure):
            return probe.position
    return None
