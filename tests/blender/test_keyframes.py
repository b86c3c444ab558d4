import bpy
import numpy as np
import pytest

from support.blockout import add
from tp_controller.blender import compat, keyframes

FRAMES = np.arange(1.0, 6.0)
VALUES = np.array([[0, 7], [1, 7], [2, 7], [9, 7], [9, 7]], dtype=float)


@pytest.fixture
def bag(scene):
    return compat.new_channelbag(bpy.data.actions.new("Keys"), add("Owner"))[1]


def keys_of(curve):
    return [(*key.co, key.interpolation[0]) for key in curve.keyframe_points]


@pytest.mark.parametrize("both_ends", [False, True])
def test_keys_are_thinned_held_before_a_cut_and_few_where_nothing_changes(bag, both_ends):
    keyframes.add_curves(bag, "location", FRAMES, VALUES, "Group", 0.01, [3], both_ends)
    moving, still = bag.fcurves
    assert keys_of(moving) == [(1, 0, "L"), (3, 2, "C"), (4, 9, "L"), (5, 9, "L")]
    assert keys_of(still) == [(1, 7, "L"), (5, 7, "L")][: 1 + both_ends]
    assert moving.group.name == still.group.name == "Group"


def test_calls_that_share_an_iterator_each_take_their_own_curves(bag):
    curves = iter([compat.new_curve(bag, "location", index) for index in range(3)])
    keyframes.fill_curves(curves, FRAMES, VALUES)
    keyframes.fill_curves(curves, FRAMES[:1], np.array([[4.0]]))
    assert [curve.evaluate(2.5) for curve in bag.fcurves] == [1.5, 7, 4]


def test_a_scaled_copy_keeps_the_shape_of_its_curve(bag):
    source, copy = (compat.new_curve(bag, "location", index) for index in range(2))
    for frame, value in ((1, 0), (9, 4), (13, 1)):
        source.keyframe_points.insert(frame, value)
    keyframes.copy_keys(source, copy)
    keyframes.scale_frames(copy, 2.0, 10.0)
    keyframes.scale_values(copy, 3.0, 1.0)
    for frame in (2, 7.5, 12):
        assert copy.evaluate(frame * 2 + 10) == pytest.approx(source.evaluate(frame) * 3 + 1, 1e-4)
