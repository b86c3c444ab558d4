"""The course's colours tell the truth for the mover at its default settings."""

import bpy
import numpy as np
import pytest

from support.shapes import world_of
from tp_controller.physics.mover import Mover
from tp_controller.playground.append import add_playground
from tp_controller.settings.tuning import Tuning

TUNING = Tuning()


@pytest.fixture(scope="module")
def world(registered):
    bpy.ops.wm.read_factory_settings(use_empty=True)
    mannequin = add_playground(bpy.context.scene, bpy.context.view_layer)
    triangles = []
    for obj in mannequin.users_collection[0].children[0].objects:
        points = np.array([obj.matrix_world @ vertex.co for vertex in obj.data.vertices])
        triangles.append(points[[triangle.vertices[:] for triangle in obj.data.loop_triangles]])
    return world_of(*triangles)


def reaches(world, start, goal, speed, jump_at=None, height=None):
    """Whether heading along -Y from `start` gets to stand at the goal's (y, z)."""
    mover = Mover(world, start)
    assert mover.place(TUNING, start)
    for _ in range(360):
        jump = jump_at is not None and mover.position[1] < jump_at
        mover.move(TUNING, (0, -speed), 1 / 60, TUNING.jump_speed if jump else None, height)
        jump_at = None if jump else jump_at
        _, y, z = mover.position
        if mover.grounded and y < goal[0] and abs(z - goal[1]) < 0.01:
            return True
    return False


@pytest.mark.parametrize("speed", [1.5, 7])
@pytest.mark.parametrize(
    ("x", "climbs"), [(4.25, True), (6.75, True), (9.25, True), (11.75, False)]
)
def test_stairs_and_ramps(world, x, climbs, speed):
    assert reaches(world, (x, -8, 0), (-14.5, 1.8), speed) == climbs


@pytest.mark.parametrize("speed", [1.5, 4.5])
@pytest.mark.parametrize(
    ("x", "top", "walks", "jumps"),
    [
        (-4, 0.3, True, True),
        (-6, 0.5, False, True),
        (-8, 1.1, False, True),
        (-10, 1.7, False, False),
    ],
)
def test_ledges_through_their_labels(world, x, top, walks, jumps, speed):
    start, goal = (x, -10, 0), (-13.5, top)
    assert reaches(world, start, goal, speed) == walks
    assert reaches(world, start, goal, speed, jump_at=-12.7 + speed * 0.4) == jumps


@pytest.mark.parametrize(
    ("edge", "gap", "slower", "enough"), [(-24, 3.5, 1.5, 4.5), (-33.5, 6, 4.5, 7)]
)
def test_gaps(world, edge, gap, slower, enough):
    start, goal = (4.5, edge + 3, 1.8), (edge - gap, 1.8)
    assert reaches(world, start, goal, enough, jump_at=edge + 0.2)
    assert not reaches(world, start, goal, slower, jump_at=edge + 0.2)


def test_the_tunnel_needs_a_crouch_and_the_corridor_does_not(world):
    assert reaches(world, (0, 0, 0), (-31, 0), 7)
    assert not reaches(world, (-5, -21, 0), (-28, 0), 1.5)
    assert reaches(world, (-5, -21, 0), (-28, 0), 1.5, height=1.3)
