"""Where a recording's band ends."""

import numpy as np
import scipy  # its parts load on first use, which spares the commands that need none

from ...audio.native import Native
from ...audio.segments import Segments, lengths
from ...audio.signal import RATE, decibels
from ...audio.snippets import spread
from .streams import mono

FRAME_SECONDS, MOST_FRAMES = 0.032, 300
LOWEST_HERTZ = 2500
CLIFF_DB, CLIFF_WIDTH = 25, 0.2  # it falls this much within this share of its frequency, for good
SHEER_DB = 40
BRINK_DB, LONGEST_SLOPE = 10, 0.08
ROUNDING_DB = -90  # the noise of 16 bits reads -98
VARIED_SECONDS = 2  # of speech: a word or two may have no high sound


def upper_edge(native: Native, speech: Segments, non_speech: Segments) -> float:
    """In hertz: up to where no filter or codec has dulled it."""
    whole, size = native.rate / 2, round(FRAME_SECONDS * native.rate)
    hertz = np.fft.rfftfreq(size, 1 / native.rate)
    if (level := _spectrum(native, speech, size)) is None:
        return whole
    above = np.maximum.accumulate(level[::-1])[::-1]
    tops = np.flatnonzero(hertz >= LOWEST_HERTZ)
    feet = np.minimum((tops * (1 + CLIFF_WIDTH)).astype(int), len(level) - 1)
    falls = level[tops] - above[feet]
    if not (falls >= CLIFF_DB).any():
        return whole
    top, foot = tops[falls.argmax()], feet[falls.argmax()]
    # A vowel may have such a cliff too. A filter also cuts the room, or leaves nothing at all.
    room = _spectrum(native, non_speech, size)
    cut = 0 if room is None else np.median(room[2 * top - foot : top]) - np.median(room[foot:])
    is_no_vowel = lengths(speech).sum() >= VARIED_SECONDS * RATE or falls.max() >= SHEER_DB
    if cut < BRINK_DB and not (is_no_vowel and above[foot] < ROUNDING_DB):
        return whole
    # A gentle slope begins further before its brink than a steep one.
    brink, low = (hertz[above >= level[top] - fall][-1] for fall in (BRINK_DB, CLIFF_DB))
    return float(brink - min(low - brink, LONGEST_SLOPE * brink))


def _spectrum(native: Native, segments: Segments, size: int) -> np.ndarray | None:
    """In dB, from frames all through the segments."""
    spans = segments * native.rate // RATE
    total, ends = int(lengths(spans).sum()), lengths(spans).cumsum()
    places = spread(total, min(min(total, native.length) // size, MOST_FRAMES))
    if not len(places):
        return None
    starts = places + (spans[:, 1] - ends)[np.searchsorted(ends, places, side="right")]
    frames = mono(native.read(at, at + size) for at in starts.clip(max=native.length - size))
    _, spectra = scipy.signal.periodogram(np.array(list(frames), float), window="hann")
    return scipy.ndimage.median_filter(decibels(spectra.mean(axis=0)), 5)
