"""The background of some rows, in hearings of one length.

A summary of more snippets is less noisy, and that noise alone would give the duration away. So a
longer recording gives more hearings, never a longer one.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from scipy import ndimage

from ...audio.snippets import HERTZ, spread
from ...audio.store import RowArrays
from ...stats.design import Design

LEAST_SNIPPETS, MOST_SNIPPETS = 2, 96
ROWS_GIVEN_UP = 0.05  # of each class, for the others to be heard for longer
SMOOTHING_BINS = 21  # 160 Hz
BIN_NOISE_DB = 5.57  # the standard deviation of one bin of the spectrum of noise
MOST_HEARINGS = 6  # of one row
ROWS_IN_A_MEAN = 200


def snippets_each(snippets: RowArrays, design: Design, rows: np.ndarray) -> int:
    """As many as nearly all of these rows have, in every class."""
    count, labels = snippets.count[rows], design.labels[rows]
    enough = (np.quantile(count[labels == k], ROWS_GIVEN_UP, method="lower") for k in set(labels))
    return int(min([MOST_SNIPPETS, *enough])) if len(rows) else LEAST_SNIPPETS


def hearings(snippets: RowArrays, rows: np.ndarray, each: int) -> tuple[np.ndarray, np.ndarray]:
    """The row and the phase of each hearing. Together, a row's hearings use all its snippets."""
    times = np.minimum(-(-snippets.count[rows] // each), MOST_HEARINGS)
    number = np.arange(times.sum()) - np.repeat(times.cumsum() - times, times)
    return np.repeat(rows, times), (number + 0.5) / np.repeat(times, times)


@dataclass(frozen=True)
class Background:
    snippets: np.ndarray  # (hearings, snippets each)

    @classmethod
    def of(cls, snippets: RowArrays, each: int, phase: np.ndarray | float = 0.5) -> Self:
        """A hearing of each row, spread over its snippets. `phase`, from 0 to 1, shifts it."""
        places = (np.arange(each) + np.reshape(phase, (-1, 1))) * snippets.count[:, None] // each
        return cls(snippets.gather(snippets.first[:, None] + places.astype(int)))

    @cached_property
    def is_sounding(self) -> np.ndarray:
        """The snippets with no digital silence. Only they say anything of the room."""
        return ~self.snippets["is_silent"]

    def mean(self, values: np.ndarray) -> np.ndarray:
        """Over the sounding snippets of each hearing. NaN where under half of them are."""
        weights = self.is_sounding.astype(np.float32)
        count = weights.sum(axis=1, keepdims=True)
        weights /= np.where(2 * count >= weights.shape[1], count, np.nan)
        return np.einsum("rs,rs...->r...", weights, values.astype(np.float32))

    def median(self, values: np.ndarray) -> np.ndarray:
        ordered = np.sort(np.where(self.is_sounding, values, np.inf), axis=1)
        count = self.is_sounding.sum(axis=1, keepdims=True)
        middle = np.take_along_axis(ordered, np.hstack([count - 1, count]).clip(0) // 2, axis=1)
        return np.where(2 * count[:, 0] >= values.shape[1], middle.mean(axis=1), np.nan)

    @cached_property
    def spectrum(self) -> np.ndarray:
        return self.mean(self.snippets["spectrum"])

    @cached_property
    def prominence(self) -> np.ndarray:
        """By how many dB each frequency stands over its neighbours."""
        half = SMOOTHING_BINS // 2
        padded = np.pad(np.nan_to_num(self.spectrum), ((0, 0), (half, half)), mode="edge")
        # One long line, for which scipy has a far faster filter.
        smooth = ndimage.median_filter(padded.ravel(), SMOOTHING_BINS).reshape(padded.shape)
        return self.spectrum - smooth[:, half:-half]

    @property
    def bin_noise(self) -> float:
        """How much `spectrum` varies by chance, in dB."""
        return BIN_NOISE_DB / np.sqrt(self.snippets.shape[1])

    def band(self, low: float, high: float) -> np.ndarray:
        return self.spectrum[:, bins(low, high)].mean(axis=1)


def bins(low: float, high: float) -> slice:
    return slice(*np.searchsorted(HERTZ, [low, high]))


def typical(snippets: RowArrays, rows: np.ndarray, each: int) -> Background:
    """An even sample of the rows, to take a mean of."""
    return Background.of(
        snippets.take(rows[spread(len(rows), min(len(rows), ROWS_IN_A_MEAN))]), each
    )
