"""The three features of eGeMAPS (Eyben and others, 2016) by which speakers are paired."""

from typing import NamedTuple

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft
from scipy.ndimage import uniform_filter1d

from ...audio.segments import runs
from ...audio.signal import RATE
from .pitch import HOP_10_MS, voiced_enough

WINDOW, FFT_SIZE, MEL_BANDS = 320, 512, 26  # 20 ms
LOWEST_MEL_HERTZ = 20
FLOOR = 1e-10  # of the strongest band's power


class Descriptors(NamedTuple):
    segments_per_second: float  # VoicedSegmentsPerSec
    shimmer: float  # shimmerLocaldB_sma3nz_amean
    mfcc_deviation: float  # mfcc1_sma3_stddevNorm


def descriptors_of(samples: np.ndarray) -> Descriptors:
    """Of mono samples at 16 kHz. Raises `TooLittleSpeechError`."""
    pitch = voiced_enough(samples)
    voiced = runs(pitch > 0)
    steps = [_amplitude_steps(samples, pitch, first, last) for first, last in voiced]
    sizes, periods = np.concatenate(steps, axis=1)
    first_mfcc = uniform_filter1d(_first_mfcc(samples), 3)
    return Descriptors(
        len(voiced) * RATE / len(samples),
        float(sizes @ periods / (periods.sum() or 1)),  # a mean over time, as one over frames is
        float(first_mfcc.std() / abs(first_mfcc.mean())),
    )


def _amplitude_steps(samples: np.ndarray, pitch: np.ndarray, first: int, last: int) -> np.ndarray:
    """How many dB each period of a voiced segment differs from the one before, and its length."""
    heights, periods = [], []
    at = first * HOP_10_MS
    while (frame := at // HOP_10_MS) < last:
        period = round(RATE / pitch[frame])
        if len(cycle := samples[at : at + period]) < period:
            break
        heights.append(np.ptp(cycle) + 1e-12)
        periods.append(period)
        # The next one starts a quarter of a period before its pulse, so that none is split.
        at += max(int(np.abs(cycle).argmax()) + period - period // 4, 1)
    return np.array([np.abs(np.diff(20 * np.log10(heights))), periods[1:]])


def _first_mfcc(samples: np.ndarray) -> np.ndarray:
    frames = sliding_window_view(samples, WINDOW)[::HOP_10_MS] * np.hamming(WINDOW)
    corners = np.linspace(_mel(LOWEST_MEL_HERTZ), _mel(RATE / 2), MEL_BANDS + 2)
    mels = _mel(np.fft.rfftfreq(FFT_SIZE, 1 / RATE))
    triangles = (1 - np.abs(mels[:, None] - corners[1:-1]) / (corners[1] - corners[0])).clip(0)
    bands = np.abs(fft.rfft(frames, FFT_SIZE)) ** 2 @ triangles
    return fft.dct(np.log(bands.clip(FLOOR * bands.max())))[:, 1]


def _mel(hertz: np.ndarray | float) -> np.ndarray:
    return 1127 * np.log1p(hertz / 700)
