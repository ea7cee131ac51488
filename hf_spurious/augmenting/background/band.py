"""Where a recording's band ends."""

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none

from ...audio.native import Native
from ...audio.segments import Segments, lengths
from ...audio.signal import RATE, decibels
from ...audio.snippets import FLAT, spread
from .streams import mono

FRAME_SECONDS, MOST_FRAMES, QUIET_SHARE = 0.032, 300, 0.2
LOWEST_HERTZ = 2500
CLIFF_DB, CLIFF_WIDTH = 25, 0.2  # it falls this much within this share of its frequency, for good
BRINK_DB, LONGEST_SLOPE = 10, 0.08
ROUNDING_DB = -90  # the noise of 16 bits reads -98
VARIED_SECONDS = 2  # of speech: a word or two may have no high sound


def upper_edge(native: Native, speech: Segments) -> float:
    """In hertz: up to where no filter or codec has dulled it."""
    whole, size = native.rate / 2, round(FRAME_SECONDS * native.rate)
    voice = _frames(native, speech * native.rate // RATE, size)
    frames = np.concatenate([voice, _frames(native, np.array([[0, native.length]]), size)])
    frames = frames[frames.std(axis=1) > FLAT]
    if not len(voice) or not len(frames):
        return whole
    hertz, spectra = scipy.signal.periodogram(frames, native.rate, "hann")
    quietest = np.argsort(spectra.sum(axis=1))[: int(QUIET_SHARE * len(spectra)) + 1]
    level, quiet = (
        scipy.ndimage.median_filter(decibels(own.mean(axis=0) * native.rate), 5)
        for own in (spectra, spectra[quietest])
    )
    above = np.maximum.accumulate(level[::-1])[::-1]
    tops = np.flatnonzero(hertz >= LOWEST_HERTZ)
    feet = np.minimum((tops * (1 + CLIFF_WIDTH)).astype(int), len(level) - 1)
    falls = level[tops] - above[feet]
    if not (falls >= CLIFF_DB).any():
        return whole
    top, foot = tops[falls.argmax()], feet[falls.argmax()]
    # A vowel has such a cliff too. A filter also cuts the room, if that is loud enough to show it.
    cuts_room = np.median(quiet[2 * top - foot : top]) - np.median(quiet[foot:]) >= BRINK_DB
    is_varied = lengths(speech).sum() >= VARIED_SECONDS * RATE
    if not cuts_room and not (is_varied and above[foot] < ROUNDING_DB):
        return whole
    # A gentle slope begins further before its brink than a steep one.
    brink, low = (hertz[above >= level[top] - fall][-1] for fall in (BRINK_DB, CLIFF_DB))
    return float(brink - min(low - brink, LONGEST_SLOPE * brink))


def _frames(native: Native, spans: Segments, size: int) -> np.ndarray:
    """Spread evenly over the spans."""
    total, ends = int(lengths(spans).sum()), lengths(spans).cumsum()
    places = spread(total, min(min(total, native.length) // size, MOST_FRAMES))
    starts = places + (spans[:, 1] - ends)[np.searchsorted(ends, places, side="right")]
    frames = [native.read(at, at + size) for at in starts.clip(max=native.length - size)]
    return np.reshape(list(mono(frames)), (-1, size)).astype(float)
