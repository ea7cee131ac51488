"""The pitch of speech at 16 kHz, by autocorrelation (Boersma, 1993).

WORLD's own trackers look for the fundamental itself, which a telephone takes away.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from ...audio.signal import RATE

LOWEST, HIGHEST = 65, 700  # Hz. Mains hum lies just under
HOP_10_MS, FEWEST_VOICED = RATE // 100, 30
WINDOW, FFT_SIZE, CANDIDATES = 768, 1024, 6
VOICING, SILENCE = 0.45, 0.03  # of a full correlation; of the highest peak
OCTAVE_COST, JUMP_COST, SWITCH_COST = 0.02, 0.35, 0.14  # the last two for steps of 10 ms
_LAGS = np.arange(RATE // HIGHEST, RATE // LOWEST + 1)
_HANN = np.hanning(WINDOW).astype(np.float32)
_HERTZ = np.fft.rfftfreq(FFT_SIZE, 1 / RATE).clip(1)
_BAND = (1 / (1 + (90 / _HERTZ) ** 8) / (1 + (_HERTZ / 1200) ** 4)).astype(np.float32)


class TooLittleSpeechError(ValueError):
    """There is not enough voiced speech to describe a voice by."""


def voiced_enough(samples: np.ndarray) -> np.ndarray:
    """The pitch every 10 ms. Raises `TooLittleSpeechError`."""
    pitch = pitch_of(samples, HOP_10_MS)
    if np.count_nonzero(pitch) < FEWEST_VOICED:
        raise TooLittleSpeechError("There is too little voiced speech to describe a voice by.")
    return pitch


def pitch_of(samples: np.ndarray, hop: int) -> np.ndarray:
    """In hertz, or 0 where there is no voice, at the first sample and every `hop` after it."""
    scaled = (samples / (np.abs(samples).max(initial=0) or 1)).astype(np.float32)
    frames = sliding_window_view(np.pad(scaled, WINDOW // 2), WINDOW)[::hop]
    frames = (frames - frames.mean(axis=1, keepdims=True)) * _HANN
    hertz, strengths = _candidates(frames)
    unvoiced = VOICING + (2 - np.abs(frames).max(axis=1) * (1 + VOICING) / SILENCE).clip(0)
    path = _best_path(hertz, np.column_stack([unvoiced, strengths]), HOP_10_MS / hop)
    return np.pad(hertz, ((0, 0), (1, 0)))[np.arange(len(path)), path]


def _correlation(frames: np.ndarray, weights: np.ndarray | float) -> np.ndarray:
    products = fft.irfft(np.abs(fft.rfft(frames, FFT_SIZE)) ** 2 * weights)[..., : _LAGS[-1] + 2]
    return products / (products[..., :1] + 1e-20)


def _candidates(frames: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    correlation = _correlation(frames, _BAND) / _correlation(_HANN, 1.0)
    before, at, after = (correlation[:, _LAGS + step] for step in (-1, 0, 1))
    is_peak = (at > before) & (at >= after)
    shift = is_peak * (after - before) / (2 * (2 * at - before - after)).clip(1e-9)
    hertz = RATE / (_LAGS + shift)
    heights = np.minimum(at + shift * (after - before) / 4, 1)
    strengths = np.where(is_peak, heights + OCTAVE_COST * np.log2(hertz / HIGHEST), -np.inf)
    best = np.argpartition(-strengths, CANDIDATES)[:, :CANDIDATES]
    return np.take_along_axis(hertz, best, 1), np.take_along_axis(strengths, best, 1)


def _best_path(hertz: np.ndarray, strengths: np.ndarray, pace: float) -> np.ndarray:
    """Viterbi's. State 0 is no voice, and the rest are the candidates."""
    octaves = np.log2(hertz)
    jumps = JUMP_COST * np.abs(octaves[1:, :, None] - octaves[:-1, None, :])
    costs = pace * np.pad(jumps, ((0, 0), (1, 0), (1, 0)), constant_values=SWITCH_COST)
    costs[:, 0, 0] = 0
    scores, origins = strengths[0], []
    for strength, cost in zip(strengths[1:], costs, strict=True):
        reached = scores - cost
        origins.append(reached.argmax(axis=1))
        scores = strength + reached.max(axis=1)
    path = [scores.argmax()]
    for origin in reversed(origins):
        path.append(origin[path[-1]])
    return np.array(path[::-1])
