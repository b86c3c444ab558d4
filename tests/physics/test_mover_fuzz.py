"""A few of the walks that `python tools/fuzz.py` makes by the thousand."""

import numpy as np
import pytest
from pytest import approx

from support import corpus, levels, walks
from support.oracle import Oracle
from tp_controller.physics.mover import Mover
from tp_controller.physics.mover.capsule import Capsule


@pytest.mark.slow_after_first
@pytest.mark.parametrize("seed", [*range(10), 57, 647544175])
def test_walks_through_rubble(seed):
    assert walks.seeded_walk(seed).faults == []


@pytest.mark.slow
@pytest.mark.parametrize("name", corpus.LEVELS)
def test_walks_through_real_levels(name):
    walk = walks.level_walks(*levels.corpus_level(name))(seed=8, ticks=700)
    assert walk.faults == []
    assert np.ptp(walk.path, axis=0).max() > 5


def test_the_fuzz_notices_a_capsule_without_a_body(monkeypatch):
    monkeypatch.setattr(Capsule, "overlap_above_foot", lambda *arguments: None)
    assert "penetration" in dict(walks.seeded_walk(1, 600).faults)


def test_the_fuzz_notices_jitter(monkeypatch):
    move, ticks = Mover.move, iter(range(10**6))

    def shaky(mover, tuning, wanted, *rest):
        move(mover, tuning, (0.02 * tuning.size * (-1) ** next(ticks), 0), *rest)

    monkeypatch.setattr(Mover, "move", shaky)
    assert "jitter" in dict(walks.seeded_walk(1, 400).faults)


def test_the_oracle_agrees_with_dense_sampling():
    rng = np.random.default_rng(0)
    u, v = np.meshgrid(*[np.linspace(0, 1, 50)] * 2)
    weights = np.stack([1 - u, u * (1 - v), u * v], axis=-1).reshape(-1, 3)
    for _ in range(30):
        triangle, (start, end) = rng.uniform(-1, 1, (3, 3)), rng.uniform(-1, 1, (2, 3))
        line = np.linspace(start, end, 50)
        sampled = np.linalg.norm((weights @ triangle)[:, None] - line, axis=2).min()
        exact = Oracle(triangle[None]).segments(start, end, 9)[0]
        assert exact <= sampled + 1e-12
        assert exact == approx(sampled, abs=0.03)
