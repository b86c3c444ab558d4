"""Synthesized footsteps: a soft sole on a hard floor."""

import wave
from pathlib import Path

import numpy as np

from .curves import Array

RATE = 44100
COUNT = 4
_TIME = np.arange(round(0.22 * RATE)) / RATE


def _strike(start: float, attack: float, decay: float) -> Array:
    since = np.maximum(_TIME - start, 0)
    return np.asarray((1 - np.exp(-since / attack)) * np.exp(-since / decay))


def _noise(random: np.random.RandomState, pitch: float, octaves: float) -> Array:
    """Noise of unit loudness in a bell-shaped band."""
    frequencies = np.maximum(np.fft.rfftfreq(len(_TIME), 1 / RATE), 1)
    band = np.exp(-((np.log2(frequencies / pitch) / octaves) ** 2))
    noise = np.fft.irfft(np.fft.rfft(random.standard_normal(len(_TIME))) * band, len(_TIME))
    return np.asarray(noise / noise.std())


def footstep(seed: int) -> Array:
    random = np.random.RandomState(seed)  # its stream is the same in every numpy
    tone, sole_lands = random.uniform(0.85, 1.15), random.uniform(0.028, 0.045)
    thud = np.sin(2 * np.pi * np.cumsum(tone * (75 + 70 * np.exp(-_TIME / 0.015))) / RATE)
    sound = (
        thud * _strike(0, 0.002, 0.024)
        + 0.55 * _noise(random, 330 * tone, 1.2) * _strike(0, 0.001, 0.018)
        + 0.2 * _noise(random, 1700 * tone, 1.1) * _strike(0, 0.0005, 0.007)
        + 0.24 * _noise(random, 700 * tone, 1.3) * _strike(sole_lands, 0.002, 0.014)
        + 0.035 * _noise(random, 3400, 1.0) * _strike(0.015, 0.02, 0.035)  # grit
    ) * np.minimum(1, (_TIME[-1] - _TIME) / 0.05)
    return np.asarray(0.6 * sound / abs(sound).max())


def write_footsteps(folder: Path) -> None:
    for number in range(1, COUNT + 1):
        with wave.open(str(folder / f"footstep_{number}.wav"), "wb") as file:
            file.setparams((1, 2, RATE, 0, "NONE", ""))
            file.writeframes(np.round(footstep(number) * 32767).astype("<i2").tobytes())
