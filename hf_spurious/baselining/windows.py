"""What an encoder hears: windows of one length, so that a row's own length tells it nothing."""

from collections.abc import Iterator
from contextlib import closing

import numpy as np

from ..audio.cutting import Cutter
from ..audio.signal import RATE, to_samples
from .pool import Pool

SECONDS = (30, 20, 15, 10, 7, 5, 4, 3, 2.5, 2, 1.5, 1, 0.75, 0.5)
SHORT_SHARE, SHORT_SHARE_OF_CLASS = 0.1, 0.25  # of the rows, which may not fill a window
MOST_WINDOWS = 24  # of a row; a longer one is heard in parts spread over it
MARGIN = to_samples(0.25)


def talk_spans(pool: Pool) -> np.ndarray:
    """Each row from its first speech to its last: what lies beyond may be padding."""
    measurements = pool.cast.measurements
    ends = (measurements["seconds"][pool.rows] * RATE).round().astype(int)
    spans = np.column_stack([0 * ends, ends])
    for span, row in zip(spans, pool.rows, strict=True):
        if len(speech := measurements.segments("speech", row)):
            span[:] = np.clip([speech[0, 0] - MARGIN, speech[-1, 1] + MARGIN], *span)
    return spans


def window_seconds(pool: Pool, longest: float) -> float:
    """The longest that nearly all the real training rows can fill, and most of each class's."""
    lengths, is_seen = np.diff(talk_spans(pool))[:, 0] / RATE, pool.is_real & ~pool.is_held_out
    by_class = (lengths[is_seen & (pool.labels == label)] for label in range(len(pool.classes)))
    filled = min(
        np.quantile(lengths[is_seen], SHORT_SHARE),
        *(np.quantile(own, SHORT_SHARE_OF_CLASS, method="higher") for own in by_class),
    )
    return next((each for each in SECONDS if each <= min(filled, longest)), SECONDS[-1])


def window_starts(length: int, window: int) -> np.ndarray:
    """Evenly spaced. They overlap or leave a little out, since none may be padded.

    >>> window_starts(27, 10).tolist(), window_starts(12, 10).tolist()
    ([0, 8, 17], [1])
    """
    spare, windows = max(length - window, 0), min(round(length / window), MOST_WINDOWS)
    return np.linspace(0, spare, windows).astype(int) if windows > 1 else np.array([spare // 2])


def windows_of(pool: Pool, seconds: float) -> Iterator[np.ndarray]:
    """(windows, samples) for each row, in the order of the source. A short row is looped."""
    order, spans, window = np.argsort(pool.rows), talk_spans(pool), to_samples(seconds)
    stored = pool.cast.corpus.read(pool.rows[order])
    with closing(Cutter()) as cutter:
        for (start, end), (audio, _) in zip(spans[order].tolist(), stored, strict=True):
            with cutter.decode(audio)[1] as signal:
                starts = (start + window_starts(end - start, window)).tolist()
                parts = [signal.read(at, min(at + window, end)) for at in starts]
            yield np.stack([np.resize(part, window) for part in parts])
