"""Where a recording's band ends."""

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none

from ...audio.native import Native
from ...audio.segments import Segments, lengths
from ...audio.signal import RATE, decibels
from ...audio.snippets import spread
from .streams import mono

FRAME_SECONDS, MOST_FRAMES = 0.032, 400
LOWEST_HERTZ = 2500
CLIFF_DB, CLIFF_WIDTH = 25, 0.2  # it falls this much within this share of its frequency, for good
EDGE_DB = 10  # under the level before the cliff


def upper_edge(native: Native, speech: Segments) -> float:
    """In hertz. It is sought in the speech, since a faint room may lie under the rounding noise."""
    size = round(FRAME_SECONDS * native.rate)
    speech = speech * native.rate // RATE
    total = int(lengths(speech).sum())
    if native.length < size or total < size:
        return native.rate / 2
    places, ends = spread(total, min(total // size, MOST_FRAMES)), lengths(speech).cumsum()
    starts = places + (speech[:, 1] - ends)[np.searchsorted(ends, places, side="right")]
    frames = mono(native.read(at, at + size) for at in starts.clip(max=native.length - size))
    hertz, spectra = scipy.signal.periodogram(np.array(list(frames), float), native.rate, "hann")
    level = scipy.ndimage.median_filter(decibels(spectra.mean(axis=0) * native.rate), 5)
    return _cliff(hertz, level) or native.rate / 2


def _cliff(hertz: np.ndarray, level: np.ndarray) -> float | None:
    highest_above = np.maximum.accumulate(level[::-1])[::-1]
    tops = np.flatnonzero(hertz >= LOWEST_HERTZ)
    feet = np.minimum((tops * (1 + CLIFF_WIDTH)).astype(int), len(level) - 1)
    falls = level[tops] - highest_above[feet]
    if not (falls >= CLIFF_DB).any():
        return None
    top = tops[falls.argmax()]
    before = np.median(level[int(top * (1 - CLIFF_WIDTH)) : top + 1])
    return float(hertz[np.flatnonzero(highest_above >= min(before, level[top]) - EDGE_DB)[-1]])
