"""Conditions that show in the mean spectrum of the background."""

from functools import partial
from itertools import pairwise

import numpy as np
from scipy import ndimage

from ...audio.snippets import HERTZ
from ..measured import Contrast, Wording, template
from .background import Background, bins
from .condition import Condition, Sides

TOP = HERTZ[-1]
TRUSTED = 7300  # above it, our own resampling dulls a file of another rate
BIN_HERTZ = HERTZ[1]
BAND_EDGES = (30, 80, 150, 250, 400, 600, 900, 1300, 1800, 2500, 3400, 4500, 5800, TRUSTED)
TONE_EDGES = (30, 500, 1000, 2000, 4000, 6000, TRUSTED)
MAINS_HERTZ, HARMONICS = (50, 60), 8
CLIFF_DB, CLIFF_HERTZ = 10, 300  # a band ends where the level falls this much, this fast
CLEAR_OF_CHANCE = 2  # standard deviations

ROOM_STEP = (
    "Find out which rooms and microphones each class was recorded with, and record or keep some of "
    "each class with each."
)
TONE_STEP = (
    "Find the site or device that makes the tone, and balance the classes across it. A filter "
    "would hide this one sign, and leave the rest of that room."
)
BAND_STEP = (
    "Go back to the files from before they were resampled or compressed. Failing that, bring every "
    "class to the lowest bandwidth, and check again."
)


def _bands(background: Background) -> np.ndarray:
    """Each band's level over the mean of all bands."""
    levels = np.column_stack([background.band(*edges) for edges in pairwise(BAND_EDGES)])
    return levels - levels.mean(axis=1, keepdims=True)


def tilt(background: Background) -> np.ndarray:
    octaves = np.log2(np.prod(list(pairwise(BAND_EDGES)), axis=1)) / 2
    octaves -= octaves.mean()
    return (_bands(background) * octaves).sum(axis=1) / np.sum(octaves**2)


def hum(mains: int, background: Background) -> np.ndarray:
    harmonics = np.rint(mains * np.arange(1, HARMONICS + 1) / BIN_HERTZ).astype(int)
    height = background.prominence[:, harmonics].mean(axis=1)
    return height * (height > CLEAR_OF_CHANCE * background.bin_noise / np.sqrt(HARMONICS))


def highest_tone(low: float, high: float, background: Background) -> np.ndarray:
    return background.prominence[:, bins(low, high)].max(axis=1)


def lost_band(background: Background) -> np.ndarray:
    """The hertz between a cliff in the spectrum and 8 kHz."""
    reach = round(CLIFF_HERTZ / BIN_HERTZ)
    floor = np.nan_to_num(background.spectrum - background.prominence)[:, bins(0, TRUSTED)]
    smooth = ndimage.uniform_filter1d(floor, reach, axis=1)
    highest_above = np.maximum.accumulate(smooth[:, ::-1], axis=1)[:, ::-1]
    centres = np.arange(bins(2500, TRUSTED).start, smooth.shape[1] - reach)
    fall = smooth[:, centres - reach] - highest_above[:, centres + reach]
    lost = TOP - HERTZ[centres[fall.argmax(axis=1)]].round(-2)
    lost = np.where(fall.max(axis=1) >= CLIFF_DB, lost, 0)
    return np.where(np.isnan(background.spectrum[:, 0]), np.nan, lost)


def _tone_words(low: float, high: float, contrast: Contrast, sides: Sides) -> Wording:
    with_it, without = (np.nanmean(side.prominence, axis=0) for side in sides)
    excess = np.zeros(len(HERTZ))
    excess[bins(low, high)] = (with_it - without)[bins(low, high)]
    is_peak = (excess == ndimage.maximum_filter1d(excess, 5)) & (excess > excess.max() / 3)
    peaks = HERTZ[is_peak] if is_peak.any() else HERTZ[[excess.argmax()]]
    height = f"{excess.max():.0f} dB above {contrast.rest}"
    for mains in MAINS_HERTZ if high <= 500 else ():
        nearest = np.rint(peaks / mains) * mains
        is_harmonic = np.abs(peaks - nearest) <= 0.6 * BIN_HERTZ
        if is_harmonic.mean() > 0.7:
            lowest, highest = nearest[is_harmonic][[0, -1]]
            others = f" and other multiples of {mains} Hz" if highest > lowest else ""
            text = f"carry a hum at {lowest:.0f} Hz{others}, {height}"
            return Wording(text, (0.9 * lowest, 1.1 * highest))
    pitch = HERTZ[excess.argmax()]
    return Wording(f"carry a tone near {pitch:.0f} Hz, {height}", (0.95 * pitch, 1.05 * pitch))


def _tilt_words(contrast: Contrast, sides: Sides) -> Wording:
    """The telling band is the end of the spectrum where the classes are further apart."""
    ends = (BAND_EDGES[0], 250), (2500, TRUSTED)
    apart = [np.subtract(*(np.nanmean(side.band(*end)) for side in sides)) for end in ends]
    text = (
        f"have a brighter background than {contrast.rest}: its spectrum slopes by "
        f"{contrast.high:z.1f} dB an octave, against {contrast.low:z.1f}"
    )
    return Wording(text, ends[np.abs(apart).argmax()])


def _band_words(contrast: Contrast, _: Sides) -> Wording:
    reach = f"{(TOP - contrast.low) / 1000:.1f} kHz" if contrast.low else "over 7 kHz"
    cut = TOP - contrast.high
    text = f"are cut off at {cut / 1000:.1f} kHz, against {reach} for {contrast.rest}"
    return Wording(text, (cut, TOP))


CONDITIONS = [
    Condition(
        "lost bandwidth",
        "bandwidth",
        "Hz",
        1,
        lost_band,
        _band_words,
        BAND_STEP,
        is_zero_if_absent=True,
    ),
    *(
        Condition(
            f"{mains} Hz hum",
            "hum",
            "dB",
            1.25,
            partial(hum, mains),
            partial(_tone_words, 30, 500),
            TONE_STEP,
            is_zero_if_absent=True,
        )
        for mains in MAINS_HERTZ
    ),
    *(
        Condition(
            f"highest tone, {low} to {high} Hz",
            "hum" if high <= 500 else "tone",
            "dB",
            0.15,
            partial(highest_tone, low, high),
            partial(_tone_words, low, high),
            TONE_STEP,
        )
        for low, high in pairwise(TONE_EDGES)
    ),
    Condition(
        "spectral tilt",
        "spectral_shape",
        "dB/octave",
        2.5,
        tilt,
        _tilt_words,
        ROOM_STEP,
    ),
    Condition(
        "hiss, 1000 to 7000 Hz",
        "spectral_shape",
        "dB",
        0.3,
        lambda background: background.band(1000, 7000),
        template("have {c.gap:.0f} dB more hiss than {c.rest}", (1000, 7000)),
        ROOM_STEP,
        follows_level=True,
    ),
    *(
        Condition(
            f"band, {low} to {high} Hz",
            "spectral_shape",
            "dB",
            0.1,
            partial(lambda at, background: _bands(background)[:, at], at),
            template(
                f"have {{c.gap:.1f}} dB more of their background between {low} and {high} Hz than "
                "{c.rest}",
                (low, high),
            ),
            ROOM_STEP,
        )
        for at, (low, high) in enumerate(pairwise(BAND_EDGES))
    ),
]
