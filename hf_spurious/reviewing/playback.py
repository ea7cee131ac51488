"""Room tone made loud enough for a laptop, with no click or shout that hurts."""

import numpy as np
from scipy import ndimage

from ..audio.signal import amplitude, level_frames, to_samples

TARGET_DB, CEILING_DB, MOST_GAIN_DB = -26, -12, 70
LOUD_QUANTILE = 0.75  # of the frames, so that a click does not set the gain
LIMITER, FADE = to_samples(0.02), to_samples(0.005)
# Small speakers cannot play rumble, and it would take all of the gain.
RUMBLE_BLUR = to_samples(0.003)  # what outlives it lies under 80 Hz


def audible(samples: np.ndarray) -> np.ndarray:
    if not len(samples):
        return samples
    samples = samples - ndimage.gaussian_filter1d(samples, RUMBLE_BLUR, output=float)
    level = float(np.quantile(level_frames(samples).std(axis=1), LOUD_QUANTILE))
    samples = samples * amplitude(TARGET_DB) / max(level, amplitude(TARGET_DB - MOST_GAIN_DB))
    peaks = ndimage.maximum_filter1d(np.abs(samples), 2 * LIMITER + 1)
    gain = ndimage.uniform_filter1d(1 / np.maximum(peaks / amplitude(CEILING_DB), 1), LIMITER)
    from_edge = np.minimum(np.arange(len(samples)), np.arange(len(samples))[::-1])
    return samples * gain * np.minimum(from_edge / FADE, 1)
