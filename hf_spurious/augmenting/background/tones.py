"""The pure tones in a room, such as the hum of the mains."""

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none

from ...audio.signal import amplitude
from .room import MOST_TONES

LOWEST_HERTZ, LEAST_DB, BY_CHANCE = 30, 6, 1e-7
FLOOR_BINS, LOBE_BINS = 41, 5
MAINS_HERTZ, MAINS_DRIFT = (50, 60), 0.01
FINEST_HERTZ = 0.02  # a short pause cannot tell mains this near a whole number from it


def split_off_tones(
    hertz: np.ndarray, spectrum: np.ndarray, frames: int
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The pitches and powers of the tones, and the spectrum without them: a mean of `frames`."""
    median, by_chance = scipy.special.gammainccinv(frames, [0.5, BY_CHANCE]) / frames
    floor = scipy.ndimage.median_filter(spectrum, FLOOR_BINS, mode="nearest") / median
    height = floor * max(by_chance, amplitude(LEAST_DB) ** 2)
    peaks, _ = scipy.signal.find_peaks(spectrum, height, distance=LOBE_BINS)
    peaks = peaks[(hertz[peaks] >= LOWEST_HERTZ) & (peaks < len(hertz) - LOBE_BINS)]
    peaks = peaks[np.argsort(-spectrum[peaks])[:MOST_TONES]]
    lobes = peaks[:, None] + np.arange(LOBE_BINS) - LOBE_BINS // 2
    excess, noise = (spectrum - floor).clip(0)[lobes], spectrum.copy()
    noise[lobes] -= excess
    sums = excess.sum(axis=1)
    pitches = (excess * hertz[lobes]).sum(axis=1) / sums
    return _in_tune(pitches, sums / floor[peaks], hertz[1] / 2), sums * hertz[1], noise


def _in_tune(pitches: np.ndarray, weights: np.ndarray, slack: float) -> np.ndarray:
    """Harmonics of the mains keep in step. A little out of tune, they would beat."""

    def harmonics(mains: int) -> np.ndarray:
        numbers = np.rint(pitches / mains)
        is_near = np.abs(pitches - numbers * mains) < slack + MAINS_DRIFT * pitches
        if not is_near.any():
            return 0 * numbers
        each = (pitches / numbers.clip(1))[is_near]
        mains = np.quantile(each, 0.5, weights=weights[is_near], method="inverted_cdf")
        return numbers * (np.abs(pitches - numbers * mains) < slack)

    numbers = max(map(harmonics, MAINS_HERTZ), key=np.count_nonzero)
    if not numbers.any():
        return pitches
    mains = np.sum(weights * numbers * pitches) / np.sum(weights * numbers**2)
    mains = round(mains) if abs(mains - round(mains)) < FINEST_HERTZ else mains
    return np.where(numbers > 0, numbers * mains, pitches)


def phases_of(pitches: np.ndarray, samples: np.ndarray, start: float, rate: int) -> np.ndarray:
    """In turns of a cosine, `start` seconds before the samples. They give a buzz its shape."""
    seconds = start + np.arange(len(samples)) / rate
    windowed = samples * np.hanning(len(samples))
    sums = [windowed @ np.exp(-2j * np.pi * pitch * seconds) for pitch in pitches]
    return np.angle(sums) / (2 * np.pi)
