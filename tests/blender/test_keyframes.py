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
    assert [(x, kind) for x, _, kind in keys_of(moving)] == [(1, "B"), (3, "C"), (4, "B"), (5, "B")]
    shown = [moving.evaluate(frame) for frame in (1, 2, 3, 3.9, 4, 5)]
    assert shown == pytest.approx([0, 1, 2, 2, 9, 9], abs=1e-4)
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


def test_a_cubic_needs_hardly_more_than_its_ends(bag):
    frames = np.arange(0.0, 50.0, 0.5)
    cubic = np.polynomial.Polynomial([1, 0.3, -0.02, 0.0003])
    keyframes.add_curves(bag, "location", frames, cubic(frames)[:, None], tolerance=1e-3)
    (curve,) = bag.fcurves
    assert len(curve.keyframe_points) <= 3
    assert curve.evaluate(17.3) == pytest.approx(cubic(17.3), abs=1e-3)


@pytest.mark.parametrize("seed", range(12))
def test_fitted_curves_keep_their_tolerance_and_survive_an_edit_of_their_handles(bag, seed):
    random = np.random.default_rng(seed)
    count, tolerance = int(random.choice([2, 3, 7, 90, 600])), 10 ** random.uniform(-3, -1)
    values = np.cumsum(np.cumsum(random.normal(0, 0.003, (count, 3)), axis=0), axis=0)
    values += random.normal(0, 0.01, values.shape) * (random.random(values.shape) < 0.05)
    cuts = sorted(set(random.integers(1, count, seed % 3).tolist()))
    for cut in cuts:
        values[cut:] += 5.0
    frames = np.arange(count) * 0.8 - 20
    keyframes.add_curves(bag, "location", frames, values, "", tolerance, cuts)
    for curve in bag.fcurves:
        for key in curve.keyframe_points:
            key.handle_left_type = key.handle_right_type = "ALIGNED"
    shown = np.array([[curve.evaluate(frame) for curve in bag.fcurves] for frame in frames])
    assert np.linalg.norm(shown - values, axis=1).max() <= tolerance + 3e-5
