"""Parts a voice from the steady sound under it. A pitch tracker would take hum for a voice."""

from collections.abc import Iterable

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft, signal

WINDOW_SECONDS = 0.064
OVERLAP = 4
MARGIN = 3  # times the room's median power, which noise passes in one bin of eight


def room_spectrum(pauses: Iterable[np.ndarray], rate: int) -> np.ndarray | None:
    """The median power in each channel and bin, which a cough does not move. None if unheard."""
    window = _window(rate)
    spectra = [_spectra(pause, window) for pause in pauses if len(pause) >= len(window)]
    return np.median(np.abs(np.concatenate(spectra)) ** 2, axis=0) if spectra else None


def without_room(samples: np.ndarray, room: np.ndarray | None, rate: int) -> np.ndarray:
    """Samples have a column for each channel."""
    if room is None:
        return samples
    window = _window(rate)
    size, hop = len(window), len(window) // OVERLAP
    spectra = _spectra(np.pad(samples, ((size, size), (0, 0))), window)
    spectra *= (1 - MARGIN * room / (np.abs(spectra) ** 2 + 1e-30)).clip(0)
    frames = fft.irfft(spectra, size) * window * (hop / (window @ window))
    summed = np.zeros((len(frames) + OVERLAP, samples.shape[1], hop), frames.dtype)
    for at, part in enumerate(np.split(frames, OVERLAP, axis=2)):
        summed[at : at + len(frames)] += part
    return summed.transpose(0, 2, 1).reshape(-1, samples.shape[1])[size : size + len(samples)]


def _window(rate: int) -> np.ndarray:
    size = OVERLAP * fft.next_fast_len(round(WINDOW_SECONDS * rate / OVERLAP))
    return signal.get_window("hann", size)


def _spectra(samples: np.ndarray, window: np.ndarray) -> np.ndarray:
    frames = sliding_window_view(samples, len(window), axis=0)[:: len(window) // OVERLAP]
    return fft.rfft(frames * window)
