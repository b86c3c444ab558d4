"""Fits smooth cubic curves with few keys to evenly spaced samples, for many curves at once.

Arrays are (curves, samples). A key lies on a sample, and has a value and one slope for both sides.
Given the keys' places, those are the weighted least-squares solution.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats

Mask = NDArray[np.bool_]

_HERMITE = np.array([[1, 0, -3, 2], [0, 1, -2, 1], [0, 0, 3, -2], [0, 0, -1, 1]], dtype=float)
"""The polynomials by which a span's first value and slope, and its last ones, count."""
_GRAM = np.array(
    [np.convolve(one, other) for one in _HERMITE for other in _HERMITE]
)  # (16, powers 0 to 6)
_SWEEPS = 6
_SLOPE_WEIGHT = 0.02
"""How far a slope keeps to that of the samples. It decides where a span has too few of them."""
_SAMPLES_AT_ONCE = 2**16
"""More would not stay in the processor's cache."""
_LONGEST_SPAN = 240
_DROP, _MERGE, _EARLIER, _LATER = (1, 0), (2, 0), (1, -1), (1, 1)
_TRIALS = (_EARLIER, _LATER, _DROP, _MERGE) * 2
"""Ways to do with fewer keys. Each has how many keys it takes, and how far it moves them."""
_MAX_THOROUGH_SAMPLES = 2**18
"""With more, only the last two trials are made. The others take long, and save few keys."""


class CurveFit(NamedTuple):
    is_key: Mask
    values: Floats
    """At every sample."""
    slopes: Floats
    """For a step of one sample. They are set only at keys."""

    def of(self, curves: slice | Mask) -> "CurveFit":
        return CurveFit(self.is_key[curves], self.values[curves], self.slopes[curves])


def fit_curves(samples: Floats, tolerance: Floats | float, cuts: Sequence[int] = ()) -> CurveFit:
    """Stays within `tolerance`, which may differ from sample to sample, and must be above 0.

    The samples at `cuts` do not follow on from those before.
    """
    fixed = np.zeros(samples.shape[1], dtype=bool)
    fixed[[0, -1, *cuts, *(cut - 1 for cut in cuts)]] = True
    is_key = np.tile(fixed, (len(samples), 1))
    is_key[:, ::_LONGEST_SPAN] = True
    fit = CurveFit(is_key, np.empty(samples.shape), np.zeros(samples.shape))
    for fitter in _fitters(samples, np.broadcast_to(tolerance, samples.shape), cuts, fit):
        fitter.add_keys()
        fitter.remove_keys(fixed, _TRIALS[-2 if samples.size > _MAX_THOROUGH_SAMPLES else 0 :])
    return fit


def refine(fit: CurveFit, samples: Floats, tolerances: Floats, cuts: Sequence[int]) -> None:
    """Adds keys where the fit misses closer tolerances. It stays as it is everywhere else."""
    for fitter in _fitters(samples, tolerances, cuts, fit):
        fitter.add_keys(only_nearby=True)


def _fitters(
    samples: Floats, tolerances: Floats, cuts: Sequence[int], fit: CurveFit
) -> Iterator["_Fitter"]:
    step = max(_SAMPLES_AT_ONCE // samples.shape[1], 1)
    for part in (slice(at, at + step) for at in range(0, len(samples), step)):
        yield _Fitter(samples[part].astype(float), tolerances[part], cuts, fit.of(part))


class _Fitter:
    """It changes `fit` in place."""

    def __init__(
        self, samples: Floats, tolerances: Floats, cuts: Sequence[int], fit: CurveFit
    ) -> None:
        self._samples, self._tolerances, self._fit = samples, tolerances, fit
        pieces = np.split(samples, list(cuts), axis=1)
        self._slopes = np.hstack(
            [np.gradient(e, axis=1) if e.shape[1] > 1 else 0 * e for e in pieces]
        )

    def add_keys(self, only_nearby: bool = False) -> None:
        """Splits each span that strays, until none does."""
        is_key, curves = self._fit.is_key, np.arange(len(self._samples))
        if only_nearby:
            errors = (np.abs(self._fit.values - self._samples) / self._tolerances).ravel()
        else:
            errors = self._solve(curves, is_key)
        while True:
            own = is_key[curves]
            keys = np.flatnonzero(own)
            lengths = np.diff(keys, append=own.size)
            splits = (_worst_of_spans(errors, keys) > 1.0) & (lengths > 1)
            if not splits.any():
                return
            mass = errors * errors + 1e-12
            centres = np.add.reduceat(mass * np.arange(own.size), keys) / np.add.reduceat(
                mass, keys
            )
            added = np.clip(np.rint(centres).astype(int), keys + 1, keys + lengths - 1)[splits]
            own.ravel()[added] = True
            is_key[curves], is_loose = own, np.zeros_like(own)
            is_loose.ravel()[[*added, *keys[splits], *(keys + lengths)[splits]]] = True
            has_changed = is_loose.any(axis=1)
            curves, loose = curves[has_changed], is_loose[has_changed] if only_nearby else None
            errors = self._solve(curves, own[has_changed], loose)

    def remove_keys(self, fixed: Mask, trials: Sequence[tuple[int, int]]) -> None:
        """Splitting leaves more keys than are needed, and not in the best places."""
        is_free = np.tile(~fixed, len(self._samples))
        errors = self._solve(np.arange(len(self._samples)), self._fit.is_key)
        for count, shift in trials:
            for turn in range(count + 2):
                errors = self._try(is_free, errors, turn, count, shift)
        self.add_keys()

    def _try(self, is_free: Mask, errors: Floats, turn: int, count: int, shift: int) -> Floats:
        """Makes one of `_TRIALS` at keys far enough apart to be judged each by itself.

        It returns the errors, which are estimates where a trial was taken back.
        """
        is_key = self._fit.is_key
        keys, flat = np.flatnonzero(is_key), is_key.reshape(-1)
        numbers = np.arange(1 + turn, len(keys) - count, count + 2)
        first, last = keys[numbers], keys[numbers + count - 1]
        moved, is_added = (first + last) // 2 + shift, count > 1 or shift != 0
        is_tried = is_free[first] & is_free[last] & ~(flat[moved] & bool(shift))
        numbers, first, last, moved = (each[is_tried] for each in (numbers, first, last, moved))
        flat[first] = flat[last] = False
        flat[moved] = is_added
        after = self._solve(np.arange(len(is_key)), is_key)
        near = [np.clip(numbers + each, 0, len(keys) - 1) for each in range(-2, count + 1)]
        was, now = (_worst_of_spans(each, keys)[near] for each in (errors, after))
        fails = now.max(axis=0) > 1.0
        if shift:
            fails |= now[1:3].max(axis=0) >= was[1:3].max(axis=0)
        flat[moved[fails]] = False
        flat[first[fails]] = flat[last[fails]] = True
        is_undone = np.zeros(len(keys), dtype=bool)
        is_undone[np.array(near)[1:-1, fails]] = True
        return np.where(np.repeat(is_undone, np.diff(keys, append=len(flat))), errors, after)

    def _solve(
        self, curves: NDArray[np.intp], is_key: Mask, is_loose: Mask | None = None
    ) -> Floats:
        """Fits these curves, or only their loose keys. Returns a row of errors, in tolerances.

        The curves are laid end to end. The span from one to the next is one sample long, so it has
        no sample that could tie them together.
        """
        samples, keys = self._samples[curves].ravel(), np.flatnonzero(is_key)
        strictness = 1.0 / self._tolerances[curves].ravel()
        lengths = np.diff(keys, append=len(samples))
        along = (np.arange(len(samples)) - np.repeat(keys, lengths)) / np.repeat(lengths, lengths)
        powers = np.empty((11, len(samples)))
        powers[0] = strictness * strictness
        for power in range(1, 7):
            np.multiply(powers[power - 1], along, out=powers[power])
        np.multiply(powers[:4], samples, out=powers[7:])
        moments = np.add.reduceat(powers, keys, axis=1)
        ones = np.ones(len(keys))
        scales = np.array([ones, lengths, ones, lengths])
        gram = (_GRAM @ moments[:7]).reshape(4, 4, -1) * scales * scales[:, None]
        sums = _HERMITE @ moments[7:] * scales

        unknowns = np.array([samples[keys], self._slopes[curves].ravel()[keys]])
        own = gram[:2, :2] + np.roll(gram[2:, 2:], 1, axis=-1)
        wanted = sums[:2] + np.roll(sums[2:], 1, axis=-1)
        own[1, 1] += (pull := _SLOPE_WEIGHT * powers[0, keys])
        wanted[1] += pull * unknowns[1]
        is_held = np.zeros(len(keys), dtype=bool) if is_loose is None else ~is_loose.ravel()[keys]
        places = curves[keys // is_key.shape[1]], keys % is_key.shape[1]
        unknowns[:, is_held] = [each[places][is_held] for each in self._fit[1:]]
        _relax(unknowns, own, gram[:2, 2:], wanted, is_held)

        a, b, c, d = _HERMITE.T @ (np.vstack([unknowns, np.roll(unknowns, -1, axis=1)]) * scales)
        values = np.repeat(d, lengths)
        for coefficient in (c, b, a):
            values = values * along + np.repeat(coefficient, lengths)
        self._fit.values[curves] = values.reshape(is_key.shape)
        self._fit.slopes[places] = unknowns[1]
        errors: Floats = np.abs(values - samples) * strictness
        return errors


def _relax(unknowns: Floats, own: Floats, coupling: Floats, wanted: Floats, is_held: Mask) -> None:
    """Red-black Gauss-Seidel. Each key has a 2x2 block of its own, and one with the next key."""
    (a, b), (_, d) = own
    inverse = np.array([[d, -b], [-b, a]]) / (a * d - b * b) * ~is_held
    ahead = np.einsum("ijk,jlk->ilk", inverse, coupling)
    behind = np.einsum("ijk,ljk->ilk", inverse, np.roll(coupling, 1, axis=-1))
    alone = np.einsum("ijk,jk->ik", inverse, wanted) + unknowns * is_held
    padded = np.pad(unknowns, ((0, 0), (1, 1)))
    for sweep in range(2 * _SWEEPS):
        first = sweep % 2
        padded[:, first + 1 : -1 : 2] = (
            alone[:, first::2]
            - (ahead[..., first::2] * padded[:, first + 2 :: 2]).sum(axis=1)
            - (behind[..., first::2] * padded[:, first:-2:2]).sum(axis=1)
        )
    unknowns[:] = padded[:, 1:-1]


def _worst_of_spans(errors: Floats, keys: NDArray[np.intp]) -> Floats:
    """With the keys at both ends."""
    return np.maximum(np.maximum.reduceat(errors, keys), np.roll(errors[keys], -1))
