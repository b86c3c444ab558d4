"""Where a clip's curves are sampled."""

import numpy as np
import pytest

from tp_controller.rig.clips.curves import _sample_frames


def misses(wanted, samples):
    return np.abs(np.asarray(wanted)[:, None] - samples).min(axis=1).max()


@pytest.mark.parametrize("spacing", [0.4, 0.8, 1.0, 2.0])
def test_even_keys_are_sampled_where_they_stand_also_when_some_were_dropped(spacing):
    keys = np.delete(1 + spacing * np.arange(31), [4, 5, 11, 20])
    assert misses(keys, _sample_frames(keys, keys[0], keys[-1], 24)) < 1e-6


@pytest.mark.parametrize("seed", range(5))
def test_one_curve_with_uneven_keys_does_not_pull_the_samples_off_whole_frames(seed):
    keys = np.sort(np.random.default_rng(seed).uniform(1, 25, 53))
    assert misses(range(1, 26), _sample_frames(keys, 1, 25, 30)) < 1e-6
