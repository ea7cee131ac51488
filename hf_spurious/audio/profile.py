"""A few numbers for how a recording sounds, to find rows that may share a speaker and a room."""

import numpy as np

from .mfcc import WINDOW, mfcc
from .signal import LEVEL_FRAME, Signal

KEPT_COEFFICIENTS = 20
PROFILE_SIZE = 2 * KEPT_COEFFICIENTS
WINDOWS_EACH = 32
QUIETEST, LOUDEST = (0.0, 0.2), (0.6, 1.0)  # quantiles of the frames' levels


def sound_profile(signal: Signal) -> np.ndarray:
    """The mean MFCCs of the quiet frames (the background), then of the loud ones (the voice)."""
    by_level = signal.levels[: signal.length // LEVEL_FRAME].argsort(kind="stable")
    if not len(by_level):
        return np.zeros(PROFILE_SIZE, np.float32)
    quantiles = np.concatenate([np.linspace(*span, WINDOWS_EACH) for span in (QUIETEST, LOUDEST)])
    starts = by_level[(quantiles * (len(by_level) - 1)).astype(int)] * LEVEL_FRAME
    frames = mfcc(np.stack([signal.read(start, start + WINDOW) for start in starts]))
    return frames[:, :KEPT_COEFFICIENTS].reshape(2, WINDOWS_EACH, -1).mean(axis=1).ravel()
