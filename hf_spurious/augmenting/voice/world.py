"""The WORLD vocoder (Morise and others, 2016), with pitch and envelope moved toward a target."""

from dataclasses import dataclass
from functools import cache
from importlib.machinery import PathFinder
from importlib.util import find_spec, module_from_spec
from types import ModuleType
from typing import NamedTuple, Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial.distance import cdist

from ...audio.signal import RATE, decibels
from ...extras import need
from .pitch import HIGHEST, HOP_10_MS, LOWEST, pitch_of, voiced_enough

HOP, FFT_SIZE = 80, 1024  # samples
HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE)
VOWEL_RANGE = 25  # dB under the loudest. Weaker frames are as much the room as the voice
MOST_SPREAD = 1.5  # times wider or narrower
MOST_SHAPING, MOST_GAIN = 9, 12  # dB: by the long-term shape, and by that and the formants together
SHAPE_BLUR = 8  # bins: 125 Hz
VOWELS, FORMANT_STEP, MOST_STEPS = 128, 1.025, 9  # so formants move by a quarter at most
FORMANT_HERTZ = 300 * FORMANT_STEP ** np.arange(100)  # up to the top of a telephone's band


@cache
def pyworld() -> ModuleType:
    """The compiled module alone. Its package imports `pkg_resources`, which setuptools dropped."""
    package = find_spec("pyworld")
    spec = package and PathFinder.find_spec("pyworld.pyworld", package.submodule_search_locations)
    if not spec or not spec.loader:
        return need("pyworld", "voice", "Converting voices")
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class WorldVoice(NamedTuple):
    pitch: float  # the middle of its logarithm
    spread: float
    shape: np.ndarray  # the mean envelope of vowels, in dB
    vowels: np.ndarray  # how some of them depart from that, at `FORMANT_HERTZ`


@dataclass(frozen=True)
class World:
    name = "world"
    rate = RATE

    @classmethod
    def load(cls) -> Self:
        pyworld()
        return cls()

    def describe(self, samples: np.ndarray) -> WorldVoice:
        samples = samples.astype(float)
        pitch = voiced_enough(samples)
        pitch, times = pitch[pitch > 0], np.flatnonzero(pitch) * HOP_10_MS / RATE
        samples /= np.abs(samples).max()
        envelopes = pyworld().cheaptrick(samples, pitch, times, RATE, fft_size=FFT_SIZE)
        levels = decibels(envelopes.sum(axis=1))
        is_vowel = levels > np.percentile(levels, 90) - VOWEL_RANGE
        low, middle, high = np.percentile(np.log(pitch[is_vowel]), [16, 50, 84])
        vowels = decibels(envelopes[is_vowel])
        shape = vowels.mean(axis=0)
        some = vowels[np.linspace(0, len(vowels) - 1, VOWELS).astype(int)] - shape
        return WorldVoice(
            middle,
            max((high - low) / 2, 1e-3),
            shape.astype(np.float32),
            _at(some, FORMANT_HERTZ).astype(np.float16),
        )

    def convert(self, samples: np.ndarray, source: WorldVoice, target: WorldVoice) -> np.ndarray:
        padded = np.pad(samples.astype(float), (0, FFT_SIZE))
        pitch = pitch_of(padded, HOP)
        times = np.arange(len(pitch)) * HOP / RATE
        envelopes = pyworld().cheaptrick(padded, pitch, times, RATE, fft_size=FFT_SIZE)
        breath = pyworld().d4c(padded, pitch, times, RATE, fft_size=FFT_SIZE)
        moved = _pitch_moved(pitch, source, target), _envelopes_moved(envelopes, source, target)
        return pyworld().synthesize(*moved, breath, RATE, 1000 * HOP / RATE)[: len(samples)]


def formant_scale(source: WorldVoice, target: WorldVoice) -> float:
    """The stretch of frequency that makes one's vowels most like the other's."""

    def mismatch(steps: int) -> float:
        # Equally wide for any stretch, since narrower spectra are more easily alike.
        band = np.arange(len(FORMANT_HERTZ) - MOST_STEPS) + (MOST_STEPS - steps) // 2
        ours, theirs = source.vowels[:, band], target.vowels[:, band + steps]
        distances = np.nan_to_num(cdist(ours, theirs, "correlation"), nan=1)
        return distances.min(axis=0).mean() + distances.min(axis=1).mean()

    return FORMANT_STEP ** min(sorted(range(-MOST_STEPS, MOST_STEPS + 1), key=abs), key=mismatch)


def _pitch_moved(pitch: np.ndarray, source: WorldVoice, target: WorldVoice) -> np.ndarray:
    widening = np.clip(target.spread / source.spread, 1 / MOST_SPREAD, MOST_SPREAD)
    moved = np.exp(target.pitch + widening * (np.log(pitch.clip(1)) - source.pitch))
    return np.where(pitch > 0, moved.clip(LOWEST, HIGHEST), 0)


def _envelopes_moved(envelopes: np.ndarray, source: WorldVoice, target: WorldVoice) -> np.ndarray:
    origins = HERTZ / formant_scale(source, target)
    gap = target.shape - _at(source.shape, origins)
    gap -= np.average(gap, weights=10 ** (source.shape / 20))
    shaping = gaussian_filter1d(gap.clip(-MOST_SHAPING, MOST_SHAPING), SHAPE_BLUR)
    moved = _at(envelopes, origins) * 10 ** (shaping / 10)
    # A band that the recording lacks stays empty.
    gain = moved.sum(axis=0) / envelopes.sum(axis=0)
    return np.ascontiguousarray(moved * np.minimum(1, 10 ** (MOST_GAIN / 10) / gain))


def _at(spectra: np.ndarray, hertz: np.ndarray) -> np.ndarray:
    places = np.interp(hertz, HERTZ, np.arange(len(HERTZ)))
    below = places.astype(int).clip(max=len(HERTZ) - 2)
    return spectra[..., below] * (below + 1 - places) + spectra[..., below + 1] * (places - below)
